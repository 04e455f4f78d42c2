//! Applies one file's edits in memory, and checks the result.

use std::sync::Arc;

use crate::base::{Edit, Error, FileKind, ResPath, Result, apply_edits};
use crate::db::Db;
use crate::db::files::{self, Source};
use crate::formats::data::{DataFormat, apply_data_edits};
use crate::formats::digest::Digest;
use crate::formats::text::{Content, Encoding, Text};
use crate::fs::write::Write;

pub struct Rewrite {
    /// The text that the edits apply to.
    pub old: Text,
    /// Sorted.
    pub edits: Vec<Edit>,
    pub write: Write,
    /// The result, parsed.
    pub new_source: Arc<Source>,
}

/// Returns `None` if the edits overlap or are out of range, or if the file would no longer parse.
pub fn rewrite_file(db: &dyn Db, path: &ResPath, new_path: ResPath, mut edits: Vec<Edit>) -> Result<Option<Rewrite>> {
    let id = files::find_file(db, path.as_str())
        .ok_or_else(|| Error::FileNotFound { path: path.clone(), reference: None })?;
    let (Content::Text(old), Some(old_facts)) = (files::get_content(db, id), files::get_facts(db, id)) else {
        return Ok(None);
    };
    edits.sort();
    edits.dedup();
    let are_disjoint = edits.array_windows().all(|[first, second]| first.span.end <= second.span.start);
    let is_data = files::get_kind(db, id) == FileKind::Data;
    if !are_disjoint
        || edits.iter().any(|edit| old.as_str().get(edit.span.range()).is_none())
        || (old.encoding == Encoding::Utf16 && !is_data)
    {
        return Ok(None);
    }
    let old_bytes = old.original_bytes();
    let bytes = match DataFormat::from_path(path.as_str()).filter(|_| is_data) {
        Some(format) => apply_data_edits(format, old, &edits),
        None => Some(apply_edits(old_bytes, &edits)),
    };
    let Some(bytes) = bytes else { return Ok(None) };
    let new_content = Content::Text(Text::decode(bytes.clone()));
    let new_kind = db.context().importers.classify_path(new_path.as_str());
    let new_source = Arc::new(Source::new(new_path.clone(), new_kind, Some(new_content)));
    if !old_facts.has_syntax_error() && new_source.parse(&db.context().tree).facts.has_syntax_error() {
        return Ok(None);
    }
    let expected = Some(Digest::from_bytes(old_bytes));
    let write = Write { origin: path.clone(), path: new_path, expected, bytes, is_record: false };
    Ok(Some(Rewrite { old: old.clone(), edits, write, new_source }))
}
