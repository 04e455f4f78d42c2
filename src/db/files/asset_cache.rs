//! What has been read from each file's bytes, kept until the file changes.

use std::hash::Hash;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use super::id::FileId;
use crate::formats::digest::{Digest, HashAlgorithm};
use crate::formats::importers::{ImportError, Media};

pub type ImportResult = Result<Media, ImportError>;

#[derive(Default)]
pub struct AssetCache {
    /// By file id.
    pub headers: Vec<OnceLock<ImportResult>>,
    /// The assets whose current content is known to have a valid header.
    pub validated: FixedBitSet,
    pub full_imports: Cache<FileId, ImportResult>,
    pub sizes: Cache<FileId, Option<u64>>,
    pub digests: Cache<(FileId, HashAlgorithm), Option<Digest>>,
}

impl AssetCache {
    pub fn invalidate_file(&mut self, id: FileId) {
        self.headers[id.index()] = OnceLock::new();
        if self.validated.contains(id.index()) {
            self.validated.remove(id.index());
        }
        self.full_imports.lock().remove(&id);
        self.sizes.lock().remove(&id);
        for algorithm in [HashAlgorithm::Xxh3, HashAlgorithm::Fnv] {
            self.digests.lock().remove(&(id, algorithm));
        }
    }
}

pub struct Cache<K, V>(Mutex<FxHashMap<K, V>>);

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Copy + Eq + Hash, V: Clone> Cache<K, V> {
    fn lock(&self) -> MutexGuard<'_, FxHashMap<K, V>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns the value of each key. `compute_values` gets the keys that have none yet.
    pub fn get_or_compute(&self, keys: &[K], compute_values: impl FnOnce(&[K]) -> Vec<V>) -> Vec<V> {
        let mut values = self.lock();
        let new_keys: Vec<K> = keys.iter().copied().filter(|key| !values.contains_key(key)).collect();
        values.extend(new_keys.iter().copied().zip(compute_values(&new_keys)));
        keys.iter().map(|key| values[key].clone()).collect()
    }
}
