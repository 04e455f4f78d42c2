//! The references that reach no file. Only these are evidence that a reference has yet to follow a move.

use std::collections::BTreeSet;

use crate::base::{FileKind, Pattern, PatternSet, ResPath, names};
use crate::db::files::{self, Db};
use crate::db::paths::{self, NoMatch, Target};

#[derive(Default, PartialEq)]
pub struct BrokenReferences {
    paths: BTreeSet<ResPath>,
    /// The patterns that match no file, sorted.
    patterns: Vec<Pattern>,
    /// Whether one of the references must resolve.
    pub has_required: bool,
}

impl BrokenReferences {
    /// Returns a predicate for whether a broken reference would reach a file at a path, or its sidecar.
    pub fn build_matcher(&self) -> impl Fn(&str) -> bool {
        let patterns = PatternSet::new(self.patterns.iter());
        move |path| {
            let is_match = |path: &str| self.paths.contains(path) || patterns.find_matches(path).next().is_some();
            let stem = path.strip_suffix(".png");
            is_match(path)
                || stem
                    .is_some_and(|stem| names::SIDECAR_SUFFIXES.iter().any(|suffix| is_match(&[stem, suffix].concat())))
        }
    }
}

#[salsa::tracked]
pub fn find_broken_references(db: &dyn Db) -> BrokenReferences {
    let (table, matches) = (files::get_file_table(db), paths::match_patterns(db));
    let mut broken = BrokenReferences::default();
    for &shard in files::list_shards(db) {
        for reference in paths::resolve_path_references(db, shard).values().flat_map(|file| &file.references) {
            let path = match &reference.target {
                &Target::File(id) if !table.is_present(id) => table.path(id),
                Target::Absent(path) => table.get_canonical_path(path.as_str()).unwrap_or(path),
                Target::Pattern(pattern, no_match) if matches.get(pattern).is_some_and(Vec::is_empty) => {
                    broken.patterns.push(pattern.clone());
                    broken.has_required |= *no_match != NoMatch::Allowed;
                    continue;
                }
                _ => continue,
            };
            broken.paths.insert(path.clone());
            broken.has_required |= reference.must_resolve;
        }
    }
    broken.patterns.sort_unstable();
    broken.patterns.dedup();
    broken
}

/// Returns the existing files that are referenced by their exact path. A sidecar does not count for its sheet.
pub fn collect_named_files(db: &dyn Db) -> BTreeSet<&ResPath> {
    let mut named_paths = BTreeSet::new();
    for host in files::list_source_files(db).filter(|&host| files::get_kind(db, host) != FileKind::Atlas) {
        for reference in paths::get_path_references(db, host) {
            if let Target::File(id) = reference.target {
                named_paths.insert(files::get_path(db, id));
            }
        }
    }
    named_paths
}
