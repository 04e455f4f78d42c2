//! A model of the engine's export: what it ships, where it aborts, and which used files it leaves out.

mod missing;
mod play_calls;
mod simulation;

pub use missing::{list_required_entries, list_unexported_files};
pub use simulation::{BlockCause, Blocker, expand_include_entry, simulate_export};
