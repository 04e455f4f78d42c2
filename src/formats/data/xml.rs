//! XML attributes and text, including Tiled's maps, tilesets and templates.

use std::fmt::Write;
use std::sync::Arc;

use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};
use rustc_hash::FxHashSet;

use super::collector::{Collector, MAX_DEPTH, SyntaxError, is_numeric};
use super::string::Syntax;

struct ElementReader<'a, 'text> {
    collector: &'a mut Collector<'text>,
    /// The element and attribute names so far.
    names: FxHashSet<Arc<str>>,
    /// For each open element, the key of its text.
    text_keys: Vec<Arc<str>>,
}

impl ElementReader<'_, '_> {
    /// Returns `name` as a key, and lists it if this is its first occurrence.
    fn intern_name(&mut self, name: &str) -> Arc<str> {
        if let Some(key) = self.names.get(name) {
            return key.clone();
        }
        self.collector.add_key(name, self.collector.get_range(name), self.text_keys.last(), Syntax::ReadOnly);
        let key = Arc::<str>::from(name);
        self.names.insert(key.clone());
        key
    }

    /// Adds the attributes of `element`, and returns the key of its text.
    fn read_element(&mut self, element: &BytesStart<'_>) -> Result<Arc<str>, SyntaxError> {
        let element_name = self.intern_name(element.name().0);
        let mut property_name: Option<Arc<str>> = None;
        if &*element_name == "property"
            && let Ok(Some(name)) = element.try_get_attribute("name")
        {
            property_name = unescape(&name.value).ok().map(Arc::from);
        }
        for attribute in element.attributes().with_checks(false) {
            let attribute = attribute.map_err(|_| SyntaxError)?;
            let name = self.intern_name(attribute.key.0);
            let key = if &*name == "value" { property_name.as_ref().unwrap_or(&name) } else { &name };
            if !is_numeric(&attribute.value) {
                let value = unescape(&attribute.value).map_err(|_| SyntaxError)?;
                let range = self.collector.get_range(&attribute.value);
                let quoted_range = range.start.saturating_sub(1)..range.end + 1;
                self.collector.add_value(&value, quoted_range, Some(key), Syntax::XmlAttribute);
            }
        }
        Ok(property_name.unwrap_or(element_name))
    }

    /// Adds `literal` as text of the innermost open element. `value` is its decoded form.
    fn add_text(&mut self, value: &str, literal: &str, syntax: Syntax) {
        if !is_numeric(value) {
            self.collector.add_value(value, self.collector.get_range(literal), self.text_keys.last(), syntax);
        }
    }
}

pub fn read_strings(text: &str, collector: &mut Collector<'_>) -> Result<(), SyntaxError> {
    let mut parser = Reader::from_str(text);
    let mut reader = ElementReader { collector, names: FxHashSet::default(), text_keys: Vec::new() };
    let mut text_start = 0;
    loop {
        let event_start = parser.buffer_position() as usize;
        let event = parser.read_event().map_err(|_| SyntaxError)?;
        // The parser splits text at each entity reference, so text is taken from between the other events.
        if matches!(event, Event::Text(_) | Event::GeneralRef(_)) {
            continue;
        }
        let literal = text.get(text_start..event_start).ok_or(SyntaxError)?.trim();
        reader.add_text(&unescape(literal).map_err(|_| SyntaxError)?, literal, Syntax::XmlText);
        text_start = parser.buffer_position() as usize;
        match event {
            Event::Start(_) if reader.text_keys.len() == MAX_DEPTH => return Err(SyntaxError),
            Event::Start(element) => {
                let text_key = reader.read_element(&element)?;
                reader.text_keys.push(text_key);
            }
            Event::Empty(element) => _ = reader.read_element(&element)?,
            Event::End(_) => _ = reader.text_keys.pop(),
            Event::CData(section) => reader.add_text(section.trim(), section.trim(), Syntax::Verbatim),
            Event::Eof if reader.text_keys.is_empty() => return Ok(()),
            Event::Eof => return Err(SyntaxError),
            _ => {}
        }
    }
}

/// Returns an attribute value for `new_value` in `document`, with the quotes of `old_literal`.
pub fn encode_attribute(document: &str, old_literal: &str, new_value: &str) -> Option<String> {
    let quote = old_literal.chars().next()?;
    Some(format!("{quote}{}{quote}", escape_value(document, new_value, Some(quote))?))
}

/// Returns element text for `new_value` in `document`, or `None` if part of it would be read as indentation.
pub fn encode_text(document: &str, new_value: &str) -> Option<String> {
    if new_value.trim() == new_value { escape_value(document, new_value, None) } else { None }
}

/// Returns `None` if `value` has a control character that XML 1.0 forbids.
fn escape_value(document: &str, value: &str, quote: Option<char>) -> Option<String> {
    let is_ascii_only = declares_legacy_encoding(document);
    let mut escaped = String::new();
    for character in value.chars() {
        match character {
            '&' => escaped.push_str("&amp;"),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '"' if quote == Some('"') => escaped.push_str("&quot;"),
            '\'' if quote == Some('\'') => escaped.push_str("&apos;"),
            '\t' | '\n' | '\r' => _ = write!(escaped, "&#{};", u32::from(character)),
            '\0'..' ' => return None,
            _ if is_ascii_only && !character.is_ascii() => _ = write!(escaped, "&#{};", u32::from(character)),
            _ => escaped.push(character),
        }
    }
    Some(escaped)
}

fn declares_legacy_encoding(document: &str) -> bool {
    let Ok(Event::Decl(declaration)) = Reader::from_str(document).read_event() else { return false };
    matches!(declaration.encoding(), Some(Ok(name)) if !name.to_ascii_lowercase().starts_with("utf"))
}
