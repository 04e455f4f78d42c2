//! Connects a project to the changes in its directory.

use std::time::{Duration, Instant};

use camino::{Utf8Path, Utf8PathBuf};
use crossbeam_channel::Receiver;

use super::options::Options;
use super::state::Project;
use crate::base::{Error, Result, names};
use crate::fs::read;
use crate::fs::watch::Monitor;

/// A tool that replaces the root or one of its ancestors leaves the root missing for a moment.
const MISSING_ROOT_TIMEOUT: Duration = Duration::from_secs(5);
const MISSING_ROOT_POLL_INTERVAL: Duration = Duration::from_millis(50);

const IDLE_TIMEOUT: Duration = Duration::from_millis(150);

/// A [`Project`] that detects changes on the disk, through file events and polling.
pub struct Watcher {
    pub(crate) project: Project,
    monitor: Monitor,
}

impl Watcher {
    /// Opens and watches the project whose `pite.toml` is in `path` or the nearest directory above it.
    pub fn open(path: impl AsRef<Utf8Path>, mut options: Options) -> Result<Self> {
        let root = read::find_root(path.as_ref())?;
        let monitor = Monitor::start(&root)?;
        options.before_directory = Some(monitor.create_hook());
        Ok(Self { project: Project::open_with(root, options)?, monitor })
    }

    /// The project, as of the last [`wait`](Self::wait).
    pub fn project(&mut self) -> &mut Project {
        &mut self.project
    }

    /// Blocks until something changes on the disk, and applies the change. Call [`Project::recheck`] next.
    ///
    /// It fails if the root is missing for several seconds.
    pub fn wait(&mut self) -> Result<()> {
        let changed_paths = self.wait_for_changes()?;
        self.project.refresh(changed_paths);
        Ok(())
    }

    /// Like [`wait`](Self::wait), but returns only once the disk is idle, since a move between file systems or a
    /// save in several steps must be seen whole before anything is written.
    pub(crate) fn wait_until_idle(&mut self) -> Result<()> {
        let mut changed_paths = self.wait_for_changes()?;
        // Every run writes the state directory, so a change there alone must not start the next run.
        let state_directory = self.project.root().join(names::STATE_DIRECTORY);
        while changed_paths.iter().all(|path| path.starts_with(&state_directory)) {
            changed_paths.extend(self.wait_for_changes()?);
        }
        loop {
            std::thread::sleep(IDLE_TIMEOUT);
            if self.pending_changes().is_empty() {
                break;
            }
            changed_paths.extend(self.wait_for_changes()?);
        }
        self.project.refresh(changed_paths);
        Ok(())
    }

    /// Returns, once, why file events are unavailable. Changes are then detected by polling alone, and later.
    pub fn take_warning(&self) -> Option<Error> {
        self.monitor.take_warning()
    }

    /// The blocking half of [`wait`](Self::wait). The caller must refresh the returned paths.
    pub(crate) fn wait_for_changes(&self) -> Result<Vec<Utf8PathBuf>> {
        let changed_paths = self.monitor.receive_paths();
        let (root, start_time) = (self.project.root(), Instant::now());
        while !root.is_dir() {
            if start_time.elapsed() > MISSING_ROOT_TIMEOUT {
                return Err(Error::io("watch", root)(std::io::Error::other("the directory no longer exists")));
            }
            std::thread::sleep(MISSING_ROOT_POLL_INTERVAL);
        }
        Ok(changed_paths)
    }

    /// The channel that is ready when [`Self::apply_pending_changes`] has work.
    pub(crate) fn pending_changes(&self) -> &Receiver<Utf8PathBuf> {
        &self.monitor.changed_paths
    }

    /// Applies the changes that were already detected, and returns whether there were any.
    pub(crate) fn apply_pending_changes(&mut self) -> bool {
        let has_changes = !self.pending_changes().is_empty();
        if has_changes {
            self.project.refresh(self.monitor.receive_paths());
        }
        has_changes
    }
}
