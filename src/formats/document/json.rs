//! JSON values, through serde_json.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::value::{Entry, Value, report_syntax_error};
use crate::base::{Code, RawDiagnostic, Span, bom_len};

/// A JSON value that is parsed on demand. Its span is derived from the address of its text.
#[derive(Clone, Copy)]
pub struct Json<'a> {
    raw: &'a str,
    file: &'a JsonFile<'a>,
}

pub struct JsonFile<'a> {
    text: &'a str,
    root: &'a str,
    /// The root is searched for many keys, so it is parsed once.
    root_members: Option<Members<'a>>,
}

type Members<'a> = Vec<(&'a RawValue, &'a RawValue)>;

impl JsonFile<'_> {
    pub fn root(&self) -> Json<'_> {
        Json { raw: self.root, file: self }
    }
}

/// Returns `None` unless all of `raw` is one object.
fn parse_members(raw: &str) -> Option<Members<'_>> {
    let mut parser = raw.starts_with('{').then(|| serde_json::Deserializer::from_str(raw))?;
    parser.deserialize_map(MembersVisitor).ok().filter(|_| parser.end().is_ok())
}

pub fn parse_json(text: &str, error_code: Code) -> Result<JsonFile<'_>, RawDiagnostic> {
    let body = &text[bom_len(text)..];
    let root = body.trim_matches([' ', '\t', '\r', '\n']);
    let root_members = parse_members(root);
    // Only building the values finds nesting that is too deep, and that takes this many brackets.
    let may_be_deep = memchr::memchr2_iter(b'[', b'{', body.as_bytes()).nth(126).is_some();
    let validation = if may_be_deep || root_members.is_none() {
        serde_json::from_str::<serde_json::Value>(body).map(drop)
    } else {
        Ok(())
    };
    match validation {
        Ok(()) => Ok(JsonFile { text, root, root_members }),
        Err(error) => {
            let line_start: usize = body.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
            let offset =
                text.floor_char_boundary(text.len() - body.len() + line_start + error.column().saturating_sub(1));
            let message = error.to_string();
            let message = message.split(" at line ").next().unwrap_or(&message);
            Err(report_syntax_error(error_code, Span::from(offset..offset), "JSON", message))
        }
    }
}

/// Keeps duplicate keys, which a map would merge silently.
struct MembersVisitor;

impl<'a> Visitor<'a> for MembersVisitor {
    type Value = Members<'a>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}

impl<'a> Value<'a> for Json<'a> {
    fn span(self) -> Span {
        Span::from_substring(self.file.text, self.raw)
    }

    fn string(self) -> Option<Cow<'a, str>> {
        let text = self.raw.strip_circumfix('"', '"')?;
        if text.contains('\\') { serde_json::from_str(self.raw).map(Cow::Owned).ok() } else { Some(text.into()) }
    }

    fn integer(self) -> Option<i64> {
        self.raw.parse().ok()
    }

    fn number(self) -> Option<f64> {
        self.raw.parse().ok()
    }

    fn boolean(self) -> Option<bool> {
        self.raw.parse().ok()
    }

    fn items(self) -> Option<impl ExactSizeIterator<Item = Self>> {
        let items: Vec<&RawValue> = self.raw.starts_with('[').then(|| serde_json::from_str(self.raw).ok())??;
        Some(items.into_iter().map(move |item| Json { raw: item.get(), ..self }))
    }

    fn entries(self) -> Option<impl Iterator<Item = Entry<'a, Self>>> {
        let is_root = self.raw.len() == self.file.root.len();
        Some(if is_root { self.file.root_members.clone() } else { parse_members(self.raw) }?.into_iter().map(
            move |(key, value)| {
                let key = Json { raw: key.get(), ..self };
                Entry {
                    key: key.string().unwrap_or_default(),
                    key_span: key.span(),
                    value: Json { raw: value.get(), ..self },
                }
            },
        ))
    }

    fn get(self, key: &str) -> Option<Self> {
        self.entries()?.find(|entry| entry.key == key).map(|entry| entry.value)
    }

    fn is_table(self) -> bool {
        self.raw.starts_with('{')
    }
}
