//! An incremental asset compiler for the Pite game engine.
//!
//! A [`Project`] finds broken, moved and unused references, and stays current as files change.
//! A [`Plan`] repairs references when files move. A [`Stage`] becomes a [`DrawList`].
//!
//! ```
//! use pite_assets::{Code, Project};
//!
//! let mut project = Project::open("examples/lantern")?;
//! assert!(project.check().iter().all(|found| found.code != Code::MissingAsset));
//!
//! // Unsaved text takes the place of a file, and only what it touches is checked again.
//! project.set_text("scripts/moth.py", "import pite\nclass Moth: pite.play('res://gone.wav')");
//! let delta = project.recheck();
//! assert!(delta.added.iter().any(|found| found.code == Code::MissingAsset));
//! # Ok::<(), pite_assets::Error>(())
//! ```

#![warn(missing_docs)]
#![cfg_attr(not(feature = "python"), forbid(unsafe_code))]
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports, reason = "some internals serve only the programs"))]

/// Keeps the manual's example running.
#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct Manual;

mod base;
mod change;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod db;
mod draw;
mod formats;
mod fs;
#[cfg(fuzzing)]
pub mod fuzzing;
#[cfg(feature = "cli")]
mod lsp;
mod project;
#[cfg(feature = "python")]
mod python;
mod refactor;
mod report;
mod sheets;
#[cfg(test)]
#[path = "../tests/support/mod.rs"]
mod support;

#[cfg(test)]
extern crate self as pite_assets;

pub use base::path::PathError;
pub use base::portability::NameError;
pub use base::{
    Applicability, Code, Diagnostic, Edit, Error, FileEdits, Fix, Label, MediaKind, MoveError, PackError, Position,
    Progress, RenameError, ResPath, Result, Severity, Span, WriteError,
};
pub use change::{Failure, Outcome, PackedSheet, Plan, SourceChange, UnrepairedReference};
pub use draw::{Batch, Camera, DrawList, Quad, Sprite, Stage};
pub use formats::atlas::{NameKind, Rect};
pub use formats::importers::{Depth, ImportError, Importer, Media, Pixels, Source};
pub use formats::state::Move;
pub use formats::uid::UidRegistry;
pub use fs::write::{DiscardReason, Lock, Recovery};
pub use project::{
    Delta, Frame, Location, Options, Project, Standing, UnconfirmedFile, UnconfirmedFrame, Unused, UnusedFile,
    UnusedFrame, Watcher, Why, WhyStep,
};
pub use refactor::Overwrite;
pub use sheets::{Grid, PackOptions};
