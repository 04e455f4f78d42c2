//! The entries of the index.

use std::sync::Arc;

use crate::base::path::PathError;
use crate::base::{Pattern, ResPath};
use crate::db::files::FileId;
use crate::db::python::ComputedPath;
use crate::formats::anchor::AnchoredSpan;
use crate::formats::path_literal::Role;

/// One occurrence of a path, with what it resolves to.
#[derive(Debug)]
pub struct PathReference {
    pub span: AnchoredSpan,
    /// An index into the file's path literals; `None` for an import, a computed path, or a further use.
    pub literal_index: Option<u32>,
    /// Set if a script computes the path.
    pub computed: Option<Arc<ComputedPath>>,
    pub role: Role,
    /// Whether an absent or invalid target is a diagnostic.
    pub must_resolve: bool,
    pub target: Target,
}

impl PathReference {
    /// Whether it is a pattern that stands for values that could not be followed, and not for a listing.
    pub fn is_open(&self) -> bool {
        self.computed.as_ref().is_some_and(|path| path.value.is_open() && path.role != Role::Opened)
    }
}

#[derive(Debug)]
pub enum Target {
    /// The file may have been deleted: see [`find_missing_paths`](super::find_missing_paths).
    File(FileId),
    Absent(ResPath),
    /// With the path that may have been meant.
    Invalid(PathError, ResPath),
    /// Every file that the pattern matches is a possible target.
    Pattern(Pattern, NoMatch),
}

/// What it means if a pattern matches no file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoMatch {
    Allowed,
    UnmatchedPattern,
    /// The string was not a pattern, but the path of a missing file.
    MissingFile,
}

#[derive(Debug, Default)]
pub struct FileReferences {
    pub references: Vec<PathReference>,
    /// The paths that only a lookup outside the scan can resolve.
    pub unscanned_paths: Vec<ResPath>,
}
