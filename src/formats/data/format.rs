//! The formats of data files, and their extensions.

use crate::base::path;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DataFormat {
    /// Also JSON with comments, JSON5 and JSON Lines.
    Json,
    Toml,
    /// The delimiter is detected, and defaults to a comma.
    Csv,
    /// The delimiter is detected, and defaults to a tab.
    Tsv,
    Yaml,
    Xml,
    Ini,
    /// Plain text. It also serves for a text file with an unknown extension.
    Text,
}

impl DataFormat {
    /// Returns the format that the extension of `file_path` denotes, in any letter case.
    pub fn from_path(file_path: &str) -> Option<Self> {
        Some(match &*path::fold_case(path::extension(file_path)?) {
            "json" | "jsonc" | "json5" | "jsonl" | "ndjson" => Self::Json,
            "tmj" | "tsj" | "tj" | "world" | "ldtk" | "ldtkl" => Self::Json,
            "toml" => Self::Toml,
            "csv" => Self::Csv,
            "tsv" | "tab" => Self::Tsv,
            "yaml" | "yml" => Self::Yaml,
            "xml" | "tmx" | "tsx" | "tx" => Self::Xml,
            "ini" | "cfg" | "conf" => Self::Ini,
            "txt" => Self::Text,
            _ => return None,
        })
    }
}
