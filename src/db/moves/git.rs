//! Git as evidence of moves that the import state has no record of. It is asked only when a reference is missing.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::broken::find_broken_references;
use super::duplicates::pair_duplicates;
use super::import_state::load_import_state;
use super::matching::Baseline;
use crate::base::ResPath;
use crate::db::files::{self, Db, FileId};
use crate::db::paths;
use crate::formats::digest::Digest;
use crate::formats::manifest::{self, ManifestRow};
use crate::fs::git::{CommittedFile, ObjectReader, Repository};

/// How many successive renames of one file are followed through the history.
const MAX_RENAME_COUNT: usize = 8;

/// The files of `HEAD` that the scan would cover.
pub struct HeadBaseline {
    /// Sorted by path, as `files` is.
    rows: Vec<ManifestRow>,
    files: Vec<CommittedFile>,
    reader: ObjectReader,
}

impl HeadBaseline {
    /// Of the files that are gone, it hashes those that are referenced, or as large as one of `new_files`.
    pub fn load(db: &dyn Db, new_files: &[FileId]) -> Option<Self> {
        let repository = open_repository(db)?;
        let mut head_files = repository.list_head_files().ok()?;
        head_files.retain(|file| !files::get_scan_limits(db).skips_file(file.path.as_str()));
        let mut head = Self { rows: Vec::new(), files: head_files, reader: ObjectReader::new(&repository).ok()? };

        let table = files::get_file_table(db);
        let committed_paths: FxHashSet<_> = head.files.iter().map(|file| &file.path).collect();
        let uncommitted_files: Vec<_> =
            new_files.iter().copied().filter(|&id| !committed_paths.contains(table.path(id))).collect();
        if uncommitted_files.is_empty() {
            return None;
        }
        let mut digests = FxHashMap::default();
        let sizes: FxHashSet<_> = files::get_sizes(db, &uncommitted_files).into_iter().flatten().collect();
        let is_referenced = find_broken_references(db).build_matcher();
        for file in head.files.iter().filter(|file| table.find_file(file.path.as_str()).is_none()) {
            if sizes.contains(&file.size) || is_referenced(file.path.as_str()) {
                digests.entry(&file.object_id).or_insert_with(|| head.compute_digest(file));
            }
        }
        let build_row = |file: &CommittedFile| ManifestRow {
            path: file.path.clone(),
            uid: "".into(),
            digest: digests.get(&file.object_id).copied().unwrap_or(Digest::UNKNOWN),
            size: file.size,
        };
        head.rows = head.files.iter().map(build_row).collect();
        Some(head)
    }

    pub fn contains(&self, path: &ResPath) -> bool {
        manifest::find_row_index(&self.rows, path.as_str()).is_some()
    }

    fn compute_digest(&self, file: &CommittedFile) -> Digest {
        self.reader.read_blob(&file.object_id).map_or(Digest::UNKNOWN, |bytes| Digest::from_bytes(&bytes))
    }
}

impl Baseline for HeadBaseline {
    fn list_rows(&self) -> Box<dyn Iterator<Item = &ManifestRow> + '_> {
        Box::new(self.rows.iter())
    }

    fn load_row(&self, path: &str) -> Option<ManifestRow> {
        let index = manifest::find_row_index(&self.rows, path)?;
        let mut row = self.rows[index].clone();
        if row.digest == Digest::UNKNOWN {
            row.digest = self.compute_digest(&self.files[index]);
        }
        Some(row)
    }
}

fn open_repository(db: &dyn Db) -> Option<Repository> {
    // The watcher invalidates the import state when `HEAD` changes.
    files::record_import_state_read(db);
    Repository::open(db.context().tree.root()).ok().filter(|repository| !repository.is_shallow())
}

/// Whether the import state explains what became of `path`.
pub fn is_recorded(db: &dyn Db, path: &ResPath) -> bool {
    let import_state = load_import_state(db);
    import_state.find_row(path.as_str()).is_some() || import_state.find_past_move(path.as_str()).is_some()
}

#[salsa::tracked]
fn list_unrecorded_missing_paths(db: &dyn Db) -> Vec<ResPath> {
    let mut missing_paths = Vec::new();
    for &shard in files::list_shards(db) {
        let required_paths = paths::find_missing_paths(db, shard).required.iter();
        missing_paths.extend(required_paths.filter(|path| !is_recorded(db, path)).cloned());
    }
    missing_paths.sort_unstable();
    missing_paths.dedup();
    missing_paths
}

/// Returns, for each missing path that commits renamed without changing its content, the file that it became.
#[salsa::tracked]
pub fn find_committed_renames(db: &dyn Db) -> BTreeMap<ResPath, ResPath> {
    let (missing_paths, mut renames) = (list_unrecorded_missing_paths(db), BTreeMap::new());
    if missing_paths.is_empty() {
        return renames;
    }
    let Some(repository) = open_repository(db) else { return renames };
    // The first element is the missing path, and the second its latest known name.
    let mut pending: Vec<_> = missing_paths.iter().map(|path| (path, path.clone())).collect();
    for _ in 0..MAX_RENAME_COUNT {
        if pending.is_empty() {
            break;
        }
        let latest_paths: Vec<_> = pending.iter().map(|(_, latest_path)| latest_path.clone()).collect();
        let mut next_paths = FxHashMap::default();
        for mut group in repository.find_past_renames(&latest_paths).unwrap_or_default() {
            let queried_paths: FxHashSet<_> = group.queried.into_iter().collect();
            let pairs = pair_duplicates(&mut group.deleted, &mut group.added).into_iter();
            next_paths.extend(pairs.filter(|(from, _)| queried_paths.contains(from)));
        }
        for (missing_path, latest_path) in std::mem::take(&mut pending) {
            match next_paths.get(&latest_path).cloned() {
                Some(path) if files::find_file(db, path.as_str()).is_some() => {
                    renames.insert(missing_path.clone(), path);
                }
                Some(path) => pending.push((missing_path, path)),
                None => {}
            }
        }
    }
    renames
}
