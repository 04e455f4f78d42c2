//! The strings in a game's own data files, and edits that replace one of them.

mod collector;
mod csv;
mod format;
mod ini;
mod json;
mod literals;
mod plain;
mod string;
#[cfg(test)]
mod tests;
mod tokens;
mod toml;
mod xml;
mod yaml;

use self::collector::Collector;
pub use self::format::DataFormat;
pub use self::literals::list_path_strings;
use self::string::Syntax;
pub use self::string::{DataRole, DataString};
use super::text::{Text, is_binary};
use crate::base::{Edit, bom_len};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DataFile {
    /// In source order; a token follows the string that contains it. Empty strings, unquoted numbers and bulk
    /// data (tile layers, base64) are omitted.
    pub strings: Vec<DataString>,
    /// False if the file is not valid in its format. `strings` then come from the plain-text reader.
    pub is_parsed: bool,
}

/// Returns the text that [`read_data`] takes for a file that was decoded as `text`, or `None` if it is binary.
pub fn decode_data_text(text: &Text) -> Option<Text> {
    (!is_binary(text.original_bytes())).then(|| text.to_data_text())
}

/// Reads the strings of `text`, which may start with a BOM.
pub fn read_data(format: DataFormat, text: &str) -> DataFile {
    let body = &text[bom_len(text)..];
    let mut collector = Collector::new(body);
    let result = match format {
        DataFormat::Json => json::read_strings(body, &mut collector),
        DataFormat::Toml => toml::read_strings(body, &mut collector),
        DataFormat::Csv => csv::read_strings(body, b',', &mut collector),
        DataFormat::Tsv => csv::read_strings(body, b'\t', &mut collector),
        DataFormat::Yaml => yaml::read_strings(body, &mut collector),
        DataFormat::Xml => xml::read_strings(body, &mut collector),
        DataFormat::Ini => {
            ini::read_strings(body, &mut collector);
            Ok(())
        }
        DataFormat::Text => {
            plain::read_strings(body, &mut collector);
            Ok(())
        }
    };
    if result.is_err() {
        collector = Collector::new(body);
        plain::read_strings(body, &mut collector);
    }
    DataFile { strings: collector.into_strings(bom_len(text)), is_parsed: result.is_ok() }
}

/// Returns the edits that change `string`, which [`read_data`] found in `text`, to `new_value`.
///
/// Returns `None` if `format` cannot represent `new_value` at that location.
pub fn replace_data_string(format: DataFormat, text: &str, string: &DataString, new_value: &str) -> Option<Vec<Edit>> {
    let mut span = string.span;
    let literal = text.get(span.range())?;
    let new_literal = match string.syntax {
        Syntax::Json => json::encode_string(literal, new_value),
        Syntax::Toml => return toml::replace_string(text, span, new_value),
        Syntax::TomlTableKey => return toml::replace_table_key(text, string, new_value),
        Syntax::CsvCell { delimiter } => {
            let cell = csv::encode_cell(literal, delimiter, new_value)?;
            // Most parsers recognize a quote only as the first character of a cell.
            if cell.starts_with('"') && !literal.starts_with('"') {
                span.start = text[..span.start as usize].trim_end_matches(' ').len() as u32;
            }
            cell
        }
        Syntax::YamlScalar { is_in_flow } => yaml::encode_scalar(literal, is_in_flow, new_value),
        Syntax::XmlAttribute => xml::encode_attribute(text, literal, new_value)?,
        Syntax::XmlText => xml::encode_text(text, new_value)?,
        Syntax::IniValue => ini::encode_value(literal, new_value)?,
        Syntax::Verbatim => plain::encode_verbatim(format, text, span, new_value)?,
        Syntax::ReadOnly => return None,
    };
    Some(vec![Edit { span, text: new_literal }])
}

/// Returns the bytes of a data file after `edits`, which must be sorted.
///
/// Returns `None` if its encoding cannot represent them, or if it would no longer parse, as with a duplicate TOML key.
pub fn apply_data_edits(format: DataFormat, text: &Text, edits: &[Edit]) -> Option<Vec<u8>> {
    let bytes = text.encode_with_edits(edits)?;
    let new_text = Text::decode(bytes.clone()).to_data_text();
    let is_parsed = |text: &Text| read_data(format, text.as_str()).is_parsed;
    (is_parsed(&new_text) || !is_parsed(text)).then_some(bytes)
}
