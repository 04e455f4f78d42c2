//! The lexer: splits a script into logical lines, knowing only strings, comments and brackets.

use std::borrow::Cow;
use std::ops::Range;

use crate::base::{Span, bom_len};
use crate::formats::loose::{find_line_end, find_string_end};

// CPython's own limits.
const MAX_INDENT_DEPTH: usize = 100;
const MAX_BRACKET_DEPTH: usize = 200;

#[derive(Clone, Copy, Debug)]
pub struct Line {
    /// Its code, without indentation, trailing comment and line break.
    pub span: Span,
    /// The header of its block.
    pub parent: Option<u32>,
    /// The statement before it in the same block.
    pub previous: Option<u32>,
    pub opens_block: bool,
    pub is_docstring: bool,
    /// Whether one of its strings could be a part of a path.
    pub may_hold_path: bool,
}

#[derive(Debug)]
pub enum LexError {
    TooDeep(Span),
    Syntax(Span, &'static str),
}

fn syntax_error(offset: usize, message: &'static str) -> LexError {
    LexError::Syntax(Span::from(offset..offset + 1), message)
}

/// Returns `text` with the line breaks and comments inside brackets blanked. Offsets stay.
/// tree-sitter takes a line in brackets that is indented less than its block for the block's end.
pub fn flatten_line(text: &str) -> Cow<'_, str> {
    if !text.contains('\n') {
        return Cow::Borrowed(text);
    }
    let (mut blanks, mut offset) = (Vec::new(), 0);
    while offset < text.len()
        && let Ok((_, end)) = read_line(text.as_bytes(), offset, &mut |range| blanks.push(range))
    {
        offset = end;
    }
    let mut flat_text = text.to_owned();
    for range in blanks {
        flat_text.replace_range(range.clone(), &" ".repeat(range.len()));
    }
    Cow::Owned(flat_text)
}

pub fn split_lines(text: &str) -> Result<Vec<Line>, LexError> {
    let bytes = text.as_bytes();
    let mut lines: Vec<Line> = Vec::with_capacity(text.len() / 40);
    // For each open block, its indentation and its latest statement.
    let mut blocks: Vec<(usize, u32)> = Vec::new();
    let mut offset = bom_len(text);
    while offset < bytes.len() {
        let (start, indent) = skip_indentation(bytes, offset);
        if matches!(bytes.get(start), None | Some(b'\n' | b'\r' | b'#')) {
            offset = find_line_end(bytes, start) + 1;
            continue;
        }
        let (mut line, end) = read_line(bytes, start, &mut |_| {})?;
        let is_deeper = indent > blocks.last().map_or(0, |&(indent, _)| indent);
        match (is_deeper, lines.last().is_some_and(|line| line.opens_block)) {
            (true, false) => return Err(syntax_error(start, "unexpected indent")),
            (false, true) => return Err(syntax_error(start, "expected an indented block")),
            (true, true) if blocks.len() >= MAX_INDENT_DEPTH => {
                return Err(LexError::TooDeep(Span::from(start..start)));
            }
            (true, true) => {}
            (false, false) => {
                while blocks.pop_if(|(block_indent, _)| *block_indent > indent).is_some() {}
                match blocks.pop() {
                    Some((block_indent, _)) if block_indent != indent => {
                        return Err(syntax_error(start, "this indentation matches no outer block"));
                    }
                    sibling => line.previous = sibling.map(|(_, index)| index),
                }
            }
        }
        line.parent = blocks.last().map(|&(_, index)| index);
        blocks.push((indent, lines.len() as u32));
        lines.push(line);
        offset = end;
    }
    match lines.last() {
        Some(last) if last.opens_block => Err(syntax_error(last.span.start as usize, "expected an indented block")),
        _ => Ok(lines),
    }
}

/// For a script with a syntax error: each physical line that lexes on its own, without any block structure.
pub fn split_physical_lines(text: &str) -> Vec<Line> {
    let bytes = text.as_bytes();
    let (mut lines, mut offset) = (Vec::new(), bom_len(text));
    while offset < bytes.len() {
        let (start, end) = (skip_indentation(bytes, offset).0, find_line_end(bytes, offset));
        lines.extend(read_line(&bytes[..end], start, &mut |_| {}).ok().map(|(line, _)| line));
        offset = end + 1;
    }
    lines
}

/// Returns the offset after the indentation at `offset`, and its width.
pub fn skip_indentation(bytes: &[u8], mut offset: usize) -> (usize, usize) {
    let mut width = 0;
    loop {
        match bytes.get(offset) {
            Some(b' ') => width += 1,
            Some(b'\t') => width += 8,
            Some(0x0c) => width = 0,
            _ => return (offset, width),
        }
        offset += 1;
    }
}

const IS_SPECIAL: [bool; 256] = {
    let (mut table, special_bytes, mut index) = ([false; 256], b"\n#/\\\"'()[]{}", 0);
    while index < special_bytes.len() {
        table[special_bytes[index] as usize] = true;
        index += 1;
    }
    table
};

/// Returns the logical line at `start`, and the offset after it. `on_blank` gets each line break and comment in brackets.
fn read_line(bytes: &[u8], start: usize, on_blank: &mut impl FnMut(Range<usize>)) -> Result<(Line, usize), LexError> {
    let (mut offset, mut depth, mut outermost_bracket) = (start, 0, start);
    let (mut may_hold_path, mut has_division) = (false, false);
    let (mut first_string, mut comment_start) = (None, None);
    while let Some(distance) = bytes[offset..].iter().position(|&byte| IS_SPECIAL[byte as usize]) {
        offset += distance;
        match bytes[offset] {
            b'\n' if depth == 0 => break,
            b'\n' => on_blank(offset - usize::from(bytes[offset - 1] == b'\r')..offset + 1),
            b'#' => {
                let comment_end = find_line_end(bytes, offset);
                if depth == 0 {
                    comment_start = Some(offset);
                } else {
                    on_blank(offset..comment_end);
                }
                offset = comment_end - 1;
            }
            // `directory / "name"`, but not `x / 2` or `x // y`.
            b'/' if bytes[..offset].ends_with(b"/") => {}
            b'/' => has_division |= !matches!(bytes[offset + 1..].trim_ascii_start().first(), Some(b'0'..=b'9' | b'/')),
            b'\\' if bytes[offset..].starts_with(b"\\\n") => offset += 1,
            b'\\' if bytes[offset..].starts_with(b"\\\r\n") => offset += 2,
            b'\\' => return Err(syntax_error(offset, "a backslash must end its line")),
            b'"' | b'\'' => {
                let end =
                    skip_string(bytes, offset, 0).ok_or_else(|| syntax_error(offset, "this string is never closed"))?;
                may_hold_path = may_hold_path || may_be_path(&bytes[offset..end]);
                first_string.get_or_insert(offset..end);
                offset = end - 1;
            }
            b'(' | b'[' | b'{' if depth == MAX_BRACKET_DEPTH => {
                return Err(LexError::TooDeep(Span::from(offset..offset + 1)));
            }
            b'(' | b'[' | b'{' => {
                if depth == 0 {
                    outermost_bracket = offset;
                }
                depth += 1;
            }
            b')' | b']' | b'}' => {
                depth = depth.checked_sub(1).ok_or_else(|| syntax_error(offset, "this bracket closes nothing"))?
            }
            _ => {}
        }
        offset += 1;
    }
    if depth > 0 {
        return Err(syntax_error(outermost_bracket, "this bracket is never closed"));
    }
    let line_end = find_line_end(bytes, offset);
    let code = bytes[start..comment_start.unwrap_or(line_end)].trim_ascii_end();
    let range = start..start + code.len();
    let line = Line {
        span: range.clone().into(),
        parent: None,
        previous: None,
        opens_block: code.ends_with(b":"),
        may_hold_path: may_hold_path || (has_division && first_string.is_some()),
        is_docstring: first_string == Some(range),
    };
    Ok((line, line_end + 1))
}

/// Whether some run of text in `literal` has a directory or an extension.
fn may_be_path(literal: &[u8]) -> bool {
    memchr::memchr3_iter(b'.', b'/', b'\\', literal).any(|offset| {
        let rest = &literal[offset + 1..];
        match literal[offset] {
            b'/' => literal[offset - 1] != b'.',
            b'\\' => !matches!(rest.first(), Some(b'n' | b't' | b'"' | b'\'')),
            _ => {
                let length = rest.iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
                length > 0 && matches!(rest.get(length), Some(b'"' | b'\'' | b'{' | b'%' | b'\r' | b'\n'))
            }
        }
    })
}

fn skip_string(bytes: &[u8], start: usize, depth: usize) -> Option<usize> {
    let prefix_length = bytes[..start].iter().rev().take(3).take_while(|&&byte| is_word_byte(byte)).count();
    if ![&b"f"[..], b"fr", b"rf"].iter().any(|prefix| bytes[start - prefix_length..start].eq_ignore_ascii_case(prefix))
    {
        return find_string_end(bytes, start);
    }
    let triple_quote = [bytes[start]; 3];
    let delimiter = if bytes[start..].starts_with(&triple_quote) { &triple_quote[..] } else { &triple_quote[..1] };
    let mut offset = start + delimiter.len();
    loop {
        offset = match bytes.get(offset..)? {
            rest if rest.starts_with(delimiter) => return Some(offset + delimiter.len()),
            [b'\\', b'\r', b'\n', ..] => offset + 3,
            [b'\\', b'{', ..] => offset + 1,
            [b'\\', ..] | [b'{', b'{', ..] => offset + 2,
            [b'{', ..] => skip_field(bytes, offset + 1, depth + 1)?,
            [b'\n', ..] if delimiter.len() == 1 => return None,
            _ => offset + 1,
        };
    }
}

/// Skips an f-string's `{…}`, which may hold strings in the same quotes.
fn skip_field(bytes: &[u8], mut offset: usize, depth: usize) -> Option<usize> {
    if depth >= MAX_BRACKET_DEPTH {
        return None;
    }
    let (mut bracket_depth, mut is_in_spec) = (0_usize, false);
    loop {
        match *bytes.get(offset)? {
            b'}' if bracket_depth == 0 => return Some(offset + 1),
            b'{' if is_in_spec => offset = skip_field(bytes, offset + 1, depth + 1)? - 1,
            _ if is_in_spec => {}
            b':' if bracket_depth == 0 => is_in_spec = true,
            b'(' | b'[' | b'{' => bracket_depth += 1,
            b')' | b']' | b'}' => bracket_depth = bracket_depth.checked_sub(1)?,
            b'"' | b'\'' => offset = skip_string(bytes, offset, depth + 1)? - 1,
            b'#' => offset = find_line_end(bytes, offset),
            _ => {}
        }
        offset += 1;
    }
}

pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

pub fn get_first_word(code: &str) -> &str {
    &code[..code.bytes().take_while(|&byte| is_word_byte(byte)).count()]
}
