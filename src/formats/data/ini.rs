//! INI files, in the dialect of Python's `configparser`, plus quoted values and inline comments.
//!
//! No INI crate gives both spans and that dialect's `:` separator and continuation lines.

use std::sync::Arc;

use super::collector::{Collector, is_numeric};
use super::string::Syntax;
use super::tokens::find_path_tokens;

pub fn read_strings(text: &str, collector: &mut Collector<'_>) {
    let mut section: Option<Arc<str>> = None;
    // The last option's name and indentation. A line with more indentation continues its value.
    let mut last_option: Option<(Arc<str>, usize)> = None;
    for padded_line in text.split(['\n', '\r']) {
        let line = padded_line.trim();
        let indentation = padded_line.len() - padded_line.trim_start().len();
        if line.is_empty() || line.starts_with(['#', ';']) {
            continue;
        }
        if let Some((name, option_indentation)) = &last_option
            && indentation > *option_indentation
        {
            add_value(line, Some(name), collector);
        } else if let Some(name) = strip_comment(line).strip_circumfix('[', ']').map(str::trim) {
            collector.add_key(name, collector.get_range(name), None, Syntax::Verbatim);
            (section, last_option) = (Some(name.into()), None);
        } else if let Some((name, value)) = split_option(line) {
            collector.add_key(name, collector.get_range(name), section.as_ref(), Syntax::Verbatim);
            let name = Arc::from(name);
            add_value(value, Some(&name), collector);
            last_option = Some((name, indentation));
        } else {
            add_value(line, section.as_ref(), collector);
        }
    }
}

/// Splits `line` at its first `=` or `:`, other than the colon of a scheme.
fn split_option(line: &str) -> Option<(&str, &str)> {
    let (offset, _) = line.match_indices(['=', ':']).find(|&(offset, _)| !line[offset..].starts_with("://"))?;
    Some((line[..offset].trim_end(), line[offset + 1..].trim_start()))
}

fn add_value(text: &str, key: Option<&Arc<str>>, collector: &mut Collector<'_>) {
    let literal = if strip_quotes(text).is_some() { text } else { strip_comment(text) };
    if !is_numeric(literal) {
        let value = strip_quotes(literal).unwrap_or(literal);
        collector.add_value(value, collector.get_range(literal), key, Syntax::IniValue);
    }
    // By default `configparser` has no inline comments, so `a.wav ; b.wav` may be a list.
    for token in find_path_tokens(&text[literal.len()..]) {
        collector.add_token(token, collector.get_range(token), key, Syntax::Verbatim);
    }
}

/// Returns the content of `literal` if it is one quoted string.
fn strip_quotes(literal: &str) -> Option<&str> {
    let quote = literal.chars().next().filter(|quote| matches!(quote, '"' | '\''))?;
    literal.strip_circumfix(quote, quote).filter(|content| !content.contains(quote))
}

/// `#` starts a comment only before a space, because `take #2.wav` is a file name.
fn strip_comment(text: &str) -> &str {
    let comment_start = [" ;", "\t;", " # ", "\t# "].into_iter().filter_map(|marker| text.find(marker)).min();
    text[..comment_start.unwrap_or(text.len())].trim_end()
}

/// Returns a value for `new_value`, or `None` if it needs an escape: INI dialects do not agree on any.
pub fn encode_value(old_literal: &str, new_value: &str) -> Option<String> {
    // These characters start an interpolation or a comment, separate list items, or delimit a string.
    let is_unsafe = |c: char| c.is_control() || ("%$#;,|=\\\"'[".contains(c) && !old_literal.contains(c));
    if new_value.contains(is_unsafe) {
        return None;
    }
    if strip_quotes(old_literal).is_some() {
        let quote = &old_literal[..1];
        return (!new_value.contains(quote)).then(|| format!("{quote}{new_value}{quote}"));
    }
    let is_read_back = strip_comment(new_value).trim() == new_value && !new_value.starts_with(['#', ';', '"', '\'']);
    is_read_back.then(|| new_value.to_owned())
}
