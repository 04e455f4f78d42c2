//! The part of a packed sheet's record that a check needs. `sheets::Sidecar` reads and writes all of it.

use super::anchor::AnchoredSpan;
use super::digest::Digest;
use super::document::{Reader, Value, parse_json, parse_toml};
use super::path_literal::{PathLiteral, Role};
use crate::base::{Code, ResPath, Span};

/// The sidecar's key for the record.
pub const RECORD_KEY: &str = "packed_from";

#[derive(Clone, Debug, PartialEq)]
pub struct SheetSource {
    pub path: (ResPath, AnchoredSpan),
    /// The image of an export.
    pub image_path: Option<(ResPath, AnchoredSpan)>,
    /// The digest of the source when it was packed.
    pub digest: Option<Digest>,
}

impl SheetSource {
    /// Returns `None` unless the sidecar `document` records a source in the project.
    pub(super) fn read<'a>(document: impl Value<'a>, reader: &mut Reader) -> Option<Self> {
        let record = document.get(RECORD_KEY)?;
        let mut read_path = |key| {
            let value = record.get(key)?;
            let text = value.string()?;
            let (path, span) = (ResPath::parse(&text).ok()?, reader.anchors.add_token(value.span()));
            reader.path_literals.push(PathLiteral::whole(span, Role::Recorded, &text));
            Some((path, span))
        };
        let digest = record.get("source_digest").and_then(|value| Digest::parse(&value.string()?));
        Some(Self { path: read_path("source")?, image_path: read_path("image"), digest })
    }
}

/// Returns the spans of `key` and of its value, in the record of the sidecar with `text`.
pub fn find_record_entry(text: &str, is_json: bool, key: &str) -> Option<(Span, Span)> {
    fn find_entry<'a>(document: impl Value<'a>, key: &str) -> Option<(Span, Span)> {
        let entry = document.get(RECORD_KEY)?.entries()?.find(|entry| entry.key == key)?;
        Some((entry.key_span, entry.value.span()))
    }
    if is_json {
        find_entry(parse_json(text, Code::InvalidAtlas).ok()?.root(), key)
    } else {
        find_entry(parse_toml(text, Code::InvalidAtlas).ok()?.root(), key)
    }
}
