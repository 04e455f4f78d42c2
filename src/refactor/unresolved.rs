//! The moves that `reimport` cannot follow. Their rows stay as they are, so that a later run can still resolve them.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::{ResPath, format_quoted_list, names, path};
use crate::change::{Failure, Outcome};
use crate::db::moves::{DetectedMoves, find_broken_references, list_gone_rows};
use crate::db::{Database, Db, files, paths};
use crate::formats::digest::Digest;
use crate::formats::manifest::ManifestRow;
use crate::fs::FileOpener;
use crate::fs::read::Entry;

const MAX_LISTED_CANDIDATES: usize = 5;
const BLOCK_SIZE: usize = 1 << 16;

/// Reports each unresolved move that matters, and returns the paths whose rows must be neither added nor changed.
pub fn report_unresolved_moves(db: &Database, detected: &DetectedMoves, outcome: &mut Outcome) -> BTreeSet<ResPath> {
    let mut deferred_paths = BTreeSet::new();
    let mut lost_rows = list_gone_rows(db);
    lost_rows
        .retain(|row| !detected.moves.files.contains_key(&row.path) && !detected.ambiguous.contains_key(&row.path));
    if lost_rows.is_empty() && detected.ambiguous.is_empty() {
        return deferred_paths;
    }
    let (referenced_paths, is_broken) = (paths::ReferencedPaths::new(db), find_broken_references(db).build_matcher());
    let is_referenced = |path: &ResPath| is_broken(path.as_str()) || referenced_paths.contains(path.as_str());
    let program = &db.context().program;

    for (from, ambiguous) in &detected.ambiguous {
        let candidates = &ambiguous.candidates;
        let reason = match &ambiguous.conflict {
            Some(reason) => format!("it has moved, but {reason}"),
            None if is_referenced(from) => {
                let list = format_quoted_list(candidates.iter().take(MAX_LISTED_CANDIDATES), candidates.len());
                format!(
                    "its content is also in {list}, which does not prove a move; say where it went with '{program} mv'"
                )
            }
            None => continue,
        };
        outcome.unresolved.push(Failure { path: from.clone(), reason });
        // Files with equal content share one list, which its first entry identifies.
        if !deferred_paths.contains(&candidates[0]) {
            deferred_paths.extend(candidates.iter().cloned());
        }
    }
    // Dropping the row of an unreferenced duplicate would leave one pair, which the next run would take for a move.
    for (from, ambiguous) in &detected.ambiguous {
        if deferred_paths.contains(&ambiguous.candidates[0]) {
            deferred_paths.insert(from.clone());
        }
    }

    lost_rows.retain(|row| row.size > 0 && is_referenced(&row.path));
    for (row, copy) in find_unscanned_copies(db, &lost_rows) {
        let reason =
            format!("its content is in \"{copy}\", which the scan skips; move it back, or correct its references");
        outcome.unresolved.push(Failure { path: row.path.clone(), reason });
        deferred_paths.insert(row.path.clone());
    }
    outcome.unresolved.sort_by(|a, b| a.path.cmp(&b.path));
    deferred_paths
}

/// Returns those of `rows` whose content is in a file outside the scan, each with that file.
fn find_unscanned_copies<'a>(db: &Database, rows: &[&'a ManifestRow]) -> Vec<(&'a ManifestRow, ResPath)> {
    if rows.is_empty() {
        return Vec::new();
    }
    let extensions: FxHashSet<_> = rows.iter().map(|row| path::extension(row.path.as_str())).collect();
    let algorithms: FxHashMap<_, _> =
        rows.iter().map(|row| ((path::extension(row.path.as_str()), row.size), row.digest.algorithm)).collect();
    let (tree, table) = (&db.context().tree, files::get_file_table(db));
    let (mut opener, mut copies) = (FileOpener::new(tree), FxHashMap::default());
    let mut pending_directories = vec![ResPath::new("")];
    while let Some(directory) = pending_directories.pop() {
        for (path, entry) in tree.list_directory(directory.as_str()).unwrap_or_default() {
            let extension = path::extension(path.as_str());
            if entry == Entry::Directory && !matches!(path::file_name(path.as_str()), ".git" | names::STATE_DIRECTORY) {
                pending_directories.push(path);
            } else if entry == Entry::File
                && extensions.contains(&extension)
                && table.find_scanned_file(path.as_str()).is_none()
                && let Ok(stat) = opener.stat(path.as_str())
                && let Some(&algorithm) = algorithms.get(&(extension, stat.size))
                && let Ok(mut reader) = opener.stream(path.as_str(), BLOCK_SIZE)
                && let Ok((digest, _)) = Digest::from_reader(algorithm, &mut reader)
            {
                copies.insert(digest, path.clone());
            }
        }
    }
    rows.iter().filter_map(|&row| Some((row, copies.get(&row.digest)?.clone()))).collect()
}
