//! Accumulates the strings that a reader finds, drops bulk data, and adds the path tokens inside values.

use std::ops::Range;
use std::sync::Arc;

use super::string::{DataRole, DataString, Syntax};
use super::tokens::find_path_tokens;

/// A file with deeper nesting is read as plain text, which bounds the memory of a reader's stack.
pub const MAX_DEPTH: usize = 1024;
/// A longer string of only digits or base64 is not a name.
const MAX_NAME_LENGTH: usize = 255;

/// The text is not valid in the reader's format.
pub struct SyntaxError;

pub struct Collector<'a> {
    text: &'a str,
    strings: Vec<DataString>,
}

impl<'a> Collector<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, strings: Vec::new() }
    }

    /// Returns the range of `substring`, which must be a slice of the text.
    pub fn get_range(&self, substring: &str) -> Range<usize> {
        self.text.substr_range(substring).unwrap_or_default().into()
    }

    pub fn string_count(&self) -> usize {
        self.strings.len()
    }

    pub fn add_key(&mut self, value: &str, range: Range<usize>, key: Option<&Arc<str>>, syntax: Syntax) {
        self.add_string(DataRole::Key, value, range, key, syntax);
    }

    pub fn add_token(&mut self, value: &str, range: Range<usize>, key: Option<&Arc<str>>, syntax: Syntax) {
        self.add_string(DataRole::Token, value, range, key, syntax);
    }

    /// Adds `value`, whose literal is at `range`, and the path tokens in it.
    pub fn add_value(&mut self, value: &str, range: Range<usize>, key: Option<&Arc<str>>, syntax: Syntax) {
        if is_bulk_data(value) {
            return;
        }
        self.add_string(DataRole::Value, value, range.clone(), key, syntax);
        let mut tokens = find_path_tokens(value);
        tokens.retain(|token| token.len() < value.len());
        if tokens.is_empty() {
            return;
        }
        let literal = &self.text[range.clone()];
        if literal != value && literal.contains(['\\', '&']) {
            // Escapes shift the offsets, so these tokens have no span of their own.
            for token in tokens {
                self.add_token(token, range.clone(), key, Syntax::ReadOnly);
            }
            return;
        }
        for token in find_path_tokens(literal) {
            if token != value && token.len() < literal.len() {
                self.add_token(token, self.get_range(token), key, Syntax::Verbatim);
            }
        }
    }

    /// Changes the key of the strings at `indices`.
    pub fn set_key(&mut self, indices: Range<usize>, key: &Arc<str>) {
        for string in &mut self.strings[indices] {
            string.key = Some(key.clone());
        }
    }

    /// Returns the strings in source order, with `base_offset` added to their spans.
    pub fn into_strings(mut self, base_offset: usize) -> Vec<DataString> {
        for string in &mut self.strings {
            string.span.start += base_offset as u32;
            string.span.end += base_offset as u32;
        }
        self.strings.sort_by_key(|string| string.span.start);
        self.strings.shrink_to_fit();
        self.strings
    }

    fn add_string(&mut self, role: DataRole, value: &str, range: Range<usize>, key: Option<&Arc<str>>, syntax: Syntax) {
        if !value.is_empty() {
            self.strings.push(DataString { value: value.into(), span: range.into(), role, key: key.cloned(), syntax });
        }
    }
}

/// Returns whether `text` is a number or a list of numbers.
pub fn is_numeric(text: &str) -> bool {
    let is_numeric_byte = |byte: u8| byte.is_ascii_digit() || byte.is_ascii_whitespace() || b"+-.,;".contains(&byte);
    text.bytes().all(is_numeric_byte) && text.bytes().any(|byte| byte.is_ascii_digit())
}

fn is_bulk_data(text: &str) -> bool {
    let is_base64_byte = |byte: u8| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte);
    text.len() > MAX_NAME_LENGTH && (is_numeric(text) || text.bytes().all(is_base64_byte))
}
