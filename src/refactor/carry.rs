//! Carries the rows of moved files to their new paths for `mv`. All other rows are left to `reimport`.

use rustc_hash::{FxHashMap, FxHashSet};

use super::import::FileImporter;
use super::records;
use crate::base::{ResPath, Result};
use crate::change::{Failure, Outcome, Plan};
use crate::db::moves::{Moves, detect_moves, load_import_state};
use crate::db::{Database, Db, files};
use crate::formats::digest::Digest;
use crate::formats::manifest::ManifestRow;
use crate::fs::FileOpener;

/// Adds to `plan` the manifest and the private state as they are after `moves`.
pub fn carry_records(db: &Database, plan: &mut Plan, moves: &Moves) -> Result<()> {
    let state = load_import_state(db);
    let is_reused = |path: &ResPath| moves.has_destination(path.as_str());
    let mut asset_rows = carry_rows(db, &state.manifest.rows, moves, is_reused);
    let mut source_rows = carry_rows(db, &state.sources.rows, moves, is_reused);
    import_moved_assets(db, &mut asset_rows, moves, &mut plan.outcome);
    update_rewritten_rows(db, &mut source_rows, moves, plan);
    plan.records.extend(records::build_sources_write(db, source_rows, moves));
    if state.manifest_digest.is_some() {
        plan.records.extend(records::build_manifest_writes(db, asset_rows)?);
    }
    Ok(())
}

/// Returns `old_rows` after `moves`. `is_reused` says whether another file is about to take a path.
pub fn carry_rows(
    db: &Database,
    old_rows: &[ManifestRow],
    moves: &Moves,
    is_reused: impl Fn(&ResPath) -> bool,
) -> Vec<ManifestRow> {
    let (state, table) = (load_import_state(db), files::get_file_table(db));
    let mut rows = Vec::with_capacity(old_rows.len());
    for row in old_rows {
        let mut new_path = moves.file(db, row.path.as_str());
        if new_path.is_none() && is_reused(&row.path) && table.find_file(row.path.as_str()).is_none() {
            // The file left earlier, so its row goes where it went.
            let Some(current_path) = detect_moves(db).moves.files.get(&row.path) else { continue };
            new_path = Some(moves.files.get(current_path).unwrap_or(current_path).clone());
        }
        match new_path {
            // A destination that already has a row keeps its uid.
            Some(path) if table.find_file(path.as_str()).is_some() && state.find_row(path.as_str()).is_some() => {}
            Some(path) => rows.push(ManifestRow { path, ..row.clone() }),
            None => rows.push(row.clone()),
        }
    }
    rows.sort_by(|a, b| a.path.cmp(&b.path));
    rows.dedup_by(|a, b| a.path == b.path);
    rows
}

/// An asset that the user has already moved may have been edited too.
fn import_moved_assets(db: &Database, rows: &mut [ManifestRow], moves: &Moves, outcome: &mut Outcome) {
    let (context, state, table) = (db.context(), load_import_state(db), files::get_file_table(db));
    let importer = FileImporter { context, algorithm: state.manifest.algorithm, signatures: &FxHashSet::default() };
    let mut opener = FileOpener::new(&context.tree);
    for row in rows {
        let origin = moves.origin(&row.path);
        if *origin == row.path || table.find_file(row.path.as_str()).is_none() {
            continue;
        }
        if state.find_row(row.path.as_str()).is_some() {
            outcome.removed.extend(state.find_row(origin.as_str()).map(|old_row| old_row.path.clone()));
            continue;
        }
        match importer.import_file(&mut opener, &row.path, Some(row)) {
            Ok(imported) => {
                outcome.changed.extend(imported.is_changed.then(|| row.path.clone()));
                (row.digest, row.size) = (imported.digest, imported.size);
            }
            Err(cause) => outcome.failed.push(Failure { path: row.path.clone(), reason: cause.to_string() }),
        }
    }
    outcome.removed.sort();
}

/// A rewritten file may have been moved by hand before, and its old row must still identify it.
fn update_rewritten_rows(db: &Database, rows: &mut [ManifestRow], moves: &Moves, plan: &Plan) {
    let writes = || plan.rewrites.iter().map(|rewrite| &rewrite.write);
    let writes_by_path: FxHashMap<_, _> = writes().map(|write| (&write.path, write)).collect();
    let writes_by_content: FxHashMap<_, _> = writes().map(|write| (write.expected, write)).collect();
    for row in rows {
        let path = row.path.as_str();
        let is_gone = files::get_file_table(db).find_file(path).is_none() && !moves.has_destination(path);
        let write_by_content = writes_by_content.get(&Some(row.digest)).filter(|_| is_gone);
        if let Some(write) = writes_by_path.get(&row.path).or(write_by_content) {
            (row.digest, row.size) = (Digest::from_bytes(&write.bytes), write.bytes.len() as u64);
        }
    }
}
