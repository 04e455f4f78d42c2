//! Finds changes by comparing the revisions of directory entries with recorded ones.
//!
//! A revision is always recorded before the project reads the entry, so a later change cannot be missed.

use std::collections::VecDeque;
use std::hash::{Hash, Hasher};
use std::io::{self, ErrorKind, Read};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use camino::{Utf8Path, Utf8PathBuf};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

use crate::base::Name;
use crate::fs::os::{self, Directory, Stat};
use crate::fs::read::{self, Entry};

/// Writes to a dirty memory-mapped page, or within one clock tick, change no metadata. So the content of a changed
/// file is compared too, for longer than Linux leaves a page dirty.
const CONTENT_COMPARISON_PERIOD: Duration = Duration::from_secs(60);
const MAX_RECENT_FILES: usize = 16;
const MAX_COMPARED_BYTES: u64 = 1 << 18;

/// A hash of an entry's metadata. For a link it covers the final target, and so every step that leads there.
type Revision = u64;

#[derive(PartialEq)]
enum Snapshot {
    Listed { inode: u64, entries: FxHashMap<Name, Revision> },
    Unreadable(ErrorKind),
}

struct RecentFile {
    path: Utf8PathBuf,
    content_hash: Option<u64>,
    change_time: Instant,
}

pub struct RevisionTable {
    root: Utf8PathBuf,
    snapshots: Mutex<FxHashMap<Utf8PathBuf, Snapshot>>,
    recent_files: Mutex<VecDeque<RecentFile>>,
}

impl RevisionTable {
    pub fn new(root: &Utf8Path) -> Self {
        Self { root: root.to_owned(), snapshots: Mutex::default(), recent_files: Mutex::default() }
    }

    /// Keeps an existing snapshot, because the caller may read only some of the entries.
    pub fn add_directory(&self, directory: &Utf8Path) {
        if !lock(&self.snapshots).contains_key(directory) {
            let snapshot = take_snapshot(directory);
            lock(&self.snapshots).entry(directory.to_owned()).or_insert(snapshot);
        }
    }

    /// Records the current state of `paths`, which the caller is about to read, so that they are not reported again.
    pub fn record_paths(&self, paths: &[Utf8PathBuf]) {
        for path in paths {
            if let (Some(directory), Some(name)) = (path.parent(), path.file_name())
                && let Some(Snapshot::Listed { entries, .. }) = lock(&self.snapshots).get_mut(directory)
                && let Ok(handle) = Directory::open(directory)
            {
                match read::get_entry(path) {
                    Some(entry) => entries.insert(name.into(), compute_revision(directory, &handle, name, entry)),
                    None => entries.remove(name),
                };
            }
        }
        let mut recent_files = lock(&self.recent_files);
        for path in paths.iter().take(MAX_RECENT_FILES) {
            recent_files.retain(|file| file.path != *path);
            if let content_hash @ Some(_) = hash_content(path) {
                recent_files.push_front(RecentFile { path: path.clone(), content_hash, change_time: Instant::now() });
            }
        }
        recent_files.truncate(MAX_RECENT_FILES);
    }

    /// Returns the paths that differ from their recorded state, and records the new state.
    pub fn poll_changes(&self) -> Vec<Utf8PathBuf> {
        let mut changed_paths = Vec::new();
        let directories: Vec<_> = lock(&self.snapshots).keys().cloned().collect();
        for directory in directories {
            self.poll_directory(directory, &mut changed_paths);
        }
        let mut recent_files = lock(&self.recent_files);
        for file in recent_files.iter_mut() {
            let content_hash = hash_content(&file.path);
            if std::mem::replace(&mut file.content_hash, content_hash) != content_hash {
                changed_paths.push(file.path.clone());
            }
        }
        recent_files.retain(|file| file.change_time.elapsed() < CONTENT_COMPARISON_PERIOD);
        changed_paths
    }

    fn poll_directory(&self, directory: Utf8PathBuf, changed_paths: &mut Vec<Utf8PathBuf>) {
        let new_snapshot = take_snapshot(&directory);
        let mut snapshots = lock(&self.snapshots);
        let Some(old_snapshot) = snapshots.get_mut(&directory) else { return };
        if *old_snapshot == new_snapshot {
            // The parent's snapshot shows when a deleted directory returns, and the scan then adds it again.
            if new_snapshot == Snapshot::Unreadable(ErrorKind::NotFound) && directory != self.root {
                snapshots.remove(&directory);
            }
            return;
        }
        if let Snapshot::Listed { inode: old_inode, entries: old_entries } = &*old_snapshot
            && let Snapshot::Listed { inode, entries } = &new_snapshot
            && inode == old_inode
        {
            for (name, revision) in entries {
                if old_entries.get(name) != Some(revision) {
                    changed_paths.push(directory.join(name.as_str()));
                }
            }
            for name in old_entries.keys().filter(|&name| !entries.contains_key(name)) {
                changed_paths.push(directory.join(name.as_str()));
            }
        } else {
            changed_paths.push(directory);
        }
        *old_snapshot = new_snapshot;
    }
}

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn take_snapshot(directory: &Utf8Path) -> Snapshot {
    let list_entries = || -> io::Result<Snapshot> {
        let (handle, mut entries) = (Directory::open(directory)?, FxHashMap::default());
        let inode = handle.stat(".")?.inode;
        read::visit_entries(directory, |name, entry| {
            entries.insert(name.into(), compute_revision(directory, &handle, name, entry));
        })?;
        Ok(Snapshot::Listed { inode, entries })
    };
    list_entries().unwrap_or_else(|error| Snapshot::Unreadable(error.kind()))
}

fn compute_revision(directory: &Utf8Path, handle: &Directory, name: &str, mut entry: Entry) -> Revision {
    let mut hasher = Xxh3Default::new();
    if entry == Entry::Link {
        let path = directory.join(name);
        path.read_link().ok().hash(&mut hasher);
        if let Some((target, target_entry)) = read::resolve_links(&path) {
            target.hash(&mut hasher);
            entry = target_entry;
        }
    }
    (entry as u8).hash(&mut hasher);
    match handle.stat(name) {
        Ok(Stat { size, inode, modified, changed }) if entry == Entry::File => {
            (size, inode, modified, changed).hash(&mut hasher);
        }
        // The times of a directory change with its entries, which its own snapshot covers.
        Ok(stat) => stat.inode.hash(&mut hasher),
        Err(error) => error.kind().hash(&mut hasher),
    }
    hasher.finish()
}

/// Hashes the start of the regular file at `path`.
fn hash_content(path: &Utf8Path) -> Option<u64> {
    if !path.is_file() {
        return None;
    }
    let mut bytes = Vec::new();
    os::open_file(path).ok()?.take(MAX_COMPARED_BYTES).read_to_end(&mut bytes).ok()?;
    Some(xxh3_64(&bytes))
}
