//! Lookups in the index, for the editor and for renames.

use super::reference::{NameMatcher, NameReference};
use super::resolver::get_local_name_references;
use super::scripts::resolve_script_names;
use crate::base::Span;
use crate::db::files::{self, Db, FileId};
use crate::formats::atlas::NameKind;

/// Returns every name reference in the file `id`.
pub fn list_name_references(db: &dyn Db, id: FileId) -> impl Iterator<Item = &NameReference> {
    let script_references = resolve_script_names(db).references.get(&id).into_iter().flatten();
    get_local_name_references(db, id).iter().chain(script_references)
}

/// Returns, for each file, the spans that spell `name` and use it in one of `atlases`.
pub fn find_name_occurrences(db: &dyn Db, atlases: &[FileId], kind: NameKind, name: &str) -> Vec<(FileId, Vec<Span>)> {
    let is_match = |reference: &&NameReference| {
        reference.is_explicit
            && reference.kind == kind
            && matches!(&reference.name, NameMatcher::Exact(other) if other == name)
            && reference.atlases.ids().is_none_or(|ids| ids.iter().any(|id| atlases.contains(id)))
    };
    let mut occurrences = Vec::new();
    for id in files::list_source_files(db) {
        let mut spans = Vec::new();
        for reference in list_name_references(db, id).filter(is_match) {
            spans.extend(files::list_occurrences(db, id, reference.span));
        }
        if !spans.is_empty() {
            occurrences.push((id, spans));
        }
    }
    occurrences
}
