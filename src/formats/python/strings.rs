//! Python string literals: prefixes, quotes and escapes.

use std::borrow::Cow;

use crate::base::{Pattern, Span, split_lines_inclusive};

/// A run of characters inside a string literal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LiteralSegment {
    pub literal: Span,
    pub content: Span,
    /// The characters that must be doubled here, because the string is used as a template.
    pub doubled: &'static str,
}

#[derive(Clone, Copy, Debug)]
pub struct Quoting {
    pub is_raw: bool,
    pub is_formatted: bool,
    pub is_bytes: bool,
    pub quote: char,
    prefix_length: u32,
    quote_length: u32,
}

impl Quoting {
    pub fn from_literal(literal: &str) -> Option<Self> {
        let (prefix, rest) = literal.split_at(literal.bytes().take(3).position(|byte| matches!(byte, b'"' | b'\''))?);
        let quote = rest.as_bytes()[0];
        let has_prefix = |letter: u8| prefix.bytes().any(|byte| byte.eq_ignore_ascii_case(&letter));
        Some(Self {
            is_raw: has_prefix(b'r'),
            is_formatted: has_prefix(b'f'),
            is_bytes: has_prefix(b'b'),
            quote: quote as char,
            prefix_length: prefix.len() as u32,
            quote_length: if rest.as_bytes().starts_with(&[quote; 3]) { 3 } else { 1 },
        })
    }

    /// Returns the span between the quotes of the literal at `span`.
    pub fn get_content_span(self, span: Span) -> Option<Span> {
        let content = Span {
            start: span.start + self.prefix_length + self.quote_length,
            end: span.end.checked_sub(self.quote_length)?,
        };
        (content.start <= content.end).then_some(content)
    }

    /// Returns the value of a run of content. A `\N{name}` becomes a wildcard: its table is not worth carrying.
    pub fn decode(self, content: &str) -> Cow<'_, str> {
        let is_special = |c: char| (c == '\\' && !self.is_raw) || (self.is_formatted && matches!(c, '{' | '}'));
        if !content.contains(is_special) {
            return Cow::Borrowed(content);
        }
        let (mut value, mut rest) = (String::with_capacity(content.len()), content);
        while let Some(offset) = rest.find(is_special) {
            value.push_str(&rest[..offset]);
            let (special, after) = (rest.as_bytes()[offset] as char, &rest[offset + 1..]);
            let (decoded, length) = match special {
                '\\' => decode_escape(after).unwrap_or((Some('\\'), 0)),
                brace => (Some(brace), usize::from(after.starts_with(brace))),
            };
            value.extend(decoded);
            rest = &after[length..];
        }
        Cow::Owned(value + rest)
    }
}

/// Returns the character that `text` stands for after a backslash, and the length of that escape.
fn decode_escape(text: &str) -> Option<(Option<char>, usize)> {
    let parse_number = |from: usize, to: usize, radix| {
        Some((Some(char::from_u32(u32::from_str_radix(text.get(from..to)?, radix).ok()?)?), to))
    };
    match text.as_bytes() {
        [b'\n', ..] => Some((None, 1)),
        [b'\r', b'\n', ..] => Some((None, 2)),
        [b'x', ..] => parse_number(1, 3, 16),
        [b'u', ..] => parse_number(1, 5, 16),
        [b'U', ..] => parse_number(1, 9, 16),
        [b'N', b'{', ..] => Some((Some(Pattern::WILDCARD), text.bytes().take(128).position(|byte| byte == b'}')? + 1)),
        [b'0'..=b'7', ..] => {
            parse_number(0, text.bytes().take(3).take_while(|byte| matches!(byte, b'0'..=b'7')).count(), 8)
        }
        [letter, ..] => Some((
            Some(b"\\'\"\x07\x08\x0c\n\r\t\x0b"[b"\\'\"abfnrtv".iter().position(|known| known == letter)?] as char),
            1,
        )),
        [] => None,
    }
}

/// Returns the value of a terminated literal.
pub fn decode_string(literal: &str) -> Option<String> {
    let quoting = Quoting::from_literal(literal).filter(|quoting| literal.ends_with(quoting.quote))?;
    Some(quoting.decode(literal.get(quoting.get_content_span((0..literal.len()).into())?.range())?).into_owned())
}

/// Whether the script has a `# coding:` line for something other than UTF-8.
pub fn declares_other_encoding(text: &str) -> bool {
    let comments = split_lines_inclusive(text).take(2).filter(|line| line.trim_start().starts_with('#'));
    let mut names = comments.filter_map(|line| line.split_once("coding")?.1.strip_prefix([':', '=']));
    names.any(|name| !name.trim_start().to_ascii_lowercase().starts_with("utf"))
}
