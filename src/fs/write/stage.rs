//! Everything that can fail before a project file changes: validation, and staging the new contents.

use std::collections::BTreeSet;
use std::fs::Metadata;

use super::disk::{Disk, IO_THREAD_COUNT};
use super::rules;
use super::transaction::{STAGE_DIRECTORY, Transaction, Write, get_staged_path};
use crate::base::{Error, MoveError, Progress, ResPath, Result, WriteError, parallel, path};
use crate::formats::digest::Digest;
use crate::formats::state::{Journal, Move, StagedWrite};
use crate::fs::os;
use crate::fs::read::Entry;

/// Validates `transaction`, writes its new contents to the stage directory, and returns its journal.
pub fn stage_transaction(disk: &Disk, transaction: Transaction, progress: &Progress) -> Result<Journal> {
    let Transaction { moves, renames, writes } = transaction;
    let (journal, old_metadata) = prepare_journal(disk, &renames, &writes.iter().collect::<Vec<_>>())?;
    disk.create_directories(STAGE_DIRECTORY)?;
    progress.begin("writing", writes.len());
    let indexed_writes: Vec<_> = writes.iter().enumerate().collect();
    let results = parallel::map(&indexed_writes, IO_THREAD_COUNT, |&(index, write)| {
        progress.advance(1);
        disk.create_file(&get_staged_path(index), &write.bytes, old_metadata[index].as_ref())
            .map_err(Error::io("write", write.origin.as_str()))
    });
    results.into_iter().collect::<Result<()>>()?;
    Ok(Journal { moves, ..journal })
}

/// Validates the steps without writing. Returns their journal, and the metadata of the file that each write replaces.
pub fn prepare_journal(disk: &Disk, renames: &[Move], writes: &[&Write]) -> Result<(Journal, Vec<Option<Metadata>>)> {
    let mut journal = expand_renames(disk, renames)?;
    for write in writes {
        journal.writes.push(StagedWrite {
            path: write.path.clone(),
            expected: write.expected,
            result: Some(Digest::from_bytes(&write.bytes)),
            is_record: write.is_record,
        });
    }
    journal.created_directories = list_missing_directories(disk, &journal);
    rules::validate_steps(disk, &journal)?;

    let device = os::get_device(&disk.root.metadata().map_err(Error::io("read", &disk.root))?);
    for Move { from, to } in &journal.renames {
        validate_parent(disk, from.as_str(), device)?;
        validate_parent(disk, to.as_str(), device)?;
    }
    let old_metadata = parallel::map(writes, IO_THREAD_COUNT, |write| validate_file(disk, write, device));
    Ok((journal, old_metadata.into_iter().collect::<Result<_>>()?))
}

/// Returns a journal that has only `renames`.
pub fn expand_renames(disk: &Disk, renames: &[Move]) -> Result<Journal> {
    let mut journal = Journal::default();
    for rename in renames {
        add_rename(disk, rename.clone(), &mut journal)?;
    }
    Ok(journal)
}

/// Adds `rename` to `journal`; for a directory that merges into another, adds a rename for each of its entries.
fn add_rename(disk: &Disk, rename: Move, journal: &mut Journal) -> Result<()> {
    let Move { from, to } = rename;
    match (disk.get_entry(from.as_str()), disk.get_entry(to.as_str())) {
        (_, None) => journal.renames.push(Move { from, to }),
        (Some(Entry::Directory), Some(Entry::Directory)) if from != to => {
            for name in disk.list_names(from.as_str())? {
                let [from, to] = [&from, &to].map(|directory| ResPath::new(&path::join(directory.as_str(), &name)));
                add_rename(disk, Move { from, to }, journal)?;
            }
            journal.merged_directories.push(from);
        }
        _ => return Err(Error::InvalidMove { from, to, source: MoveError::DestinationExists }),
    }
    Ok(())
}

/// Returns the directories that the steps of `journal` create, each before its parent.
fn list_missing_directories(disk: &Disk, journal: &Journal) -> Vec<ResPath> {
    let created_files = journal.writes.iter().filter(|write| write.expected.is_none() && !write.is_record);
    let new_paths = journal.renames.iter().map(|rename| &rename.to).chain(created_files.map(|write| &write.path));
    let directories: BTreeSet<_> = new_paths.flat_map(|path| path::ancestors(path.as_str())).collect();
    directories.into_iter().rev().filter(|directory| disk.get_entry(directory).is_none()).map(ResPath::new).collect()
}

/// Fails unless a rename can add an entry to, or remove one from, the nearest existing ancestor of `path`.
fn validate_parent(disk: &Disk, path: &str, device: u64) -> Result<()> {
    let directory = path::ancestors(path).find(|directory| disk.get_entry(directory).is_some()).unwrap_or(".");
    let absolute_path = disk.root.join(directory);
    let metadata = absolute_path.metadata().map_err(Error::io("read", directory))?;
    let source = if !metadata.is_dir() {
        WriteError::NotADirectory(directory.to_owned())
    } else if metadata.permissions().readonly() && os::check_write_access(&absolute_path).is_err() {
        WriteError::ReadOnlyDirectory(directory.to_owned())
    } else if os::get_device(&metadata) != device {
        WriteError::OtherFileSystem(directory.to_owned())
    } else {
        return os::check_write_access(&absolute_path).map_err(Error::io("write", path));
    };
    Err(Error::WriteDenied { path: path.to_owned(), source })
}

/// Fails unless the file of `write` is writable and unchanged. Returns its metadata if it exists.
fn validate_file(disk: &Disk, write: &Write, device: u64) -> Result<Option<Metadata>> {
    let path = write.origin.as_str();
    validate_parent(disk, path, device)?;
    if disk.compute_digest(path)? != write.expected {
        return Err(Error::ConcurrentModification(write.origin.clone()));
    }
    match disk.root.join(path).metadata().ok() {
        Some(metadata) if metadata.permissions().readonly() => {
            Err(Error::WriteDenied { path: path.to_owned(), source: WriteError::ReadOnlyFile })
        }
        metadata => Ok(metadata),
    }
}
