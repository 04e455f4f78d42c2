//! The values that fit a string that is being typed.

use super::navigation::{Subject, find_name_at};
use crate::base::path::{self, SCHEME};
use crate::base::{FileKind, Name, ResPath, Span};
use crate::db::{Db, FileId, files, interfaces, paths};
use crate::formats::loose::{self, Token};
use crate::formats::source::{Body, parse_file};
use crate::formats::text::{Content, Text};
use crate::project::state::Project;

/// Stands in for the incomplete string while the index is asked what belongs there.
const PLACEHOLDER: &str = "res://placeholder";

impl Project {
    /// Returns the content span of the string at `offset`, and the values that fit there.
    pub(crate) fn list_completions(&mut self, file: &ResPath, offset: usize) -> Option<(Span, Vec<String>)> {
        let db = self.host.get_database();
        let id = files::find_file(db, file.as_str())?;
        let (text, kind) = (files::get_content(db, id).text(), files::get_kind(db, id));
        let (_, string_span) = loose::tokenize(text).find(|&(token, span)| {
            token == Token::String && (span.start as usize) < offset && span.contains_offset(offset)
        })?;
        let quote_offset = string_span.start as usize;
        let string_end = loose::find_string_end(text.as_bytes(), quote_offset);
        let content = quote_offset + 1..string_end.map_or(offset, |end| end - 1);
        let prefix = text.get(content.start..offset).filter(|_| offset <= content.end)?.to_owned();

        // An unterminated string does not parse, so it is closed, along with any brackets that need it.
        let quote = if string_end.is_some() { "" } else { &text[quote_offset..content.start] };
        let completed_text = ["", ")", "]", "]]"].into_iter().find_map(|brackets| {
            let text = [&text[..content.start], PLACEHOLDER, quote, brackets, &text[content.end..]].concat();
            let text = Text::decode(text.into_bytes());
            let facts = parse_file(file.as_str(), kind, &Content::Text(text.clone())).facts;
            (!facts.has_syntax_error()).then_some(text)
        });
        let Some(completed_text) = completed_text else {
            return Some((content.into(), list_paths(db, id, &prefix, None)?));
        };
        let previous_text = self.host.set_unsaved_text(file.clone(), Some(completed_text));
        let values = list_values(self.host.get_database(), id, content.start, &prefix);
        self.host.set_unsaved_text(file.clone(), previous_text);
        Some((content.into(), values?))
    }
}

fn list_values(db: &dyn Db, id: FileId, offset: usize, prefix: &str) -> Option<Vec<String>> {
    let literals = paths::list_path_literals(db, id);
    let literals = literals.iter().filter(|literal| files::resolve_span(db, id, literal.span).contains_offset(offset));
    let references = paths::get_path_references(db, id)
        .iter()
        .filter(|reference| files::resolve_span(db, id, reference.span).contains_offset(offset));
    let expected_kind = literals
        .map(|literal| literal.role)
        .chain(references.map(|reference| reference.role))
        .find_map(|role| role.get_expected_kind());
    if expected_kind.is_some() || prefix.starts_with(SCHEME) {
        return list_paths(db, id, prefix, expected_kind);
    }
    let Some((_, Subject::Name { kind, atlases, .. })) = find_name_at(db, id, offset) else {
        return list_paths(db, id, prefix, None);
    };
    let frames = atlases.into_iter().filter_map(|atlas| interfaces::get_atlas_frames(db, atlas));
    let draft_names = if let Body::Atlas(atlas) = files::get_body(db, id) { &atlas.draft_names[..] } else { &[] };
    let mut names: Vec<_> =
        frames.flat_map(|frames| frames.names(kind)).chain(draft_names).map(Name::to_string).collect();
    names.sort();
    names.dedup();
    Some(names)
}

fn list_paths(db: &dyn Db, id: FileId, prefix: &str, expected_kind: Option<FileKind>) -> Option<Vec<String>> {
    if (expected_kind.is_none() && !prefix.starts_with("res:")) || files::get_kind(db, id) == FileKind::Atlas {
        return None;
    }
    let table = files::get_file_table(db);
    let mut paths = Vec::new();
    for &id in table.list_beneath(prefix.strip_prefix(SCHEME).map_or("", path::directory)) {
        if expected_kind.map_or(table.kind(id).is_movable(), |kind| table.kind(id) == kind) {
            paths.push(table.path(id).to_string());
        }
    }
    Some(paths)
}
