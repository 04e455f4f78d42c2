//! A project in memory.

use camino::Utf8Path;

use super::delta::{Baseline, Delta};
use super::options::Options;
use crate::base::path::SCHEME;
use crate::base::{Diagnostic, Error, ResPath, Result};
use crate::db::{DatabaseHost, FileId, diagnostics, files};
use crate::formats::path_literal::Role;
use crate::formats::text::Text;
use crate::fs::{Tree, read};

/// A Pite project in memory. It never writes to the disk.
///
/// Results are computed on demand and memoized, so after [`refresh`](Self::refresh) or
/// [`set_text`](Self::set_text) only the work that the change affects is done again.
///
/// Where a method takes a file, it takes a `res://` path, a path from the root, or an absolute path.
pub struct Project {
    pub(crate) host: DatabaseHost,
    baseline: Baseline,
}

impl Project {
    /// Opens the project whose `pite.toml` is in `path` or the nearest directory above it.
    pub fn open(path: impl AsRef<Utf8Path>) -> Result<Self> {
        Self::open_with(path, Options::default())
    }

    /// Like [`open`](Self::open), with options.
    pub fn open_with(path: impl AsRef<Utf8Path>, options: Options) -> Result<Self> {
        let root = read::find_root(path.as_ref())?;
        let tree = if options.is_staged { Tree::staged(&root)? } else { Tree::disk(root) };
        Ok(Self { host: DatabaseHost::open(options.into_context(tree)), baseline: Baseline::default() })
    }

    /// The directory that holds `pite.toml`.
    pub fn root(&self) -> &Utf8Path {
        self.host.context().tree.root()
    }

    /// Returns every diagnostic, by file and then position.
    pub fn check(&mut self) -> Vec<Diagnostic> {
        self.baseline.reset(self.host.list_diagnostics())
    }

    /// Returns how the diagnostics have changed since the last `check` or `recheck`.
    pub fn recheck(&mut self) -> Delta {
        self.baseline.advance(self.host.list_diagnostics())
    }

    /// Reads again the files or directories that were edited, created, deleted or moved. A move has two paths.
    /// The root itself stands for everything.
    pub fn refresh(&mut self, paths: impl IntoIterator<Item = impl AsRef<str>>) {
        let paths: Vec<_> = paths.into_iter().map(|path| self.res_path(path.as_ref()).ok()).collect();
        self.host.refresh_paths(&paths);
    }

    /// Uses `text` as the content of a scene, script, sidecar, map, data or settings file, which need not exist.
    pub fn set_text(&mut self, file: &str, text: impl Into<String>) {
        if let Ok(path) = self.res_path(file) {
            self.host.set_unsaved_text(path, Some(Text::decode(text.into().into_bytes())));
        }
    }

    /// Goes back from [`set_text`](Self::set_text) to what is on the disk.
    pub fn clear_text(&mut self, file: &str) {
        if let Ok(path) = self.res_path(file) {
            self.host.set_unsaved_text(path, None);
        }
    }

    /// Sets the files that are checked even if they are unreachable, such as those open in an editor.
    pub fn set_entry_files(&mut self, files: impl IntoIterator<Item = impl AsRef<str>>) {
        let paths = files.into_iter().filter_map(|file| self.res_path(file.as_ref()).ok()).collect();
        self.host.set_entry_paths(paths);
    }

    /// The text that diagnostics in `file` refer to. It is empty for a file that is not read as text.
    pub fn text(&self, file: &ResPath) -> &str {
        let db = self.host.get_partial_database();
        files::get_file_table(db).get_id(file.as_str()).map_or("", |id| files::get_content(db, id).text())
    }

    /// Converts `file` to its path in the project.
    pub fn res_path(&self, file: &str) -> Result<ResPath> {
        let (location, root) = (Utf8Path::new(file), self.root());
        if file.starts_with(SCHEME) || !location.is_absolute() {
            let file = if cfg!(windows) { &file.replace('\\', "/") } else { file };
            return ResPath::parse(file).map_err(|source| Error::InvalidPath { path: file.to_owned(), source });
        }
        let is_root = || location.canonicalize_utf8().is_ok_and(|canonical_location| canonical_location == root);
        read::strip_root(root, location)
            .or_else(|| read::strip_root(root, &read::make_absolute(location).ok()?))
            .or_else(|| is_root().then(|| ResPath::new("")))
            .ok_or_else(|| Error::OutsideProject { path: file.to_owned(), root: root.to_owned() })
    }

    /// Returns the file that a user asks about, even where the scan does not go.
    pub(crate) fn find_file(&mut self, path: &ResPath) -> Option<FileId> {
        let scanned_file = files::get_file_table(self.host.get_partial_database()).find_scanned_file(path.as_str());
        scanned_file.or_else(|| files::find_file(self.host.get_database_with(Some(path)), path.as_str()))
    }

    /// Returns the file that a user names for `role`, or the diagnostic that a reference to it would get.
    pub(crate) fn find_file_as(&mut self, file: &str, role: Role) -> Result<(ResPath, FileId)> {
        let path = self.res_path(file)?;
        self.find_file(&path);
        match diagnostics::resolve_path_as(self.host.get_partial_database(), &path, role) {
            Ok(id) => Ok((path, id)),
            Err(diagnostic) => Err(diagnostic.into_error(path)),
        }
    }
}
