//! Pairs the recorded files that are gone with the files that have their content, without guessing.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::broken::{collect_named_files, find_broken_references};
use super::content::{ContentIndex, Family};
use super::duplicates::pair_duplicates;
use crate::base::{ResPath, path};
use crate::db::files::{self, Db, FileId};
use crate::formats::manifest::ManifestRow;
use crate::formats::state::Move;

/// An earlier state of the project: that of the last `reimport`, or of git's `HEAD`.
pub trait Baseline {
    /// Returns every row. A digest may be unknown unless a file that is gone had it too.
    fn list_rows(&self) -> Box<dyn Iterator<Item = &ManifestRow> + '_>;

    /// Returns the row of `path` with its digest.
    fn load_row(&self, path: &str) -> Option<ManifestRow>;
}

#[derive(Default)]
pub struct Matches {
    /// The new path of each moved file, by its old path.
    pub files: BTreeMap<ResPath, ResPath>,
    /// The chains among `files`, each from the path that is gone. A chain is followed whole or not at all.
    pub chains: Vec<Vec<Move>>,
    pub ambiguous: BTreeMap<ResPath, AmbiguousMove>,
}

/// A file that has moved, but not so that its references can follow.
#[derive(Clone, PartialEq)]
pub struct AmbiguousMove {
    /// Sorted.
    pub candidates: Arc<[ResPath]>,
    /// Why the only candidate cannot be followed; `None` if it is unknown which candidate is the file.
    pub conflict: Option<String>,
}

/// The unpaired paths of one content.
struct Group<'a> {
    row: &'a ManifestRow,
    old_paths: Vec<ResPath>,
    new_paths: Vec<ResPath>,
}

/// Adds the moves of `gone_rows` to `matches`. `new_files` are the files that `baseline` does not have.
pub fn match_content(
    db: &dyn Db,
    baseline: &dyn Baseline,
    gone_rows: &[&ManifestRow],
    new_files: Vec<FileId>,
    matches: &mut Matches,
) {
    let mut new_index = ContentIndex::new(db, new_files);
    let groups = pair_by_name(db, gone_rows, &mut new_index, matches);
    if groups.is_empty() {
        return;
    }
    let table = files::get_file_table(db);
    let (mut kept_files, mut kept_digests) = (Vec::new(), FxHashSet::default());
    for row in baseline.list_rows() {
        if let Some(id) = table.find_scanned_file(row.path.as_str()) {
            kept_files.push(id);
            kept_digests.insert(row.digest);
        }
    }
    let mut finder = ChainFinder { baseline, new_index, kept_index: ContentIndex::new(db, kept_files) };
    let is_referenced = find_broken_references(db).build_matcher();
    let is_needed = |group: &Group<'_>| group.old_paths.iter().any(|path| is_referenced(path.as_str()));
    finder.kept_index.prefetch(groups.iter().filter(|group| is_needed(group)).map(|group| group.row));

    let mut chain_starts = Vec::new();
    for group in groups {
        let overwritten_paths = if is_needed(&group) { finder.find_overwritten_files(group.row) } else { Vec::new() };
        match (&group.old_paths[..], &group.new_paths[..], &overwritten_paths[..]) {
            // Beside a duplicate that stayed, a file with another name may be a copy of that duplicate.
            ([from], [to], []) if !kept_digests.contains(&group.row.digest) => {
                matches.files.insert(from.clone(), to.clone());
            }
            ([from], [], [to]) => chain_starts.push(Move { from: from.clone(), to: to.clone() }),
            _ => matches.add_ambiguous(group.old_paths, [group.new_paths, overwritten_paths].concat()),
        }
    }

    let named_files = LazyCell::new(|| collect_named_files(db));
    let mut taken_paths: FxHashSet<_> = matches.files.values().cloned().collect();
    for start in chain_starts {
        // If references already name the end of a chain, those to its middle may have been updated too.
        let is_partly_repaired = |chain: &[Move]| {
            chain.last().is_some_and(|last| named_files.contains(&last.to))
                && chain[1..].iter().any(|link| named_files.contains(&link.from))
        };
        match finder.follow_chain(start.clone(), &mut taken_paths) {
            Some(chain) if !is_partly_repaired(&chain) => {
                matches.files.extend(chain.iter().map(|link| (link.from.clone(), link.to.clone())));
                matches.chains.push(chain);
            }
            _ => matches.add_ambiguous(vec![start.from], vec![start.to]),
        }
    }
}

/// Adds the pairs that keep their file name to `matches`, and returns the rest.
fn pair_by_name<'a>(
    db: &dyn Db,
    gone_rows: &[&'a ManifestRow],
    new_index: &mut ContentIndex<'_>,
    matches: &mut Matches,
) -> Vec<Group<'a>> {
    let mut groups = IndexMap::new();
    // All empty files are equal, so one is no evidence of anything.
    for &row in gone_rows.iter().filter(|row| row.size > 0 && !matches.files.contains_key(&row.path)) {
        let new_group = || Group { row, old_paths: Vec::new(), new_paths: Vec::new() };
        groups
            .entry((Family::from_row(db, row), row.digest))
            .or_insert_with(new_group)
            .old_paths
            .push(row.path.clone());
    }
    new_index.prefetch(groups.values().map(|group| group.row));
    let mut taken_paths: FxHashSet<_> = matches.files.values().cloned().collect();
    let mut unpaired_groups = Vec::new();
    for mut group in groups.into_values() {
        let candidates = new_index.find_files(group.row).iter().copied();
        group.new_paths.extend(candidates.filter(|&path| taken_paths.insert(path.clone())).cloned());
        for (from, to) in pair_duplicates(&mut group.old_paths, &mut group.new_paths) {
            if path::file_name(from.as_str()) == path::file_name(to.as_str()) {
                matches.files.insert(from, to);
            } else {
                group.old_paths.push(from);
                group.new_paths.push(to);
            }
        }
        if !group.old_paths.is_empty() {
            unpaired_groups.push(group);
        }
    }
    unpaired_groups
}

impl Matches {
    fn add_ambiguous(&mut self, old_paths: Vec<ResPath>, mut candidates: Vec<ResPath>) {
        if candidates.is_empty() {
            return;
        }
        candidates.sort();
        let ambiguous = AmbiguousMove { candidates: candidates.into(), conflict: None };
        self.ambiguous.extend(old_paths.into_iter().map(|path| (path, ambiguous.clone())));
    }
}

struct ChainFinder<'a> {
    baseline: &'a dyn Baseline,
    new_index: ContentIndex<'a>,
    /// The files that the baseline has and that still exist.
    kept_index: ContentIndex<'a>,
}

impl ChainFinder<'_> {
    /// Returns the recorded paths that now have the content of `row` instead of their own.
    fn find_overwritten_files(&mut self, row: &ManifestRow) -> Vec<ResPath> {
        let had_other_content =
            |path: &&ResPath| self.baseline.load_row(path.as_str()).is_some_and(|old| old.digest != row.digest);
        self.kept_index.find_files(row).iter().copied().filter(had_other_content).cloned().collect()
    }

    /// Follows each overwritten file's content until a new file has it. Returns `None` if a step is not unique.
    fn follow_chain(&mut self, start: Move, taken_paths: &mut FxHashSet<ResPath>) -> Option<Vec<Move>> {
        let (mut from, mut chain) = (start.to.clone(), vec![start]);
        while taken_paths.insert(from.clone()) {
            let row = self.baseline.load_row(from.as_str())?;
            let overwritten_paths = self.find_overwritten_files(&row);
            match (self.new_index.find_files(&row), &overwritten_paths[..]) {
                (&[to], []) => {
                    chain.push(Move { from, to: to.clone() });
                    return taken_paths.insert(to.clone()).then_some(chain);
                }
                ([], [to]) => chain.push(Move { from: std::mem::replace(&mut from, to.clone()), to: to.clone() }),
                _ => return None,
            }
        }
        None
    }
}
