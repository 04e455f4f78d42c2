//! The files that each pattern matches, found through indexes rather than by trying all pairs.

use rustc_hash::FxHashMap;

use super::edges::list_shard_summaries;
use crate::base::{Pattern, PatternSet};
use crate::db::files::{self, Db, FileId};

/// A pattern is wide if more files than this have its prefix.
const MAX_NARROW_CANDIDATES: usize = 128;
/// Looking up every path in a [`PatternSet`] costs about as much as trying this many patterns on each.
const PATTERN_SET_COST: usize = 8;

/// Returns every pattern in the project, sorted.
#[salsa::tracked]
pub fn list_patterns(db: &dyn Db) -> Vec<Pattern> {
    let mut patterns: Vec<_> = list_shard_summaries(db).flat_map(|summary| &summary.patterns).cloned().collect();
    patterns.sort_unstable();
    patterns.dedup();
    patterns
}

/// Returns the matching files of each of [`list_patterns`], in order of path.
#[salsa::tracked]
pub fn match_patterns(db: &dyn Db) -> FxHashMap<Pattern, Vec<FileId>> {
    let (patterns, mut matches) = (list_patterns(db), FxHashMap::default());
    if patterns.is_empty() {
        return matches;
    }
    let table = files::get_file_table(db);
    let all_files = table.list_with_prefix("");
    let candidate_lists: Vec<_> = patterns.iter().map(|pattern| table.list_with_prefix(pattern.prefix())).collect();
    let wide_count: usize =
        candidate_lists.iter().map(|ids| ids.len()).filter(|&count| count > MAX_NARROW_CANDIDATES).sum();
    let uses_pattern_set = wide_count > PATTERN_SET_COST * all_files.len();
    let mut wide_patterns = Vec::new();
    for (pattern, candidates) in patterns.iter().zip(candidate_lists) {
        if uses_pattern_set && candidates.len() > MAX_NARROW_CANDIDATES {
            wide_patterns.push(pattern);
        } else {
            let ids = candidates.iter().copied().filter(|&id| pattern.matches(table.path(id).as_str()));
            matches.insert(pattern.clone(), ids.collect());
        }
    }
    if uses_pattern_set {
        let pattern_set = PatternSet::new(wide_patterns.iter().copied());
        let id_lists = pattern_set.group_matches(all_files.iter().map(|&id| (table.path(id).as_str(), id)));
        matches.extend(wide_patterns.into_iter().cloned().zip(id_lists));
    }
    matches
}
