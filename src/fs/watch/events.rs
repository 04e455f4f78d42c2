//! File events from the operating system.

use camino::{Utf8Path, Utf8PathBuf};
use crossbeam_channel::Sender;
use notify::event::{AccessKind, AccessMode};
use notify::{Config, ErrorKind, Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use crate::base::Error;

/// inotify needs a watch for each directory, so skipped directories cost none. Elsewhere one watch covers the tree.
const WATCHES_EACH_DIRECTORY: bool = cfg!(target_os = "linux");

pub struct EventSource {
    root: Utf8PathBuf,
    watcher: RecommendedWatcher,
}

impl EventSource {
    /// Sends the path of each event to `sender`, and `root` if events were lost.
    pub fn start(root: &Utf8Path, sender: Sender<Utf8PathBuf>) -> Result<Self, Error> {
        let handler_root = root.to_owned();
        let handle_event = move |event| {
            for path in list_changed_paths(&handler_root, event) {
                let _ = sender.send(path);
            }
        };
        // Closing the file is the only event of a write through a memory map.
        let event_kinds = EventKindMask::CORE | EventKindMask::ACCESS_CLOSE;
        let config = Config::default().with_event_kinds(event_kinds).with_follow_symlinks(false);
        let watcher = RecommendedWatcher::new(handle_event, config).map_err(|error| convert_error(root, &error))?;
        Ok(Self { root: root.to_owned(), watcher })
    }

    pub fn watch_directory(&mut self, directory: &Utf8Path) -> Result<(), Error> {
        let mode = if WATCHES_EACH_DIRECTORY || !directory.starts_with(&self.root) {
            RecursiveMode::NonRecursive
        } else if directory == self.root {
            RecursiveMode::Recursive
        } else {
            return Ok(());
        };
        match self.watcher.watch(directory.as_std_path(), mode) {
            // The scan reports a directory that is missing or unreadable.
            Err(error) if !matches!(error.kind, ErrorKind::PathNotFound) && directory.read_dir().is_ok() => {
                Err(convert_error(directory, &error))
            }
            _ => Ok(()),
        }
    }
}

fn list_changed_paths(root: &Utf8Path, event: notify::Result<Event>) -> Vec<Utf8PathBuf> {
    match event {
        Ok(event) if !event.need_rescan() => match event.kind {
            EventKind::Access(access) if access != AccessKind::Close(AccessMode::Write) => Vec::new(),
            _ => event.paths.into_iter().filter_map(|path| path.try_into().ok()).collect(),
        },
        _ => vec![root.to_owned()],
    }
}

fn convert_error(directory: &Utf8Path, error: &notify::Error) -> Error {
    let advice = match error.kind {
        ErrorKind::MaxFilesWatch => " (raise fs.inotify.max_user_watches, or exclude directories in pite-check.toml)",
        _ => "",
    };
    let message = format!("{error}{advice}; changes are found by polling, which is slower");
    Error::io("watch", directory)(std::io::Error::other(message))
}
