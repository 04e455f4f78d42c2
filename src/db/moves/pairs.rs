//! A sheet and its sidecar move as a pair, since the engine finds one by the other's name.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use crate::base::{FileKind, ResPath, names};
use crate::db::files::FileTable;
use crate::formats::state::Move;

#[derive(Default)]
pub struct Pairing {
    /// The moves of the partners that are still at their old path.
    pub partner_moves: Vec<Move>,
    /// The moves that would split a pair, each with the reason.
    pub conflicts: Vec<(Move, String)>,
}

/// Adds the partners' moves to `files`. For a partner that is gone, `is_moved_partner(old_path, new_path)` says
/// whether the file at its new path is that partner.
pub fn complete_pairs(
    files: &mut BTreeMap<ResPath, ResPath>,
    table: &FileTable,
    is_moved_partner: impl Fn(&str, &str) -> bool,
) -> Pairing {
    let mut pairing = Pairing::default();
    let mut destinations: FxHashSet<ResPath> = files.values().cloned().collect();
    let mut pending: Vec<_> =
        files.iter().rev().map(|(from, to)| Move { from: from.clone(), to: to.clone() }).collect();
    let exists = |path: &str| table.find_file(path).is_some();
    while let Some(moved) = pending.pop() {
        for (old_path, new_path) in list_partner_paths(&moved) {
            let reason = match (files.get(&*old_path), new_path) {
                (Some(to), new_path) if Some(to.as_str()) == new_path.as_deref() => continue,
                (Some(to), _) => {
                    format!("it went to \"{}\" and its partner \"res://{old_path}\" to \"{to}\"", moved.to)
                }
                (None, Some(new_path)) if new_path == old_path => continue,
                (None, Some(new_path)) if !exists(&old_path) => {
                    if exists(&new_path)
                        && is_moved_partner(&old_path, &new_path)
                        && destinations.insert(ResPath::new(&new_path))
                    {
                        files.insert(ResPath::new(&old_path), ResPath::new(&new_path));
                    }
                    continue;
                }
                (None, None) if !exists(&old_path) => continue,
                (None, None) => format!("at \"{}\" it can no longer pair with \"res://{old_path}\"", moved.to),
                (None, Some(new_path)) if destinations.contains(&*new_path) || exists(&new_path) => {
                    format!(
                        "its partner \"res://{old_path}\" cannot follow it, since \"res://{new_path}\" already exists"
                    )
                }
                (None, Some(new_path)) => {
                    let partner = Move { from: ResPath::new(&old_path), to: ResPath::new(&new_path) };
                    destinations.insert(partner.to.clone());
                    files.insert(partner.from.clone(), partner.to.clone());
                    pairing.partner_moves.push(partner.clone());
                    pending.push(partner);
                    continue;
                }
            };
            pairing.conflicts.push((moved.clone(), reason));
        }
    }
    pairing
}

/// Returns the old path of each possible partner, and its new path if the new name of `moved` allows one.
fn list_partner_paths(moved: &Move) -> Vec<(String, Option<String>)> {
    if let Some(sheet_path) = FileKind::get_sheet_path(moved.from.as_str()) {
        return vec![(sheet_path, FileKind::get_sheet_path(moved.to.as_str()))];
    }
    let Some(old_stem) = moved.from.as_str().strip_suffix(".png") else { return Vec::new() };
    let new_stem = moved.to.as_str().strip_suffix(".png");
    let get_sidecar_paths = |suffix| ([old_stem, suffix].concat(), new_stem.map(|stem| [stem, suffix].concat()));
    names::SIDECAR_SUFFIXES.map(get_sidecar_paths).into()
}
