//! Merges events and polling into one stream of changed paths.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use camino::{Utf8Path, Utf8PathBuf};
use crossbeam_channel::{Receiver, Sender};

use super::events::EventSource;
use super::git_head::{affects_head, find_git_directory};
use super::revisions::{RevisionTable, lock};
use super::throttle::Throttle;
use crate::base::{Error, Result, names};
use crate::fs::scan::DirectoryHook;

/// A save is often several events, so they are collected until none arrives for this long.
const DEBOUNCE_INTERVAL: Duration = Duration::from_millis(10);
const MAX_DEBOUNCE_TIME: Duration = Duration::from_millis(500);
const MIN_POLL_INTERVAL: Duration = Duration::from_millis(250);
/// Polling uses 0.4% of a core, or 5% if it replaces events.
const IDLE_RATIO: u32 = 250;
const IDLE_RATIO_WITHOUT_EVENTS: u32 = 20;

pub struct Monitor {
    root: Utf8PathBuf,
    state: Arc<State>,
    pub changed_paths: Receiver<Utf8PathBuf>,
}

struct State {
    revisions: RevisionTable,
    event_source: Option<Mutex<EventSource>>,
    lacks_events: AtomicBool,
    /// The first failure of the event source, until it is taken.
    warning: Mutex<Option<Error>>,
}

impl State {
    fn add_directory(&self, directory: &Utf8Path) {
        if let Some(event_source) = &self.event_source
            && let Err(error) = lock(event_source).watch_directory(directory)
            && !self.lacks_events.swap(true, Relaxed)
        {
            *lock(&self.warning) = Some(error);
        }
        self.revisions.add_directory(directory);
    }

    fn add_git_directory(&self, git_directory: &Utf8Path) {
        self.add_directory(git_directory);
        self.add_directory(&git_directory.join("logs"));
    }
}

impl Monitor {
    pub fn start(root: &Utf8Path) -> Result<Self> {
        let (sender, changed_paths) = crossbeam_channel::unbounded();
        let (event_source, warning) = match EventSource::start(root, sender.clone()) {
            Ok(event_source) => (Some(Mutex::new(event_source)), None),
            Err(error) => (None, Some(error)),
        };
        let state = Arc::new(State {
            revisions: RevisionTable::new(root),
            event_source,
            lacks_events: warning.is_some().into(),
            warning: warning.into(),
        });
        let weak_state = Arc::downgrade(&state);
        std::thread::Builder::new()
            .spawn(move || poll_until_dropped(&weak_state, &sender))
            .map_err(Error::io("watch", root))?;
        if let Some(git_directory) = find_git_directory(root) {
            state.add_git_directory(&git_directory);
        }
        Ok(Self { root: root.to_owned(), state, changed_paths })
    }

    /// Returns the hook through which the project registers each directory before it reads it.
    pub fn create_hook(&self) -> DirectoryHook {
        let state = Arc::clone(&self.state);
        Arc::new(move |directory| state.add_directory(directory))
    }

    pub fn take_warning(&self) -> Option<Error> {
        lock(&self.state.warning).take()
    }

    /// Blocks until a path changes, and returns it with those that follow closely. The caller must read them again.
    pub fn receive_paths(&self) -> Vec<Utf8PathBuf> {
        let mut paths: Vec<_> = self.changed_paths.recv().into_iter().collect();
        let start_time = Instant::now();
        while start_time.elapsed() < MAX_DEBOUNCE_TIME
            && let Ok(path) = self.changed_paths.recv_timeout(DEBOUNCE_INTERVAL)
        {
            paths.push(path);
        }
        paths.sort_unstable_by(|a, b| a.as_str().cmp(b.as_str()));
        paths.dedup();
        self.state.revisions.record_paths(&paths);
        // Git's history is read along with the import state, so a change of either reloads both.
        let git_directory = find_git_directory(&self.root);
        let is_head_changed = paths.iter().any(|path| {
            *path == self.root || affects_head(git_directory.as_deref().unwrap_or(&self.root.join(".git")), path)
        });
        if is_head_changed {
            if let Some(git_directory) = &git_directory {
                self.state.add_git_directory(git_directory);
            }
            paths.push(self.root.join(names::STATE_DIRECTORY));
        }
        paths
    }
}

fn poll_until_dropped(state: &Weak<State>, sender: &Sender<Utf8PathBuf>) {
    let (mut throttle, mut interval) = (Throttle::new(MIN_POLL_INTERVAL), MIN_POLL_INTERVAL);
    loop {
        std::thread::sleep(interval);
        let Some(state) = state.upgrade() else { return };
        for path in throttle.measure(|| state.revisions.poll_changes()) {
            let _ = sender.send(path);
        }
        let idle_ratio = if state.lacks_events.load(Relaxed) { IDLE_RATIO_WITHOUT_EVENTS } else { IDLE_RATIO };
        interval = throttle.compute_interval(idle_ratio);
    }
}
