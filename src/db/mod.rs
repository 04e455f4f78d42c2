//! The salsa database: files are inputs, and everything that is known about them is a query.
//!
//! Each module uses only those declared above it.

pub mod files;

pub mod config;

pub mod engine;

pub mod interfaces;

pub mod scenes;

pub mod python;

pub mod paths;

pub mod names;

pub mod moves;

pub mod sheet_sources;

pub mod export;

pub mod diagnostics;

mod host;

pub use files::{Context, Db, FileId};
pub use host::{Database, DatabaseHost};
