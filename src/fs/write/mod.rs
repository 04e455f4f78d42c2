//! Changes a project as one transaction. `docs/moves.md` says what that guarantees.
//!
//! New contents are staged in `.pite/` and flushed, and then the journal is written. Until then no
//! project file has changed; from then on the next run can replay the remaining steps.

mod disk;
mod execute;

mod lock;
mod output;
mod recover;
mod rules;
mod stage;
#[cfg(test)]
pub mod tests;
mod transaction;

use camino::Utf8Path;

use self::disk::Disk;
pub use self::lock::Lock;
pub use self::output::write_output;
pub use self::recover::{DiscardReason, Recovery};
pub use self::transaction::{Transaction, Write};
use crate::base::Result;
use crate::formats::state::Move;

/// Fails as committing `renames` and `writes` would, but writes nothing.
pub fn dry_run<'a>(root: &Utf8Path, renames: &[Move], writes: impl Iterator<Item = &'a Write>) -> Result<()> {
    let writes: Vec<_> = writes.collect();
    stage::prepare_journal(&Disk::new(root.to_owned()), renames, &writes).map(drop)
}

/// Returns `renames` with each merge replaced by the renames of its entries. Fails if two files clash.
pub fn expand_merges(root: &Utf8Path, renames: &[Move]) -> Result<Vec<Move>> {
    Ok(stage::expand_renames(&Disk::new(root.to_owned()), renames)?.renames)
}
