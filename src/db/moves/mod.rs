//! Which files have moved, and what that means for a reference. `check` and `reimport` share all of it,
//! so a move is reported exactly when it would be repaired.

mod broken;
mod computed;
mod content;
mod detect;
mod displaced;
mod duplicates;
mod git;
mod import_state;
mod map;
mod matching;
mod pairs;

mod repair;

pub use broken::find_broken_references;
pub use computed::{ComputedRepairs, repair_computed_paths, repair_detected_moves};
pub use detect::{DetectedMoves, detect_moves};
pub use displaced::find_displaced_assets;
pub use git::find_committed_renames;
pub use import_state::{is_recorded_kind, list_gone_rows, load_import_state};
pub use map::Moves;
pub use pairs::complete_pairs;
pub use repair::{Repair, Repairer};
