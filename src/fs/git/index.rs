//! What git's index holds, and what git ignores.

use std::io;

use rustc_hash::FxHashSet;

use super::repository::{Repository, parse_path, split_fields};
use crate::base::ResPath;
use crate::formats::state::Move;
use crate::fs::os::{self, Stat};

/// The flag of an entry from `git add --intent-to-add`, which a commit omits.
const INTENT_TO_ADD_FLAG: u64 = 1 << 29;
/// The number of lines that `git ls-files --debug` prints after each path.
const DEBUG_LINE_COUNT: usize = 5;

pub struct IndexEntry {
    pub path: ResPath,
    pub object_id: String,
    pub kind: IndexEntryKind,
}

pub enum IndexEntryKind {
    /// A regular file whose working copy may differ from the blob.
    File,
    Link,
    /// An unchanged file, a submodule, or a file with a merge conflict: the work tree has its content.
    WorkTree,
}

impl Repository {
    /// Returns the entries beneath the project root that a commit would hold.
    ///
    /// It compares the recorded timestamps itself, since git would run clean filters to find the changed files.
    pub(in crate::fs) fn list_index_entries(&self) -> io::Result<Vec<IndexEntry>> {
        let index_path = self.run_git(&["rev-parse", "--git-path", "index"], &[])?;
        let index_path = self.project_root().join(String::from_utf8_lossy(&index_path).trim_end_matches('\n'));
        let index_time = os::stat_path(&index_path).map_or(i64::MIN, |stat| stat.modified);
        let output = self.run_git(&["ls-files", "--stage", "--debug", "-z"], &[])?;

        let mut entries = Vec::new();
        let mut remainder = &output[..];
        while let Some(nul_offset) = memchr::memchr(0, remainder) {
            let (header, tail) = (&remainder[..nul_offset], &remainder[nul_offset + 1..]);
            let debug_end = memchr::memchr_iter(b'\n', tail).nth(DEBUG_LINE_COUNT - 1);
            let debug_end = debug_end.ok_or_else(|| io::Error::other("'git ls-files' printed an unknown format"))?;
            entries.extend(self.parse_index_entry(header, &String::from_utf8_lossy(&tail[..debug_end]), index_time));
            remainder = &tail[debug_end + 1..];
        }
        Ok(entries)
    }

    /// `header` is `<mode> <object> <stage>\t<path>`.
    fn parse_index_entry(&self, header: &[u8], debug_text: &str, index_time: i64) -> Option<IndexEntry> {
        let tab_offset = memchr::memchr(b'\t', header)?;
        let path = parse_path(&header[tab_offset + 1..])?;
        let columns: Vec<_> = str::from_utf8(&header[..tab_offset]).ok()?.split(' ').collect();
        let [mode, object_id, stage] = columns[..] else { return None };
        let flags = find_debug_value(debug_text, "flags:").and_then(|flags| u64::from_str_radix(flags, 16).ok());
        if flags.is_some_and(|flags| flags & INTENT_TO_ADD_FLAG != 0) {
            return None;
        }
        // A file that is as new as the index may have changed again within the same clock tick.
        let is_unchanged = |stat: Stat| stat.modified < index_time && matches_recorded_stat(debug_text, stat);
        let kind = if mode == "160000" || stage != "0" {
            IndexEntryKind::WorkTree
        } else if mode == "120000" {
            IndexEntryKind::Link
        } else if os::stat_path(&self.project_root().join(path.as_str())).is_ok_and(is_unchanged) {
            IndexEntryKind::WorkTree
        } else {
            IndexEntryKind::File
        };
        Some(IndexEntry { path, object_id: object_id.to_owned(), kind })
    }

    /// Returns those of `moves` that take a tracked file to a path that git ignores.
    pub fn find_moves_to_ignored_paths(&self, moves: &[Move]) -> io::Result<Vec<Move>> {
        let output = self.run_git(&["ls-files", "-z"], &[])?;
        let tracked_paths: FxHashSet<_> = split_fields(&output).collect();
        let tracked_moves: Vec<_> =
            moves.iter().filter(|moved| tracked_paths.contains(moved.from.as_str().as_bytes())).collect();
        if tracked_moves.is_empty() {
            return Ok(Vec::new());
        }
        // The prefix keeps a name that starts with a colon from being read as pathspec magic.
        let input: String = tracked_moves.iter().map(|moved| format!("./{}\0", moved.to.as_str())).collect();
        let output = self.run_git(&["check-ignore", "--no-index", "--stdin", "-z"], input.as_bytes())?;
        let ignored_paths: FxHashSet<_> = split_fields(&output).filter_map(|path| path.strip_prefix(b"./")).collect();
        let is_ignored = |moved: &&Move| ignored_paths.contains(moved.to.as_str().as_bytes());
        Ok(tracked_moves.into_iter().filter(is_ignored).cloned().collect())
    }
}

fn find_debug_value<'a>(debug_text: &'a str, key: &str) -> Option<&'a str> {
    debug_text.split_whitespace().skip_while(|&word| word != key).nth(1)
}

fn matches_recorded_stat(debug_text: &str, stat: Stat) -> bool {
    let format_time = |time: i64| format!("{}:{}", time / 1_000_000_000, time % 1_000_000_000);
    [("ctime:", format_time(stat.changed)), ("mtime:", format_time(stat.modified)), ("size:", stat.size.to_string())]
        .iter()
        .all(|(key, value)| find_debug_value(debug_text, key) == Some(value))
}
