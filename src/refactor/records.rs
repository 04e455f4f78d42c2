//! The writes that record a plan's result: the manifest, the private list of sources, and `.gitignore`.

use std::collections::BTreeMap;
use std::io;

use crate::base::{Error, Result, names};
use crate::change::build_record;
use crate::db::moves::{Moves, load_import_state};
use crate::db::{Db, files};
use crate::formats::digest::Digest;
use crate::formats::manifest::{Manifest, ManifestRow};
use crate::formats::state::{Move, Sources};
use crate::formats::text::{Encoding, Text, detect_line_style};
use crate::formats::uid::UidRegistry;
use crate::fs::read::Entry;
use crate::fs::write::Write;

/// Returns no write unless the rows change or the manifest is damaged, so the engine's formatting stays.
pub fn build_manifest_writes(db: &dyn Db, mut rows: Vec<ManifestRow>) -> Result<Vec<Write>> {
    let state = load_import_state(db);
    if let Some(reason) = &state.manifest_error {
        return Err(Error::io("read", names::MANIFEST)(io::Error::other(reason.clone())));
    }
    rows.sort_by(|a, b| a.path.cmp(&b.path));
    let mut uids = UidRegistry::default();
    for row in &mut rows {
        if !row.uid.is_empty() && !uids.claim(&row.uid) {
            row.uid.clear();
        }
    }
    if state.manifest_digest.is_some() && state.manifest.damage.is_none() && rows == state.manifest.rows {
        return Ok(Vec::new());
    }
    // The uid of a removed asset is not reused.
    for row in &state.manifest.rows {
        uids.claim(&row.uid);
    }
    for row in rows.iter_mut().filter(|row| row.uid.is_empty()) {
        row.uid = uids.assign(&row.path).into();
    }
    let mut writes = Vec::new();
    if state.manifest_digest.is_none() {
        writes.extend(build_gitignore_write(db)?);
    }
    let bytes = Manifest::render(&rows, state.manifest.algorithm).into_bytes();
    writes.extend(build_record(names::MANIFEST, state.manifest_digest, bytes));
    Ok(writes)
}

fn build_gitignore_write(db: &dyn Db) -> Result<Option<Write>> {
    const PATH: &str = ".gitignore";
    let tree = &db.context().tree;
    // Git reads neither a link nor UTF-16 here.
    if tree.get_entry(PATH).is_some_and(|entry| entry != Entry::File) {
        return Ok(None);
    }
    let old_bytes = tree.read_bytes(PATH).map_err(Error::io("read", PATH))?;
    let old_digest = old_bytes.as_deref().map(Digest::from_bytes);
    let mut bytes = old_bytes.unwrap_or_default();
    let text = Text::decode(bytes.clone());
    let is_manifest_rule =
        |line: &str| line.trim_end().trim_start_matches(['\u{feff}', '!', '*', '/']) == names::MANIFEST;
    if text.encoding == Encoding::Utf16 || text.as_str().lines().any(is_manifest_rule) {
        return Ok(None);
    }
    let (line_break, separator) = detect_line_style(text.as_str());
    bytes.extend([separator, names::MANIFEST, line_break].concat().bytes());
    Ok(build_record(PATH, old_digest, bytes))
}

pub fn build_sources_write(db: &dyn Db, mut rows: Vec<ManifestRow>, moves: &Moves) -> Option<Write> {
    let (state, table) = (load_import_state(db), files::get_file_table(db));
    rows.sort_by(|a, b| a.path.cmp(&b.path));
    let mut latest_paths = BTreeMap::new();
    for Move { from, to } in &state.sources.history {
        latest_paths.insert(from, moves.files.get(to).unwrap_or(to));
    }
    latest_paths.extend(&moves.files);
    let will_exist = |path: &str| {
        moves.has_destination(path) || (table.find_file(path).is_some() && !moves.files.contains_key(path))
    };
    // An old path stays in the history while its file exists and no other file has that path.
    let history = latest_paths.into_iter().filter(|(from, to)| !will_exist(from.as_str()) && will_exist(to.as_str()));
    let sources =
        Sources { rows, history: history.map(|(from, to)| Move { from: from.clone(), to: to.clone() }).collect() };
    if sources == state.sources {
        return None;
    }
    build_record(names::SOURCES, state.sources_digest, sources.render().into_bytes())
}
