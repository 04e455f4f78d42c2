//! Scenes together with what they instance: nodes after overrides, and their atlases.

mod art;
mod instances;
mod nodes;

pub use art::{ArtProps, NodeAtlas};
pub use instances::{NestedNode, find_attached_script, find_instanced_scene, find_nested_node};
pub use nodes::{NodeState, resolve_prop_owner, visit_nodes};
