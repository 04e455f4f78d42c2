//! Per-file results that are memoized by shard. Only this file knows a file's index in its shard.
//!
//! A memo for each file would make a cold check slow and every verification long; one memo for the
//! whole project would make every edit recompute it all.

use std::sync::Arc;

use salsa::Setter;

use super::id::FileId;
use super::inputs::{Db, FACTS, FILES, Inputs, Revision, Shard, ShardRevisions, TEXT, get_revisions};
use super::source::Source;

/// Larger shards are cheaper to verify after an edit, and more expensive to recompute.
const SHARD_SIZE: usize = 64;

/// One value for each file of a shard.
#[derive(Debug, PartialEq)]
pub struct PerFile<T>(Vec<(FileId, T)>);

impl<T> PerFile<T> {
    pub fn compute(db: &dyn Db, shard: Shard, mut compute_value: impl FnMut(FileId) -> T) -> Self {
        Self(shard.file_ids(db).iter().map(|&id| (id, compute_value(id))).collect())
    }

    pub fn iter(&self) -> impl Iterator<Item = (FileId, &T)> + Clone {
        self.0.iter().map(|(id, value)| (*id, value))
    }

    pub fn values(&self) -> impl Iterator<Item = &T> + Clone {
        self.0.iter().map(|(_, value)| value)
    }

    pub fn map<U>(&self, mut convert: impl FnMut(FileId, &T) -> U) -> PerFile<U> {
        PerFile(self.iter().map(|(id, value)| (id, convert(id, value))).collect())
    }
}

/// Returns the value that the per-shard `query` has for `id`; `None` if `id` is not a source file.
pub fn get_file_result<'db, T>(
    db: &'db dyn Db,
    id: FileId,
    query: impl FnOnce(&'db dyn Db, Shard) -> &'db PerFile<T>,
) -> Option<&'db T> {
    let source_index = db.inputs().get_source_index(id)?;
    let shard = db.inputs().shards[source_index / SHARD_SIZE].shard;
    Some(&query(db, shard).0[source_index % SHARD_SIZE].1)
}

/// The results of a per-shard query for the whole project.
pub struct ProjectMap<'db, T> {
    inputs: &'db Inputs,
    shards: Vec<&'db PerFile<T>>,
}

impl<'db, T> ProjectMap<'db, T> {
    pub fn new(db: &'db dyn Db, query: impl Fn(&'db dyn Db, Shard) -> &'db PerFile<T>) -> Self {
        Self { inputs: db.inputs(), shards: list_shards(db).iter().map(|&shard| query(db, shard)).collect() }
    }

    /// Whether `id` is a source file.
    pub fn has_file(&self, id: FileId) -> bool {
        self.inputs.get_source_index(id).is_some()
    }

    pub fn get(&self, id: FileId) -> Option<&'db T> {
        let source_index = self.inputs.get_source_index(id)?;
        Some(&self.shards[source_index / SHARD_SIZE].0[source_index % SHARD_SIZE].1)
    }

    pub fn iter(&self) -> impl Iterator<Item = (FileId, &'db T)> + Clone {
        self.shards.iter().flat_map(|shard| shard.iter())
    }
}

pub fn get_shard(db: &dyn Db, id: FileId) -> Option<Shard> {
    Some(db.inputs().get_source(id)?.1.shard)
}

pub fn list_shards(db: &dyn Db) -> &[Shard] {
    get_revisions(db).project.shards(db)
}

impl Shard {
    /// Returns the shard's index in [`list_shards`].
    pub fn get_index(self, db: &dyn Db) -> usize {
        db.inputs().get_source_index(self.file_ids(db)[0]).expect("a shard holds source files") / SHARD_SIZE
    }
}

impl Inputs {
    pub(super) fn get_source_index(&self, id: FileId) -> Option<usize> {
        self.source_indexes[id.index()].map(|index| index as usize)
    }

    pub(super) fn get_source(&self, id: FileId) -> Option<(&Arc<Source>, ShardRevisions)> {
        let source_index = self.get_source_index(id)?;
        Some((&self.sources[source_index].1, self.shards[source_index / SHARD_SIZE]))
    }
}

/// Adds files that have never been sources. The last shard is filled before another is created.
pub(super) fn append_sources(db: &mut dyn Db, sources: Vec<(FileId, Arc<Source>)>) {
    let inputs = db.inputs_mut();
    let (old_shard_count, first_shard_index) = (inputs.shards.len(), inputs.sources.len() / SHARD_SIZE);
    for (id, source) in sources {
        inputs.source_indexes[id.index()] = Some(inputs.sources.len() as u32);
        inputs.sources.push((id, source));
    }
    let ids: Vec<_> = inputs.sources[first_shard_index * SHARD_SIZE..].iter().map(|&(id, _)| id).collect();
    for (offset, ids) in ids.chunks(SHARD_SIZE).enumerate() {
        if let Some(revisions) = db.inputs().shards.get(first_shard_index + offset).copied() {
            revisions.shard.set_file_ids(db).to(ids.to_vec());
        } else {
            let shard = Shard::builder(ids.to_vec()).durability(FILES).new(db);
            let (text, facts) = (Revision::create(db, TEXT), Revision::create(db, FACTS));
            db.inputs_mut().shards.push(ShardRevisions { shard, text, facts });
        }
    }
    if db.inputs().shards.len() > old_shard_count {
        let shards = db.inputs().shards.iter().map(|revisions| revisions.shard).collect();
        get_revisions(db).project.set_shards(db).to(shards);
    }
}
