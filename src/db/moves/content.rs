//! Finds the files that have the content of a recorded row. Only files of the same size are hashed.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::{FileKind, ResPath};
use crate::db::files::{self, Db, FileId};
use crate::formats::digest::{Digest, HashAlgorithm};
use crate::formats::manifest::ManifestRow;

/// The kinds between which a file can move. An asset may change its extension, but a scene never becomes a script.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Family {
    Asset,
    Source(FileKind),
    Other,
}

impl Family {
    fn from_kind(kind: FileKind) -> Self {
        match kind {
            FileKind::Asset(_) => Self::Asset,
            FileKind::Atlas | FileKind::TileMap | FileKind::Scene | FileKind::Script => Self::Source(kind),
            _ => Self::Other,
        }
    }

    pub fn from_row(db: &dyn Db, row: &ManifestRow) -> Self {
        Self::from_kind(db.context().importers.classify_path(row.path.as_str()))
    }
}

pub struct ContentIndex<'db> {
    db: &'db dyn Db,
    /// The files whose size has not been read yet.
    unmeasured: FxHashMap<Family, Vec<FileId>>,
    by_size: FxHashMap<(Family, u64), Vec<FileId>>,
    hashed: FxHashSet<(Family, u64, HashAlgorithm)>,
    by_content: FxHashMap<(Family, Digest), Vec<&'db ResPath>>,
}

impl<'db> ContentIndex<'db> {
    pub fn new(db: &'db dyn Db, ids: impl IntoIterator<Item = FileId>) -> Self {
        let mut unmeasured = FxHashMap::<_, Vec<_>>::default();
        for id in ids {
            unmeasured.entry(Family::from_kind(files::get_kind(db, id))).or_default().push(id);
        }
        Self { db, unmeasured, by_size: <_>::default(), hashed: <_>::default(), by_content: <_>::default() }
    }

    /// Hashes, in parallel, every file that could have the content of one of `rows`.
    pub fn prefetch<'a>(&mut self, rows: impl IntoIterator<Item = &'a ManifestRow>) {
        let mut unhashed = FxHashMap::<_, Vec<FileId>>::default();
        for row in rows {
            let (family, algorithm) = (Family::from_row(self.db, row), row.digest.algorithm);
            self.measure_family(family);
            if self.hashed.insert((family, row.size, algorithm))
                && let Some(ids) = self.by_size.get(&(family, row.size))
            {
                unhashed.entry((family, algorithm)).or_default().extend(ids);
            }
        }
        for ((family, algorithm), ids) in unhashed {
            for (digest, id) in files::compute_digests(self.db, &ids, algorithm).into_iter().zip(ids) {
                if let Some(digest) = digest {
                    self.by_content.entry((family, digest)).or_default().push(files::get_path(self.db, id));
                }
            }
        }
    }

    /// Returns the paths of the files that have the content of `row`.
    pub fn find_files(&mut self, row: &ManifestRow) -> &[&'db ResPath] {
        self.prefetch([row]);
        self.by_content.get(&(Family::from_row(self.db, row), row.digest)).map_or(&[], Vec::as_slice)
    }

    fn measure_family(&mut self, family: Family) {
        let Some(ids) = self.unmeasured.remove(&family) else { return };
        for (size, id) in files::get_sizes(self.db, &ids).into_iter().zip(ids) {
            if let Some(size) = size {
                self.by_size.entry((family, size)).or_default().push(id);
            }
        }
    }
}
