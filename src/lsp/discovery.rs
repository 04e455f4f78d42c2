//! Searches the workspace folders for projects, periodically and on its own thread.

use std::time::Duration;

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};

use super::uri::FileUri;
use crate::fs::roots::find_roots_beneath;
use crate::fs::watch::Throttle;

const MIN_SEARCH_INTERVAL: Duration = Duration::from_secs(1);
/// The search uses 0.2% of a core.
const IDLE_RATIO: u32 = 500;

pub struct Discovery {
    folder_sender: Sender<Vec<FileUri>>,
    /// All project roots, after each search.
    pub results: Receiver<Vec<FileUri>>,
}

impl Discovery {
    pub fn start() -> Self {
        let (folder_sender, folder_receiver) = crossbeam_channel::unbounded();
        let (result_sender, results) = crossbeam_channel::unbounded();
        std::thread::spawn(move || search_until_dropped(&folder_receiver, &result_sender));
        Self { folder_sender, results }
    }

    /// Searches `folders` now, and from now on.
    pub fn search_folders(&self, folders: &[FileUri]) {
        let _ = self.folder_sender.send(folders.to_vec());
    }
}

fn search_until_dropped(folder_receiver: &Receiver<Vec<FileUri>>, result_sender: &Sender<Vec<FileUri>>) {
    let (mut throttle, mut folders) = (Throttle::new(MIN_SEARCH_INTERVAL), Vec::new());
    loop {
        match folder_receiver.recv_timeout(throttle.compute_interval(IDLE_RATIO)) {
            Ok(new_folders) => folders = folder_receiver.try_iter().last().unwrap_or(new_folders),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return,
        }
        let _ = result_sender.send(throttle.measure(|| find_roots(&folders)));
    }
}

fn find_roots(folders: &[FileUri]) -> Vec<FileUri> {
    let mut roots = Vec::new();
    for folder in folders {
        roots.extend(find_roots_beneath(&folder.path).iter().map(|relative_root| folder.join(relative_root)));
    }
    roots
}
