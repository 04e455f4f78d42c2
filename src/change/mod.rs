//! Changes to a project as data, and the one type that validates and applies them.

mod outcome;
mod plan;
mod planned_tree;
mod rewrite;
mod source_change;
mod verify;
mod verify_layout;
mod verify_names;

pub use outcome::{Failure, Outcome, PackedSheet, UnrepairedReference};
pub use plan::{Plan, build_record};
pub use rewrite::Rewrite;
pub use source_change::{NameRename, SourceChange};
