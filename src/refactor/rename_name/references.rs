//! Edits the literals that can only mean the renamed definition. The plan lists the other references.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use crate::base::{FileKind, Span};
use crate::change::{NameRename, SourceChange};
use crate::db::moves::{Moves, Repairer};
use crate::db::names::{self, NameMatcher, NameReference};
use crate::db::python::{self, FileSpan, ForwardSlicer, Origin};
use crate::db::{Db, FileId, files, interfaces};
use crate::formats::loose::{self, Token};

pub fn rename_references(db: &dyn Db, rename: &NameRename, change: &mut SourceChange) {
    let has_old_name = |&id: &FileId| interfaces::has_name(db, id, rename.kind, &rename.old_name);
    let atlases = files::list_source_files(db).filter(|&id| files::get_kind(db, id) == FileKind::Atlas);
    let defining_atlases: Vec<_> = atlases.filter(has_old_name).collect();
    let is_unambiguous = |reference: &NameReference| {
        let candidates = reference.atlases.ids().unwrap_or(&defining_atlases);
        candidates.iter().filter(|id| has_old_name(id)).eq([&rename.atlas])
    };
    let (origins, mut slicer, no_moves) = (collect_origins(db, rename), ForwardSlicer::new(db), Moves::default());
    for id in files::list_source_files(db) {
        for reference in names::list_name_references(db, id) {
            if !is_spelling_of(reference, &rename.old_name)
                || reference.kind != rename.kind
                || !is_unambiguous(reference)
            {
                continue;
            }
            let (path, repairer) = (files::get_path(db, id), Repairer::new(db, &no_moves, id));
            let location = FileSpan { file: id, span: reference.span };
            match origins.get(&location) {
                // A literal that is also a key, a label or an operand must keep its value for that use.
                Some((origin, sinks)) if sinks.contains(&location) || slicer.flows_only_to(*origin, sinks) => {
                    change.add_edits(path, repairer.replace_origin(*origin, &rename.new_name).into_iter().flatten());
                }
                None if repairer.can_write() => {
                    for span in files::list_occurrences(db, id, reference.span) {
                        change
                            .add_edits(path, repairer.host.replace_value(span, &rename.new_name).into_iter().flatten());
                    }
                }
                _ => {}
            }
        }
    }
    list_untraced_strings(db, rename, change);
}

fn is_spelling_of(reference: &NameReference, name: &str) -> bool {
    reference.is_explicit && matches!(&reference.name, NameMatcher::Exact(other) if other == name)
}

/// Returns each literal that scripts use as the old name, with the expressions that set it.
fn collect_origins(db: &dyn Db, rename: &NameRename) -> BTreeMap<FileSpan, (Origin, FxHashSet<FileSpan>)> {
    let mut origins = BTreeMap::new();
    for name in &python::collect_computed_names(db).0 {
        if name.kind == rename.kind
            && *name.value.text == *rename.old_name
            && let Some(origin) = name.value.find_whole_literal()
        {
            origins.entry(origin.location).or_insert_with(|| (origin, FxHashSet::default())).1.insert(name.value.sink);
        }
    }
    origins
}

/// Lists the strings that equal the old name and are not in the index, where they may mean it: on a line that reads
/// the property, or anywhere if a script sets a name of unknown origin on the atlas.
fn list_untraced_strings(db: &dyn Db, rename: &NameRename, change: &mut SourceChange) {
    let has_unknown_name = names::resolve_script_names(db).references.values().flatten().any(|reference| {
        let is_open = match &reference.name {
            NameMatcher::Exact(_) => false,
            NameMatcher::Pattern(pattern) => pattern.segments().iter().all(|segment| segment.is_empty()),
            NameMatcher::Any => true,
        };
        is_open
            && reference.kind == rename.kind
            && reference.atlases.ids().is_none_or(|ids| ids.contains(&rename.atlas))
    });
    let property = format!(".{}", rename.kind.as_str());
    for id in files::list_source_files(db) {
        let mut spans: Vec<Span> = Vec::new();
        match files::get_kind(db, id) {
            FileKind::Script => {
                let text = files::get_content(db, id).text();
                for (_, span) in loose::tokenize(text).filter(|&(token, _)| token == Token::String) {
                    let line = || {
                        let start = text[..span.range().start].rfind('\n').map_or(0, |offset| offset + 1);
                        &text[start..loose::find_line_end(text.as_bytes(), span.range().end)]
                    };
                    if text[span.range()].trim_matches(['"', '\'']) == rename.old_name
                        && (has_unknown_name || line().contains(&property))
                    {
                        spans.push(span);
                    }
                }
            }
            FileKind::Data if has_unknown_name => {
                let strings = files::get_data_strings(db, id).iter();
                spans.extend(strings.filter(|string| *string.value == *rename.old_name).map(|string| string.span));
            }
            _ => {}
        }
        for reference in
            names::list_name_references(db, id).filter(|reference| is_spelling_of(reference, &rename.old_name))
        {
            let indexed_span = files::resolve_span(db, id, reference.span);
            spans.retain(|span| span.end <= indexed_span.start || indexed_span.end <= span.start);
        }
        for span in spans {
            let reason =
                format!("this string may name the {} that is now \"{}\"", rename.kind.as_str(), rename.new_name);
            change.unrepaired.push((files::get_path(db, id).clone(), span, reason));
        }
    }
}
