//! Computes the row of every scanned file for `reimport`.

use std::collections::BTreeSet;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::import::{FileImporter, ImportedFile};
use super::pack::Rebuilds;
use super::records;
use crate::base::{ResPath, Result, names};
use crate::change::{Failure, Outcome, Plan};
use crate::db::moves::{detect_moves, is_recorded_kind, load_import_state};
use crate::db::{Database, Db, FileId, files};
use crate::formats::digest::{Digest, HashAlgorithm};
use crate::formats::importers::ImportError;
use crate::formats::manifest::{self, ManifestRow};
use crate::formats::state;
use crate::fs::FileOpener;

/// The result of importing one file.
struct FileImport {
    id: FileId,
    /// The path that the file has once the plan is applied.
    new_path: ResPath,
    old_row_index: Option<usize>,
    result: Result<ImportedFile, ImportError>,
}

/// Adds the manifest and the private state to `plan`. The rows of `deferred_paths` stay as they are.
/// Returns the assets that an importer has accepted.
pub fn refresh_records(
    db: &Database,
    plan: &mut Plan,
    deferred_paths: &BTreeSet<ResPath>,
    rebuilds: Rebuilds,
) -> Result<Vec<FileId>> {
    let (context, table, import_state) = (db.context(), files::get_file_table(db), load_import_state(db));
    let is_imported = |id: &FileId| is_recorded_kind(table.kind(*id)) && !deferred_paths.contains(table.path(*id));
    let ids = table.list_with_prefix("").iter().copied().filter(is_imported);
    let (asset_ids, source_ids): (Vec<_>, Vec<_>) = ids.partition(|&id| table.kind(id).is_asset());
    context.progress.begin("importing", asset_ids.len() + source_ids.len());
    let signatures =
        state::read_signatures(&context.tree.read_bytes(names::SIGNATURES).ok().flatten().unwrap_or_default());
    let create_importer = |algorithm| FileImporter { context, algorithm, signatures: &signatures };
    let (old_assets, old_sources) = (&import_state.manifest.rows, &import_state.sources.rows);
    let assets = import_files(db, &create_importer(import_state.manifest.algorithm), &asset_ids, old_assets);
    let sources = import_files(db, &create_importer(HashAlgorithm::Xxh3), &source_ids, old_sources);

    let (mut validated_assets, mut new_signatures) = (Vec::new(), Vec::new());
    for import in assets.iter().chain(&sources) {
        if let Ok(imported) = &import.result {
            new_signatures.push(imported.signature);
            validated_assets.extend(imported.is_validated.then_some(import.id));
        }
    }
    plan.signatures = Some(new_signatures);
    report_exchanged_content(&assets, old_assets, &mut plan.outcome);

    let is_deferred = |row: &&ManifestRow| {
        deferred_paths.contains(&row.path) || files::get_scan_limits(db).is_in_unreadable_directory(row.path.as_str())
    };
    let mut source_rows = build_source_rows(plan, sources);
    source_rows.extend(old_sources.iter().filter(is_deferred).cloned());
    let mut is_row_used = vec![false; old_assets.len()];
    for index in assets.iter().filter_map(|import| import.old_row_index) {
        is_row_used[index] = true;
    }
    let mut asset_rows = build_asset_rows(assets, old_assets, &mut plan.outcome);
    for (row, _) in old_assets.iter().zip(is_row_used).filter(|&(_, is_used)| !is_used) {
        if is_deferred(&row) {
            asset_rows.push(row.clone());
        } else {
            plan.outcome.removed.push(row.path.clone());
        }
    }
    rebuilds.record(&mut asset_rows, &mut plan.outcome);
    plan.records.extend(records::build_sources_write(db, source_rows, &detect_moves(db).moves));
    plan.records.extend(records::build_manifest_writes(db, asset_rows)?);
    Ok(validated_assets)
}

fn import_files(
    db: &Database,
    importer: &FileImporter<'_>,
    ids: &[FileId],
    old_rows: &[ManifestRow],
) -> Vec<FileImport> {
    let (context, table, detected) = (db.context(), files::get_file_table(db), detect_moves(db));
    let partner_paths: FxHashMap<_, _> = detected.partner_moves.iter().map(|moved| (&moved.from, &moved.to)).collect();
    let import_file = |opener: &mut FileOpener<'_>, &id: &FileId| {
        context.progress.advance(1);
        let path = table.path(id);
        let find_row_index = |path: &ResPath| manifest::find_row_index(old_rows, path.as_str());
        let old_row_index = find_row_index(detected.moves.origin(path)).or_else(|| find_row_index(path));
        let result = importer.import_file(opener, path, old_row_index.map(|index| &old_rows[index]));
        FileImport { id, new_path: partner_paths.get(path).copied().unwrap_or(path).clone(), old_row_index, result }
    };
    ids.par_iter().with_max_len(64).map_init(|| FileOpener::new(&context.tree), import_file).collect()
}

fn build_asset_rows(assets: Vec<FileImport>, old_rows: &[ManifestRow], outcome: &mut Outcome) -> Vec<ManifestRow> {
    let mut rows = Vec::with_capacity(assets.len());
    for FileImport { new_path: path, old_row_index, result, .. } in assets {
        let old_row = old_row_index.map(|index| &old_rows[index]);
        match result {
            Ok(ImportedFile { digest, size, is_changed, .. }) => {
                if is_changed {
                    let paths = if old_row.is_some() { &mut outcome.changed } else { &mut outcome.added };
                    paths.push(path.clone());
                }
                rows.push(ManifestRow { path, uid: old_row.map_or_default(|row| row.uid.clone()), digest, size });
            }
            Err(cause) => {
                // With its old digest the asset counts as changed, so every run imports it again until it is fixed.
                if let Some(row) = old_row {
                    let digest = if row.path == path { row.digest } else { Digest::UNKNOWN };
                    rows.push(ManifestRow { path: path.clone(), digest, ..row.clone() });
                }
                outcome.failed.push(Failure { path, reason: cause.to_string() });
            }
        }
    }
    rows
}

fn build_source_rows(plan: &Plan, sources: Vec<FileImport>) -> Vec<ManifestRow> {
    let new_contents: FxHashMap<_, _> = plan.list_writes().map(|write| (&write.path, &write.bytes)).collect();
    let mut rows = Vec::with_capacity(sources.len());
    for FileImport { new_path: path, result, .. } in sources {
        let (digest, size) = match (new_contents.get(&path), result) {
            (Some(bytes), _) => (Digest::from_bytes(bytes), bytes.len() as u64),
            (None, Ok(imported)) => (imported.digest, imported.size),
            (None, Err(_)) => continue,
        };
        rows.push(ManifestRow { path, uid: "".into(), digest, size });
    }
    rows
}

/// Warns of each asset whose earlier content is now at another path, as after a swap. That is not followed as a move.
fn report_exchanged_content(assets: &[FileImport], old_rows: &[ManifestRow], outcome: &mut Outcome) {
    let (mut changed_assets, mut unchanged_digests) = (Vec::new(), FxHashSet::default());
    for import in assets {
        match &import.result {
            Ok(imported) if imported.is_changed => changed_assets.push((import, imported.digest)),
            Ok(imported) => _ = unchanged_digests.insert(imported.digest),
            Err(_) => {}
        }
    }
    let new_paths: FxHashMap<_, _> = changed_assets.iter().map(|(import, digest)| (digest, &import.new_path)).collect();
    for (import, _) in &changed_assets {
        if let Some(old_digest) = import.old_row_index.map(|index| old_rows[index].digest)
            && !unchanged_digests.contains(&old_digest)
            && let Some(other_path) = new_paths.get(&old_digest)
        {
            let reason = format!(
                "its earlier content is now in \"{other_path}\", as after a swap or a replacement; \
                 its references were not changed, and reach the new content"
            );
            outcome.warnings.push(Failure { path: import.new_path.clone(), reason });
        }
    }
}
