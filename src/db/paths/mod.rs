//! The path half of the reference index, and the graph that it forms.

mod cycles;
mod edges;
mod literals;
mod missing;
mod named_texts;
mod nesting;
mod patterns;
mod plain;
mod reachability;
mod reference;
mod resolver;
mod search;
mod spellings;

pub use cycles::{InstanceCycle, build_scene_graph, find_instance_cycles};
pub use edges::{Graph, build_edges, collect_unscanned_paths};
pub use literals::list_path_literals;
pub use missing::{ReferencedPaths, find_missing_paths};
pub use nesting::find_first_nesting_scene;
pub use patterns::{list_patterns, match_patterns};
pub use plain::list_plain_paths;
pub use reachability::{compute_reachability, find_shortest_chain, find_used_files};
pub use reference::{NoMatch, PathReference, Target};
pub use resolver::{get_path_references, resolve_path_references, to_pattern};
pub use search::{find_references_to, list_effective_references, list_target_files};
pub use spellings::{SpellingIndex, is_number};
