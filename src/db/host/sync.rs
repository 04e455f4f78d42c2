//! Applies changes on the disk to the inputs.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::database::Database;
use super::open::watch_state_directory;
use crate::base::{ResPath, names, path};
use crate::db::files::{self, Batch, Db, FileId, Status};
use crate::fs::read::Entry;
use crate::fs::scan::{Scan, is_foreign_marker};

/// Ids are never reused, so past this many absent files (plus an eighth of all) a new database frees them.
const MAX_ABSENT_FILES: usize = 2048;

pub enum SyncResult {
    Applied {
        source_count: usize,
        /// Whether what lies outside the scan, or behind a link, may have changed.
        may_affect_unscanned: bool,
    },
    /// The limits of the scan have changed, which takes a new database.
    RescanRequired,
}

/// Scans `changed_paths` and all beneath them again. `None` stands for a path outside the root.
pub fn sync_paths(db: &mut Database, changed_paths: &[Option<ResPath>]) -> SyncResult {
    const STATE_PATHS: [&str; 4] = [names::MANIFEST, names::STATE_DIRECTORY, names::SOURCES, names::JOURNAL];
    let (mut scan_roots, mut may_affect_unscanned) = (BTreeSet::new(), false);
    for path in changed_paths {
        match path.as_ref().and_then(|path| find_scan_root(db, path.as_str())) {
            Some("") => return SyncResult::RescanRequired,
            Some(scan_root) => _ = scan_roots.insert(scan_root),
            None => may_affect_unscanned = true,
        }
    }
    let is_outermost = |path: &&str| !path::ancestors(path).any(|ancestor| scan_roots.contains(ancestor));
    let scan_roots: Vec<_> = scan_roots.iter().copied().filter(is_outermost).collect();
    let limits = files::get_scan_limits(db);
    let scanner = db.context().create_scanner(&limits.exclude);
    let scans: Vec<Scan> = scan_roots.par_iter().with_min_len(4).map(|scan_root| scanner.scan(scan_root)).collect();
    for (scan_root, scan) in scan_roots.iter().zip(&scans) {
        let new_boundaries = scan.boundaries.iter().map(|(path, boundary)| (path, boundary));
        if !limits.list_boundaries_in(scan_root).eq(new_boundaries) {
            return SyncResult::RescanRequired;
        }
        may_affect_unscanned |= scan.files.is_empty() || !scan.boundaries.is_empty();
    }

    let is_state_changed = changed_paths.iter().flatten().any(|path| STATE_PATHS.contains(&path.as_str()));
    if is_state_changed {
        watch_state_directory(db.context());
    }
    let mut batch = Batch::new(db);
    if is_state_changed {
        batch.invalidate_import_state();
    }
    let source_count = scans.iter().flat_map(|scan| &scan.files).filter(|file| file.kind.is_source()).count();
    for (scan_root, scan) in scan_roots.into_iter().zip(scans) {
        replace_subtree(&mut batch, scan_root, scan);
    }
    // A link may lead to a file that was created or deleted.
    may_affect_unscanned |= !batch.changed_ids().is_empty();
    let table = batch.table();
    if batch.changed_ids().iter().any(|&id| !table.is_present(id)) {
        let absent_count = table.list_entries().filter(|&(_, _, status)| status == Status::Absent).count();
        if absent_count > MAX_ABSENT_FILES + table.len() / 8 {
            return SyncResult::RescanRequired;
        }
    }
    SyncResult::Applied { source_count, may_affect_unscanned }
}

/// Returns where to scan from for a change at `path`; `None` if the scan does not go there.
fn find_scan_root<'a>(db: &Database, path: &'a str) -> Option<&'a str> {
    let mut scan_root = if path.contains('/') && is_foreign_marker(path) { path::directory(path) } else { path };
    if files::get_scan_limits(db).skips_directory(path::directory(scan_root)) {
        return None;
    }
    // Its ancestors may be new or deleted as well.
    let known_directories = files::get_file_table(db).scanned_directories();
    while let Some(parent) = path::ancestors(scan_root).next() {
        if known_directories.contains(parent) && db.context().tree.get_entry(parent) == Some(Entry::Directory) {
            break;
        }
        scan_root = parent;
    }
    Some(scan_root)
}

fn replace_subtree(batch: &mut Batch<'_>, scan_root: &str, scan: Scan) {
    let table = batch.table();
    let mut removed_directories: BTreeSet<_> = table.list_directories_in(scan_root).cloned().collect();
    let is_deleted = |&id: &FileId| scan.files.binary_search_by(|file| file.path.cmp(table.path(id))).is_err();
    let known_files = table.list_beneath(scan_root).iter().copied().chain(table.find_scanned_file(scan_root));
    let deleted_files: Vec<_> = known_files.filter(is_deleted).collect();
    for directory in &scan.directories {
        removed_directories.remove(directory);
        batch.set_directory(directory, true);
    }
    for directory in &removed_directories {
        batch.set_directory(directory, false);
    }
    for id in deleted_files {
        // Unsaved text keeps a file in the project, but its size and hash are gone.
        if batch.has_unsaved_text(id) {
            batch.invalidate_bytes(id);
        } else {
            batch.remove_file(id);
        }
    }
    for file in scan.files {
        let id = batch.insert_file(file, Status::Scanned);
        if batch.has_unsaved_text(id) {
            batch.invalidate_bytes(id);
        }
    }
}
