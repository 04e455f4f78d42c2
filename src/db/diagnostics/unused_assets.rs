//! The assets that nothing references. People delete them, so any ambiguity counts as a use.

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashSet;

use super::hints::{Exemption, collect_hints};
use crate::base::{Code, FileKind, Pattern, PatternSet, RawDiagnostic, ResPath, path};
use crate::db::files::{self, Db, FileId, Status};
use crate::db::moves::{detect_moves, find_broken_references, find_displaced_assets, load_import_state};
use crate::db::paths::{self, ReferencedPaths};
use crate::db::sheet_sources::inspect_sheet_sources;

const IDS_PER_GROUP: usize = 1024;

#[salsa::tracked]
fn list_scanned_assets(db: &dyn Db) -> FixedBitSet {
    let entries = files::get_file_table(db).list_entries();
    entries
        .filter(|&(_, kind, status)| kind.is_asset() && status == Status::Scanned)
        .map(|(id, ..)| id.index())
        .collect()
}

#[salsa::tracked]
fn list_unreferenced_assets(db: &dyn Db) -> Vec<FileId> {
    let mut assets = list_scanned_assets(db).clone();
    assets.difference_with(paths::compute_reachability(db).referenced.bits());
    assets.ones().map(FileId::from_index).collect()
}

/// Returns the unused assets, sorted by id.
#[salsa::tracked]
pub fn find_unused_assets(db: &dyn Db) -> Vec<FileId> {
    let mut ids = list_unreferenced_assets(db).clone();
    if paths::compute_reachability(db).is_incomplete || ids.is_empty() {
        return Vec::new();
    }
    let exemptions = collect_exemptions(db);
    ids.retain(|&id| !exemptions.contains(files::get_path(db, id).as_str()));
    ids
}

/// The unused assets in one range of ids, so that one more does not format the diagnostics of all the others again.
#[salsa::tracked]
pub struct UnusedGroup<'db> {
    index: usize,
    #[tracked]
    pub ids: Vec<FileId>,
}

#[salsa::tracked]
pub fn group_unused_assets(db: &dyn Db) -> Vec<UnusedGroup<'_>> {
    let groups = find_unused_assets(db).chunk_by(|a, b| a.index() / IDS_PER_GROUP == b.index() / IDS_PER_GROUP);
    groups.map(|ids| UnusedGroup::new(db, ids[0].index() / IDS_PER_GROUP, ids.to_vec())).collect()
}

pub fn report_unused_asset(path: &ResPath) -> RawDiagnostic {
    RawDiagnostic::new(Code::UnusedAsset, None, format!("asset \"{path}\" is never referenced by a reachable scene"))
        .with_note("delete it, or list it under `keep` in pite-check.toml")
}

/// The files that nothing references, but that a broken reference may mean or a sheet is packed from.
#[derive(Default, PartialEq)]
pub struct Exemptions {
    paths: FxHashSet<ResPath>,
    /// Case-folded.
    file_names: FxHashSet<Box<str>>,
}

impl Exemptions {
    pub fn contains(&self, path: &str) -> bool {
        self.paths.contains(path) || self.file_names.contains(&*path::fold_case(path::file_name(path)))
    }

    /// A sidecar's sheet is exempt with it.
    fn add_path(&mut self, path: &ResPath) {
        self.paths.extend(FileKind::get_sheet_path(path.as_str()).map(|sheet_path| ResPath::new(&sheet_path)));
        self.paths.insert(path.clone());
    }

    fn add_file_name(&mut self, path: &ResPath) {
        let file_name = path::fold_case(path::file_name(path.as_str()));
        self.file_names.extend(FileKind::get_sheet_path(&file_name).map(Box::from));
        self.file_names.insert(file_name.into());
    }
}

#[salsa::tracked]
pub fn collect_exemptions(db: &dyn Db) -> Exemptions {
    let mut exemptions = Exemptions::default();
    exemptions.paths.extend(inspect_sheet_sources(db).values().flat_map(|state| &state.inputs).cloned());
    for path in find_displaced_assets(db, list_unreferenced_assets(db)) {
        exemptions.add_path(path);
    }
    let referenced_paths = ReferencedPaths::new(db);
    if referenced_paths.has_missing_paths() {
        exempt_hinted_files(db, &mut exemptions);
    } else if paths::list_patterns(db).is_empty() {
        return exemptions;
    }
    exempt_case_insensitive_matches(db, &mut exemptions);
    exempt_moved_files(db, &referenced_paths, &mut exemptions);
    exemptions
}

fn exempt_hinted_files(db: &dyn Db, exemptions: &mut Exemptions) {
    let table = files::get_file_table(db);
    for &shard in files::list_shards(db) {
        for (path, hint) in collect_hints(db, shard) {
            exemptions.add_path(path);
            if hint.exemption != Exemption::None {
                for candidate in &hint.candidates {
                    exemptions.add_path(candidate);
                }
            }
            let is_sidecar = FileKind::get_sidecar_stem(path.as_str()).is_some();
            if hint.exemption == Exemption::SameName || (hint.exemption == Exemption::None && is_sidecar) {
                exemptions.add_file_name(path);
            }
        }
        for path in &paths::find_missing_paths(db, shard).optional {
            if let Some(id) = table.find_ignoring_case(path.as_str()) {
                exemptions.add_path(table.path(id));
            }
        }
    }
}

/// On Windows and macOS a pattern matches in any letter case.
fn exempt_case_insensitive_matches(db: &dyn Db, exemptions: &mut Exemptions) {
    let patterns = paths::list_patterns(db);
    if patterns.is_empty() {
        return;
    }
    let folded_patterns: Vec<_> = patterns.iter().map(Pattern::fold_case).collect();
    let pattern_set = PatternSet::new(folded_patterns.iter());
    for &id in list_unreferenced_assets(db) {
        let path = files::get_path(db, id);
        if pattern_set
            .find_matches(&path::fold_case(path.as_str()))
            .any(|index| !patterns[index].matches(path.as_str()))
        {
            exemptions.add_path(path);
        }
    }
}

fn exempt_moved_files(db: &dyn Db, referenced_paths: &ReferencedPaths<'_>, exemptions: &mut Exemptions) {
    let detected = detect_moves(db);
    for (old_path, new_path) in &detected.moves.files {
        if referenced_paths.contains(old_path.as_str()) || detected.moves.has_destination(old_path.as_str()) {
            exemptions.add_path(new_path);
        }
    }
    // A move that could not be repaired leaves a broken reference. Without one, the history has no effect.
    let history = &load_import_state(db).sources.history;
    if history.iter().any(|past_move| referenced_paths.contains(past_move.from.as_str())) {
        let is_broken = find_broken_references(db).build_matcher();
        for past_move in history.iter().filter(|past_move| is_broken(past_move.from.as_str())) {
            exemptions.add_path(&past_move.to);
        }
    }
    // Files with equal content share one list of candidates, which its first entry identifies.
    let mut seen_lists = FxHashSet::default();
    for (old_path, ambiguous) in &detected.ambiguous {
        let is_needed = ambiguous.conflict.is_some() || referenced_paths.contains(old_path.as_str());
        if is_needed && seen_lists.insert(&ambiguous.candidates[0]) {
            for candidate in ambiguous.candidates.iter() {
                exemptions.add_path(candidate);
            }
        }
    }
}
