//! Compares what the export ships with what the game uses.

use rustc_hash::FxHashSet;

use super::simulation::simulate_export;
use crate::base::{ResPath, names, path};
use crate::db::files::{self, Db, Status, UnscannedEntry};
use crate::db::{config, engine, paths};
use crate::formats::engine::EngineFeature;

/// Returns the used files that only generated entries of `export.include` can ship, sorted.
#[salsa::tracked]
pub fn list_required_entries(db: &dyn Db) -> Vec<ResPath> {
    let (table, shipped_files) = (files::get_file_table(db), &simulate_export(db).shipped_files);
    let used_files = &paths::compute_reachability(db).used;
    let input_map = table
        .find_file(names::INPUT_MAP)
        .filter(|_| engine::get_engine_version(db).has_feature(EngineFeature::InputMap));
    let (mut required_paths, mut unscanned_paths) = (Vec::new(), Vec::new());
    for (id, _, status) in table.list_entries() {
        match status {
            _ if !used_files.contains(id) && Some(id) != input_map => {}
            Status::Scanned if !shipped_files.contains_scanned(id) => required_paths.push(table.path(id).clone()),
            Status::Adopted | Status::Linked => unscanned_paths.push(table.path(id).clone()),
            Status::Scanned | Status::Absent => {}
        }
    }
    // The game opens a file behind a link by the link's path.
    for (link_path, entry) in table.unscanned_entries() {
        match entry {
            &UnscannedEntry::File { id, .. } if used_files.contains(id) => unscanned_paths.push(link_path.clone()),
            UnscannedEntry::Directory { canonical_path: Some(directory), .. } if directory != link_path => {
                for &id in table.list_beneath(directory.as_str()).iter().filter(|&&id| used_files.contains(id)) {
                    let rest = path::strip_directory(table.path(id).as_str(), directory.as_str()).unwrap_or_default();
                    unscanned_paths.push(ResPath::new(&path::join(link_path.as_str(), rest)));
                }
            }
            _ => {}
        }
    }
    required_paths.extend(unscanned_paths.into_iter().filter(|path| !shipped_files.contains_unscanned(path)));
    required_paths.retain(|path| path.as_str() != names::SETTINGS);
    required_paths.sort_unstable();
    required_paths.dedup();
    required_paths
}

/// Returns the used files that the export leaves out, sorted.
pub fn list_unexported_files(db: &dyn Db) -> Vec<&ResPath> {
    if simulate_export(db).is_incomplete {
        return Vec::new();
    }
    let entries = config::get_project_file(db).include_entries.iter().filter(|entry| entry.is_generated);
    let generated_paths: FxHashSet<_> = entries.filter_map(|entry| path::resolve(&entry.path, "").ok()).collect();
    list_required_entries(db).iter().filter(|path| !generated_paths.contains(path.as_str())).collect()
}
