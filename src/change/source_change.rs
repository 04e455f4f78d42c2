//! What a refactoring returns.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use crate::base::{Edit, FileEdits, Fix, ResPath, Span, path};
use crate::db::FileId;
use crate::formats::atlas::NameKind;
use crate::formats::digest::Digest;
use crate::formats::state::Move;

/// A change to a project's files. [`Plan::new`](crate::Plan::new) validates it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SourceChange {
    /// The edits, by each file's path before `moves`.
    pub edits: FileEdits,
    /// The content of each file to create. It must not exist.
    pub creates: BTreeMap<ResPath, Vec<u8>>,
    /// The new content of each file to overwrite, by its path before `moves`, with the digest that it must have.
    pub(crate) replacements: BTreeMap<ResPath, (Digest, Vec<u8>)>,
    /// The files and directories to move.
    pub moves: Vec<Move>,
    /// Each file whose references the edits repair, whether `moves` moves it or the user already has.
    pub(crate) moved_files: BTreeMap<ResPath, ResPath>,
    /// The files in which an interrupted run has already repaired the references to `moved_files`.
    pub(crate) repaired_files: BTreeSet<ResPath>,
    /// The frames and animations that the edits rename.
    pub(crate) renamed_names: Vec<NameRename>,
    /// The references that the change breaks and cannot repair, each with the reason.
    pub(crate) unrepaired: Vec<(ResPath, Span, String)>,
    /// Whether `unrepaired` already accounts for the patterns with an open part.
    pub(crate) are_open_patterns_checked: bool,
    pub(crate) warnings: Vec<super::outcome::Failure>,
}

#[derive(Clone, Debug)]
pub struct NameRename {
    pub atlas: FileId,
    pub kind: NameKind,
    pub old_name: String,
    pub new_name: String,
}

impl SourceChange {
    /// Adds `edits` to those of the file at `path`.
    pub fn add_edits(&mut self, path: &ResPath, edits: impl IntoIterator<Item = Edit>) {
        for edit in edits {
            self.edits.entry(path.clone()).or_default().push(edit);
        }
    }

    /// Returns the path that the entry now at `path` will have. For many paths, use [`Renames`].
    pub(crate) fn get_new_path(&self, path: &ResPath) -> ResPath {
        Renames::new(&self.moves).get_new_path(path)
    }

    /// Adds the edits of a diagnostic's fix.
    pub fn add_fix(&mut self, fix: &Fix) {
        for (path, edits) in &fix.edits {
            self.add_edits(path, edits.iter().cloned());
        }
    }
}

/// The moves of a [`SourceChange`], indexed by source.
pub struct Renames<'a>(FxHashMap<&'a str, &'a ResPath>);

impl<'a> Renames<'a> {
    pub fn new(moves: &'a [Move]) -> Self {
        Self(moves.iter().map(|moved| (moved.from.as_str(), &moved.to)).collect())
    }

    /// Returns the path that the entry now at `path` will have.
    pub fn get_new_path(&self, path: &ResPath) -> ResPath {
        let find_destination = |source: &str| {
            let new_path = path::join(self.0.get(source)?.as_str(), path::strip_directory(path.as_str(), source)?);
            Some(ResPath::new(&new_path))
        };
        path::self_and_ancestors(path.as_str()).find_map(find_destination).unwrap_or_else(|| path.clone())
    }
}
