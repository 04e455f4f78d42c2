//! Lookups in the index, for `why` and the editor.

use super::patterns::match_patterns;
use super::reference::{PathReference, Target};
use super::resolver::get_path_references;
use crate::base::{Location, ResPath};
use crate::db::files::{self, Db, FileId};

/// Returns the references of the file `id` that form its edges.
pub fn list_effective_references(db: &dyn Db, id: FileId) -> impl Iterator<Item = &PathReference> {
    get_path_references(db, id).iter()
}

/// Returns the certain or possible files of `target`.
pub fn list_target_files<'a>(db: &'a dyn Db, target: &'a Target) -> &'a [FileId] {
    match target {
        Target::File(id) => std::slice::from_ref(id),
        Target::Pattern(pattern, _) => &match_patterns(db)[pattern],
        Target::Absent(_) | Target::Invalid(..) => &[],
    }
}

/// Returns the locations of every reference to `path`, whether or not a file is there, sorted.
pub fn find_references_to(db: &dyn Db, path: &ResPath) -> Vec<Location> {
    let id = files::find_file(db, path.as_str());
    let path = id.map_or(path, |id| files::get_path(db, id));
    let is_match = |reference: &&PathReference| match &reference.target {
        Target::File(target) => files::get_path(db, *target) == path,
        Target::Absent(absent_path) | Target::Invalid(_, absent_path) => absent_path == path,
        Target::Pattern(pattern, _) => id.is_some() && pattern.matches(path.as_str()),
    };
    let mut locations = Vec::new();
    for host in files::list_source_files(db) {
        let references = list_effective_references(db, host).filter(is_match);
        let spans: Vec<_> = references.map(|reference| files::resolve_span(db, host, reference.span)).collect();
        if !spans.is_empty() {
            locations.extend(files::locate_spans(db, host, spans));
        }
    }
    locations.sort();
    locations
}
