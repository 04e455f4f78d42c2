//! What the commits hold. Only equal content counts as a rename, never git's similarity.

use std::collections::BTreeMap;
use std::io;

use rustc_hash::{FxHashMap, FxHashSet};

use super::repository::{Repository, parse_path, split_fields};
use crate::base::ResPath;

/// Git compares every changed path with every pathspec, so with more paths than this it is cheaper to give none.
const MAX_PATHSPEC_COUNT: usize = 256;
/// Bounds the search on a long history.
const MAX_COMMIT_COUNT: &str = "--max-count=2000";

/// A regular file of a commit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CommittedFile {
    pub path: ResPath,
    pub size: u64,
    pub object_id: String,
}

/// The paths that one commit deleted and added with one content.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RenameCandidates {
    pub deleted: Vec<ResPath>,
    pub added: Vec<ResPath>,
    /// The queried paths that this commit was the last to delete.
    pub queried: Vec<ResPath>,
}

impl Repository {
    /// Returns the regular files that `HEAD` has beneath the project root, sorted by path.
    pub fn list_head_files(&self) -> io::Result<Vec<CommittedFile>> {
        let output = self.run_git(&["ls-tree", "-r", "-l", "-z", "HEAD"], &[])?;
        let mut files: Vec<_> = split_fields(&output).filter_map(parse_tree_entry).collect();
        files.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(files)
    }

    /// For each of `paths` that a commit deleted, returns what the last such commit did with its content.
    pub fn find_past_renames(&self, paths: &[ResPath]) -> io::Result<Vec<RenameCandidates>> {
        let pathspecs: Vec<_> = match paths.len() {
            ..=MAX_PATHSPEC_COUNT => paths.iter().map(|path| format!(":(literal){}", path.as_str())).collect(),
            _ => vec![".".to_owned()],
        };
        let mut arguments = vec!["rev-list", "--full-history", "--no-merges", "--topo-order", MAX_COMMIT_COUNT];
        arguments.extend(["HEAD", "--"].into_iter().chain(pathspecs.iter().map(String::as_str)));
        let commits = self.run_git(&arguments, &[])?;
        let arguments = ["diff-tree", "--stdin", "-r", "-z", "--raw", "--relative", "--no-renames", "--diff-filter=AD"];
        let output = self.run_git(&arguments, &commits)?;

        let mut unseen_paths: FxHashSet<_> = paths.iter().collect();
        // The key is the index of the commit, newest first, and the blob.
        let mut groups = FxHashMap::<(usize, &str), RenameCandidates>::default();
        let (mut fields, mut commit_index) = (split_fields(&output), 0);
        while let Some(field) = fields.next() {
            let Some(header) = str::from_utf8(field).ok().and_then(|field| field.strip_prefix(':')) else {
                commit_index += 1;
                continue;
            };
            let Some(path) = fields.next().and_then(parse_path) else { continue };
            match header.split(' ').collect::<Vec<_>>()[..] {
                [_, _, _, object_id, "A"] => groups.entry((commit_index, object_id)).or_default().added.push(path),
                [_, _, object_id, _, "D"] => {
                    let group = groups.entry((commit_index, object_id)).or_default();
                    if unseen_paths.remove(&path) {
                        group.queried.push(path.clone());
                    }
                    group.deleted.push(path);
                }
                _ => {}
            }
        }
        let renames = groups.into_iter().filter(|(_, group)| !group.queried.is_empty() && !group.added.is_empty());
        Ok(renames.collect::<BTreeMap<_, _>>().into_values().collect())
    }
}

/// Parses `<mode> <type> <object> <size>\t<path>`.
fn parse_tree_entry(entry: &[u8]) -> Option<CommittedFile> {
    let tab_offset = memchr::memchr(b'\t', entry)?;
    let columns: Vec<_> = str::from_utf8(&entry[..tab_offset]).ok()?.split_whitespace().collect();
    let ["100644" | "100755", "blob", object_id, size] = columns[..] else { return None };
    Some(CommittedFile {
        path: parse_path(&entry[tab_offset + 1..])?,
        size: size.parse().ok()?,
        object_id: object_id.to_owned(),
    })
}
