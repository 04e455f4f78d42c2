//! Pairs the old and new paths of files with equal content, without guessing.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::ResPath;

/// Removes the pairs from `old_paths` and `new_paths`, and leaves the paths that cannot be distinguished.
///
/// Two paths pair up when they share more trailing segments than either does with any other unpaired path.
/// That holds exactly when they are the only two with some suffix, so suffixes are tried from the longest down.
pub fn pair_duplicates(old_paths: &mut Vec<ResPath>, new_paths: &mut Vec<ResPath>) -> Vec<(ResPath, ResPath)> {
    if old_paths.len() == 1 && new_paths.len() == 1 {
        return vec![(old_paths.remove(0), new_paths.remove(0))];
    }
    let mut pairs = Vec::new();
    let max_depth = old_paths.iter().map(|path| path.as_str().split('/').count()).max().unwrap_or(0);
    for segment_count in (0..=max_depth).rev() {
        // For each suffix, the old and the new paths that have it.
        let mut paths_by_suffix = FxHashMap::<&str, [Vec<&ResPath>; 2]>::default();
        for (side, paths) in [&*old_paths, &*new_paths].into_iter().enumerate() {
            for path in paths {
                if let Some(suffix) = get_suffix(path.as_str(), segment_count) {
                    paths_by_suffix.entry(suffix).or_default()[side].push(path);
                }
            }
        }
        let mut paired_paths = FxHashSet::default();
        for [old_matches, new_matches] in paths_by_suffix.into_values() {
            if let (&[from], &[to]) = (&old_matches[..], &new_matches[..]) {
                pairs.push((from.clone(), to.clone()));
                paired_paths.extend([from.clone(), to.clone()]);
            }
        }
        old_paths.retain(|path| !paired_paths.contains(path));
        new_paths.retain(|path| !paired_paths.contains(path));
    }
    pairs
}

/// Returns the last `segment_count` segments of `path`, if it has that many.
fn get_suffix(path: &str, segment_count: usize) -> Option<&str> {
    let segment_offsets = path.rmatch_indices('/').map(|(offset, _)| offset + 1).chain([0]);
    [path.len()].into_iter().chain(segment_offsets).nth(segment_count).map(|offset| &path[offset..])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::path::count_common_suffix_segments;

    /// The rule as `docs/moves.md` states it.
    fn pair_by_definition(mut old: Vec<ResPath>, mut new: Vec<ResPath>) -> Vec<(ResPath, ResPath)> {
        let mut pairs = Vec::new();
        loop {
            let is_best = |a: &ResPath, b: &ResPath, others: &[ResPath]| {
                others.iter().all(|c| {
                    c == b
                        || count_common_suffix_segments(a.as_str(), c.as_str())
                            < count_common_suffix_segments(a.as_str(), b.as_str())
                })
            };
            let mut all = old.iter().flat_map(|a| new.iter().map(move |b| (a.clone(), b.clone())));
            let Some((a, b)) = all.find(|(a, b)| is_best(a, b, &new) && is_best(b, a, &old)) else { return pairs };
            drop(all);
            old.retain(|path| *path != a);
            new.retain(|path| *path != b);
            pairs.push((a, b));
        }
    }

    #[test]
    fn pair_duplicates_equals_its_definition() {
        let mut rng = fastrand::Rng::with_seed(7);
        for _ in 0..3000 {
            let mut generate_path = || {
                ResPath::new(
                    &(0..rng.usize(1..4)).map(|_| ["a", "b", "c"][rng.usize(..3)]).collect::<Vec<_>>().join("/"),
                )
            };
            let paths: std::collections::BTreeSet<_> = (0..7).map(|_| generate_path()).collect();
            let (mut old, mut new): (Vec<_>, Vec<_>) = paths.into_iter().partition(|_| rng.bool());
            let mut expected = pair_by_definition(old.clone(), new.clone());
            let mut actual = pair_duplicates(&mut old, &mut new);
            expected.sort();
            actual.sort();
            assert_eq!(actual, expected);
        }
    }
}
