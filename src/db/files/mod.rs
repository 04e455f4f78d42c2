//! The database's inputs: which files exist, and what they contain.
//!
//! The tables are private to this module. Queries read them through functions that record the matching
//! salsa dependency, and they change only through a [`Batch`], which invalidates those dependencies.

mod access;
mod asset_cache;
mod assets;
mod batch;
mod context;
mod details;
mod id;
mod inputs;
mod shard;
mod sorted_index;
mod source;
mod table;

pub use access::*;
pub use asset_cache::ImportResult;
pub use assets::{
    compute_digests, decode_image, get_header, get_sizes, import_fully, list_unloadable_headers, list_wheel_modules,
};
pub use batch::Batch;
pub use context::Context;
pub use details::{
    ScriptView, find_files_with_word, get_data_strings, get_script_props, get_script_view, read_other_text,
};
pub use id::FileId;
pub use inputs::{Db, Inputs, Shard};
pub use shard::{PerFile, ProjectMap, get_file_result, get_shard, list_shards};
pub use source::Source;
pub use table::{FileTable, ScanLimits, Status, UnscannedEntry};
