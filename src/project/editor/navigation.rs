//! The symbol at a position, its definitions and its references.

use crate::base::{Location, Name, ResPath, Span};
use crate::db::names::{self, NameMatcher};
use crate::db::paths::{self, Target};
use crate::db::{Db, FileId, files};
use crate::formats::anchor::AnchoredSpan;
use crate::formats::atlas::NameKind;
use crate::formats::source::Body;
use crate::project::state::Project;

const MAX_PATTERN_MATCHES: usize = 50;

/// What a string stands for.
pub enum Subject {
    Files(Vec<ResPath>),
    Name { kind: NameKind, name: Name, atlases: Vec<FileId> },
}

impl Project {
    pub(crate) fn find_symbol_at(&mut self, file: &ResPath, offset: usize) -> Option<(Span, Subject)> {
        let db = self.host.get_database();
        let id = files::find_file(db, file.as_str())?;
        find_path_at(db, id, offset).or_else(|| find_name_at(db, id, offset))
    }

    /// The span is empty for a whole file.
    pub(crate) fn find_definitions(&self, subject: &Subject) -> Vec<(ResPath, Span)> {
        let db = self.host.get_partial_database();
        match subject {
            Subject::Files(paths) => {
                let existing_paths = paths.iter().filter(|path| files::find_file(db, path.as_str()).is_some());
                existing_paths.map(|path| (path.clone(), Span::START)).collect()
            }
            Subject::Name { kind, name, atlases } => {
                let find_key = |&id: &FileId| {
                    let Body::Atlas(atlas) = files::get_body(db, id) else { return None };
                    let span = atlas.get_name_span(*kind, atlas.frames.as_ref()?.find_name(*kind, name)?);
                    Some((files::get_path(db, id).clone(), files::resolve_span(db, id, span)))
                };
                atlases.iter().filter_map(find_key).collect()
            }
        }
    }

    /// Returns the uses of `subject`, without its definitions.
    pub(crate) fn find_references(&self, subject: &Subject) -> Vec<Location> {
        let db = self.host.get_partial_database();
        let mut locations: Vec<_> = match subject {
            Subject::Files(paths) => paths.iter().flat_map(|path| paths::find_references_to(db, path)).collect(),
            Subject::Name { kind, name, atlases } => {
                let occurrences = names::find_name_occurrences(db, atlases, *kind, name);
                occurrences.into_iter().flat_map(|(id, spans)| files::locate_spans(db, id, spans)).collect()
            }
        };
        locations.sort();
        locations.dedup();
        locations
    }

    /// Whether anything could break if this file or directory moved.
    pub(crate) fn is_referenced(&mut self, file: &str) -> bool {
        let Ok(path) = self.res_path(file) else { return false };
        let db = self.host.get_database();
        let (table, referenced) = (files::get_file_table(db), &paths::compute_reachability(db).referenced);
        table
            .find_file(path.as_str())
            .iter()
            .chain(table.list_beneath(path.as_str()))
            .any(|&id| referenced.contains(id))
    }
}

fn find_path_at(db: &dyn Db, id: FileId, offset: usize) -> Option<(Span, Subject)> {
    let mut targets = Vec::new();
    for reference in paths::list_effective_references(db, id) {
        let span = files::resolve_span(db, id, reference.span);
        if span.contains_offset(offset) && !span.range().is_empty() {
            targets.push((span, &reference.target));
        }
    }
    let innermost_span = targets.iter().map(|&(span, _)| span).min_by_key(|span| span.range().len())?;
    let mut paths = Vec::new();
    for (_, target) in targets.into_iter().filter(|&(span, _)| span == innermost_span) {
        if let Target::Absent(path) | Target::Invalid(_, path) = target {
            paths.push(path.clone());
        }
        let ids = paths::list_target_files(db, target).iter().take(MAX_PATTERN_MATCHES);
        paths.extend(ids.map(|&id| files::get_path(db, id).clone()));
    }
    Some((innermost_span, Subject::Files(paths)))
}

pub(super) fn find_name_at(db: &dyn Db, id: FileId, offset: usize) -> Option<(Span, Subject)> {
    let find_occurrence = |span: AnchoredSpan| {
        files::list_occurrences(db, id, span).into_iter().find(|span| span.contains_offset(offset))
    };
    for reference in names::list_name_references(db, id).filter(|reference| reference.is_explicit) {
        if let (NameMatcher::Exact(name), Some(span)) = (&reference.name, find_occurrence(reference.span)) {
            let atlases = reference.atlases.ids().unwrap_or_default().to_vec();
            return Some((span, Subject::Name { kind: reference.kind, name: name.clone(), atlases }));
        }
    }
    let Body::Atlas(atlas) = files::get_body(db, id) else { return None };
    for kind in NameKind::ALL {
        for (index, name) in atlas.frames.as_ref()?.names(kind).iter().enumerate() {
            if let Some(span) = find_occurrence(atlas.get_name_span(kind, index)) {
                return Some((span, Subject::Name { kind, name: name.clone(), atlases: vec![id] }));
            }
        }
    }
    None
}
