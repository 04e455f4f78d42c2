//! The value analysis: from each expression that builds a path or a name, back to the literals that feed it.
//!
//! It is flow-insensitive and demand-driven. Evaluation goes backward; `uses` goes forward, to find a function's
//! call sites and a table's mutations. Whatever either does not understand opens the value.

mod calls;
mod classes;
mod containers;
mod evaluator;
mod expressions;
mod guards;
mod library;
mod program;
mod scene_nodes;
mod search;
mod sinks;
mod slice;
mod strings;
mod uses;
mod value;
mod variables;

pub use sinks::evaluate_sinks;
pub use slice::ForwardSlicer;
pub use variables::binds_module_name;
