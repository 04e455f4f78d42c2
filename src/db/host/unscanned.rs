//! Files that the scan skips but references lead to: in skipped directories, or through links.
//!
//! They are adopted only while something references them, so that no result depends on history.

use rustc_hash::{FxHashMap, FxHashSet};

use super::database::Database;
use crate::base::{FileKind, ResPath, names, path};
use crate::db::files::{self, Batch, Context, FileId, Status, UnscannedEntry};
use crate::db::paths;
use crate::formats::settings::Globs;
use crate::fs::read::{self, Entry};
use crate::fs::scan::Scanner;

/// Adopts files until every referenced path outside the scan has an entry. `extra_paths` count as referenced.
pub fn adopt_unscanned_files(db: &mut Database, extra_paths: &[ResPath], mut are_entries_stale: bool) {
    let context = db.share_context();
    loop {
        let expected_paths = list_expected_paths(db, extra_paths);
        let known_entries = files::get_file_table(db).unscanned_entries();
        let new_paths: Vec<_> =
            expected_paths.iter().filter(|&path| are_entries_stale || !known_entries.contains_key(path)).collect();
        let mut batch = Batch::new(db);
        if new_paths.is_empty() {
            remove_entries_except(&mut batch, &expected_paths);
            return release_unreferenced_files(&mut batch);
        }
        // An entry that is not expected now may be after this round, and must then be read again.
        if std::mem::take(&mut are_entries_stale) {
            remove_entries_except(&mut batch, &expected_paths);
        }
        let exclude = Globs::default();
        let scanner = context.create_scanner(&exclude);
        let mut adopter = Adopter { batch, context: &context, scanner, modules_by_directory: FxHashMap::default() };
        for path in new_paths {
            let entry = adopter.read_entry(path);
            adopter.batch.set_unscanned_entry(path, Some(entry));
        }
    }
}

/// Whether `path` is `vendor/` or `plugins/`, or lies in one. All that such a link holds is part of the project.
fn is_package_path(path: &str) -> bool {
    [names::VENDOR, names::PLUGINS].iter().any(|directory| path::strip_directory(path, directory).is_some())
}

fn list_expected_paths(db: &Database, extra_paths: &[ResPath]) -> FxHashSet<ResPath> {
    let (table, limits) = (files::get_file_table(db), files::get_scan_limits(db));
    let paths_by_file = paths::collect_unscanned_paths(db);
    let mut pending: Vec<_> = extra_paths.iter().filter(|path| limits.skips_file(path.as_str())).collect();
    for (&id, paths) in paths_by_file {
        if table.status(id) == Status::Scanned {
            pending.extend(paths);
        }
    }
    // A linked scene or script may be the only thing that references an asset.
    let is_needed =
        |link: &&ResPath| FileKind::from_source_path(link.as_str()).is_some() || is_package_path(link.as_str());
    pending.extend(limits.list_links("").filter(is_needed));
    let mut expected_paths = FxHashSet::default();
    while let Some(path) = pending.pop() {
        if expected_paths.insert(path.clone())
            && let Some(entry) = table.unscanned_entries().get(path)
        {
            pending.extend(entry.list_adopted_files().filter_map(|id| paths_by_file.get(&id)).flatten());
            if let UnscannedEntry::Directory { package_files, .. } = entry {
                pending.extend(package_files);
            }
        }
    }
    expected_paths
}

fn remove_entries_except(batch: &mut Batch<'_>, expected_paths: &FxHashSet<ResPath>) {
    let known_paths = batch.table().unscanned_entries().keys();
    for path in known_paths.filter(|&path| !expected_paths.contains(path)).cloned().collect::<Vec<_>>() {
        batch.set_unscanned_entry(&path, None);
    }
}

fn release_unreferenced_files(batch: &mut Batch<'_>) {
    let table = batch.table();
    let adopted_files: FxHashSet<_> =
        table.unscanned_entries().values().flat_map(UnscannedEntry::list_adopted_files).collect();
    let is_released =
        |id: &FileId| matches!(table.status(*id), Status::Adopted | Status::Linked) && !adopted_files.contains(id);
    for id in (table.initial_count()..table.len()).map(FileId::from_index).filter(is_released).collect::<Vec<_>>() {
        batch.remove_file(id);
    }
}

struct Adopter<'a> {
    batch: Batch<'a>,
    context: &'a Context,
    scanner: Scanner<'a>,
    modules_by_directory: FxHashMap<String, Vec<FileId>>,
}

impl Adopter<'_> {
    fn read_entry(&mut self, path: &ResPath) -> UnscannedEntry {
        self.watch_path(path);
        let tree = &self.context.tree;
        let Some((location, entry @ (Entry::File | Entry::Directory))) = tree.resolve_links(path.as_str()) else {
            return UnscannedEntry::Absent { canonical_path: tree.resolve_missing_path(path.as_str()) };
        };
        let canonical_path = read::strip_root(tree.root(), &location);
        if entry == Entry::Directory {
            self.adopt_directory(path, canonical_path)
        } else {
            self.adopt_file(path, canonical_path)
        }
    }

    fn adopt_directory(&mut self, path: &ResPath, canonical_path: Option<ResPath>) -> UnscannedEntry {
        let (mut sources, mut package_files) = (Vec::new(), Vec::new());
        if is_package_path(path.as_str()) {
            package_files = self.scanner.list_files_beneath(path.as_str());
        }
        // A pattern leads here, and what these files reference must not be called unused.
        match &canonical_path {
            Some(directory) if !self.batch.limits().skips_directory(directory.as_str()) => {}
            Some(directory) => sources = self.adopt_sources(directory.as_str(), FileKind::is_movable, Status::Adopted),
            None => sources = self.adopt_sources(path.as_str(), FileKind::is_movable, Status::Linked),
        }
        UnscannedEntry::Directory { canonical_path, sources, package_files }
    }

    fn adopt_file(&mut self, path: &ResPath, canonical_path: Option<ResPath>) -> UnscannedEntry {
        // The settings and plugin manifests are recognised by their path, which the link's target may not have.
        let kind = FileKind::from_source_path(path.as_str());
        let is_recognised = |target: &ResPath| {
            !matches!(kind, Some(FileKind::Project | FileKind::Settings | FileKind::Plugin))
                || FileKind::from_source_path(target.as_str()) == kind
        };
        let (path, status) = match canonical_path.as_ref().filter(|target| is_recognised(target)) {
            Some(target) if !self.batch.limits().skips_file(target.as_str()) => {
                return match self.batch.table().find_scanned_file(target.as_str()) {
                    Some(id) => UnscannedEntry::File { id, modules: Vec::new() },
                    None => UnscannedEntry::Absent { canonical_path: None },
                };
            }
            Some(target) => (target.as_str(), Status::Adopted),
            None => (path.as_str(), Status::Linked),
        };
        let Some(file) = self.scanner.load_one(path) else { return UnscannedEntry::Absent { canonical_path: None } };
        let id = self.batch.insert_file(file, status);
        // The directory of an attached script is on Python's search path.
        let directory = path::directory(path);
        if self.batch.table().kind(id) != FileKind::Script
            || !self.batch.limits().skips_directory(directory)
            || is_package_path(path)
        {
            return UnscannedEntry::File { id, modules: Vec::new() };
        }
        if !self.modules_by_directory.contains_key(directory) {
            let modules = self.adopt_sources(directory, |kind| kind == FileKind::Script, status);
            self.modules_by_directory.insert(directory.to_owned(), modules);
        }
        UnscannedEntry::File { id, modules: self.modules_by_directory[directory].clone() }
    }

    fn adopt_sources(&mut self, directory: &str, is_expected: fn(FileKind) -> bool, status: Status) -> Vec<FileId> {
        let mut ids = Vec::new();
        for path in self.scanner.list_files_beneath(directory) {
            if FileKind::from_source_path(path.as_str()).is_some_and(is_expected)
                && let Some(file) = self.scanner.load_one(path.as_str())
            {
                ids.push(self.batch.insert_file(file, status));
            }
        }
        ids
    }

    /// Watches the directories on the way to `path`, and the one that it leads to.
    fn watch_path(&self, path: &ResPath) {
        let (Some(hook), tree) = (&self.context.before_directory, &self.context.tree) else { return };
        self.context.watch_directory_chain(path::directory(path.as_str()));
        if let Some(parent) = tree.resolve_links(path.as_str()).as_ref().and_then(|(location, _)| location.parent()) {
            hook(parent);
        }
    }
}
