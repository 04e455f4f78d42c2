//! Resolves every reference again in the tree that a plan would leave. Each must reach the file that it reached before.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::planned_tree::PlannedTree;
use crate::base::{Edit, FileKind, Pattern, PatternSet, ResPath, Span};
use crate::db::paths::{self, PathReference, Target};
use crate::db::{Database, FileId, files};
use crate::formats::path_literal::Role;

/// A file, a span in it, and why the reference there breaks.
pub type Breakage = (ResPath, Span, String);

/// What the references of one file reach, by the offset at which each starts.
#[derive(Default)]
struct Targets {
    files: FxHashSet<(u32, FileId)>,
    patterns: BTreeMap<u32, Vec<Pattern>>,
}

/// Returns the references that would no longer reach their files.
pub fn find_broken_references(planned: &PlannedTree<'_>) -> Vec<Breakage> {
    let (old_db, new_db) = (planned.old_db, planned.new_db);
    let new_hosts: Vec<_> = planned.hosts.iter().map(|&(_, new_host)| new_host).collect();
    let new_targets = new_db.map_in_parallel(&new_hosts, |db, &host| collect_targets(db, host));
    let mut checker = Checker { planned, departed_files: match_departed_files(planned), lost_files: <_>::default() };
    let mut breakages = Vec::new();
    for (&(host, _), targets) in planned.hosts.iter().zip(&new_targets) {
        let host_path = files::get_path(old_db, host);
        let offsets = OffsetMap::new(planned.get_edits(host_path));
        for reference in paths::list_effective_references(old_db, host) {
            let span = files::resolve_span(old_db, host, reference.span);
            if let Some(path) = checker.find_lost_file(host, reference, offsets.map_offset(span.start), targets) {
                breakages.push((host_path.clone(), span, format!("this reference would no longer reach \"{path}\"")));
            }
        }
    }
    breakages
}

fn collect_targets(db: &Database, host: FileId) -> Targets {
    let mut targets = Targets::default();
    for reference in paths::list_effective_references(db, host) {
        let offset = files::resolve_span(db, host, reference.span).start;
        match &reference.target {
            &Target::File(id) => _ = targets.files.insert((offset, id)),
            Target::Pattern(pattern, _) => targets.patterns.entry(offset).or_default().push(pattern.clone()),
            _ => {}
        }
    }
    targets
}

/// Returns, for each pattern, the old paths that it matches of the files that the user has already moved.
fn match_departed_files<'a>(planned: &PlannedTree<'a>) -> FxHashMap<&'a Pattern, Vec<&'a ResPath>> {
    let (patterns, table) = (paths::list_patterns(planned.old_db), files::get_file_table(planned.old_db));
    let old_paths = planned.change.moved_files.keys().filter(|path| table.find_file(path.as_str()).is_none());
    let matches = PatternSet::new(patterns.iter()).group_matches(old_paths.map(|path| (path.as_str(), path)));
    patterns.iter().zip(matches).collect()
}

struct Checker<'a> {
    planned: &'a PlannedTree<'a>,
    departed_files: FxHashMap<&'a Pattern, Vec<&'a ResPath>>,
    /// For a pattern and the patterns that it becomes, the new paths of the files that it no longer matches.
    lost_files: FxHashMap<(&'a Pattern, &'a [Pattern]), Vec<ResPath>>,
}

impl<'a> Checker<'a> {
    /// Returns the new path of a file that `reference` reaches now, and that nothing at `offset` reaches afterwards.
    fn find_lost_file(
        &mut self,
        host: FileId,
        reference: &'a PathReference,
        offset: u32,
        targets: &'a Targets,
    ) -> Option<ResPath> {
        let (planned, table) = (self.planned, files::get_file_table(self.planned.old_db));
        let new_patterns = targets.patterns.get(&offset).map_or(&[][..], Vec::as_slice);
        let is_reached = |path: &ResPath| {
            let Some(id) = files::get_file_table(planned.new_db).find_file(path.as_str()) else { return false };
            targets.files.contains(&(offset, id))
                // The default main scene has no literal until a move adds one.
                || (table.kind(host) == FileKind::Project && targets.files.iter().any(|&(_, other)| other == id))
                || new_patterns.iter().any(|pattern| pattern.matches(path.as_str()))
        };
        let expected_path = match &reference.target {
            // A file that was moved by hand already resolves its relative references from its new directory.
            &Target::File(id)
                if table.is_present(id)
                    && matches!(reference.role, Role::Sheet | Role::Instance)
                    && planned.is_destination(table.path(host)) =>
            {
                return None;
            }
            &Target::File(id) if table.is_present(id) => planned.get_expected_path(table.path(host), table.path(id)),
            &Target::File(id) => planned.change.moved_files.get(table.path(id))?.clone(),
            Target::Absent(path) => {
                planned.change.moved_files.get(table.get_canonical_path(path.as_str()).unwrap_or(path))?.clone()
            }
            // The repair decides which files an open pattern, or the end of a path, can stand for.
            Target::Pattern(pattern, _)
                if (reference.is_open() && planned.change.are_open_patterns_checked) || pattern.prefix().is_empty() =>
            {
                return None;
            }
            Target::Pattern(pattern, _) if reference.role != Role::Weak || is_path_like(pattern) => {
                let departed_files = self.departed_files.get(pattern).map_or(&[][..], Vec::as_slice);
                let lost_files = self.lost_files.entry((pattern, new_patterns)).or_insert_with(|| {
                    let matches = paths::list_target_files(planned.old_db, &reference.target).iter();
                    let old_paths = matches.map(|&id| table.path(id)).filter(|path| !planned.has_arrived(path));
                    old_paths
                        .chain(departed_files.iter().copied())
                        .map(|path| planned.get_expected_path(table.path(host), path))
                        .filter(|path| !new_patterns.iter().any(|pattern| pattern.matches(path.as_str())))
                        .collect()
                });
                return lost_files.iter().find(|path| !is_reached(path)).cloned();
            }
            _ => return None,
        };
        (!is_reached(&expected_path)).then_some(expected_path)
    }
}

/// A plain string such as `f"level {number}"` may match a file by accident.
fn is_path_like(pattern: &Pattern) -> bool {
    pattern.segments().iter().any(|segment| segment.contains('/')) || pattern.suffix().contains('.')
}

/// Converts offsets in a text to offsets in the edited text.
pub struct OffsetMap<'a> {
    edits: &'a [Edit],
    /// The total change in length before each edit, and after the last.
    shifts: Vec<i64>,
}

impl<'a> OffsetMap<'a> {
    /// `edits` are sorted and disjoint.
    pub fn new(edits: &'a [Edit]) -> Self {
        let mut shifts = vec![0];
        for (index, edit) in edits.iter().enumerate() {
            shifts.push(shifts[index] + edit.text.len() as i64 - edit.span.range().len() as i64);
        }
        Self { edits, shifts }
    }

    /// An offset inside a replaced span keeps its distance from the start of that span.
    pub fn map_offset(&self, offset: u32) -> u32 {
        let preceding_count = self.edits.partition_point(|edit| edit.span.end <= offset);
        (i64::from(offset) + self.shifts[preceding_count]) as u32
    }
}
