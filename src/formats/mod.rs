//! Parsers from bytes to facts with spans. They do no I/O, and an invalid file gives partial facts plus diagnostics.

pub mod anchor;
pub mod atlas;
pub mod comments;
pub mod data;
pub mod digest;
mod document;
pub mod engine;
pub mod export_list;
pub mod importers;
pub mod literal;

pub mod loose;
pub mod manifest;
pub mod node_type;
pub mod path_literal;
pub mod pixels;
pub mod plugin;
pub mod project_file;
pub mod python;
pub mod scene;

pub mod settings;
pub mod sheet_source;
pub mod source;
pub mod state;
pub mod syntax_cause;
pub mod text;
pub mod tilemap;
pub mod uid;
