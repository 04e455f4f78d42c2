//! Watches the commit that git has checked out, which is evidence of moves.

use camino::{Utf8Path, Utf8PathBuf};

use crate::fs::read;

/// The entries of a git directory that change with `HEAD`, or with the history behind it.
const HEAD_ENTRIES: [&str; 6] = ["", "HEAD", "COMMIT_EDITMSG", "logs", "logs/HEAD", "shallow"];

/// Returns the git directory of the work tree around `root`. In a linked work tree, `.git` is a file that names it.
pub fn find_git_directory(root: &Utf8Path) -> Option<Utf8PathBuf> {
    let work_tree = root.ancestors().find(|directory| directory.join(".git").exists())?;
    let path = work_tree.join(".git");
    if path.is_dir() {
        return Some(path);
    }
    let text = String::from_utf8(read::read_bytes(&path).ok()??).ok()?;
    work_tree.join(text.strip_prefix("gitdir:")?.trim()).canonicalize_utf8().ok()
}

pub fn affects_head(git_directory: &Utf8Path, changed_path: &Utf8Path) -> bool {
    changed_path.strip_prefix(git_directory).is_ok_and(|entry| HEAD_ENTRIES.iter().any(|name| entry == *name))
}
