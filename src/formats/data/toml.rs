//! TOML.

use std::sync::Arc;

use super::collector::{Collector, SyntaxError};
use super::string::{DataString, Syntax};
use crate::base::{Code, Edit, Span};
use crate::formats::document::{Toml, Value, parse_toml};
use crate::formats::literal::{LiteralEditor, quote_toml_string};

pub fn read_strings(text: &str, collector: &mut Collector<'_>) -> Result<(), SyntaxError> {
    // The diagnostic is discarded, so its code is irrelevant.
    let tree = parse_toml(text, Code::InvalidProject).map_err(|_| SyntaxError)?;
    let mut pending: Vec<(Toml<'_>, Option<Arc<str>>)> = vec![(tree.root(), None)];
    while let Some((value, key)) = pending.pop() {
        if let Some(string) = value.string() {
            collector.add_value(&string, value.span().range(), key.as_ref(), Syntax::Toml);
        }
        for item in value.items().into_iter().flatten() {
            if item.number().is_none() {
                pending.push((item, key.clone()));
            }
        }
        for entry in value.entries().into_iter().flatten() {
            let first_item = entry.value.items().and_then(|mut items| items.next());
            let syntax = if first_item.unwrap_or(entry.value).is_table() { Syntax::TomlTableKey } else { Syntax::Toml };
            collector.add_key(&entry.key, entry.key_span.range(), key.as_ref(), syntax);
            pending.push((entry.value, Some(entry.key.into())));
        }
    }
    Ok(())
}

/// Replaces the string or key at `span`.
pub fn replace_string(text: &str, span: Span, new_value: &str) -> Option<Vec<Edit>> {
    if text[span.range()].starts_with(['"', '\'']) {
        return LiteralEditor { path: "", text, lossy: false }.replace_value(span, new_value);
    }
    let is_bare_key_byte = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
    let is_bare_key = !new_value.is_empty() && new_value.bytes().all(is_bare_key_byte);
    Some(vec![Edit { span, text: if is_bare_key { new_value.to_owned() } else { quote_toml_string(new_value) } }])
}

/// Replaces `key` if it occurs once. The tree has no span for a repetition, such as `a` in `[a.b]` and `[a.c]`.
pub fn replace_table_key(text: &str, key: &DataString, new_value: &str) -> Option<Vec<Edit>> {
    let is_key_end = |suffix: &str| suffix.trim_start_matches(['"', '\'', ' ', '\t']).starts_with(['.', ']']);
    for (offset, occurrence) in text.match_indices(key.value.as_str()) {
        if !key.span.contains_offset(offset) && is_key_end(&text[offset + occurrence.len()..]) {
            return None;
        }
    }
    replace_string(text, key.span, new_value)
}
