//! A set of moves, and the directories that they add up to.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::import_state::list_gone_rows;
use crate::base::{Pattern, PatternSet, ResPath, path};
use crate::db::{Db, files, paths};
use crate::formats::manifest::ManifestRow;
use crate::formats::state::Move;

/// One moved file does not show that its directory moved.
const MIN_FILES_FOR_DIRECTORY: usize = 2;

#[derive(Default)]
pub struct Moves {
    /// The new path of each file, by its old path. In a chain, an old path is also another file's new path.
    pub files: BTreeMap<ResPath, ResPath>,
    origins: FxHashMap<ResPath, ResPath>,
    /// The directories whose files all went to one other directory.
    directories: FxHashMap<ResPath, ResPath>,
    /// The directories that the user moves explicitly. Everything beneath them follows, scanned or not.
    explicit_directories: FxHashMap<ResPath, ResPath>,
    /// The recorded files that are gone and were not found.
    lost_paths: BTreeSet<ResPath>,
    /// A cache of the old paths that the project's patterns match.
    pattern_matches: OnceLock<FxHashMap<Pattern, Vec<ResPath>>>,
}

impl PartialEq for Moves {
    fn eq(&self, other: &Self) -> bool {
        (&self.files, &self.directories, &self.explicit_directories, &self.lost_paths)
            == (&other.files, &other.directories, &other.explicit_directories, &other.lost_paths)
    }
}

impl Moves {
    pub fn new(db: &dyn Db, files: BTreeMap<ResPath, ResPath>, explicit_directories: Vec<Move>) -> Self {
        let gone_rows = if files.len() < MIN_FILES_FOR_DIRECTORY { Vec::new() } else { list_gone_rows(db) };
        Self::with_gone_rows(db, files, explicit_directories, &gone_rows)
    }

    /// `gone_rows` are the files that are known to have existed, and no longer do.
    pub(super) fn with_gone_rows(
        db: &dyn Db,
        mut files: BTreeMap<ResPath, ResPath>,
        explicit_directories: Vec<Move>,
        gone_rows: &[&ManifestRow],
    ) -> Self {
        if files.is_empty() && explicit_directories.is_empty() {
            return Self::default();
        }
        let table = files::get_file_table(db);
        let mut directories = find_common_destinations(&files);
        // A directory that still exists has not moved, whatever has left it.
        directories.retain(|directory, _| !table.has_directory(directory.as_str()));
        let mut lost_paths = BTreeSet::new();
        let unmatched_rows: Vec<_> = gone_rows.iter().filter(|row| !files.contains_key(&row.path)).collect();
        for row in unmatched_rows {
            // A file that is empty or was edited is not found by its content, but may have moved with its directory.
            let new_path = map_path(&directories, row.path.as_str()).filter(|path| table.find_file(path).is_some());
            match new_path {
                Some(new_path) if row.size == 0 => _ = files.insert(row.path.clone(), ResPath::new(&new_path)),
                None if row.size > 0 => _ = lost_paths.insert(row.path.clone()),
                _ => {}
            }
        }
        for directory in lost_paths.iter().flat_map(|path| path::ancestors(path.as_str())) {
            directories.remove(directory);
        }
        let explicit_directories: FxHashMap<_, _> =
            explicit_directories.into_iter().map(|Move { from, to }| (from, to)).collect();
        directories.extend(explicit_directories.clone());
        let origins = files.iter().map(|(from, to)| (to.clone(), from.clone())).collect();
        Self { files, origins, directories, explicit_directories, lost_paths, pattern_matches: OnceLock::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.explicit_directories.is_empty()
    }

    /// Returns the old path of the file that is or will be at `path`.
    pub fn origin<'a>(&'a self, path: &'a ResPath) -> &'a ResPath {
        self.origins.get(path).unwrap_or(path)
    }

    pub fn has_destination(&self, path: &str) -> bool {
        self.origins.contains_key(path)
    }

    /// Returns the new path of the file whose old path is `path`.
    pub fn file(&self, db: &dyn Db, path: &str) -> Option<ResPath> {
        if let Some(to) = self.files.get(path) {
            return Some(to.clone());
        }
        if let Some(new_path) = map_path(&self.explicit_directories, path) {
            return Some(ResPath::new(&new_path));
        }
        // A file of no known type follows its directory even if it was edited.
        let moved = self
            .directory(path::directory(path))
            .filter(|_| db.context().importers.classify_path(path).is_untyped())?;
        let moved = ResPath::new(&path::join(&moved, path::file_name(path)));
        files::get_file_table(db).find_file(moved.as_str()).map(|_| moved)
    }

    /// Returns the new path of the directory `path`, if it or an ancestor moves.
    pub fn directory(&self, path: &str) -> Option<String> {
        map_path(&self.directories, path)
    }

    /// Returns the path that the file now at `path` will have. A file that was moved by hand is already there.
    pub fn get_host_path(&self, db: &dyn Db, path: &ResPath) -> ResPath {
        let new_path = if self.has_destination(path.as_str()) { None } else { self.file(db, path.as_str()) };
        new_path.unwrap_or_else(|| path.clone())
    }

    /// Whether `pattern` matched a file that is gone and was not found.
    pub fn has_lost_match(&self, pattern: &Pattern) -> bool {
        let paths = self.lost_paths.range::<str, _>((Bound::Included(pattern.prefix()), Bound::Unbounded));
        paths.take_while(|path| path.as_str().starts_with(pattern.prefix())).any(|path| pattern.matches(path.as_str()))
    }

    /// Returns the moves of the files that `pattern` matches, sorted.
    pub fn matching(&self, db: &dyn Db, pattern: &Pattern) -> Vec<(&ResPath, &ResPath)> {
        let patterns = paths::list_patterns(db);
        let matched = self.pattern_matches.get_or_init(|| {
            let lists = PatternSet::new(patterns.iter())
                .group_matches(self.files.keys().map(|from| (from.as_str(), from.clone())));
            patterns.iter().cloned().zip(lists).collect()
        });
        match matched.get(pattern) {
            Some(paths) => paths.iter().map(|from| (from, &self.files[from])).collect(),
            None => self.starting_with(pattern.prefix()).filter(|(from, _)| pattern.matches(from.as_str())).collect(),
        }
    }

    pub fn starting_with<'a>(&'a self, prefix: &str) -> impl Iterator<Item = (&'a ResPath, &'a ResPath)> {
        self.files
            .range::<str, _>((Bound::Included(prefix), Bound::Unbounded))
            .take_while(move |(from, _)| from.as_str().starts_with(prefix))
    }
}

/// Returns the directories whose moved files all keep their relative paths beneath one destination.
fn find_common_destinations(files: &BTreeMap<ResPath, ResPath>) -> FxHashMap<ResPath, ResPath> {
    // The destination is `None` once two files of the directory disagree.
    let mut candidates = FxHashMap::<&str, (Option<&str>, usize)>::default();
    for (from, to) in files {
        for directory in path::ancestors(from.as_str()) {
            let suffix = &from.as_str()[directory.len()..];
            let destination = if to.as_str() == &suffix[1..] { Some("") } else { to.as_str().strip_suffix(suffix) };
            let (common_destination, file_count) = candidates.entry(directory).or_insert((destination, 0));
            if *common_destination != destination {
                *common_destination = None;
            }
            *file_count += 1;
        }
    }
    let mut directories = FxHashMap::default();
    for (directory, candidate) in candidates {
        if let (Some(destination), MIN_FILES_FOR_DIRECTORY..) = candidate {
            directories.insert(ResPath::new(directory), ResPath::new(destination));
        }
    }
    directories
}

/// Returns `path` with the nearest of itself and its ancestors that `directories` has replaced.
fn map_path(directories: &FxHashMap<ResPath, ResPath>, path: &str) -> Option<String> {
    path::self_and_ancestors(path).find_map(|directory| {
        Some(path::join(directories.get(directory)?.as_str(), path::strip_directory(path, directory)?))
    })
}
