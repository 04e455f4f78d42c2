//! A project before and after a change, for comparison. Nothing is written.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::rewrite::Rewrite;
use super::source_change::{Renames, SourceChange};
use crate::base::{Edit, Progress, ResPath};
use crate::db::{Context, Database, DatabaseHost, Db, FileId, files};

pub struct PlannedTree<'a> {
    pub old_db: &'a Database,
    pub new_db: &'a Database,
    pub change: &'a SourceChange,
    pub renames: Renames<'a>,
    /// The ids of each source file before and after the change.
    pub hosts: Vec<(FileId, FileId)>,
    edits: FxHashMap<&'a ResPath, &'a [Edit]>,
    destinations: FxHashSet<&'a ResPath>,
}

impl<'a> PlannedTree<'a> {
    /// Opens the project as `change` and its `rewrites` would leave it.
    pub fn open_host(db: &Database, change: &SourceChange, rewrites: &[Rewrite]) -> DatabaseHost {
        let renames = Renames::new(&change.moves);
        let mut contents: Vec<(ResPath, Arc<[u8]>)> = Vec::new();
        for (path, text) in files::get_unsaved_texts(db) {
            contents.push((renames.get_new_path(path), text.as_str().as_bytes().into()));
        }
        contents.extend(change.creates.iter().map(|(path, bytes)| (path.clone(), bytes[..].into())));
        contents.extend(rewrites.iter().map(|rewrite| (rewrite.write.path.clone(), rewrite.write.bytes[..].into())));

        // The new database parses only the files that move.
        let mut sources = FxHashMap::default();
        for id in list_present_sources(db) {
            let path = files::get_path(db, id);
            if renames.get_new_path(path) == *path {
                sources.extend(files::get_source(db, id).map(|source| (path, source)));
            }
        }
        sources.extend(rewrites.iter().map(|rewrite| (&rewrite.write.path, &rewrite.new_source)));
        let context = Context {
            tree: db.context().tree.with_changes(&change.moves, contents),
            is_eager: false,
            before_directory: None,
            progress: Progress::default(),
            ..db.context().clone()
        };
        DatabaseHost::open_with_sources(context, &|path| sources.get(path).copied().cloned())
    }

    /// `host` is the result of [`Self::open_host`].
    pub fn new(
        old_db: &'a Database,
        host: &'a mut DatabaseHost,
        change: &'a SourceChange,
        rewrites: &'a [Rewrite],
    ) -> Self {
        let renames = Renames::new(&change.moves);
        let new_paths: Vec<_> =
            list_present_sources(old_db).map(|id| renames.get_new_path(files::get_path(old_db, id))).collect();
        let new_db = host.get_database_with_paths(&new_paths);
        let mut hosts = Vec::new();
        for (old_id, new_path) in list_present_sources(old_db).zip(&new_paths) {
            // No edits map the spans of a file that is replaced whole.
            if change.replacements.contains_key(files::get_path(old_db, old_id)) {
                continue;
            }
            hosts.extend(files::find_file(new_db, new_path.as_str()).map(|new_id| (old_id, new_id)));
        }
        let edits = rewrites.iter().map(|rewrite| (&rewrite.write.origin, &rewrite.edits[..])).collect();
        Self { old_db, new_db, change, renames, hosts, edits, destinations: change.moved_files.values().collect() }
    }

    pub fn get_edits(&self, path: &ResPath) -> &'a [Edit] {
        self.edits.get(path).copied().unwrap_or_default()
    }

    /// Returns the new path of the file that `host_path` means by `path`.
    pub fn get_expected_path(&self, host_path: &ResPath, path: &ResPath) -> ResPath {
        match self.change.moved_files.get(path) {
            Some(_) if self.destinations.contains(path) && self.change.repaired_files.contains(host_path) => {
                path.clone()
            }
            Some(new_path) => new_path.clone(),
            None => self.renames.get_new_path(path),
        }
    }

    pub fn is_destination(&self, path: &ResPath) -> bool {
        self.destinations.contains(path)
    }

    /// Whether the user has moved a file to `path`, which no file had before.
    pub fn has_arrived(&self, path: &ResPath) -> bool {
        self.destinations.contains(path) && !self.change.moved_files.contains_key(path)
    }
}

fn list_present_sources(db: &Database) -> impl Iterator<Item = FileId> {
    files::list_source_files(db).filter(|&id| files::get_file_table(db).is_present(id))
}
