//! The owner of a database.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::database::Database;
use super::open::{SourceLookup, insert_unsaved_text, open_database, prefetch_references};
use super::sync::{SyncResult, sync_paths};
use super::unscanned::adopt_unscanned_files;
use crate::base::{Diagnostic, ResPath};
use crate::db::files::{self, Batch, Context, Db, FileId};
use crate::db::{config, diagnostics, export, names, paths};
use crate::formats::text::Text;

/// With fewer changed sources than this, waking other threads costs more than it saves.
const MIN_SOURCES_FOR_THREADS: usize = 12;

/// The only way to a [`Database`], so that no query runs before the inputs are complete.
pub struct DatabaseHost {
    db: Database,
    /// How many sources have changed since references, and since diagnostics, were last computed.
    unresolved_count: usize,
    unchecked_count: usize,
    are_unscanned_entries_stale: bool,
}

impl DatabaseHost {
    pub fn open(context: Context) -> Self {
        Self::new(open_database(Arc::new(context), BTreeMap::new(), &|_| None))
    }

    /// Opens a variant of another project, such as the tree that a plan would leave.
    /// `find_source` returns the files that are already parsed.
    pub fn open_with_sources(context: Context, find_source: SourceLookup<'_>) -> Self {
        Self::new(open_database(Arc::new(context), BTreeMap::new(), find_source))
    }

    fn new(db: Database) -> Self {
        let source_count = files::list_source_files(&db).count();
        let unresolved_count = if db.context().is_eager { 0 } else { source_count };
        Self { db, unresolved_count, unchecked_count: source_count, are_unscanned_entries_stale: false }
    }

    pub fn context(&self) -> &Context {
        self.db.context()
    }

    /// Returns the database once its inputs are complete: only references show which files outside the scan belong to them.
    pub fn get_database(&mut self) -> &Database {
        self.get_database_with(None)
    }

    /// Like [`Self::get_database`], and `extra_path` is loaded even if the scan skips it and nothing references it.
    pub fn get_database_with(&mut self, extra_path: Option<&ResPath>) -> &Database {
        self.get_database_with_paths(extra_path.map_or(&[], std::slice::from_ref))
    }

    /// Like [`Self::get_database_with`] for several paths.
    pub fn get_database_with_paths(&mut self, paths: &[ResPath]) -> &Database {
        if std::mem::take(&mut self.unresolved_count) >= MIN_SOURCES_FOR_THREADS {
            prefetch_references(&self.db);
        }
        let extra_paths: Vec<_> = files::get_entry_paths(&self.db).iter().chain(paths).cloned().collect();
        adopt_unscanned_files(&mut self.db, &extra_paths, std::mem::take(&mut self.are_unscanned_entries_stale));
        if config::get_settings(&self.db).exclude != files::get_scan_limits(&self.db).exclude && self.rescan() {
            return self.get_database_with_paths(paths);
        }
        &self.db
    }

    /// Returns the database without parsing anything. It may lack the files outside the scan.
    pub fn get_partial_database(&self) -> &Database {
        &self.db
    }

    /// Returns all diagnostics, in lists that remain the same `Arc` while they are unchanged.
    pub fn list_diagnostics(&mut self) -> Vec<Arc<Vec<Diagnostic>>> {
        self.get_database();
        if std::mem::take(&mut self.unchecked_count) >= MIN_SOURCES_FOR_THREADS {
            prefetch_diagnostics(&self.db);
        }
        diagnostics::list_diagnostics(&self.db)
    }

    /// Reads `changed_paths` and all beneath them again. `None` stands for a path outside the root.
    pub fn refresh_paths(&mut self, changed_paths: &[Option<ResPath>]) {
        match sync_paths(&mut self.db, changed_paths) {
            SyncResult::RescanRequired => _ = self.rescan(),
            SyncResult::Applied { source_count, may_affect_unscanned } => {
                self.count_changed_sources(source_count);
                if may_affect_unscanned {
                    self.are_unscanned_entries_stale = true;
                    Batch::new(&mut self.db).invalidate_unscanned_files();
                }
                if changed_paths.iter().flatten().any(|path| path.as_str() == crate::base::names::SETTINGS) {
                    self.get_database();
                }
            }
        }
    }

    /// Replaces the file at `path` with `text`, or with `None` goes back to the disk. Returns the previous text.
    pub fn set_unsaved_text(&mut self, path: ResPath, text: Option<Text>) -> Option<Text> {
        let previous_text = Batch::new(&mut self.db).set_unsaved_text(&path, None);
        match text {
            Some(text) => {
                insert_unsaved_text(&mut self.db, path, text);
                self.count_changed_sources(1);
            }
            None if previous_text.is_some() => self.refresh_paths(&[Some(path)]),
            None => {}
        }
        previous_text
    }

    pub fn set_entry_paths(&mut self, paths: Vec<ResPath>) {
        Batch::new(&mut self.db).set_entry_paths(paths);
    }

    pub fn mark_as_validated(&mut self, assets: &[FileId]) {
        Batch::new(&mut self.db).mark_as_validated(assets);
    }

    fn count_changed_sources(&mut self, count: usize) {
        self.unresolved_count += count;
        self.unchecked_count += count;
    }

    /// Starts a new database, and returns whether that changed the `exclude` setting that the scan uses.
    fn rescan(&mut self) -> bool {
        let (old_db, entry_paths) = (&self.db, files::get_entry_paths(&self.db).to_vec());
        let db = open_database(old_db.share_context(), files::get_unsaved_texts(old_db).clone(), &|_| None);
        let is_exclude_changed = files::get_scan_limits(&db).exclude != files::get_scan_limits(old_db).exclude;
        *self = Self::new(db);
        self.set_entry_paths(entry_paths);
        is_exclude_changed
    }
}

/// Runs the whole-project queries on this thread while the others run the per-shard ones.
fn prefetch_diagnostics(db: &Database) {
    db.context().progress.begin("checking", 0);
    let other_db = db.clone();
    rayon::in_place_scope(|scope| {
        scope.spawn(move |_| other_db.run_for_each_shard(|db, shard| _ = names::resolve_name_references(db, shard)));
        let (table_db, export_db) = (db.clone(), db.clone());
        scope.spawn(move |_| _ = diagnostics::find_unportable_files(&table_db));
        if db.context().checks_export {
            scope.spawn(move |_| _ = export::simulate_export(&export_db));
        }
        diagnostics::find_unused_assets(db);
        paths::find_instance_cycles(db);
    });
    diagnostics::compute_project_facts(db);
    db.run_for_each_shard(|db, shard| _ = diagnostics::collect_diagnostics(db, shard));
}
