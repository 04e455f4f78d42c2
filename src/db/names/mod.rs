//! The name half of the reference index: frames and animations, and the atlases that they belong to.

mod reference;
mod resolver;
mod script_nodes;
mod scripts;
mod search;
mod usage;

pub use reference::{NameError, NameMatcher, NameReference};
pub use resolver::{get_local_name_references, resolve_name_references};
pub use script_nodes::NodeAtlases;
pub use scripts::resolve_script_names;
pub use search::{find_name_occurrences, list_name_references};
pub use usage::find_unused_names;
