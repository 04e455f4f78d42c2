//! Python scripts. A lexer finds the logical lines, and tree-sitter parses only those that are asked for.

mod index;
pub mod ir;
mod lines;
mod lower;
mod module_name;
pub mod path_syntax;
mod script;
mod stdlib;
mod strings;
mod syntax;
pub mod template;

pub use index::{LineKind, ScriptIndex, contains_word, list_words};
pub use module_name::{ImportBase, QualifiedName};
pub use script::{Import, Script, find_played_literal, read_script};
pub use stdlib::{is_standard_module, is_standard_module_in};
pub use strings::{LiteralSegment, Quoting, declares_other_encoding, decode_string};
pub use syntax::find_syntax_error;
