//! The scanned files ordered by path and by file name, maintained as files are created and deleted.

use std::sync::OnceLock;

use xxhash_rust::xxh3::xxh3_64;

use super::id::FileId;
use crate::base::path;

/// With more changes than this, sorting again is faster than inserting each.
const MAX_INCREMENTAL_CHANGES: usize = 64;
/// Most prefix ranges are shorter than this, so their end is searched for here first.
const SHORT_RANGE: usize = 64;

/// The hashes of a case-folded file name and of the case-folded path.
type NameKey = (u32, u32);

#[derive(Default)]
pub struct SortedIndex {
    by_path: Vec<FileId>,
    /// Ordered by key, then path. It is built on first use.
    by_name: OnceLock<Vec<(NameKey, FileId)>>,
}

fn compute_name_key(path: &str) -> NameKey {
    let folded_path = path::fold_case(path);
    (xxh3_64(path::file_name(&folded_path).as_bytes()) as u32, xxh3_64(folded_path.as_bytes()) as u32)
}

fn set_membership<T>(list: &mut Vec<T>, position: Result<usize, usize>, item: T, is_member: bool) {
    match position {
        Err(index) if is_member => list.insert(index, item),
        Ok(index) if !is_member => _ = list.remove(index),
        _ => {}
    }
}

impl SortedIndex {
    /// The first `sorted_count` of the `id_count` ids are in order of path.
    pub fn update<'a>(
        &mut self,
        changed_ids: &[FileId],
        id_count: usize,
        sorted_count: usize,
        is_scanned: impl Fn(FileId) -> bool,
        get_path: impl Fn(FileId) -> &'a str,
    ) {
        if changed_ids.len() > MAX_INCREMENTAL_CHANGES {
            self.by_name = OnceLock::new();
            self.by_path = (0..id_count).map(FileId::from_index).filter(|&id| is_scanned(id)).collect();
            if id_count > sorted_count {
                self.by_path.sort_by_key(|&id| get_path(id));
            }
            return;
        }
        for &id in changed_ids {
            let path = get_path(id);
            let position = self.by_path.binary_search_by(|&other| get_path(other).cmp(path));
            set_membership(&mut self.by_path, position, id, is_scanned(id));
            if let Some(by_name) = self.by_name.get_mut() {
                let key = compute_name_key(path);
                let position =
                    by_name.binary_search_by(|&(other_key, other)| (other_key, get_path(other)).cmp(&(key, path)));
                set_membership(by_name, position, (key, id), is_scanned(id));
            }
        }
    }

    pub fn list_with_prefix<'a>(&self, prefix: &str, get_path: impl Fn(FileId) -> &'a str) -> &[FileId] {
        let mut ids = &self.by_path[self.by_path.partition_point(|&id| get_path(id) < prefix)..];
        let has_prefix = |&id: &FileId| get_path(id).starts_with(prefix);
        if ids.get(SHORT_RANGE).is_some_and(|id| !has_prefix(id)) {
            ids = &ids[..SHORT_RANGE];
        }
        &ids[..ids.partition_point(has_prefix)]
    }

    pub fn find_ignoring_case<'a>(&self, path: &str, get_path: impl Fn(FileId) -> &'a str) -> Option<FileId> {
        let (key, folded_path) = (compute_name_key(path), path::fold_case(path));
        let candidates = self.list_from_key(key, &get_path).iter().take_while(|&&(other_key, _)| other_key == key);
        candidates.map(|&(_, id)| id).find(|&id| path::fold_case(get_path(id)) == folded_path)
    }

    pub fn find_by_file_name<'a>(&self, path: &str, limit: usize, get_path: impl Fn(FileId) -> &'a str) -> Vec<FileId> {
        let (name_hash, _) = compute_name_key(path);
        let folded_name = path::fold_case(path::file_name(path));
        let mut ids = Vec::new();
        for &((other_hash, _), id) in self.list_from_key((name_hash, 0), &get_path).iter().take(limit) {
            if other_hash != name_hash {
                break;
            }
            if path::fold_case(path::file_name(get_path(id))) == folded_name {
                ids.push(id);
            }
        }
        ids
    }

    fn list_from_key<'a>(&self, key: NameKey, get_path: impl Fn(FileId) -> &'a str) -> &[(NameKey, FileId)] {
        let by_name = self.by_name.get_or_init(|| {
            let mut entries: Vec<_> = self.by_path.iter().map(|&id| (compute_name_key(get_path(id)), id)).collect();
            entries.sort_by_key(|&(key, _)| key);
            entries
        });
        &by_name[by_name.partition_point(|&(other_key, _)| other_key < key)..]
    }
}
