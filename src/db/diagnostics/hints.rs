//! For each missing path, the files that may have been meant.

use std::collections::BTreeMap;

use crate::base::{ResPath, estimate_distance, find_similar_name, format_quoted_list, path};
use crate::db::files::{self, Db, Shard};
use crate::db::moves::{detect_moves, find_committed_renames, load_import_state};
use crate::db::paths;

const MAX_LISTED_CANDIDATES: usize = 5;
/// Bounds on the files that are compared with each missing path, which keep many diagnostics linear.
const MAX_FILES_WITH_SAME_NAME: usize = 64;
const MAX_NEIGHBOURS: usize = 48;

#[derive(Default, PartialEq)]
pub struct Hint {
    pub notes: Vec<String>,
    /// The files that were probably meant, the most likely first.
    pub candidates: Vec<ResPath>,
    pub exemption: Exemption,
}

/// Which files a missing path exempts from being called unused.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Exemption {
    #[default]
    None,
    Candidates,
    /// The candidates, and every other file with the same name.
    SameName,
}

/// Returns the hint for each required missing path in `shard`.
#[salsa::tracked]
pub fn collect_hints(db: &dyn Db, shard: Shard) -> BTreeMap<ResPath, Hint> {
    paths::find_missing_paths(db, shard).required.iter().map(|path| (path.clone(), compute_hint(db, path))).collect()
}

pub fn compute_hint(db: &dyn Db, missing_path: &ResPath) -> Hint {
    let (table, detected, missing) = (files::get_file_table(db), detect_moves(db), missing_path.as_str());
    let suggest = |candidate: &ResPath, note| Hint {
        notes: vec![note],
        candidates: vec![candidate.clone()],
        exemption: Exemption::Candidates,
    };
    let format_command = |new_path: &ResPath| format_move_command(db, missing_path, &quote_argument(new_path));
    if let Some(new_path) = detected.moves.files.get(table.get_canonical_path(missing).unwrap_or(missing_path)) {
        return suggest(new_path, format!("it has moved to \"{new_path}\""));
    }
    if let Some(ambiguous) = detected.ambiguous.get(missing) {
        let candidates: Vec<_> = ambiguous.candidates.iter().take(MAX_LISTED_CANDIDATES).cloned().collect();
        let notes = match &ambiguous.conflict {
            Some(reason) => [
                format!("it has moved, but {reason}"),
                "put the sheet and its sidecar side by side, under one name".to_owned(),
            ],
            None => [
                format!(
                    "it may have moved to any file with its content: {}",
                    format_quoted_list(&candidates, ambiguous.candidates.len())
                ),
                format!("say which with, for example, {}", format_command(&candidates[0])),
            ],
        };
        return Hint { notes: notes.into(), candidates, exemption: Exemption::SameName };
    }
    if let Some(actual_path) = table.find_ignoring_case(missing).map(|id| table.path(id)) {
        let cause = if actual_path == missing_path {
            ""
        } else if actual_path.as_str().to_lowercase() == missing.to_lowercase() {
            ": letter case must match on every system"
        } else {
            ": it looks the same, but its accents are in another Unicode form"
        };
        return suggest(actual_path, format!("the file is spelt \"{actual_path}\"{cause}"));
    }
    let recorded_path = load_import_state(db).find_past_move(missing).map(|past_move| &past_move.to);
    if let Some(new_path) = recorded_path.or_else(|| find_committed_renames(db).get(missing))
        && table.find_file(new_path.as_str()).is_some()
    {
        let command = format_command(new_path);
        return suggest(
            new_path,
            format!("a file of this name once moved to \"{new_path}\"; if that one is meant, run {command}"),
        );
    }
    let ids = table.find_by_file_name(missing, MAX_FILES_WITH_SAME_NAME);
    let mut candidates: Vec<_> = ids.into_iter().map(|id| table.path(id).clone()).collect();
    candidates.sort_by_cached_key(|candidate| {
        let common_count = path::count_common_suffix_segments(candidate.as_str(), missing);
        (std::cmp::Reverse(common_count), estimate_distance(candidate.as_str(), missing), candidate.clone())
    });
    candidates.truncate(MAX_LISTED_CANDIDATES);
    if let Some(best_candidate) = candidates.first() {
        let notes = vec![
            format!("its name is also that of {}", format_quoted_list(&candidates, 0)),
            format!("if it moved there, run {}", format_command(best_candidate)),
        ];
        return Hint { notes, candidates, exemption: Exemption::SameName };
    }
    find_similar_file(db, missing).map_or_default(|similar_path| Hint {
        exemption: Exemption::None,
        ..suggest(similar_path, format!("did you mean \"{similar_path}\"?"))
    })
}

/// Returns a file in the same directory whose name differs by a typo, or by its extension.
fn find_similar_file<'db>(db: &'db dyn Db, missing_path: &str) -> Option<&'db ResPath> {
    fn get_stem(path: &str) -> &str {
        path::file_name(path).split('.').next().unwrap_or(path)
    }
    let (table, directory) = (files::get_file_table(db), path::directory(missing_path));
    let ids = table.list_beneath(directory);
    let rank = ids.partition_point(|&id| table.path(id).as_str() < missing_path);
    let kind = db.context().importers.classify_path(missing_path);
    let mut neighbours = Vec::new();
    for &id in &ids[rank.saturating_sub(MAX_NEIGHBOURS)..ids.len().min(rank + MAX_NEIGHBOURS)] {
        if (table.kind(id) == kind || kind.is_untyped()) && path::directory(table.path(id).as_str()) == directory {
            neighbours.push(table.path(id));
        }
    }
    let stem = find_similar_name(get_stem(missing_path), neighbours.iter().map(|path| get_stem(path.as_str())))?;
    neighbours.into_iter().find(|path| get_stem(path.as_str()) == stem)
}

/// `new_argument` is already quoted.
pub fn format_move_command(db: &dyn Db, old_path: &ResPath, new_argument: &str) -> String {
    format!("`{} mv {} {new_argument}`", db.context().program, quote_argument(old_path))
}

/// Quotes `path` as one argument of a shell command.
fn quote_argument(path: &ResPath) -> String {
    let text = path.to_string();
    shlex::Quoter::new().allow_nul(true).quote(&text).map_or_default(String::from)
}
