//! The steps that a transaction may hold. A new plan and a journal read from the disk obey the same rules.

use rustc_hash::{FxHashMap, FxHashSet};

use super::disk::Disk;
use crate::base::{Error, FileKind, ResPath, Result, WriteError, names, path, portability};
use crate::formats::state::{Journal, Move, StagedWrite};
use crate::fs::read::Entry;
use crate::fs::scan::is_skipped_name;

/// The files that are written to record a run.
const RECORD_PATHS: [&str; 4] = [names::MANIFEST, names::SOURCES, names::SIGNATURES, ".gitignore"];

/// Fails unless every step of `journal` is allowed. It holds however many of the steps are done.
pub fn validate_steps(disk: &Disk, journal: &Journal) -> Result<()> {
    validate_independence(&journal.renames)?;
    for rename in &journal.renames {
        validate_rename(disk, rename)?;
    }
    let sources = RenameSources::new(journal.renames.iter());
    let mut written_paths = FxHashSet::default();
    for write in &journal.writes {
        let path = write.path.as_str();
        if !written_paths.insert(path) {
            return deny(path, WriteError::OverlappingSteps);
        }
        validate_write(write)?;
        disk.reject_links(path)?;
        // A rename would bring a link at the source to `path`.
        if let Some(origin) = sources.find_origin(path) {
            disk.reject_links(&origin)?;
        }
    }
    for directory in journal.created_directories.iter().chain(&journal.merged_directories) {
        validate_project_path(directory.as_str())?;
        disk.reject_links(directory.as_str())?;
    }
    Ok(())
}

/// The sources of renames by their destinations.
pub struct RenameSources<'a>(FxHashMap<&'a str, &'a ResPath>);

impl<'a> RenameSources<'a> {
    pub fn new(renames: impl Iterator<Item = &'a Move>) -> Self {
        Self(renames.map(|rename| (rename.to.as_str(), &rename.from)).collect())
    }

    /// Returns the path that one of the renames moves to `path`.
    pub fn find_origin(&self, path: &str) -> Option<String> {
        path::self_and_ancestors(path).find_map(|destination| {
            Some(path::join(self.0.get(destination)?.as_str(), path::strip_directory(path, destination)?))
        })
    }
}

/// No rename may depend on another, so the disk alone shows which are done, and none can prepare a path for the next.
fn validate_independence(renames: &[Move]) -> Result<()> {
    let mut paths = FxHashSet::default();
    let list_paths = || renames.iter().flat_map(|rename| [rename.from.as_str(), rename.to.as_str()]);
    for path in list_paths() {
        if !paths.insert(path) {
            return deny(path, WriteError::OverlappingSteps);
        }
    }
    match list_paths().find(|path| path::ancestors(path).any(|directory| paths.contains(directory))) {
        Some(path) => deny(path, WriteError::OverlappingSteps),
        None => Ok(()),
    }
}

fn validate_rename(disk: &Disk, rename: &Move) -> Result<()> {
    let (from, to) = (rename.from.as_str(), rename.to.as_str());
    for path in [from, to] {
        validate_project_path(path)?;
        if [names::PROJECT, names::SETTINGS].contains(&path) {
            return deny(path, WriteError::ReservedPath);
        }
        disk.reject_links(path::directory(path))?;
    }
    // Merging a directory moves its links and skipped entries too, each under its own name.
    let entry = disk.get_entry(from).or_else(|| disk.get_entry(to));
    let keeps_name = path::file_name(from) == path::file_name(to);
    if entry == Some(Entry::Link) && !keeps_name {
        return deny(to, WriteError::SymbolicLink(from.to_owned()));
    }
    let is_swept = path::strip_directory(to, names::UNUSED_DIRECTORY) == Some(from);
    match find_skipped_suffix(to, entry == Some(Entry::Directory)) {
        Some(suffix) if !is_swept && !from.ends_with(&format!("/{suffix}")) => deny(to, WriteError::SkippedPath),
        _ => Ok(()),
    }
}

fn validate_write(write: &StagedWrite) -> Result<()> {
    let path = write.path.as_str();
    if write.is_record {
        return if RECORD_PATHS.contains(&path) { Ok(()) } else { deny(path, WriteError::ReservedPath) };
    }
    validate_project_path(path)?;
    let is_allowed = if write.expected.is_some() {
        // References lead into skipped directories, but other tools keep their configuration in hidden files.
        FileKind::from_source_path(path).is_some() || !path.split('/').any(|name| name.starts_with('.'))
    } else {
        find_skipped_suffix(path, false).is_none()
            || path::strip_directory(path, names::UNUSED_DIRECTORY) == Some(".gitignore")
    };
    if is_allowed { Ok(()) } else { deny(path, WriteError::SkippedPath) }
}

/// Rejects the root, git's files and this tool's own files, in any spelling that a file system accepts for them.
fn validate_project_path(path: &str) -> Result<()> {
    let folded_path = path::fold_case(path);
    let mut segments = folded_path.split('/').map(|name| name.trim_end_matches(['.', ' ']));
    if segments.clone().any(|name| matches!(name, ".git" | "git~1")) {
        return deny(path, WriteError::GitPath);
    }
    let is_reserved = matches!(segments.next(), Some(names::STATE_DIRECTORY | names::MANIFEST)) || path.is_empty();
    // On Windows, such a name can mean a device or another drive.
    if is_reserved || (cfg!(windows) && portability::find_unportable_segment(path).is_some()) {
        return deny(path, WriteError::ReservedPath);
    }
    Ok(())
}

/// Returns the suffix of `path` that starts at its first segment that the scan skips.
fn find_skipped_suffix(path: &str, is_directory: bool) -> Option<&str> {
    let mut suffix = path;
    while let Some((name, remainder)) = suffix.split_once('/') {
        if is_skipped_name(name, true) {
            return Some(suffix);
        }
        suffix = remainder;
    }
    is_skipped_name(suffix, is_directory).then_some(suffix)
}

fn deny(path: &str, source: WriteError) -> Result<()> {
    Err(Error::WriteDenied { path: path.to_owned(), source })
}
