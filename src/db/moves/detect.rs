//! Finds the moves that were made since the last `reimport`, or since git's `HEAD`.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::broken::find_broken_references;
use super::git::{HeadBaseline, is_recorded};
use super::import_state::{list_gone_rows, list_new_files, load_import_state};
use super::map::Moves;
use super::matching::{AmbiguousMove, Baseline, Matches, match_content};
use super::pairs::complete_pairs;
use crate::base::{FileKind, ResPath};
use crate::db::{Db, files};
use crate::formats::manifest::ManifestRow;
use crate::formats::state::{Move, list_completed_moves};
use crate::fs::git::Repository;

#[derive(Default, PartialEq)]
pub struct DetectedMoves {
    pub moves: Moves,
    /// The sheets and sidecars that `reimport` must move to their partners.
    pub partner_moves: Vec<Move>,
    /// By old path.
    pub ambiguous: BTreeMap<ResPath, AmbiguousMove>,
}

#[salsa::tracked]
pub fn detect_moves(db: &dyn Db) -> DetectedMoves {
    let (import_state, table) = (load_import_state(db), files::get_file_table(db));
    let mut matches = Matches::default();
    for Move { from, to } in list_completed_moves(&import_state.pending, |path| table.find_file(path).is_some()) {
        matches.files.insert(from, to);
    }
    let mut gone_rows = list_gone_rows(db);
    if !gone_rows.is_empty() {
        match_content(db, import_state, &gone_rows, list_new_files(db), &mut matches);
    }
    let head = load_head_if_needed(db);
    if let Some(head) = &head {
        let is_gone = |row: &&ManifestRow| table.find_file(row.path.as_str()).is_none() && !is_recorded(db, &row.path);
        let rows: Vec<_> = head.list_rows().filter(is_gone).collect();
        let mut new_files = list_new_files(db);
        new_files.retain(|&id| !head.contains(table.path(id)));
        match_content(db, head, &rows, new_files, &mut matches);
        gone_rows.extend(rows);
    }
    let partner_moves = add_partner_moves(db, &mut matches);
    let moves = Moves::with_gone_rows(db, matches.files, Vec::new(), &gone_rows);
    DetectedMoves { moves, partner_moves, ambiguous: matches.ambiguous }
}

/// The conditions are ordered by cost, since the last one parses every source file.
fn load_head_if_needed(db: &dyn Db) -> Option<HeadBaseline> {
    if !Repository::may_exist(db.context().tree.root()) {
        return None;
    }
    let new_files = list_new_files(db);
    if new_files.is_empty() || !has_missing_reference(db) {
        return None;
    }
    HeadBaseline::load(db, &new_files)
}

/// A query of its own, so that git is not asked again for each edit of a broken reference.
#[salsa::tracked(returns(copy))]
fn has_missing_reference(db: &dyn Db) -> bool {
    find_broken_references(db).has_required
}

/// Completes each pair of a sheet and its sidecar, and returns the partners that must still be moved.
/// A move that would split a pair becomes ambiguous, with the whole chain that it is part of.
fn add_partner_moves(db: &dyn Db, matches: &mut Matches) -> Vec<Move> {
    let (import_state, table) = (load_import_state(db), files::get_file_table(db));
    // An edited sidecar has another digest, and the engine's manifest lists none. Its sheet shows where it went.
    let is_moved_partner = |old_path: &str, new_path: &str| {
        import_state.find_row(new_path).is_none()
            && (import_state.find_row(old_path).is_some() || import_state.sources.rows.is_empty())
    };
    let mut pairing = complete_pairs(&mut matches.files, table, is_moved_partner);
    matches.ambiguous.retain(|from, _| !matches.files.contains_key(from));
    if pairing.conflicts.is_empty() {
        return pairing.partner_moves;
    }
    let get_pair_key = |path: &ResPath| FileKind::get_sheet_path(path.as_str()).unwrap_or_else(|| path.as_str().into());
    let mut blocked_pairs: FxHashSet<_> =
        pairing.conflicts.iter().map(|(moved, _)| get_pair_key(&moved.from)).collect();
    for chain in &matches.chains {
        if chain.iter().any(|link| blocked_pairs.contains(&get_pair_key(&link.from))) {
            blocked_pairs.extend(chain.iter().map(|link| get_pair_key(&link.from)));
            let reason = "its chain of renames would separate a sheet from its sidecar";
            pairing.conflicts.push((chain[0].clone(), reason.to_owned()));
        }
    }
    pairing.partner_moves.retain(|moved| !blocked_pairs.contains(&get_pair_key(&moved.from)));
    matches.files.retain(|from, _| !blocked_pairs.contains(&get_pair_key(from)));
    for (Move { from, to }, reason) in pairing.conflicts {
        if table.find_file(from.as_str()).is_none() {
            matches.ambiguous.insert(from, AmbiguousMove { candidates: Arc::new([to]), conflict: Some(reason) });
        }
    }
    pairing.partner_moves
}
