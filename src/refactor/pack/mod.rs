//! `pack`, and the rebuilding of stale sheets in `reimport`.

mod build;
mod command;
mod rebuild;
mod source;

pub use build::Overwrite;
pub use rebuild::{Rebuilds, has_stale_sheets, rebuild_sheets};
