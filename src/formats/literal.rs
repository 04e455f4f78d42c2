//! Writes new text into a string literal, changing nothing else unless the literal cannot hold it.

use std::fmt::Write;

use super::loose::{self, Token};
use super::python::{LiteralSegment, Quoting};
use super::text::{Content, Encoding};
use crate::base::path::is_json;
use crate::base::{Edit, FileKind, Span};

/// The text of a file in which literals are respelled.
#[derive(Clone, Copy)]
pub struct LiteralEditor<'a> {
    pub path: &'a str,
    pub text: &'a str,
    /// It is not UTF-8, so new characters must be ASCII.
    pub lossy: bool,
}

impl<'a> LiteralEditor<'a> {
    pub fn new(path: &'a str, content: &'a Content) -> Self {
        Self { path, text: content.text(), lossy: content.encoding() != Some(Encoding::Utf8) }
    }

    /// Gives the whole literal at `span` a new value. None if there is no literal that can take it.
    pub fn replace_value(self, span: Span, value: &str) -> Option<Vec<Edit>> {
        let literal = self.text.get(span.range())?;
        if FileKind::from_source_path(self.path) == Some(FileKind::Script) {
            let content = Quoting::from_literal(literal)?.get_content_span(span)?;
            return self.replace_segment(LiteralSegment { literal: span, content, doubled: "" }, value);
        }
        let quote = literal.chars().next().filter(|quote| matches!(quote, '"' | '\'') && literal.len() > 1)?;
        let width = if literal.len() >= 6 && literal.bytes().take(3).all(|byte| byte == quote as u8) { 3 } else { 1 };
        let (open, rest) = literal.split_at(width);
        // TOML drops a line break right after three quotes.
        let lead = ["\r\n", "\n"].into_iter().find(|lead| width == 3 && rest.starts_with(lead)).unwrap_or("");
        let escaped = escape(value, '"', "", self.lossy && !is_json(self.path));
        let text = match quote {
            '"' => format!("{open}{lead}{escaped}{open}"),
            _ if value.chars().all(|c| !needs_escape(c, '\'', self.lossy)) => format!("{open}{lead}{value}{open}"),
            _ => format!("\"{escaped}\""),
        };
        Some(vec![Edit { span, text }])
    }

    /// Gives the quoted or bare key at `span` a new value, in quotes if it needs them.
    pub fn replace_key(self, span: Span, value: &str) -> Option<Vec<Edit>> {
        if !is_bare_key(self.text.get(span.range())?) {
            return self.replace_value(span, value);
        }
        Some(vec![Edit { span, text: if is_bare_key(value) { value.to_owned() } else { quote_toml_string(value) } }])
    }

    /// Like [`Self::replace_value`], but `span` may also be a bare key or a word in a comment.
    pub fn replace_name(self, span: Span, value: &str) -> Option<Vec<Edit>> {
        let is_bare =
            |text: &str| !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-'));
        if !is_bare(self.text.get(span.range())?) {
            return self.replace_value(span, value);
        }
        // In Python code a bare word is an identifier, which a value must not replace.
        let is_code = FileKind::from_source_path(self.path) == Some(FileKind::Script)
            && !loose::tokenize(self.text).any(|(token, outer)| token == Token::Comment && outer.contains_span(span));
        (is_bare(value) && !is_code).then(|| vec![Edit { span, text: value.to_owned() }])
    }

    /// Gives a run of a Python literal a new value.
    pub fn replace_segment(self, piece: LiteralSegment, value: &str) -> Option<Vec<Edit>> {
        let literal = self.text.get(piece.literal.range())?;
        let quoting = Quoting::from_literal(literal)?;
        let ascii_only = self.lossy || super::python::declares_other_encoding(self.text);
        if quoting.is_bytes && !value.is_ascii() {
            return None;
        }
        let doubled = if quoting.is_formatted { ["{}", piece.doubled].concat() } else { piece.doubled.to_owned() };
        let mut edits = vec![Edit { span: piece.content, text: escape(value, quoting.quote, &doubled, ascii_only) }];
        if quoting.is_raw && value.chars().any(|c| needs_escape(c, quoting.quote, ascii_only)) {
            // Without its `r`, the rest of the literal must still mean the same.
            let at = literal.find(['r', 'R']).filter(|_| !literal.contains('\\'))? + piece.literal.start as usize;
            edits.push(Edit { span: Span::from(at..at + 1), text: String::new() });
        }
        Some(edits)
    }
}

fn needs_escape(c: char, quote: char, ascii_only: bool) -> bool {
    c == quote || c == '\\' || c.is_control() || (ascii_only && !c.is_ascii())
}

/// Escapes that TOML, JSON and Python read alike, except that JSON has no `\U`.
fn escape(value: &str, quote: char, doubled: &str, ascii_only: bool) -> String {
    let mut text = String::with_capacity(value.len());
    for c in value.chars() {
        match c {
            _ if c == quote || c == '\\' => text.extend(['\\', c]),
            _ if doubled.contains(c) => text.extend([c, c]),
            _ if !needs_escape(c, quote, ascii_only) => text.push(c),
            '\0'..='\u{ffff}' => _ = write!(text, "\\u{:04x}", c as u32),
            _ => _ = write!(text, "\\U{:08x}", c as u32),
        }
    }
    text
}

/// A TOML basic string.
pub fn quote_toml_string(value: &str) -> String {
    format!("\"{}\"", escape(value, '"', "", false))
}

/// Whether TOML allows `key` without quotes.
pub fn is_bare_key(key: &str) -> bool {
    !key.is_empty() && key.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-'))
}
