//! Recovers an interrupted transaction. Its journal is untrusted input: it may have come with a download, and the
//! user may have reverted some of its steps. It is replayed whole or discarded.

use std::fmt;

use super::disk::Disk;
use super::execute;
use super::rules::{self, RenameSources};
use super::transaction::{STAGE_DIRECTORY, get_staged_path};
use crate::base::{Error, ResPath, Result, names};
use crate::formats::state::{Journal, JournalError, Move, StagedWrite, list_completed_moves};
use crate::fs::read::{self, Entry};

/// What was done with the journal of an interrupted transaction. `Display` gives a message for the user.
#[derive(Debug)]
pub enum Recovery {
    /// Its remaining steps were executed.
    Completed,
    /// None of its remaining steps was executed.
    Discarded(DiscardReason),
}

/// Why a journal was not replayed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's message describes it")]
pub enum DiscardReason {
    #[error("it or its staged files are damaged")]
    Damaged,
    #[error("it holds a step that is not allowed ({0})")]
    InvalidStep(Error),
    #[error("{} has changed since", .0.as_str())]
    ChangedPath(ResPath),
}

impl fmt::Display for Recovery {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Completed => write!(f, "Completed an interrupted run."),
            Self::Discarded(reason) => write!(f, "Discarded the journal of an interrupted run: {reason}."),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum WriteStatus {
    Pending,
    Done,
    /// Done, and then edited.
    Edited,
    /// The file changed before the write, or the write was reverted.
    Stale,
    Damaged,
}

pub fn recover_journal(disk: &Disk) -> Result<Option<Recovery>> {
    let journal = match (disk.get_entry(names::JOURNAL), disk.get_entry(STAGE_DIRECTORY)) {
        (None, _) => Ok(Journal::default()),
        (Some(Entry::File), None | Some(Entry::Directory)) => {
            let bytes = read::read_bytes(&disk.root.join(names::JOURNAL)).map_err(Error::io("read", names::JOURNAL))?;
            Journal::read(&bytes.unwrap_or_default())
        }
        _ => Err(JournalError::Damaged),
    };
    let reason = match journal {
        Err(JournalError::UnknownVersion) => return Err(Error::InvalidJournal),
        Err(JournalError::Damaged) => DiscardReason::Damaged,
        Ok(journal) if journal.renames.is_empty() && journal.writes.is_empty() => {
            disk.remove_private_entry(STAGE_DIRECTORY)?;
            return Ok(None);
        }
        Ok(journal) => match rules::validate_steps(disk, &journal) {
            Err(error) => DiscardReason::InvalidStep(error),
            Ok(()) => {
                let recovery = replay_or_discard(disk, &journal);
                return recovery.map(Some).map_err(|error| Error::RecoveryFailed(Box::new(error)));
            }
        },
    };
    execute::remove_journal(disk)?;
    Ok(Some(Recovery::Discarded(reason)))
}

fn replay_or_discard(disk: &Disk, journal: &Journal) -> Result<Recovery> {
    let mut discard_reason = None;
    let mut pending_renames = Vec::new();
    for rename in &journal.renames {
        match (disk.get_entry(rename.from.as_str()), disk.get_entry(rename.to.as_str())) {
            (Some(_), None) => pending_renames.push(rename),
            (None, Some(_)) => {}
            _ => discard_reason = Some(DiscardReason::ChangedPath(rename.from.clone())),
        }
    }
    let pending_sources = RenameSources::new(pending_renames.iter().copied());
    let mut rewritten = Vec::new();
    for (index, write) in journal.writes.iter().enumerate() {
        let current_path = pending_sources.find_origin(write.path.as_str());
        let current_path = current_path.map_or_else(|| write.path.clone(), |path| ResPath::new(&path));
        let status = get_write_status(disk, index, write, &current_path);
        if matches!(status, WriteStatus::Done | WriteStatus::Edited) {
            rewritten.push(current_path.clone());
        }
        match status {
            WriteStatus::Pending | WriteStatus::Done => {}
            WriteStatus::Edited | WriteStatus::Stale => discard_reason = Some(DiscardReason::ChangedPath(current_path)),
            WriteStatus::Damaged => discard_reason = Some(DiscardReason::Damaged),
        }
    }
    if let Some(reason) = discard_reason {
        disk.remove_empty_directories(&journal.created_directories)?;
        execute::abandon_steps(disk, list_unrepaired_moves(disk, journal, !rewritten.is_empty()), rewritten)?;
        return Ok(Recovery::Discarded(reason));
    }
    for rename in pending_renames {
        execute::execute_rename(disk, rename)?;
    }
    Ok(match execute::complete_writes(disk, journal)? {
        None => Recovery::Completed,
        Some(path) => Recovery::Discarded(DiscardReason::ChangedPath(path)),
    })
}

fn get_write_status(disk: &Disk, index: usize, write: &StagedWrite, current_path: &ResPath) -> WriteStatus {
    let Ok(current_digest) = disk.compute_digest(current_path.as_str()) else { return WriteStatus::Stale };
    // Release 0.2.0 stored no digest of the result.
    let is_result = |digest| write.result.is_none() || digest == write.result;
    let staged_path = get_staged_path(index);
    match disk.get_entry(&staged_path) {
        Some(Entry::File) if disk.compute_digest(&staged_path).is_ok_and(is_result) => {
            if current_digest == write.expected { WriteStatus::Pending } else { WriteStatus::Stale }
        }
        Some(_) => WriteStatus::Damaged,
        None if current_digest == write.expected || current_digest.is_none() => WriteStatus::Stale,
        None if is_result(current_digest) => WriteStatus::Done,
        None => WriteStatus::Edited,
    }
}

/// Returns the moves that references must follow once `journal` is discarded. If files were already rewritten
/// for a move that has been reverted, their references must follow it back.
fn list_unrepaired_moves(disk: &Disk, journal: &Journal, has_rewritten_files: bool) -> Vec<Move> {
    let exists = |path: &str| disk.get_entry(path).is_some();
    let mut moves = list_completed_moves(&journal.moves, exists);
    for Move { from, to } in &journal.moves {
        if has_rewritten_files && exists(from.as_str()) && !exists(to.as_str()) {
            moves.push(Move { from: to.clone(), to: from.clone() });
        }
    }
    moves
}
