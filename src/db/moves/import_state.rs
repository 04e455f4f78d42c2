//! What the last `reimport` recorded. It is read only when a query needs it.

use std::collections::BTreeSet;

use fixedbitset::FixedBitSet;

use super::matching::Baseline;
use crate::base::{FileKind, ResPath, names, path};
use crate::db::Db;
use crate::db::files::{self, FileId, Status};
use crate::formats::digest::Digest;
use crate::formats::manifest::{self, Manifest, ManifestRow};
use crate::formats::state::{Journal, Move, Sources};
use crate::formats::text::Text;

#[derive(Default)]
pub struct ImportState {
    pub manifest: Manifest,
    /// `None` if there is no manifest.
    pub manifest_digest: Option<Digest>,
    /// Why the manifest could not be read at all.
    pub manifest_error: Option<String>,
    pub sources: Sources,
    pub sources_digest: Option<Digest>,
    /// The moves of a transaction that did not complete.
    pub pending: Vec<Move>,
    /// The files whose references already follow `pending`.
    pub repaired_files: BTreeSet<ResPath>,
    /// The files of the initial scan that have a row.
    recorded_files: FixedBitSet,
    /// The rows of all other paths.
    other_rows: Vec<ManifestRow>,
}

impl ImportState {
    pub fn find_row(&self, path: &str) -> Option<&ManifestRow> {
        [&self.manifest.rows, &self.sources.rows]
            .into_iter()
            .find_map(|rows| rows.get(manifest::find_row_index(rows, path)?))
    }

    pub fn has_row(&self, db: &dyn Db, id: FileId) -> bool {
        if id.index() < self.recorded_files.len() {
            self.recorded_files.contains(id.index())
        } else {
            self.find_row(files::get_path(db, id).as_str()).is_some()
        }
    }

    pub fn has_rows_beneath(&self, directory: &str) -> bool {
        self.list_rows().any(|row| path::strip_directory(row.path.as_str(), directory).is_some())
    }

    pub fn find_past_move(&self, from: &str) -> Option<&Move> {
        let history = &self.sources.history;
        Some(&history[history.binary_search_by(|past_move| past_move.from.as_str().cmp(from)).ok()?])
    }
}

impl Baseline for ImportState {
    fn list_rows(&self) -> Box<dyn Iterator<Item = &ManifestRow> + '_> {
        Box::new(self.manifest.rows.iter().chain(&self.sources.rows))
    }

    fn load_row(&self, path: &str) -> Option<ManifestRow> {
        self.find_row(path).cloned()
    }
}

#[salsa::tracked(no_eq)]
pub fn load_import_state(db: &dyn Db) -> ImportState {
    files::record_import_state_read(db);
    let tree = &db.context().tree;
    let read_text =
        |path| tree.read_bytes(path).map(|bytes| bytes.map(|bytes| (Digest::from_bytes(&bytes), Text::decode(bytes))));
    let mut state = ImportState::default();
    match read_text(names::MANIFEST) {
        Ok(Some((digest, text))) => {
            (state.manifest, state.manifest_digest) = (Manifest::read(text.as_str()), Some(digest))
        }
        Ok(None) => {}
        Err(error) => state.manifest_error = Some(error.to_string()),
    }
    if let Ok(Some((digest, text))) = read_text(names::SOURCES) {
        (state.sources, state.sources_digest) = (Sources::read(text.as_str()), Some(digest));
    }
    if let Ok(Some(bytes)) = tree.read_bytes(names::JOURNAL)
        && let Ok(journal) = Journal::read(&bytes)
    {
        (state.pending, state.repaired_files) = (journal.moves, journal.rewritten.into_iter().collect());
    }

    // The rows and the initial scan are both sorted by path.
    let table = files::get_file_table(db);
    state.recorded_files.grow(table.initial_count());
    for rows in [&state.manifest.rows, &state.sources.rows] {
        let mut ids = (0..table.initial_count()).map(FileId::from_index).peekable();
        for row in rows {
            while ids.next_if(|&id| *table.path(id) < row.path).is_some() {}
            match ids.next_if(|&id| *table.path(id) == row.path) {
                Some(id) => state.recorded_files.insert(id.index()),
                None => state.other_rows.push(row.clone()),
            }
        }
    }
    state
}

/// Whether files of `kind` get a row. Any file may be referenced, but these two cannot move.
pub fn is_recorded_kind(kind: FileKind) -> bool {
    !matches!(kind, FileKind::Project | FileKind::Settings)
}

/// Returns the rows whose files no longer exist, sorted by path.
pub fn list_gone_rows(db: &dyn Db) -> Vec<&ManifestRow> {
    let (state, table) = (load_import_state(db), files::get_file_table(db));
    let mut rows = Vec::new();
    for (id, _, status) in table.list_entries().take(table.initial_count()) {
        if status == Status::Absent {
            rows.extend(state.find_row(table.path(id).as_str()));
        }
    }
    for row in &state.other_rows {
        let path = row.path.as_str();
        if table.find_scanned_file(path).is_none() && !files::get_scan_limits(db).skips_file(path) {
            rows.push(row);
        }
    }
    rows.sort_by_key(|row| &row.path);
    rows
}

/// Returns the scanned files that have no row.
pub fn list_new_files(db: &dyn Db) -> Vec<FileId> {
    let (state, mut ids) = (load_import_state(db), Vec::new());
    for (id, kind, status) in files::get_file_table(db).list_entries() {
        if status == Status::Scanned && is_recorded_kind(kind) && !state.has_row(db, id) {
            ids.push(id);
        }
    }
    ids
}
