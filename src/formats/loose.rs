//! Finds strings and comments in TOML, JSON or Python without parsing it, for files that are broken.

use rustc_hash::FxHashSet;

use super::path_literal::{PathLiteral, Role, has_extension};
use super::text::normalize_line_breaks;
use crate::base::Span;
use crate::base::path::SCHEME;

const MAX_PATH_LENGTH: usize = 4096;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Token {
    String,
    Comment,
}

/// Returns the strings and comments of `text`. An unterminated string ends with its line.
pub fn tokenize(text: &str) -> impl Iterator<Item = (Token, Span)> {
    let bytes = text.as_bytes();
    let mut offset = 0;
    std::iter::from_fn(move || {
        let start = offset + memchr::memchr3(b'"', b'\'', b'#', &bytes[offset..])?;
        let (token, end) = match bytes[start] {
            b'#' => (Token::Comment, find_line_end(bytes, start)),
            _ => (Token::String, find_string_end(bytes, start).unwrap_or_else(|| find_line_end(bytes, start))),
        };
        offset = end;
        Some((token, Span::from(start..end)))
    })
}

pub fn find_line_end(bytes: &[u8], start_offset: usize) -> usize {
    memchr::memchr(b'\n', &bytes[start_offset..]).map_or(bytes.len(), |length| start_offset + length)
}

/// Returns the offset past the string that opens at `start`, if it is closed.
pub fn find_string_end(bytes: &[u8], start: usize) -> Option<usize> {
    let quote = bytes[start];
    let quote_length = if bytes[start..].starts_with(&[quote; 3]) { 3 } else { 1 };
    let mut offset = start + quote_length;
    loop {
        offset += memchr::memchr3(quote, b'\\', b'\n', bytes.get(offset..)?)?;
        match bytes[offset] {
            b'\\' if bytes[offset..].starts_with(b"\\\r\n") => offset += 3,
            b'\\' => offset += 2,
            b'\n' if quote_length == 1 => return None,
            _ if bytes[offset..].starts_with(&[quote; 3][..quote_length]) => return Some(offset + quote_length),
            _ => offset += 1,
        }
    }
}

/// Returns the span of every `res://` path between two equal quotes, excluding the quotes.
pub fn find_quoted_paths(text: &str) -> impl Iterator<Item = Span> {
    let bytes = text.as_bytes();
    memchr::memmem::find_iter(bytes, SCHEME).filter_map(|start| {
        let quote = *bytes[..start].last().filter(|byte| matches!(byte, b'"' | b'\'' | b'`'))?;
        let end = start + memchr::memchr2(quote, b'\n', &bytes[start..bytes.len().min(start + MAX_PATH_LENGTH)])?;
        (bytes[end] == quote).then(|| Span::from(start..end))
    })
}

/// Returns a literal for every path that an unparsable `text` may reference, so that none is reported as unused.
/// `decode` gives the value of a well-formed string literal.
pub fn recover_path_literals(text: &str, decode: fn(&str) -> Option<String>) -> Vec<PathLiteral> {
    let mut path_literals = Vec::new();
    for (_, span) in tokenize(text).filter(|&(token, _)| token == Token::String) {
        let literal = &text[span.range()];
        let content = literal.trim_matches(['"', '\'', '\r']);
        if content.starts_with(SCHEME) || has_extension(content) {
            path_literals.extend(decode(literal).map(|value| PathLiteral::whole(span, Role::Weak, &value)));
        }
    }
    // A missing quote inverts the strings after it, so paths are also found by their scheme.
    let decoded_offsets: FxHashSet<u32> =
        path_literals.iter().map(|path_literal| path_literal.span.relative.start + 1).collect();
    let mut seen_paths = FxHashSet::default();
    for span in find_res_paths(text).filter(|span| !decoded_offsets.contains(&span.start)) {
        if seen_paths.insert(&text[span.range()]) {
            path_literals.push(PathLiteral::implicit(
                Span { end: span.start, ..span },
                Role::Weak,
                &text[span.range()],
            ));
        }
    }
    path_literals
}

/// Returns the span of each `res://` path in a text of any format. A path with an ambiguous end has two spans.
pub fn find_res_paths(text: &str) -> impl Iterator<Item = Span> {
    memchr::memmem::find_iter(text.as_bytes(), SCHEME).flat_map(|start| {
        let rest = &text[start..text.floor_char_boundary(start + MAX_PATH_LENGTH)];
        let measure_until = |delimiters: &[char]| rest.split(delimiters).next().unwrap_or(rest).trim_end().len();
        let (long_length, short_length) =
            (measure_until(&['"', '\n', '\r']), measure_until(&['\'', '"', '\n', '\r', '\t', ',', ';', ')', ']', '<']));
        let lengths = [Some(long_length), (short_length < long_length).then_some(short_length)].into_iter().flatten();
        lengths.filter(|&length| length > SCHEME.len()).map(move |length| Span::from(start..start + length))
    })
}

/// Returns the first merge-conflict marker outside strings.
pub fn find_conflict_marker(text: &str) -> Option<Span> {
    let mut markers = memchr::memmem::find_iter(text.as_bytes(), "<<<<<<<")
        .filter(|&offset| offset == 0 || text[..offset].ends_with(['\n', '\r', '\u{feff}']))
        .peekable();
    markers.peek()?;
    let text = normalize_line_breaks(text);
    let mut strings = tokenize(&text).map(|(_, span)| span.range()).peekable();
    let offset = markers.find(|offset| {
        while strings.next_if(|string| string.end <= *offset).is_some() {}
        !strings.peek().is_some_and(|string| string.contains(offset))
    })?;
    Some(Span::from(offset..offset + 7))
}
