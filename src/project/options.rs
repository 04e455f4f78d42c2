//! The choices that are made once, when a project is opened.

use crate::base::Progress;
use crate::db::Context;
use crate::formats::importers::{Importer, Importers};
use crate::fs::Tree;
use crate::fs::scan::DirectoryHook;

/// How to open a [`Project`](crate::Project).
#[derive(Clone, Default)]
#[must_use]
pub struct Options {
    checks_all: bool,
    checks_deep: bool,
    checks_export: bool,
    is_lazy: bool,
    pub(super) is_staged: bool,
    program: Option<String>,
    importers: Importers,
    progress: Progress,
    pub(super) before_directory: Option<DirectoryHook>,
}

impl Options {
    /// Also check the scenes and scripts that are not reachable.
    pub fn all(self, all: bool) -> Self {
        Self { checks_all: all, ..self }
    }

    /// Also decode reachable assets in full, and parse reachable scripts for syntax errors.
    pub fn deep(self, deep: bool) -> Self {
        Self { checks_deep: deep, ..self }
    }

    /// Also report the used files that the engine's export leaves out, and what aborts it.
    pub fn export(self, export: bool) -> Self {
        Self { checks_export: export, ..self }
    }

    /// Read no file until a query needs it. That is faster for every query but a check.
    pub fn lazy_assets(self, lazy_assets: bool) -> Self {
        Self { is_lazy: lazy_assets, ..self }
    }

    /// Read the files that git's index holds instead of those on the disk.
    pub fn staged(self, staged: bool) -> Self {
        Self { is_staged: staged, ..self }
    }

    /// The command that hints tell the user to run. It is `pite` by default.
    pub fn program(self, name: impl Into<String>) -> Self {
        Self { program: Some(name.into()), ..self }
    }

    /// Adds an asset format. It takes precedence over the built-in ones.
    pub fn importer(mut self, importer: impl Importer + 'static) -> Self {
        self.importers.register(importer);
        self
    }

    /// Where to report the progress of long operations.
    pub fn progress(self, progress: Progress) -> Self {
        Self { progress, ..self }
    }

    pub(super) fn into_context(self, tree: Tree) -> Context {
        let Self {
            checks_all,
            checks_deep,
            checks_export,
            is_lazy,
            program,
            importers,
            progress,
            before_directory,
            ..
        } = self;
        let (program, is_eager) = (program.unwrap_or_else(|| "pite".to_owned()), !is_lazy && !checks_deep);
        Context {
            tree,
            importers,
            checks_all,
            checks_deep,
            checks_export,
            program,
            is_eager,
            before_directory,
            progress,
        }
    }
}
