//! Assets that were moved aside so that another file could take their path.

use super::content::ContentIndex;
use super::import_state::load_import_state;
use crate::base::ResPath;
use crate::db::files::{self, Db, FileId};
use crate::db::paths;

/// Returns those of `assets` that are new, and hold the content that a referenced asset had at the last `reimport`
/// and no longer has. Nothing shows whether the references mean the path or the content.
pub fn find_displaced_assets<'db>(db: &'db dyn Db, assets: &[FileId]) -> Vec<&'db ResPath> {
    let import_state = load_import_state(db);
    let mut new_assets = assets.iter().copied().filter(|&id| !import_state.has_row(db, id)).peekable();
    if import_state.manifest.rows.is_empty() || new_assets.peek().is_none() {
        return Vec::new();
    }
    let mut index = ContentIndex::new(db, new_assets);
    index.prefetch(&import_state.manifest.rows);
    let (table, referenced) = (files::get_file_table(db), &paths::compute_reachability(db).referenced);
    let mut displaced_paths = Vec::new();
    for row in &import_state.manifest.rows {
        if let &[copy] = index.find_files(row)
            && let Some(id) = table.find_file(row.path.as_str())
            && referenced.contains(id)
            && files::compute_digests(db, &[id], row.digest.algorithm)[0] != Some(row.digest)
        {
            displaced_paths.push(copy);
        }
    }
    displaced_paths
}
