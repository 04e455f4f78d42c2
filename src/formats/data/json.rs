//! JSON, with comments, JSON5 and several top-level values.
//!
//! It reads tokens and builds no tree, so a tile layer takes no memory and nesting takes no call stack.

use std::fmt::Write;
use std::ops::Range;
use std::sync::Arc;

use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions};

use super::collector::{Collector, MAX_DEPTH, SyntaxError};
use super::string::Syntax;

/// LDtk stores an object for each tile under these keys.
const TILE_ARRAY_KEYS: [&str; 2] = ["gridTiles", "autoLayerTiles"];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Container {
    Object,
    Array,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Expected {
    Key,
    Colon,
    Value,
    Comma,
}

/// An object that is not closed yet.
#[derive(Default)]
struct Object {
    enclosing_key: Option<Arc<str>>,
    current_key: Option<Arc<str>>,
    /// The name of the Tiled property or LDtk field that the object describes. It may follow the value.
    property_name: Option<Arc<str>>,
    /// The indices in the collector of the strings that are the property's value.
    property_values: Vec<Range<usize>>,
}

impl Object {
    fn set_current_key(&mut self, key: &str, range: Range<usize>, collector: &mut Collector<'_>) {
        if !self.enclosing_key.as_deref().is_some_and(|enclosing_key| TILE_ARRAY_KEYS.contains(&enclosing_key)) {
            collector.add_key(key, range, self.enclosing_key.as_ref(), Syntax::Json);
        }
        self.current_key = Some(key.into());
    }

    fn add_value(&mut self, value: &str, range: Range<usize>, collector: &mut Collector<'_>) {
        let first_index = collector.string_count();
        collector.add_value(value, range, self.current_key.as_ref(), Syntax::Json);
        match (self.enclosing_key.as_deref(), self.current_key.as_deref()) {
            (Some("properties"), Some("name")) | (_, Some("__identifier")) => self.property_name = Some(value.into()),
            (Some("properties"), Some("value")) | (_, Some("__value")) => {
                self.property_values.push(first_index..collector.string_count());
            }
            _ => {}
        }
    }

    fn apply_property_name(self, collector: &mut Collector<'_>) {
        if let Some(name) = self.property_name {
            for indices in self.property_values {
                collector.set_key(indices, &name);
            }
        }
    }
}

pub fn read_strings(text: &str, collector: &mut Collector<'_>) -> Result<(), SyntaxError> {
    let mut scanner = Scanner::new(text, &ScannerOptions::default());
    let mut containers = Vec::new();
    let mut enclosing_objects = Vec::new();
    // Outside every object, this is a placeholder without keys.
    let mut object = Object::default();
    let mut expected = Expected::Value;
    while let Some(token) = scanner.scan().map_err(|_| SyntaxError)? {
        let range = scanner.token_start()..scanner.token_end();
        let container = containers.last().copied();
        expected = match (expected, token) {
            (_, Token::CommentLine(_) | Token::CommentBlock(_)) => expected,
            (Expected::Key, Token::String(key)) => {
                object.set_current_key(&key, range, collector);
                Expected::Colon
            }
            (Expected::Key, Token::Word(key) | Token::Number(key)) => {
                object.set_current_key(key, range, collector);
                Expected::Colon
            }
            (Expected::Colon, Token::Colon) => Expected::Value,
            (Expected::Comma, Token::Comma) if container == Some(Container::Object) => Expected::Key,
            (Expected::Comma, Token::Comma) => Expected::Value,
            (Expected::Value, Token::String(value)) => {
                object.add_value(&value, range, collector);
                Expected::Comma
            }
            (Expected::Value, Token::Number(_) | Token::Boolean(_) | Token::Null) => Expected::Comma,
            (Expected::Value, Token::OpenBracket) if containers.len() < MAX_DEPTH => {
                containers.push(Container::Array);
                Expected::Value
            }
            (Expected::Value, Token::OpenBrace) if containers.len() < MAX_DEPTH => {
                containers.push(Container::Object);
                let inner_object = Object { enclosing_key: object.current_key.clone(), ..Object::default() };
                enclosing_objects.push(std::mem::replace(&mut object, inner_object));
                Expected::Key
            }
            (Expected::Value | Expected::Comma, Token::CloseBracket) if container == Some(Container::Array) => {
                containers.pop();
                Expected::Comma
            }
            (Expected::Key | Expected::Comma, Token::CloseBrace) if container == Some(Container::Object) => {
                containers.pop();
                object.apply_property_name(collector);
                object = enclosing_objects.pop().unwrap_or_default();
                Expected::Comma
            }
            _ => return Err(SyntaxError),
        };
        // In JSON Lines, another value follows without a comma.
        if containers.is_empty() {
            expected = Expected::Value;
        }
    }
    if containers.is_empty() { Ok(()) } else { Err(SyntaxError) }
}

/// Returns a literal for `new_value`, with the quote, the `\/` and the `\u` escapes of `old_literal`.
pub fn encode_string(old_literal: &str, new_value: &str) -> String {
    let quote = if old_literal.starts_with('\'') { '\'' } else { '"' };
    let (escapes_slashes, is_ascii_only) = (old_literal.contains("\\/"), old_literal.contains("\\u"));
    let mut literal = String::from(quote);
    for character in new_value.chars() {
        if character == quote || character == '\\' || (character == '/' && escapes_slashes) {
            literal.extend(['\\', character]);
        } else if character.is_control() || (is_ascii_only && !character.is_ascii()) {
            for code_unit in character.encode_utf16(&mut [0; 2]) {
                _ = write!(literal, "\\u{code_unit:04x}");
            }
        } else {
            literal.push(character);
        }
    }
    literal.push(quote);
    literal
}
