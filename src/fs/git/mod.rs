//! Read-only queries of the git repository around a project, through git's plumbing commands.
//! Paths are relative to the project root, which may be a subdirectory of the repository.

mod history;
mod index;
mod objects;
mod repository;
#[cfg(test)]
mod tests;

pub use history::CommittedFile;
pub(super) use index::{IndexEntry, IndexEntryKind};
pub use objects::ObjectReader;
pub use repository::Repository;
