//! The source files outside the scan whose references a move must repair too.

use crate::base::{FileKind, ResPath, path};
use crate::db::{Database, Db, files};
use crate::formats::settings::Globs;
use crate::fs::scan::Scanner;

/// Returns the excluded source files, and those beneath any of `moved_paths` that the scan skips.
pub fn list_unscanned_sources(db: &Database, moved_paths: &[&ResPath]) -> Vec<ResPath> {
    let (limits, no_globs) = (files::get_scan_limits(db), Globs::default());
    let scanner = Scanner { keeps_texts: false, before_directory: None, ..db.context().create_scanner(&no_globs) };
    let mut directories: Vec<_> = limits.exclude.prefixes().map(path::directory).collect();
    directories.sort_unstable();
    directories.dedup_by(|directory, previous| path::strip_directory(directory, previous).is_some());
    let mut paths = Vec::new();
    for directory in directories.into_iter().filter(|directory| !limits.boundaries.contains_key(*directory)) {
        paths.extend(scanner.scan(directory).files.into_iter().map(|file| file.path));
    }
    for &moved_path in moved_paths {
        let is_skipped_name =
            limits.skips_directory(moved_path.as_str()) && !limits.boundaries.contains_key(moved_path);
        if is_skipped_name {
            paths.push(moved_path.clone());
            paths.extend(scanner.list_files_beneath(moved_path.as_str()));
        }
    }
    paths.retain(|path| {
        FileKind::from_source_path(path.as_str()).is_some_and(FileKind::is_movable) && limits.skips_file(path.as_str())
    });
    paths
}
