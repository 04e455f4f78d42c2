//! The only way to change the tables.

use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use salsa::Setter;

use super::asset_cache::ImportResult;
use super::id::FileId;
use super::inputs::{Db, Inputs, Revision, get_revisions};
use super::shard::append_sources;
use super::source::Source;
use super::table::{FileTable, ScanLimits, Status, UnscannedEntry};
use crate::base::{FileKind, ResPath};
use crate::formats::importers::is_loadable;
use crate::formats::text::{Content, Text};
use crate::fs::scan::ScannedFile;

/// A set of changes to the tables. Dropping it invalidates the queries that read what changed.
pub struct Batch<'a> {
    db: &'a mut dyn Db,
    /// The files that were created or deleted.
    changed_ids: Vec<FileId>,
    sources: Vec<(FileId, Arc<Source>)>,
    stale_revisions: FxHashSet<Revision>,
}

impl<'a> Batch<'a> {
    pub fn new(db: &'a mut dyn Db) -> Self {
        Self { db, changed_ids: Vec::new(), sources: Vec::new(), stale_revisions: FxHashSet::default() }
    }

    /// The order of the scanned files is updated only when the batch is dropped.
    pub fn table(&self) -> &FileTable {
        &self.db.inputs().table
    }

    pub fn limits(&self) -> &ScanLimits {
        &self.db.inputs().limits
    }

    pub fn changed_ids(&self) -> &[FileId] {
        &self.changed_ids
    }

    pub fn has_unsaved_text(&self, id: FileId) -> bool {
        self.db.inputs().unsaved_texts.contains_key(self.table().path(id))
    }

    /// Fills empty tables. `files` are sorted by path, and `find_source` may supply an existing version of one.
    pub fn insert_initial_scan(
        &mut self,
        files: Vec<ScannedFile>,
        directories: Vec<ResPath>,
        find_source: impl Fn(&ResPath) -> Option<Arc<Source>>,
    ) {
        let inputs = self.db.inputs_mut();
        inputs.table.reserve(files.len());
        inputs.table.initial_count = files.len();
        inputs.table.directories = directories.into_iter().collect();
        for ScannedFile { path, kind, content } in files {
            let source = kind
                .is_source()
                .then(|| find_source(&path).unwrap_or_else(|| Arc::new(Source::new(path.clone(), kind, content))));
            let id = inputs.table.intern_path(path, kind);
            inputs.table.statuses[id.index()] = Status::Scanned;
            self.changed_ids.push(id);
            self.sources.extend(source.map(|source| (id, source)));
        }
        grow_tables(inputs);
    }

    /// Adds a file, or replaces its content. Unsaved text takes precedence over `file.content`.
    pub fn insert_file(&mut self, file: ScannedFile, status: Status) -> FileId {
        let ScannedFile { path, kind, content } = file;
        let inputs = self.db.inputs_mut();
        let id = inputs.table.intern_path(path.clone(), kind);
        grow_tables(inputs);
        let content = inputs.unsaved_texts.get(&path).cloned().map(Content::Text).or(content);
        self.update_file(id, status, content);
        id
    }

    pub fn remove_file(&mut self, id: FileId) {
        self.update_file(id, Status::Absent, Some(Content::Absent));
    }

    fn update_file(&mut self, id: FileId, status: Status, content: Option<Content>) {
        let revisions = get_revisions(self.db);
        let inputs = self.db.inputs_mut();
        let (path, kind) = (inputs.table.path(id).clone(), inputs.table.kind(id));
        inputs.asset_cache.invalidate_file(id);
        let is_status_changed = std::mem::replace(&mut inputs.table.statuses[id.index()], status) != status;
        if is_status_changed {
            self.changed_ids.push(id);
            self.invalidate_path(path.as_str());
            if kind == FileKind::Script {
                self.stale_revisions.insert(revisions.scripts);
            }
        }
        if kind.is_source() {
            self.sources.push((id, Arc::new(Source::new(path, kind, content))));
        } else {
            self.invalidate_bytes(id);
        }
    }

    /// Discards what was read from a file's bytes on the disk.
    pub fn invalidate_bytes(&mut self, id: FileId) {
        self.db.inputs_mut().asset_cache.invalidate_file(id);
        self.stale_revisions.insert(get_revisions(self.db).assets);
        let inputs = self.db.inputs();
        self.stale_revisions.extend(inputs.get_path_bucket(inputs.table.path(id).as_str()).get());
    }

    pub fn set_directory(&mut self, path: &ResPath, exists: bool) {
        let directories = &mut self.db.inputs_mut().table.directories;
        let is_changed = if exists { directories.insert(path.clone()) } else { directories.remove(path) };
        if is_changed {
            self.invalidate_path(path.as_str());
        }
    }

    pub fn set_unscanned_entry(&mut self, path: &ResPath, entry: Option<UnscannedEntry>) {
        let entries = &mut self.db.inputs_mut().table.unscanned;
        if entries.get(path) == entry.as_ref() {
            return;
        }
        match entry {
            Some(entry) => entries.insert(path.clone(), entry),
            None => entries.remove(path),
        };
        self.invalidate_path(path.as_str());
        self.stale_revisions.insert(get_revisions(self.db).scripts);
    }

    /// Sets the text that later calls of [`Self::insert_file`] use for `path`. Returns the previous one.
    pub fn set_unsaved_text(&mut self, path: &ResPath, text: Option<Text>) -> Option<Text> {
        let texts = &mut self.db.inputs_mut().unsaved_texts;
        match text {
            Some(text) => texts.insert(path.clone(), text),
            None => texts.remove(path),
        }
    }

    pub fn set_entry_paths(&mut self, paths: Vec<ResPath>) {
        let project = get_revisions(self.db).project;
        if *project.entry_paths(self.db) != paths {
            project.set_entry_paths(self.db).to(paths);
        }
    }

    pub fn invalidate_unscanned_files(&mut self) {
        self.stale_revisions.insert(get_revisions(self.db).unscanned);
    }

    pub fn invalidate_import_state(&mut self) {
        self.stale_revisions.insert(get_revisions(self.db).import_state);
    }

    /// Stores headers that were read ahead of the queries that need them.
    pub fn insert_headers(&mut self, headers: impl Iterator<Item = (FileId, ImportResult)>) {
        let cache = &mut self.db.inputs_mut().asset_cache;
        for (id, header) in headers {
            if is_loadable(&header) {
                cache.validated.grow_and_insert(id.index());
            }
            cache.headers[id.index()].get_or_init(|| header);
        }
    }

    /// Records that an importer has accepted the current content of `ids`.
    pub fn mark_as_validated(&mut self, ids: &[FileId]) {
        self.db.inputs_mut().asset_cache.validated.extend(ids.iter().map(|id| id.index()));
        self.stale_revisions.insert(get_revisions(self.db).assets);
    }

    fn invalidate_path(&mut self, path: &str) {
        self.stale_revisions.insert(get_revisions(self.db).file_table);
        self.stale_revisions.extend(self.db.inputs().get_path_bucket(path).get());
    }

    /// Replaces the versions of known sources, and returns the sources that are new.
    fn replace_sources(&mut self) -> Vec<(FileId, Arc<Source>)> {
        let mut sources = std::mem::take(&mut self.sources);
        let (tree, inputs) = (&self.db.context().tree, self.db.inputs());
        // Files of one kind share shards, so that an edit to one kind leaves the memos of the others valid.
        sources.reverse();
        sources.sort_by_key(|&(id, _)| (inputs.table.kind(id), id));
        sources.dedup_by_key(|&mut (id, _)| id);
        let (mut replacements, new_sources): (Vec<_>, Vec<_>) =
            sources.into_iter().partition(|&(id, _)| inputs.get_source(id).is_some());
        replacements.retain(|(id, new)| inputs.get_source(*id).is_some_and(|(old, _)| !old.has_same_content(new)));
        let list_stale_revisions = |(id, new): &(FileId, Arc<Source>)| {
            let (old, revisions) = inputs.get_source(*id).expect("replacements are known sources");
            [Some(revisions.text), (!old.has_same_facts(new, tree, &inputs.searched_words)).then_some(revisions.facts)]
        };
        let revisions: Vec<_> = replacements.par_iter().with_min_len(4).map(list_stale_revisions).collect();
        self.stale_revisions.extend(revisions.into_iter().flatten().flatten());

        let inputs = self.db.inputs_mut();
        for (id, source) in replacements {
            let source_index = inputs.get_source_index(id).expect("replacements are known sources");
            inputs.sources[source_index].1 = source;
        }
        new_sources
    }
}

fn grow_tables(inputs: &mut Inputs) {
    inputs.source_indexes.resize(inputs.table.len(), None);
    inputs.asset_cache.headers.resize_with(inputs.table.len(), OnceLock::new);
}

impl Drop for Batch<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            return;
        }
        self.db.inputs_mut().table.update_sorted_index(&self.changed_ids);
        let new_sources = self.replace_sources();
        if !new_sources.is_empty() {
            append_sources(self.db, new_sources);
        }
        for revision in self.stale_revisions.drain() {
            revision.increment(self.db);
        }
    }
}
