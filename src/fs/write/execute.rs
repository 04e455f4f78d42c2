//! Executes the steps of a validated journal.

use rustc_hash::FxHashSet;

use super::disk::{Disk, IO_THREAD_COUNT};
use super::transaction::{STAGE_DIRECTORY, get_staged_path};
use crate::base::{Error, ResPath, Result, names, parallel, path};
use crate::formats::state::{Journal, Move, StagedWrite};

pub fn write_journal(disk: &Disk, journal: &Journal) -> Result<()> {
    let staged_path = format!("{STAGE_DIRECTORY}/journal");
    disk.remove_private_entry(&staged_path)?;
    disk.create_directories(STAGE_DIRECTORY)?;
    let write = || disk.create_file(&staged_path, &serde_json::to_vec(journal)?, None);
    write().map_err(Error::io("write", names::JOURNAL))?;
    disk.sync_directory(STAGE_DIRECTORY)?;
    disk.replace_file(&staged_path, names::JOURNAL)?;
    disk.sync_directory(names::STATE_DIRECTORY)
}

/// Executes all renames, or none: a name that the file system rejects would fail on every replay too.
pub fn rename_or_roll_back(disk: &Disk, journal: &Journal) -> Result<()> {
    for (index, rename) in journal.renames.iter().enumerate() {
        let Err(error) = execute_rename(disk, rename) else { continue };
        for Move { from, to } in journal.renames[..index].iter().rev() {
            disk.rename_entry(to.as_str(), from.as_str())?;
        }
        disk.remove_empty_directories(&journal.created_directories)?;
        remove_journal(disk)?;
        return Err(error);
    }
    Ok(())
}

pub fn execute_rename(disk: &Disk, Move { from, to }: &Move) -> Result<()> {
    disk.reject_links(path::directory(from.as_str()))?;
    disk.reject_links(path::directory(to.as_str()))?;
    disk.create_directories(path::directory(to.as_str()))?;
    disk.rename_entry(from.as_str(), to.as_str())
}

/// Executes the steps that follow the renames. Returns the first file that changed since it was validated.
pub fn complete_writes(disk: &Disk, journal: &Journal) -> Result<Option<ResPath>> {
    disk.remove_empty_directories(&journal.merged_directories)?;
    let mut changed_directories = FxHashSet::default();
    for Move { from, to } in &journal.renames {
        changed_directories.extend([path::directory(from.as_str()), path::directory(to.as_str())]);
    }
    for directory in journal.created_directories.iter().chain(&journal.merged_directories) {
        changed_directories.insert(path::directory(directory.as_str()));
    }
    let (records, files): (Vec<_>, Vec<_>) = journal.writes.iter().enumerate().partition(|(_, write)| write.is_record);
    let mut rewritten = Vec::new();
    // Records are replaced in order, so that the manifest is last.
    for (writes, thread_count) in [(files, IO_THREAD_COUNT), (records, 1)] {
        let results = parallel::map(&writes, thread_count, |&(index, write)| execute_write(disk, index, write));
        let mut conflicting_path = None;
        for ((_, write), is_written) in writes.into_iter().zip(results) {
            if is_written? {
                rewritten.push(write.path.clone());
                changed_directories.insert(path::directory(write.path.as_str()));
            } else {
                conflicting_path.get_or_insert_with(|| write.path.clone());
            }
        }
        let directories: Vec<_> = changed_directories.drain().collect();
        let results = parallel::map(&directories, IO_THREAD_COUNT, |directory| disk.sync_directory(directory));
        results.into_iter().collect::<Result<()>>()?;
        if conflicting_path.is_some() {
            abandon_steps(disk, journal.moves.clone(), rewritten)?;
            return Ok(conflicting_path);
        }
    }
    remove_journal(disk)?;
    Ok(None)
}

/// Drops the remaining steps but keeps `moves`, so that the next plan repairs the files that are not in `rewritten`.
pub fn abandon_steps(disk: &Disk, moves: Vec<Move>, rewritten: Vec<ResPath>) -> Result<()> {
    if moves.is_empty() {
        return remove_journal(disk);
    }
    write_journal(disk, &Journal { moves, rewritten, ..Journal::default() })?;
    disk.remove_private_entry(STAGE_DIRECTORY)
}

pub fn remove_journal(disk: &Disk) -> Result<()> {
    disk.remove_private_entry(names::JOURNAL)?;
    disk.sync_directory(names::STATE_DIRECTORY)?;
    disk.remove_private_entry(STAGE_DIRECTORY)
}

/// Returns false if the file no longer has the expected digest.
fn execute_write(disk: &Disk, index: usize, write: &StagedWrite) -> Result<bool> {
    let (staged_path, path) = (get_staged_path(index), write.path.as_str());
    if disk.get_entry(&staged_path).is_none() {
        return Ok(true);
    }
    disk.reject_links(path)?;
    if disk.compute_digest(path)? != write.expected {
        return Ok(false);
    }
    if write.expected.is_none() {
        disk.create_directories(path::directory(path))?;
    }
    disk.replace_file(&staged_path, path)?;
    Ok(true)
}
