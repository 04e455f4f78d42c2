//! One string of a data file.

use std::sync::Arc;

use crate::base::{Name, Span};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DataString {
    /// The text without quotes, escapes and padding.
    pub value: Name,
    /// The literal, including its quotes. The span of a token excludes them.
    pub span: Span,
    pub role: DataRole,
    /// The nearest enclosing key, column header, attribute name or element name. Array items inherit it. The value
    /// of a Tiled property or an LDtk field has the name of that property or field.
    pub key: Option<Arc<str>>,
    pub(super) syntax: Syntax,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DataRole {
    /// A mapping key, a column header or a section name. An XML name is listed at its first occurrence only.
    Key,
    /// A whole value, or a trimmed line of plain text.
    Value,
    /// A substring of the preceding value that could be a path, as in `a.wav|b.wav`. It is a guess: `my file.png`
    /// also has the token `file.png`.
    Token,
}

/// How a new value is written in place of a string.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Syntax {
    Json,
    Toml,
    /// The key of a table, which other headers or dotted keys may repeat.
    TomlTableKey,
    /// `delimiter` is `None` in a file with one column.
    CsvCell {
        delimiter: Option<u8>,
    },
    YamlScalar {
        is_in_flow: bool,
    },
    XmlAttribute,
    XmlText,
    IniValue,
    /// Text without a known way to escape a character.
    Verbatim,
    ReadOnly,
}
