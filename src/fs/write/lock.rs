//! The lock that serializes the runs that change a project.

use std::fs::{self, File};
use std::io;
use std::time::SystemTime;

use camino::Utf8Path;

use super::disk::Disk;
use super::recover::{self, Recovery};
use super::transaction::{STAGE_DIRECTORY, Transaction};
use super::{execute, stage};
use crate::base::{Error, Progress, Result, names};
use crate::fs::os;
use crate::fs::read::{self, Entry};

const LOCK_PATH: &str = ".pite/lock";
const IGNORE_PATH: &str = ".pite/.gitignore";

/// The exclusive right to change a project.
#[derive(Debug)]
pub struct Lock {
    disk: Disk,
    _file: File,
    /// The file system's clock when the lock was acquired.
    taken_at: i64,
    recovery: Option<Recovery>,
}

impl Lock {
    /// Waits for other runs on the project around `path`, then completes or discards an interrupted transaction.
    /// Acquire it before opening the [`Project`](crate::Project) that a plan is made from.
    pub fn acquire(path: impl AsRef<Utf8Path>) -> Result<Self> {
        Self::acquire_on_disk(Disk::new(read::find_root(path.as_ref())?))
    }

    pub(super) fn acquire_on_disk(disk: Disk) -> Result<Self> {
        disk.reject_links(LOCK_PATH)?;
        fs::create_dir_all(disk.root.join(names::STATE_DIRECTORY))
            .map_err(Error::io("create", names::STATE_DIRECTORY))?;
        // Opening a FIFO would block.
        if disk.get_entry(LOCK_PATH) == Some(Entry::Special) {
            disk.remove_private_entry(LOCK_PATH)?;
        }
        let (file, taken_at) = lock_file(&disk.root.join(LOCK_PATH)).map_err(Error::io("lock", LOCK_PATH))?;
        let ignore_path = disk.root.join(IGNORE_PATH);
        if ignore_path.symlink_metadata().ok().is_none_or(|metadata| metadata.is_file() && metadata.len() == 0) {
            fs::write(&ignore_path, "*\n").map_err(Error::io("write", IGNORE_PATH))?;
        }
        let recovery = recover::recover_journal(&disk)?;
        Ok(Self { disk, _file: file, taken_at, recovery })
    }

    /// What acquiring the lock did with an interrupted transaction, if there was one.
    pub fn recovery(&self) -> Option<&Recovery> {
        self.recovery.as_ref()
    }

    pub(crate) fn root(&self) -> &Utf8Path {
        &self.disk.root
    }

    pub(crate) fn taken_at(&self) -> i64 {
        self.taken_at
    }

    pub(crate) fn commit(&self, transaction: Transaction, progress: &Progress) -> Result<()> {
        let disk = &self.disk;
        if transaction.renames.is_empty() && transaction.writes.is_empty() {
            return disk.remove_private_entry(names::JOURNAL);
        }
        let journal = stage::stage_transaction(disk, transaction, progress)
            .inspect_err(|_| _ = disk.remove_private_entry(STAGE_DIRECTORY))?;
        execute::write_journal(disk, &journal)?;
        execute::rename_or_roll_back(disk, &journal)?;
        match execute::complete_writes(disk, &journal) {
            Ok(None) => Ok(()),
            Ok(Some(conflicting_path)) => Err(Error::WriteConflict(conflicting_path)),
            Err(error) => Err(Error::IncompleteTransaction(Box::new(error))),
        }
    }
}

/// Locks the file at `path`, and returns it with the current time of its file system.
fn lock_file(path: &Utf8Path) -> io::Result<(File, i64)> {
    let file = File::options().create(true).write(true).truncate(false).open(path)?;
    file.lock()?;
    // Assets get their timestamps from the file system's clock, which may differ from this machine's.
    file.set_modified(SystemTime::now()).or_else(|_| file.set_len(0))?;
    let change_time = os::stat(&file)?.changed;
    Ok((file, change_time))
}
