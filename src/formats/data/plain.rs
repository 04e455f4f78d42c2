//! Plain text: any file without a known format, and any file that does not parse.

use super::collector::{Collector, is_numeric};
use super::format::DataFormat;
use super::string::Syntax;
use crate::base::Span;
use crate::base::path::SCHEME;

pub fn read_strings(text: &str, collector: &mut Collector<'_>) {
    for line in text.split(['\n', '\r']).map(str::trim) {
        if is_numeric(line) {
            continue;
        }
        collector.add_value(line, collector.get_range(line), None, Syntax::Verbatim);
        if line.contains(['\\', '&']) {
            add_unescaped_tokens(line, collector);
        }
    }
}

/// Adds the quoted strings of `line` that have JSON or XML escapes, such as `"art\/a.png"` in a broken JSON file.
fn add_unescaped_tokens(line: &str, collector: &mut Collector<'_>) {
    for segment in line.split('"') {
        let unescaped = if segment.contains('\\') {
            serde_json::from_str::<String>(&format!("\"{segment}\"")).ok()
        } else {
            quick_xml::escape::unescape(segment).ok().map(String::from)
        };
        if let Some(value) = unescaped
            && value != segment
        {
            collector.add_token(&value, collector.get_range(segment), None, Syntax::ReadOnly);
        }
    }
}

/// Returns `new_value` if it can replace the text at `span` unescaped.
///
/// The game may split the text at any punctuation or space, so `new_value` must not introduce any.
pub fn encode_verbatim(format: DataFormat, text: &str, span: Span, new_value: &str) -> Option<String> {
    let (prefix, suffix) = (&text[..span.start as usize], &text[span.end as usize..]);
    let is_quoted = format == DataFormat::Text && prefix.ends_with('"') && suffix.starts_with('"');
    let old_path = text[span.range()].trim_prefix(SCHEME);
    let is_safe =
        |c: char| c.is_alphanumeric() || "_-./".contains(c) || old_path.contains(c) || (is_quoted && c == ' ');
    let is_valid = !new_value.is_empty() && new_value.trim() == new_value;
    (is_valid && new_value.trim_prefix(SCHEME).chars().all(is_safe)).then(|| new_value.to_owned())
}
