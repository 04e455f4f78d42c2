//! Writes values on one line, as JSON or as TOML.

use std::fmt::Write;

use serde_json::{Value, json};

use crate::base::path::is_json;
use crate::formats::literal::is_bare_key;

/// The order of keys in inline tables. Other keys follow.
const KEY_ORDER: [&str; 11] = ["x", "y", "w", "h", "frames", "fps", "loop", "width", "height", "margin", "spacing"];

#[derive(Clone, Copy, PartialEq)]
pub enum Syntax {
    Json,
    Toml,
}

impl Syntax {
    pub fn from_path(sidecar_path: &str) -> Self {
        if is_json(sidecar_path) { Self::Json } else { Self::Toml }
    }
}

pub fn format_entry(syntax: Syntax, key: &str, value: &Value) -> String {
    let mut text =
        if syntax == Syntax::Toml && is_bare_key(key) { key.to_owned() } else { format_value(syntax, &json!(key)) };
    let separator = if syntax == Syntax::Json { ":" } else { " =" };
    _ = write!(text, "{separator} {}", format_value(syntax, value));
    text
}

pub fn format_value(syntax: Syntax, value: &Value) -> String {
    match value {
        Value::Array(items) => {
            format!("[{}]", items.iter().map(|item| format_value(syntax, item)).collect::<Vec<_>>().join(", "))
        }
        Value::Object(fields) => {
            let mut fields: Vec<_> = fields.iter().collect();
            fields.sort_by_key(|(key, _)| {
                KEY_ORDER.iter().position(|known_key| known_key == key).unwrap_or(KEY_ORDER.len())
            });
            let entries: Vec<_> = fields.into_iter().map(|(key, value)| format_entry(syntax, key, value)).collect();
            format!("{{ {} }}", entries.join(", "))
        }
        // A JSON scalar is valid TOML, except that TOML forbids a raw DEL.
        _ => value.to_string().replace('\u{7f}', "\\u007f"),
    }
}
