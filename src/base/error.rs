//! Failures of a whole operation.

use std::io;
use std::path::PathBuf;

use camino::Utf8PathBuf;

use super::diagnostic::{Diagnostic, RawDiagnostic};
use super::location::Location;
use super::pack_error::PackError;
use super::path::{PathError, ResPath};
use super::portability::NameError;
use super::{Severity, names};

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an operation failed. Faults in a project's files are [`Diagnostic`]s instead.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's message shows what its fields hold")]
pub enum Error {
    #[error("no pite.toml in {0} or any directory above it")]
    NoProject(Utf8PathBuf),
    #[error("cannot {action} {path}: {source}")]
    Io { action: &'static str, path: String, source: io::Error },
    /// The files that the operation needs have these errors.
    #[error("{}", format_diagnostics(.0))]
    Diagnostics(Vec<Diagnostic>),
    /// The arguments contradict each other.
    #[error("{0}")]
    Usage(&'static str),

    #[error("path \"{path}\" {source}")]
    InvalidPath { path: String, source: PathError },
    #[error("path {} is not UTF-8", .0.display())]
    NonUtf8Path(PathBuf),
    #[error("{path} is outside the project in {root}")]
    OutsideProject { path: String, root: Utf8PathBuf },
    #[error("{path} is not a file of the project{}", format_reference(.reference.as_ref()))]
    FileNotFound { path: ResPath, reference: Option<Location> },

    #[error("cannot move {} to {}: {source}", from.as_str(), to.as_str())]
    InvalidMove { from: ResPath, to: ResPath, source: MoveError },
    #[error("an earlier move is not finished; run '{program} reimport' first")]
    PendingMove { program: String },
    #[error("cannot write {path}: {source}")]
    WriteDenied { path: String, source: WriteError },
    #[error("{} changed after it was read; nothing was written, so run the command again", .0.as_str())]
    ConcurrentModification(ResPath),
    #[error("{} changed during this run and was left as it is; run reimport to finish", .0.as_str())]
    WriteConflict(ResPath),
    #[error("{0}; nothing is lost, and the next run completes the transaction")]
    IncompleteTransaction(Box<Error>),
    #[error("{0}; an earlier run cannot be completed until that is fixed, or {journal} is deleted", journal = names::JOURNAL)]
    RecoveryFailed(Box<Error>),
    #[error("{} is from a newer version; delete it to discard that transaction", names::JOURNAL)]
    InvalidJournal,
    #[error("the lock is for {lock_root}, not for {project_root}")]
    LockMismatch { lock_root: Utf8PathBuf, project_root: Utf8PathBuf },

    #[error("cannot rename \"{from}\" to \"{to}\": {source}")]
    InvalidRename { from: String, to: String, source: RenameError },
    #[error("cannot pack {path}: {source}")]
    Pack { path: String, source: PackError },

    #[error("cannot draw a window of {width}x{height}: each side must be from 1 to {limit}")]
    InvalidWindowSize { width: u32, height: u32, limit: u32 },
    #[error("the sprite has neither `texture` nor `atlas`")]
    EmptySprite,
}

/// Why a move is rejected before anything is written.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's message describes it")]
pub enum MoveError {
    #[error("the project's root and its own files have fixed paths")]
    ReservedPath,
    #[error("the source does not exist")]
    SourceNotFound,
    #[error("the source does not exist, and nothing references it")]
    UnknownSource,
    #[error("the source is a special file, a symbolic link, or behind one")]
    SpecialSource,
    #[error("the destination already exists")]
    DestinationExists,
    #[error("the destination is hidden, excluded, behind a link or in a directory that the scan skips")]
    UnscannedDestination,
    #[error("the destination is inside the source")]
    DestinationInsideSource,
    #[error("references still mean the file that left the destination; run '{program} reimport' first")]
    DestinationStillReferenced { program: String },
    #[error(
        "that file is part of a chain of renames whose references are not repaired; run '{program} reimport' first"
    )]
    UnrepairedChain { program: String },
    #[error("the source belongs to a nested project or a virtual environment")]
    SourceInNestedProject,
    #[error("another source has the same destination")]
    DuplicateDestination,
    #[error("{name:?} is not portable: {cause}")]
    UnportableName { name: String, cause: NameError },
    #[error("it would differ from {} only in letter case or Unicode form, which Windows and macOS ignore", .0.as_str())]
    CaseCollision(ResPath),
    #[error("that would change its format")]
    FormatChange,
    #[error("that would change its kind; to move it into a directory, end the destination with /")]
    KindChange,
    /// The text says why the sheet and its sidecar would be separated.
    #[error("{0}")]
    SplitAtlas(String),
}

/// Why the rename of a frame or an animation is rejected.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's message describes it")]
pub enum RenameError {
    #[error("the atlas does not define the old name")]
    UnknownName,
    #[error("the atlas already defines the new name")]
    NameExists,
    #[error("the new name is blank or has a control character")]
    InvalidName,
    #[error("the engine would read the new name as a colour")]
    ColorName,
    #[error("the sidecar's layout does not allow the edit; if the sheet is packed, rename it in the source")]
    UnsupportedLayout,
}

/// Why a path must not be written.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's message describes it")]
pub enum WriteError {
    #[error("it belongs to git")]
    GitPath,
    #[error("{0} is a symbolic link")]
    SymbolicLink(String),
    #[error("{0} is not a directory")]
    NotADirectory(String),
    #[error("{0} is a read-only directory")]
    ReadOnlyDirectory(String),
    #[error("{0} is on another file system than the project root")]
    OtherFileSystem(String),
    #[error("the file is read-only")]
    ReadOnlyFile,
    #[error("the path is reserved")]
    ReservedPath,
    #[error("it is hidden or in a directory that the scan skips")]
    SkippedPath,
    #[error("two steps of the transaction change it")]
    OverlappingSteps,
    #[error("it exists and is not an image that this program wrote; pass --force to overwrite it")]
    ForeignImage,
    #[error("the name of an output image must end in .png")]
    NotPng,
}

impl Error {
    /// Returns a function for `map_err` that records which action failed on which path.
    pub(crate) fn io(action: &'static str, path: impl std::fmt::Display) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Io { action, path: path.to_string(), source }
    }
}

impl RawDiagnostic {
    /// Converts the diagnostic into the error of an operation that cannot continue.
    pub fn into_error(self, file: ResPath) -> Error {
        Error::Diagnostics(vec![self.into_diagnostic(file, None, Severity::Error)])
    }
}

fn format_diagnostics(diagnostics: &[Diagnostic]) -> String {
    let lines: Vec<_> =
        diagnostics.iter().map(|diagnostic| format!("{}: {}", diagnostic.file.as_str(), diagnostic.message)).collect();
    lines.join("\n")
}

fn format_reference(reference: Option<&Location>) -> String {
    reference.map_or_default(|location| format!("; {}:{} references it", location.file.as_str(), location.line))
}
