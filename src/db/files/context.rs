//! The configuration that is constant for the lifetime of a database.

use crate::base::{Progress, path};
use crate::formats::importers::{Depth, ImportError, Importers, Media};
use crate::formats::settings::Globs;
use crate::fs::read::Entry;
use crate::fs::scan::{DirectoryHook, Scanner};
use crate::fs::{FileOpener, Tree};

/// Enough for the header of every built-in format.
const HEADER_BYTES: usize = 512;
const PNG_HEADER_BYTES: usize = 64;
pub(super) const BLOCK_BYTES: usize = 1 << 16;

#[derive(Clone)]
pub struct Context {
    pub tree: Tree,
    pub importers: Importers,
    /// Whether unreachable files are checked too.
    pub checks_all: bool,
    /// Whether assets are decoded in full, and scripts checked for syntax errors.
    pub checks_deep: bool,
    /// Whether the engine's export is checked too.
    pub checks_export: bool,
    /// The command that hints tell the user to run.
    pub program: String,
    /// Whether opening parses every source and reads every asset's header, which is faster than on demand.
    pub is_eager: bool,
    pub before_directory: Option<DirectoryHook>,
    pub progress: Progress,
}

impl Context {
    pub fn create_scanner<'a>(&'a self, exclude: &'a Globs) -> Scanner<'a> {
        let Self { tree, importers, progress, before_directory, .. } = self;
        Scanner { tree, importers, exclude, progress, keeps_texts: true, before_directory: before_directory.as_ref() }
    }

    /// Watches `directory` and its ancestors, as far as they exist.
    pub fn watch_directory_chain(&self, directory: &str) {
        let Some(hook) = &self.before_directory else { return };
        for directory in path::self_and_ancestors(directory).chain([""]) {
            if let Some((location, Entry::Directory)) = self.tree.resolve_links(directory) {
                hook(&location);
            }
        }
    }

    pub fn import_asset(&self, opener: &mut FileOpener<'_>, path: &str, depth: Depth) -> Result<Media, ImportError> {
        let buffer_size = match depth {
            Depth::Head if path.ends_with(".png") => PNG_HEADER_BYTES,
            Depth::Head => HEADER_BYTES,
            _ => BLOCK_BYTES,
        };
        self.importers.import(path, &mut opener.stream(path, buffer_size)?, depth)
    }
}
