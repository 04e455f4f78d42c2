//! Runs git so that it writes nothing and starts no program that the repository's configuration names.

use std::io::{self, Write};
use std::process::{Child, Command, Stdio};

use camino::{Utf8Path, Utf8PathBuf};

use crate::base::ResPath;

/// The git work tree that holds a project.
#[derive(Clone, Debug)]
pub struct Repository {
    project_root: Utf8PathBuf,
    is_shallow: bool,
}

impl Repository {
    /// Whether `project_root` or an ancestor has a `.git` entry. It is much cheaper than [`Self::open`].
    pub fn may_exist(project_root: &Utf8Path) -> bool {
        project_root.ancestors().any(|directory| directory.join(".git").exists())
    }

    /// Fails if git is not installed, or `project_root` is in no work tree.
    pub fn open(project_root: &Utf8Path) -> io::Result<Self> {
        let mut repository = Self { project_root: project_root.to_owned(), is_shallow: false };
        let output = repository.run_git(&["rev-parse", "--is-inside-work-tree", "--is-shallow-repository"], &[])?;
        if !output.starts_with(b"true") {
            return Err(io::Error::other("the project is not in a git work tree"));
        }
        repository.is_shallow = output.ends_with(b"true\n");
        Ok(repository)
    }

    pub fn is_shallow(&self) -> bool {
        self.is_shallow
    }

    pub(super) fn project_root(&self) -> &Utf8Path {
        &self.project_root
    }

    pub(super) fn spawn_git(&self, arguments: &[&str]) -> io::Result<Child> {
        let mut command = Command::new("git");
        command.args(["-C", self.project_root.as_str(), "--no-pager", "--no-optional-locks"]);
        command.args(["-c", "core.fsmonitor=", "-c", "core.hooksPath=/dev/null"]).args(arguments);
        // A partial clone would fetch missing objects through a configured transport. Git before 2.45 ignores the
        // first variable, and the second then forbids every transport.
        command.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "");
        // A hook sets these for the top of its work tree. GIT_INDEX_FILE stays: it is the index being committed.
        for name in ["GIT_DIR", "GIT_WORK_TREE", "GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_ICASE_PATHSPECS"] {
            command.env_remove(name);
        }
        let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        child.map_err(|error| io::Error::new(error.kind(), format!("cannot run git: {error}")))
    }

    /// Runs git with `input` on its standard input, and returns its standard output.
    pub(super) fn run_git(&self, arguments: &[&str], input: &[u8]) -> io::Result<Vec<u8>> {
        let mut child = self.spawn_git(arguments)?;
        let stdin = child.stdin.take();
        // Writing on this thread would deadlock once both pipes are full.
        let output = std::thread::scope(|scope| {
            scope.spawn(move || stdin.map(|mut stdin| stdin.write_all(input)));
            child.wait_with_output()
        })?;
        // Status 1 means that nothing matched.
        match output.status.code() {
            Some(0 | 1) => Ok(output.stdout),
            _ => Err(io::Error::other(format!("'git {}' failed; is this a git repository?", arguments[0]))),
        }
    }
}

/// Returns the NUL-terminated fields of `output`.
pub(super) fn split_fields(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|&byte| byte == 0)
}

/// Returns `None` for a path that no reference can name.
pub(super) fn parse_path(bytes: &[u8]) -> Option<ResPath> {
    let text = str::from_utf8(bytes).ok()?;
    ResPath::parse(text).ok().filter(|path| path.as_str() == text && !text.is_empty())
}
