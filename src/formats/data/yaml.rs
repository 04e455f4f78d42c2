//! YAML, read as events. An alias is not expanded: its strings are listed once, at the anchor.

use std::sync::Arc;

use saphyr_parser::{Event, Parser, ScalarStyle};

use super::collector::{Collector, MAX_DEPTH, SyntaxError, is_numeric};
use super::string::Syntax;
use crate::formats::literal::quote_toml_string;
use crate::formats::path_literal::has_extension;

/// The plain scalars that YAML 1.1 or 1.2 does not read as strings, other than numbers and dates.
const KEYWORDS: [&str; 15] =
    ["", "~", "null", "true", "false", "yes", "no", "on", "off", "y", "n", ".inf", ".nan", "<<", "="];

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Position {
    #[default]
    SequenceItem,
    MappingKey,
    MappingValue,
}

/// A collection that is not closed yet, or the document.
#[derive(Default)]
struct Collection {
    next_position: Position,
    enclosing_key: Option<Arc<str>>,
    current_key: Option<Arc<str>>,
    is_in_flow: bool,
    /// It is a sequence that an alias may repeat under another key.
    is_aliasable: bool,
}

impl Collection {
    fn advance_position(&mut self) {
        self.next_position = match self.next_position {
            Position::SequenceItem => Position::SequenceItem,
            Position::MappingKey => Position::MappingValue,
            Position::MappingValue => {
                self.current_key.clone_from(&self.enclosing_key);
                Position::MappingKey
            }
        };
    }
}

/// Converts the parser's character indices to byte offsets, in time linear in the distance between calls.
struct OffsetCursor<'a> {
    text: &'a str,
    character_index: usize,
    byte_offset: usize,
}

impl OffsetCursor<'_> {
    fn find_byte_offset(&mut self, character_index: usize) -> usize {
        while self.character_index < character_index && self.byte_offset < self.text.len() {
            self.byte_offset = self.text.ceil_char_boundary(self.byte_offset + 1);
            self.character_index += 1;
        }
        while self.character_index > character_index {
            self.byte_offset = self.text.floor_char_boundary(self.byte_offset - 1);
            self.character_index -= 1;
        }
        self.byte_offset
    }
}

pub fn read_strings(text: &str, collector: &mut Collector<'_>) -> Result<(), SyntaxError> {
    let mut cursor = OffsetCursor { text, character_index: 0, byte_offset: 0 };
    let mut enclosing_collections = Vec::new();
    let mut collection = Collection::default();
    for result in Parser::new_from_str(text) {
        let (event, span) = result.map_err(|_| SyntaxError)?;
        match event {
            Event::Scalar(value, style, anchor_id, _) => {
                let start = cursor.find_byte_offset(span.start.index());
                let range = start..cursor.find_byte_offset(span.end.index()).max(start);
                let is_exact = is_whole_literal(&text[range.clone()], style, &value);
                // A path is valid under any key, but a name may mean something else where an alias repeats it.
                let is_aliased_name = (anchor_id != 0 || collection.is_aliasable) && !has_extension(&value);
                let syntax = if is_exact && !is_aliased_name {
                    Syntax::YamlScalar { is_in_flow: collection.is_in_flow }
                } else {
                    Syntax::ReadOnly
                };
                let is_string = style != ScalarStyle::Plain || !(is_numeric(&value) || value == "~");
                if collection.next_position == Position::MappingKey {
                    if is_string {
                        collector.add_key(&value, range, collection.enclosing_key.as_ref(), syntax);
                    }
                    collection.current_key = Some(value.into());
                } else if is_string {
                    collector.add_value(&value, range, collection.current_key.as_ref(), syntax);
                }
                collection.advance_position();
            }
            Event::Alias(_) => collection.advance_position(),
            Event::SequenceStart(anchor_id, _) | Event::MappingStart(anchor_id, _) => {
                if enclosing_collections.len() == MAX_DEPTH {
                    return Err(SyntaxError);
                }
                let is_sequence = matches!(event, Event::SequenceStart(..));
                let has_bracket = text[cursor.find_byte_offset(span.start.index())..].starts_with(['[', '{']);
                let inner_collection = Collection {
                    next_position: if is_sequence { Position::SequenceItem } else { Position::MappingKey },
                    enclosing_key: collection.current_key.clone(),
                    current_key: collection.current_key.clone(),
                    is_in_flow: collection.is_in_flow || has_bracket,
                    is_aliasable: is_sequence && (anchor_id != 0 || collection.is_aliasable),
                };
                enclosing_collections.push(std::mem::replace(&mut collection, inner_collection));
            }
            Event::SequenceEnd | Event::MappingEnd => {
                collection = enclosing_collections.pop().unwrap_or_default();
                collection.advance_position();
            }
            _ => {}
        }
    }
    Ok(())
}

/// Returns whether a new scalar can replace `literal`. The span of a block scalar excludes its header.
fn is_whole_literal(literal: &str, style: ScalarStyle, value: &str) -> bool {
    match style {
        ScalarStyle::Plain => literal == value,
        ScalarStyle::SingleQuoted => literal.strip_circumfix('\'', '\'').is_some(),
        ScalarStyle::DoubleQuoted => literal.strip_circumfix('"', '"').is_some(),
        ScalarStyle::Literal | ScalarStyle::Folded => false,
    }
}

/// Returns a scalar for `new_value`, in the style of `old_literal` if that style can represent it.
pub fn encode_scalar(old_literal: &str, is_in_flow: bool, new_value: &str) -> String {
    // YAML accepts every escape of a TOML basic string.
    if old_literal.starts_with('"') || new_value.contains(char::is_control) {
        let literal = quote_toml_string(new_value);
        if old_literal.contains("\\/") { literal.replace('/', "\\/") } else { literal }
    } else if old_literal.starts_with('\'') || !is_plain_string(new_value, is_in_flow) {
        format!("'{}'", new_value.replace('\'', "''"))
    } else {
        new_value.to_owned()
    }
}

/// Returns whether YAML 1.1 and 1.2 both read `value` as that string when it has no quotes.
fn is_plain_string(value: &str, is_in_flow: bool) -> bool {
    let could_be_number = value.trim_start_matches(['+', '-', '.']).starts_with(|c: char| c.is_ascii_digit())
        && value.chars().all(|c| c.is_ascii_hexdigit() || "+-._: xoTZ".contains(c));
    let has_indicator = value.starts_with(|c| "-?:,[]{}#&*!|>'\"%@`".contains(c))
        || value.starts_with("... ")
        || value.ends_with(':')
        || value.contains(": ")
        || value.contains(" #")
        || (is_in_flow && value.contains([',', '[', ']', '{', '}', '?']));
    let is_keyword = KEYWORDS.iter().any(|keyword| value.eq_ignore_ascii_case(keyword));
    !could_be_number && !has_indicator && !is_keyword && value.trim() == value
}
