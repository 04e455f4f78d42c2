//! The tables behind the database, and the salsa inputs that stand for their parts.
//!
//! Salsa verifies a query by walking its dependencies, unless no input of the query's durability has
//! changed. So the inputs have three durabilities, and the most frequent edits have the lowest.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxBuildHasher;
use salsa::{Durability, Setter};

use super::asset_cache::AssetCache;
use super::context::Context;
use super::id::FileId;
use super::source::{Source, WordSet};
use super::table::{FileTable, ScanLimits};
use crate::base::ResPath;
use crate::formats::text::Text;

/// The durability of a file's text and offsets, which every keystroke changes.
pub const TEXT: Durability = Durability::LOW;
/// The durability of a file's facts.
pub const FACTS: Durability = Durability::MEDIUM;
/// The durability of which files exist, and of what assets contain.
pub const FILES: Durability = Durability::HIGH;

/// A lookup of one path depends on one of this many revisions, chosen by the path's hash.
const PATH_BUCKET_COUNT: usize = 4096;

#[salsa::db]
pub trait Db: salsa::Database {
    fn context(&self) -> &Context;

    /// The fields are private to `files`, whose functions record a dependency for each read.
    fn inputs(&self) -> &Inputs;

    fn inputs_mut(&mut self) -> &mut Inputs;
}

/// Stands for a part of the tables. It holds no data, and is incremented when that part changes.
#[salsa::input]
pub struct Revision {
    marker: (),
}

impl Revision {
    pub(super) fn create(db: &dyn Db, durability: Durability) -> Self {
        Self::builder(()).durability(durability).new(db)
    }

    pub(super) fn record_read(self, db: &dyn Db) {
        self.marker(db);
    }

    pub(super) fn increment(self, db: &mut dyn Db) {
        self.set_marker(db).to(());
    }
}

/// A fixed-size group of source files whose queries are memoized together.
#[salsa::input]
pub struct Shard {
    pub file_ids: Vec<FileId>,
}

#[salsa::input]
pub struct ProjectInput {
    pub(super) shards: Vec<Shard>,
    /// The files that are checked even if they are unreachable.
    pub(super) entry_paths: Vec<ResPath>,
}

#[derive(Clone, Copy)]
pub struct Revisions {
    pub project: ProjectInput,
    /// Which files and directories exist.
    pub file_table: Revision,
    /// Which scripts exist.
    pub scripts: Revision,
    /// The content of any file that is not a source.
    pub assets: Revision,
    /// Anything that the scan skips.
    pub unscanned: Revision,
    /// The manifest and the private state.
    pub import_state: Revision,
}

#[derive(Clone, Copy)]
pub struct ShardRevisions {
    pub shard: Shard,
    pub text: Revision,
    pub facts: Revision,
}

pub struct Inputs {
    pub(super) table: FileTable,
    pub(super) limits: ScanLimits,
    pub(super) asset_cache: AssetCache,
    pub(super) unsaved_texts: BTreeMap<ResPath, Text>,
    /// In the order of their shards.
    pub(super) sources: Vec<(FileId, Arc<Source>)>,
    /// For each file id, its index in `sources`.
    pub(super) source_indexes: Vec<Option<u32>>,
    pub(super) shards: Vec<ShardRevisions>,
    /// The words that queries have looked for in the text of all files.
    pub(super) searched_words: WordSet,
    revisions: OnceLock<Revisions>,
    path_buckets: Box<[OnceLock<Revision>]>,
}

impl Inputs {
    pub fn new(limits: ScanLimits) -> Self {
        Self {
            table: FileTable::default(),
            limits,
            asset_cache: AssetCache::default(),
            unsaved_texts: BTreeMap::new(),
            sources: Vec::new(),
            source_indexes: Vec::new(),
            shards: Vec::new(),
            searched_words: WordSet::default(),
            revisions: OnceLock::new(),
            path_buckets: (0..PATH_BUCKET_COUNT).map(|_| OnceLock::new()).collect(),
        }
    }

    /// The cell is empty until a query has looked up a path of this bucket.
    pub(super) fn get_path_bucket(&self, path: &str) -> &OnceLock<Revision> {
        &self.path_buckets[FxBuildHasher.hash_one(path) as usize % PATH_BUCKET_COUNT]
    }
}

pub(super) fn get_revisions(db: &dyn Db) -> Revisions {
    *db.inputs().revisions.get_or_init(|| Revisions {
        project: ProjectInput::builder(Vec::new(), Vec::new()).durability(FILES).new(db),
        file_table: Revision::create(db, FILES),
        scripts: Revision::create(db, FILES),
        assets: Revision::create(db, FILES),
        unscanned: Revision::create(db, FILES),
        import_state: Revision::create(db, FILES),
    })
}

/// Makes the running query depend on what exists at `path`, and on its bytes if it is not a source.
pub(super) fn record_path_read(db: &dyn Db, path: &str) {
    db.inputs().get_path_bucket(path).get_or_init(|| Revision::create(db, FILES)).record_read(db);
}
