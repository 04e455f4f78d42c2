//! Every file that the project has had since it was opened, under a dense id.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::BuildHasher;
use std::ops::Bound;

use indexmap::map::{IndexMap, RawEntryApiV1};
use rustc_hash::FxBuildHasher;

use super::id::FileId;
use super::sorted_index::SortedIndex;
use crate::base::{FileKind, ResPath, path};
use crate::formats::settings::Globs;
use crate::fs::scan::{self, ScanBoundary};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Absent,
    Scanned,
    /// The scan skips it, but a reference leads to it.
    Adopted,
    /// It is adopted under the path of a symbolic link, so it is never written.
    Linked,
}

/// What exists at a path that the scan does not cover.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum UnscannedEntry {
    /// `canonical_path` is where the file would be, if that is under the root.
    Absent { canonical_path: Option<ResPath> },
    /// `modules` are the scripts beside a script, which it can import.
    File { id: FileId, modules: Vec<FileId> },
    /// `sources` are the text files in it that the scan skipped. `package_files` are the paths of all
    /// files in it, if it is a link in `vendor/` or `plugins/`.
    Directory { canonical_path: Option<ResPath>, sources: Vec<FileId>, package_files: Vec<ResPath> },
}

impl UnscannedEntry {
    pub fn list_adopted_files(&self) -> impl Iterator<Item = FileId> {
        let (file, others) = match self {
            Self::Absent { .. } => (None, &[][..]),
            Self::File { id, modules } => (Some(*id), &modules[..]),
            Self::Directory { sources, .. } => (None, &sources[..]),
        };
        file.into_iter().chain(others.iter().copied())
    }
}

/// Where the scan stops. A change to this starts a new database, so reading it is no dependency.
#[derive(Default)]
pub struct ScanLimits {
    pub boundaries: BTreeMap<ResPath, ScanBoundary>,
    pub exclude: Globs,
}

impl ScanLimits {
    /// Returns the symbolic links whose paths start with `prefix`.
    pub fn list_links(&self, prefix: &str) -> impl Iterator<Item = &ResPath> {
        list_with_prefix(&self.boundaries, prefix)
            .filter(|(_, boundary)| **boundary == ScanBoundary::Link)
            .map(|(path, _)| path)
    }

    /// Returns the boundaries at or beneath `path`.
    pub fn list_boundaries_in(&self, path: &str) -> impl Iterator<Item = (&ResPath, &ScanBoundary)> {
        list_with_prefix(&self.boundaries, path)
            .filter(move |(other, _)| path::strip_directory(other.as_str(), path).is_some())
    }

    pub fn is_in_unreadable_directory(&self, path: &str) -> bool {
        path::ancestors(path)
            .any(|directory| matches!(self.boundaries.get(directory), Some(ScanBoundary::Unreadable(_))))
    }

    /// Whether a link or an excluded path may lie in `directory` or beneath it.
    pub fn has_limit_in(&self, directory: &str) -> bool {
        let overlaps = |prefix: &str| prefix.starts_with(directory) || directory.starts_with(prefix);
        self.exclude.prefixes().any(overlaps) || self.list_links(directory).next().is_some()
    }

    /// Whether the scan would skip a file at `path`.
    pub fn skips_file(&self, path: &str) -> bool {
        let is_skipped = |entry: &str| {
            scan::is_skipped(entry, entry.len() < path.len(), &self.exclude) || self.boundaries.contains_key(entry)
        };
        !path.is_empty() && path::self_and_ancestors(path).any(is_skipped)
    }

    pub fn skips_directory(&self, path: &str) -> bool {
        !path.is_empty() && (self.skips_file(path) || scan::is_skipped(path, true, &self.exclude))
    }
}

fn list_with_prefix<'a, T>(map: &'a BTreeMap<ResPath, T>, prefix: &str) -> impl Iterator<Item = (&'a ResPath, &'a T)> {
    map.range::<str, _>((Bound::Included(prefix), Bound::Unbounded))
        .take_while(move |(path, _)| path.as_str().starts_with(prefix))
}

/// Which files and directories exist.
#[derive(Default)]
pub struct FileTable {
    paths: IndexMap<ResPath, (), FxBuildHasher>,
    kinds: Vec<FileKind>,
    pub(super) statuses: Vec<Status>,
    /// The ids below this are those of the initial scan, in order of path.
    pub(super) initial_count: usize,
    pub(super) sorted_index: SortedIndex,
    pub(super) directories: BTreeSet<ResPath>,
    pub(super) unscanned: BTreeMap<ResPath, UnscannedEntry>,
}

impl FileTable {
    /// The number of ids, including those of absent files.
    pub fn len(&self) -> usize {
        self.paths.len()
    }

    pub fn initial_count(&self) -> usize {
        self.initial_count
    }

    pub fn path(&self, id: FileId) -> &ResPath {
        self.paths.get_index(id.index()).expect("every id comes from `intern_path`").0
    }

    pub fn kind(&self, id: FileId) -> FileKind {
        self.kinds[id.index()]
    }

    pub fn status(&self, id: FileId) -> Status {
        self.statuses[id.index()]
    }

    pub fn is_present(&self, id: FileId) -> bool {
        self.status(id) != Status::Absent
    }

    /// Returns the id of `path`, whether or not the file is present.
    pub fn get_id(&self, path: &str) -> Option<FileId> {
        self.paths.get_index_of(path).map(FileId::from_index)
    }

    pub(super) fn get_initial_id(&self, path: &str) -> Option<FileId> {
        self.get_id(path).filter(|id| id.index() < self.initial_count)
    }

    /// [`Self::get_initial_id`] of each path. In a large project every step of a lookup is a cache miss,
    /// and taking one step for all paths at a time lets those misses overlap.
    pub(super) fn get_initial_ids(&self, paths: &[&str]) -> Vec<Option<FileId>> {
        let hashes: Vec<_> = paths.iter().map(|path| FxBuildHasher.hash_one(path)).collect();
        let mut ids: Vec<_> = hashes
            .into_iter()
            .map(|hash| self.paths.raw_entry_v1().index_from_hash(hash, |_| true).map(FileId::from_index))
            .collect();
        for (id, &path) in ids.iter_mut().zip(paths) {
            if id.is_some_and(|id| self.path(id).as_str() != path || id.index() >= self.initial_count) {
                *id = self.get_initial_id(path);
            }
        }
        ids
    }

    /// Returns the file that `path` leads to now, possibly through a link.
    pub fn find_file(&self, path: &str) -> Option<FileId> {
        self.find_scanned_file(path).or_else(|| match self.unscanned.get(path)? {
            &UnscannedEntry::File { id, .. } if self.is_present(id) => Some(id),
            _ => None,
        })
    }

    pub fn find_scanned_file(&self, path: &str) -> Option<FileId> {
        self.get_id(path).filter(|&id| self.status(id) == Status::Scanned)
    }

    pub fn unscanned_entries(&self) -> &BTreeMap<ResPath, UnscannedEntry> {
        &self.unscanned
    }

    /// Returns where a path through a link leads or led, if that is another path under the root.
    pub fn get_canonical_path(&self, path: &str) -> Option<&ResPath> {
        let canonical_path = match self.unscanned.get(path)? {
            UnscannedEntry::File { id, .. } => self.path(*id),
            UnscannedEntry::Absent { canonical_path } | UnscannedEntry::Directory { canonical_path, .. } => {
                canonical_path.as_ref()?
            }
        };
        (canonical_path.as_str() != path).then_some(canonical_path)
    }

    pub fn has_directory(&self, path: &str) -> bool {
        self.directories.contains(path) || matches!(self.unscanned.get(path), Some(UnscannedEntry::Directory { .. }))
    }

    pub fn scanned_directories(&self) -> &BTreeSet<ResPath> {
        &self.directories
    }

    /// Returns the scanned directories at or beneath `path`.
    pub fn list_directories_in(&self, path: &str) -> impl Iterator<Item = &ResPath> {
        let directories = self.directories.range::<str, _>((Bound::Included(path), Bound::Unbounded));
        directories
            .take_while(move |directory| directory.as_str().starts_with(path))
            .filter(move |directory| path::strip_directory(directory.as_str(), path).is_some())
    }

    /// Returns every id with its kind and status.
    pub fn list_entries(&self) -> impl Iterator<Item = (FileId, FileKind, Status)> {
        let entries = self.kinds.iter().zip(&self.statuses).enumerate();
        entries.map(|(index, (&kind, &status))| (FileId::from_index(index), kind, status))
    }

    /// Returns the scanned files whose paths start with `prefix`, in order of path.
    pub fn list_with_prefix(&self, prefix: &str) -> &[FileId] {
        self.sorted_index.list_with_prefix(prefix, |id| self.path(id).as_str())
    }

    /// Returns the scanned files beneath `directory`, in order of path.
    pub fn list_beneath(&self, directory: &str) -> &[FileId] {
        if directory.is_empty() { self.list_with_prefix("") } else { self.list_with_prefix(&format!("{directory}/")) }
    }

    /// Like [`Self::list_beneath`], with the adopted files too, each under the path that leads to it.
    pub fn list_beneath_through_links(&self, directory: &str) -> Vec<(&ResPath, FileId)> {
        let mut files: Vec<_> = self.list_beneath(directory).iter().map(|&id| (self.path(id), id)).collect();
        for (path, _) in list_with_prefix(&self.unscanned, &format!("{directory}/")) {
            files.extend(self.find_file(path.as_str()).map(|id| (path, id)));
        }
        files
    }

    /// Returns the scanned file whose path differs from `path` at most in letter case and Unicode form.
    pub fn find_ignoring_case(&self, path: &str) -> Option<FileId> {
        self.sorted_index.find_ignoring_case(path, |id| self.path(id).as_str())
    }

    /// Returns up to `limit` scanned files with the file name of `path`, in any letter case and Unicode form.
    pub fn find_by_file_name(&self, path: &str, limit: usize) -> Vec<FileId> {
        self.sorted_index.find_by_file_name(path, limit, |id| self.path(id).as_str())
    }

    pub(super) fn reserve(&mut self, count: usize) {
        self.paths.reserve(count);
    }

    /// Returns the id of `path`, which is created if there is none.
    pub(super) fn intern_path(&mut self, path: ResPath, kind: FileKind) -> FileId {
        let (index, previous) = self.paths.insert_full(path, ());
        if previous.is_none() {
            self.kinds.push(kind);
            self.statuses.push(Status::Absent);
        }
        FileId::from_index(index)
    }

    /// `changed_ids` are the files that may have entered or left the scan.
    pub(super) fn update_sorted_index(&mut self, changed_ids: &[FileId]) {
        let mut index = std::mem::take(&mut self.sorted_index);
        let is_scanned = |id| self.status(id) == Status::Scanned;
        index.update(changed_ids, self.len(), self.initial_count, is_scanned, |id| self.path(id).as_str());
        self.sorted_index = index;
    }
}
