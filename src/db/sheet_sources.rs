//! Where the source of each packed sheet is, and whether it has changed. Files are hashed, never decoded.

use std::collections::BTreeMap;

use super::files::{self, Db, FileId, Shard};
use crate::base::{FileKind, ResPath, path};
use crate::formats::digest::{Digest, HashAlgorithm};
use crate::formats::sheet_source::SheetSource;
use crate::formats::source::Body;
use crate::fs::Tree;
use crate::fs::read::Entry;
use crate::fs::scan::is_skipped_name;

#[derive(Clone, Debug, PartialEq)]
pub struct SourceState {
    pub status: SourceStatus,
    /// Where the source is now.
    pub path: ResPath,
    pub image_path: Option<ResPath>,
    /// The files that the sheet is made from.
    pub inputs: Vec<ResPath>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SourceStatus {
    Current,
    Changed,
    /// It is unchanged, but not at the recorded path.
    Moved,
    Missing,
}

#[salsa::tracked]
fn collect_sheet_sources(db: &dyn Db, shard: Shard) -> Vec<(FileId, SheetSource)> {
    let mut sources = Vec::new();
    for &id in shard.file_ids(db).iter().filter(|&&id| files::get_kind(db, id) == FileKind::Atlas) {
        if let Body::Atlas(atlas) = files::get_body(db, id)
            && let Some(source) = &atlas.source
        {
            sources.push((id, source.as_ref().clone()));
        }
    }
    sources
}

/// Returns the state of the source of each sidecar that records one.
#[salsa::tracked]
pub fn inspect_sheet_sources(db: &dyn Db) -> BTreeMap<FileId, SourceState> {
    let sources: Vec<_> = files::list_shards(db).iter().flat_map(|&shard| collect_sheet_sources(db, shard)).collect();
    let mut states = BTreeMap::new();
    for &(id, source) in &sources {
        let image_path = source.image_path.as_ref().map(|(image_path, _)| image_path.clone());
        states.insert(*id, locate_source(db, source.path.0.clone(), image_path));
    }
    // One batch uses every core, and fills the cache for the sheets.
    if !sources.is_empty() {
        hash_files(db, states.values().flat_map(|state| &state.inputs));
    }
    for (id, source) in sources {
        let Some(state) = states.get_mut(id) else { continue };
        match hash_source(db, state) {
            Some(digest) if Some(digest) == source.digest => {}
            Some(_) => state.status = SourceStatus::Changed,
            None => match find_moved_source(db, state, source.digest) {
                Some(moved_state) => *state = moved_state,
                None => state.status = SourceStatus::Missing,
            },
        }
    }
    states
}

fn locate_source(db: &dyn Db, path: ResPath, image_path: Option<ResPath>) -> SourceState {
    let inputs = list_sprite_files(db, path.as_str());
    let inputs = inputs.unwrap_or_else(|| std::iter::once(&path).chain(&image_path).cloned().collect());
    SourceState { status: SourceStatus::Current, path, image_path, inputs }
}

/// Returns the PNGs beneath `directory` that are not sheets, sorted; `None` if it is not a directory.
pub fn list_sprite_files(db: &dyn Db, directory: &str) -> Option<Vec<ResPath>> {
    let (table, limits) = (files::get_file_table(db), files::get_scan_limits(db));
    if table.find_scanned_file(directory).is_some() {
        return None;
    }
    if limits.skips_directory(directory) || limits.has_limit_in(directory) {
        return walk_sprite_files(&db.context().tree, directory, |directory| {
            files::record_unscanned_read(db, directory)
        });
    }
    let paths = table.list_beneath(directory).iter().map(|&id| table.path(id).clone());
    table.has_directory(directory).then(|| select_sprites(paths.collect()))
}

/// [`list_sprite_files`] for a directory that the scan does not cover. It calls `before_directory` before it lists one.
pub fn walk_sprite_files(tree: &Tree, directory: &str, before_directory: impl Fn(&str)) -> Option<Vec<ResPath>> {
    let list_directory = |directory: &str| {
        before_directory(directory);
        tree.list_directory(directory)
    };
    let (mut paths, mut pending) = (Vec::new(), list_directory(directory).ok()?);
    while let Some((path, entry)) = pending.pop() {
        match entry {
            _ if is_skipped_name(path::file_name(path.as_str()), entry == Entry::Directory) => {}
            Entry::Directory => pending.extend(list_directory(path.as_str()).unwrap_or_default()),
            Entry::File | Entry::Link => paths.push(path),
            Entry::Special => {}
        }
    }
    paths.sort();
    Some(select_sprites(paths))
}

fn select_sprites(paths: Vec<ResPath>) -> Vec<ResPath> {
    let sidecar_stems: Vec<_> = paths.iter().filter_map(|path| FileKind::get_sidecar_stem(path.as_str())).collect();
    let is_sprite = |path: &&ResPath| {
        path::strip_suffix_ignore_case(path.as_str(), ".png").is_some_and(|stem| !sidecar_stems.contains(&stem))
    };
    paths.iter().filter(is_sprite).cloned().collect()
}

/// Combines the digests of the `inputs` of the source at `source_path`. It stays equal when the source moves.
pub fn combine_digests<'a>(source_path: &str, inputs: impl Iterator<Item = (&'a ResPath, Digest)>) -> Digest {
    let mut bytes = Vec::new();
    for (path, digest) in inputs {
        bytes.extend(path::strip_directory(path.as_str(), source_path).unwrap_or_default().as_bytes());
        bytes.push(0);
        bytes.extend(digest.to_words().map(u64::to_le_bytes).as_flattened());
    }
    Digest::from_bytes(&bytes)
}

/// Returns `None` if an input cannot be read, or if there is none.
fn hash_source(db: &dyn Db, state: &SourceState) -> Option<Digest> {
    let digests: Vec<_> = hash_files(db, state.inputs.iter()).into_iter().collect::<Option<_>>()?;
    (!digests.is_empty()).then(|| combine_digests(state.path.as_str(), state.inputs.iter().zip(digests)))
}

fn hash_files<'a>(db: &dyn Db, paths: impl Iterator<Item = &'a ResPath>) -> Vec<Option<Digest>> {
    let table = files::get_file_table(db);
    let inputs: Vec<_> = paths.map(|path| (path, table.find_scanned_file(path.as_str()))).collect();
    let ids: Vec<_> = inputs.iter().filter_map(|&(_, id)| id).collect();
    let mut cached_digests = files::compute_digests(db, &ids, HashAlgorithm::Xxh3).into_iter();
    let mut digests = Vec::with_capacity(inputs.len());
    for (path, id) in inputs {
        if id.is_some() {
            digests.extend(cached_digests.next());
        } else if files::get_scan_limits(db).skips_file(path.as_str()) {
            files::record_unscanned_read(db, path::directory(path.as_str()));
            let bytes = db.context().tree.read_bytes(path.as_str()).ok().flatten();
            digests.push(bytes.as_deref().map(Digest::from_bytes));
        } else {
            digests.push(None);
        }
    }
    digests
}

/// Returns the only source in the project that has `digest`. Files that the manifest does not track may have any
/// name, and the others must have kept theirs.
fn find_moved_source(db: &dyn Db, state: &SourceState, digest: Option<Digest>) -> Option<SourceState> {
    let (table, old_path) = (files::get_file_table(db), state.path.as_str());
    let has_same_name = |path: &&ResPath| path::file_name(path.as_str()) == path::file_name(old_path);
    let is_tracked = db.context().importers.classify_path(old_path).is_asset();
    let has_same_extension = |path: &&ResPath| {
        path::extension(path.as_str()).is_some_and(|extension| Some(extension) == path::extension(old_path))
    };
    let file_paths = table.list_with_prefix("").iter().map(|&id| table.path(id));
    let file_paths = file_paths.filter(|path| if is_tracked { has_same_name(path) } else { has_same_extension(path) });
    let mut matches = Vec::new();
    for path in table.scanned_directories().iter().filter(has_same_name).chain(file_paths) {
        let image_path = state.image_path.as_ref().map(|image_path| {
            let sibling_path = path::join(path::directory(path.as_str()), path::file_name(image_path.as_str()));
            table.find_scanned_file(&sibling_path).map_or(image_path, |id| table.path(id)).clone()
        });
        let candidate = locate_source(db, path.clone(), image_path);
        if hash_source(db, &candidate) == Some(digest?) {
            matches.push(SourceState { status: SourceStatus::Moved, ..candidate });
        }
    }
    if matches.len() == 1 { matches.pop() } else { None }
}
