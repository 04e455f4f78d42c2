//! Walks a project in parallel, and reads the texts that are to be kept.

use std::io::{self, ErrorKind};
use std::sync::{Arc, Mutex, PoisonError};

use camino::Utf8Path;
use rayon::prelude::*;

use super::read::Entry;
use super::{FileOpener, Tree};
use crate::base::{FileKind, Progress, ResPath, names, path};
use crate::formats::importers::Importers;
use crate::formats::settings::Globs;
use crate::formats::text::Content;

/// Called with each directory just before it is read.
pub type DirectoryHook = Arc<dyn Fn(&Utf8Path) + Send + Sync>;

pub struct Scanner<'a> {
    pub tree: &'a Tree,
    pub importers: &'a Importers,
    pub exclude: &'a Globs,
    pub keeps_texts: bool,
    pub before_directory: Option<&'a DirectoryHook>,
    pub progress: &'a Progress,
}

#[derive(Default)]
pub struct Scan {
    /// Sorted by path.
    pub files: Vec<ScannedFile>,
    pub directories: Vec<ResPath>,
    pub boundaries: Vec<(ResPath, ScanBoundary)>,
}

pub struct ScannedFile {
    pub path: ResPath,
    pub kind: FileKind,
    /// For a source file, if texts are kept.
    pub content: Option<Content>,
}

/// Something that the scan met and did not enter.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ScanBoundary {
    Link,
    Foreign,
    Unreadable(String),
}

/// Whether a subdirectory that holds this file belongs to someone else.
pub fn is_foreign_marker(path: &str) -> bool {
    [names::PROJECT, "pyvenv.cfg"].into_iter().any(|name| path.ends_with(name) && path::file_name(path) == name)
}

/// Whether the scan skips an entry called `name` in any directory.
pub fn is_skipped_name(name: &str, is_directory: bool) -> bool {
    name.starts_with('.') || (is_directory && matches!(name, "target" | "dist" | "__pycache__"))
}

/// Whether the scan skips the entry at `path`, if it enters the parent directory.
pub fn is_skipped(path: &str, is_directory: bool, exclude: &Globs) -> bool {
    is_skipped_name(path::file_name(path), is_directory)
        || path == names::MANIFEST
        || (exclude.matches(path) && ![names::PROJECT, names::SETTINGS].contains(&path))
}

impl Scanner<'_> {
    /// Everything at or beneath `path`, which is empty for the root.
    pub fn scan(&self, path: &str) -> Scan {
        let parts = Mutex::new(Vec::new());
        let mut scan = Scan::default();
        match self.tree.get_entry(path) {
            Some(entry) if !path.is_empty() && is_skipped(path, entry == Entry::Directory, self.exclude) => {}
            Some(Entry::Directory) => rayon::in_place_scope(|scope| self.walk(ResPath::new(path), scope, &parts)),
            Some(Entry::File) => scan.files.extend(self.load_one(path)),
            Some(Entry::Link) => scan.boundaries.push((ResPath::new(path), ScanBoundary::Link)),
            Some(Entry::Special) | None => {}
        }
        let mut parts: Vec<Scan> = parts.into_inner().unwrap_or_else(PoisonError::into_inner);
        parts.sort_unstable_by(|a, b| {
            a.files.first().map(|file| &file.path).cmp(&b.files.first().map(|file| &file.path))
        });
        scan.files.reserve_exact(parts.iter().map(|part| part.files.len()).sum());
        for part in parts {
            scan.files.extend(part.files);
            scan.directories.extend(part.directories);
            scan.boundaries.extend(part.boundaries);
        }
        // Each directory is a sorted run, so this is close to one pass.
        scan.files.sort_by(|a, b| a.path.cmp(&b.path));
        scan.boundaries.sort_by(|a, b| a.0.cmp(&b.0));
        scan
    }

    fn walk<'s>(&'s self, directory: ResPath, scope: &rayon::Scope<'s>, parts: &'s Mutex<Vec<Scan>>) {
        let mut part = Scan::default();
        match self.list(directory.as_str()) {
            Ok(entries)
                if !directory.as_str().is_empty()
                    && entries.iter().any(|(path, _)| is_foreign_marker(path.as_str())) =>
            {
                part.boundaries.push((directory, ScanBoundary::Foreign));
            }
            Ok(entries) => {
                let mut files = Vec::with_capacity(entries.len());
                for (path, entry) in entries {
                    match entry {
                        _ if is_skipped(path.as_str(), entry == Entry::Directory, self.exclude) => {}
                        Entry::File => files.push(path),
                        Entry::Directory => scope.spawn(move |scope| self.walk(path, scope, parts)),
                        Entry::Link => part.boundaries.push((path, ScanBoundary::Link)),
                        Entry::Special => {}
                    }
                }
                self.progress.advance(files.len());
                let load = |opener: &mut FileOpener<'_>, path| self.load(opener, path);
                let loaded = files.into_par_iter().with_min_len(128).map_init(|| FileOpener::new(self.tree), load);
                part.files = loaded.flatten_iter().collect();
                part.directories.push(directory);
            }
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            Err(error) => part.boundaries.push((directory, ScanBoundary::Unreadable(error.to_string()))),
        }
        parts.lock().unwrap_or_else(PoisonError::into_inner).push(part);
    }

    /// None if a text file vanished under the scan.
    fn load(&self, opener: &mut FileOpener<'_>, path: ResPath) -> Option<ScannedFile> {
        let kind = self.importers.classify_path(path.as_str());
        let content = (kind.is_source() && self.keeps_texts).then(|| opener.content(path.as_str()));
        (content != Some(Content::Absent)).then_some(ScannedFile { path, kind, content })
    }

    /// Returns the files beneath a directory that the scan skips.
    pub fn list_files_beneath(&self, directory: &str) -> Vec<ResPath> {
        let (mut files, mut pending) = (Vec::new(), vec![ResPath::new(directory)]);
        while let Some(directory) = pending.pop() {
            for (path, entry) in self.list(directory.as_str()).unwrap_or_default() {
                match entry {
                    Entry::File => files.push(path),
                    Entry::Directory if !is_skipped(path.as_str(), true, self.exclude) => pending.push(path),
                    _ => {}
                }
            }
        }
        files
    }

    fn list(&self, directory: &str) -> io::Result<Vec<(ResPath, Entry)>> {
        if let Some(hook) = self.before_directory {
            hook(&self.tree.root().join(directory));
        }
        self.tree.list_directory(directory)
    }

    /// One file, wherever it lies.
    pub fn load_one(&self, path: &str) -> Option<ScannedFile> {
        self.load(&mut FileOpener::new(self.tree), ResPath::new(path))
    }
}
