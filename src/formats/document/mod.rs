//! One view of TOML and JSON values with their spans, and a schema reader on top of it.

mod json;
mod reader;
mod toml;
mod toml_tree;
mod value;

pub use self::json::parse_json;
pub use self::reader::Reader;
pub use self::toml::{Toml, decode_toml_string, parse_toml};

pub use self::value::{Entry, Value};
