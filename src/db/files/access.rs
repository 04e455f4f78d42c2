//! The functions through which queries read the tables. Each records the narrowest dependency that it can.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::id::FileId;
use super::inputs::{Db, get_revisions, record_path_read};
use super::shard::list_shards;
use super::source::Source;
use super::table::{FileTable, ScanLimits, Status, UnscannedEntry};
use crate::base::{Cursor, FileKind, Location, ResPath, Span, path};
use crate::formats::anchor::{Anchor, AnchoredSpan};
use crate::formats::source::{Body, FileFacts, ParsedFile};
use crate::formats::text::{Content, Text};

/// An id's path never changes, so this records no dependency.
pub fn get_path(db: &dyn Db, id: FileId) -> &ResPath {
    db.inputs().table.path(id)
}

/// An id's kind never changes, so this records no dependency.
pub fn get_kind(db: &dyn Db, id: FileId) -> FileKind {
    db.inputs().table.kind(id)
}

pub fn get_scan_limits(db: &dyn Db) -> &ScanLimits {
    &db.inputs().limits
}

/// Makes the running query depend on the creation and deletion of every file.
pub fn get_file_table(db: &dyn Db) -> &FileTable {
    get_revisions(db).file_table.record_read(db);
    &db.inputs().table
}

/// Returns the file that `path` leads to now, possibly through a link.
pub fn find_file(db: &dyn Db, path: &str) -> Option<FileId> {
    record_path_read(db, path);
    let table = &db.inputs().table;
    if let Some(canonical_path) = table.get_canonical_path(path) {
        record_path_read(db, canonical_path.as_str());
    }
    table.find_file(path)
}

/// Returns the id of a path of the initial scan. That set is constant, so the file may have been deleted since.
pub fn get_initial_id(db: &dyn Db, path: &str) -> Option<FileId> {
    db.inputs().table.get_initial_id(path)
}

/// [`get_initial_id`] of each path, but faster.
pub fn get_initial_ids(db: &dyn Db, paths: &[&str]) -> Vec<Option<FileId>> {
    db.inputs().table.get_initial_ids(paths)
}

/// Returns the source file of `kind` that a reference leads to; `base` is the directory of a relative one.
/// If the file has been deleted, its facts say so.
pub fn find_source(db: &dyn Db, reference: &str, base: &str, kind: FileKind) -> Option<FileId> {
    let path = path::resolve(reference, base).ok().filter(|path| !path.is_empty())?;
    get_initial_id(db, &path).or_else(|| find_file(db, &path)).filter(|&id| get_kind(db, id) == kind)
}

pub fn get_status(db: &dyn Db, id: FileId) -> Status {
    record_path_read(db, get_path(db, id).as_str());
    db.inputs().table.status(id)
}

pub fn has_directory(db: &dyn Db, path: &str) -> bool {
    record_path_read(db, path);
    db.inputs().table.has_directory(path)
}

pub fn get_unscanned_entry<'db>(db: &'db dyn Db, path: &str) -> Option<&'db UnscannedEntry> {
    record_path_read(db, path);
    db.inputs().table.unscanned.get(path)
}

/// Returns every script that exists, under each path that leads to it.
pub fn list_scripts(db: &dyn Db) -> Vec<(&ResPath, FileId)> {
    get_revisions(db).scripts.record_read(db);
    let inputs = db.inputs();
    let table = &inputs.table;
    let mut scripts = Vec::new();
    for &(id, _) in &inputs.sources {
        if table.kind(id) == FileKind::Script && table.is_present(id) {
            scripts.push((table.path(id), id));
        }
    }
    for path in table.unscanned.keys() {
        if let Some(id) = table.find_file(path.as_str()).filter(|&id| table.path(id) != path) {
            scripts.push((path, id));
        }
    }
    scripts
}

/// Returns every file that is or was a source.
pub fn list_source_files(db: &dyn Db) -> impl Iterator<Item = FileId> {
    list_shards(db).iter().flat_map(move |shard| shard.file_ids(db)).copied()
}

/// Returns the paths of the files that are checked even if they are unreachable.
pub fn get_entry_paths(db: &dyn Db) -> &[ResPath] {
    get_revisions(db).project.entry_paths(db)
}

/// Makes the running query depend on the manifest and the private state.
pub fn record_import_state_read(db: &dyn Db) {
    get_revisions(db).import_state.record_read(db);
}

/// Makes the running query depend on all that the scan skips, and has `directory` watched.
pub fn record_unscanned_read(db: &dyn Db, directory: &str) {
    get_revisions(db).unscanned.record_read(db);
    db.context().watch_directory_chain(directory);
}

/// Returns the texts that replace files on the disk. A query that reads them depends on every text.
pub fn get_unsaved_texts(db: &dyn Db) -> &BTreeMap<ResPath, Text> {
    db.report_untracked_read();
    &db.inputs().unsaved_texts
}

/// Returns a source file's facts. An edit that leaves them equal does not invalidate the running query.
pub fn get_facts(db: &dyn Db, id: FileId) -> Option<&FileFacts> {
    let (source, revisions) = db.inputs().get_source(id)?;
    revisions.facts.record_read(db);
    Some(&source.parse(&db.context().tree).facts)
}

pub fn get_body(db: &dyn Db, id: FileId) -> &Body {
    get_facts(db, id).map_or(&Body::Absent, |facts| &facts.body)
}

/// Returns the current version of a source file. Every edit in its shard invalidates the running query.
pub fn get_source(db: &dyn Db, id: FileId) -> Option<&Arc<Source>> {
    let (source, revisions) = db.inputs().get_source(id)?;
    revisions.text.record_read(db);
    Some(source)
}

pub fn get_parsed_file(db: &dyn Db, id: FileId) -> Option<&ParsedFile> {
    Some(get_source(db, id)?.parse(&db.context().tree))
}

pub fn get_content(db: &dyn Db, id: FileId) -> &Content {
    get_source(db, id).map_or(&Content::Absent, |source| source.load_content(&db.context().tree))
}

/// Returns the offsets of a span from the facts of the file `id`.
pub fn resolve_span(db: &dyn Db, id: FileId, span: AnchoredSpan) -> Span {
    let (Some(source), tree) = (get_source(db, id), &db.context().tree) else { return Span::START };
    let Anchor::Statement(key) = span.anchor else { return source.parse(tree).anchors.resolve_span(span) };
    let offset = source.index_script(tree).and_then(|index| Some(index.get_offset(index.find_line_by_key(key)?)));
    offset.map_or(Span::START, |offset| Span { start: offset + span.relative.start, end: offset + span.relative.end })
}

/// Returns the offsets of `first` and of the other occurrences of its value, in source order.
pub fn list_occurrences(db: &dyn Db, id: FileId, first: AnchoredSpan) -> Vec<Span> {
    let mut spans = vec![resolve_span(db, id, first)];
    spans.extend(get_parsed_file(db, id).into_iter().flat_map(|file| file.anchors.list_repetitions(first)));
    spans.sort_unstable();
    spans
}

/// Returns the lines and columns of `spans` in the file `id`, in source order and without duplicates.
pub fn locate_spans(db: &dyn Db, id: FileId, mut spans: Vec<Span>) -> impl Iterator<Item = Location> {
    spans.sort_unstable();
    spans.dedup();
    let mut cursor = Cursor::with_char_columns(get_content(db, id).text());
    spans.into_iter().map(move |span| Location::new(get_path(db, id).clone(), &mut cursor, span))
}

pub fn locate_span(db: &dyn Db, id: FileId, span: AnchoredSpan) -> Location {
    let mut cursor = Cursor::with_char_columns(get_content(db, id).text());
    Location::new(get_path(db, id).clone(), &mut cursor, resolve_span(db, id, span))
}
