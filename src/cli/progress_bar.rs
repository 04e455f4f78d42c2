//! A progress bar on standard error.

use std::thread::JoinHandle;
use std::time::Duration;

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};
use indicatif::ProgressStyle;

use crate::base::Progress;

const INITIAL_DELAY: Duration = Duration::from_secs(1);
const REDRAW_INTERVAL: Duration = Duration::from_millis(100);

pub struct ProgressBar {
    /// Dropping it ends the thread.
    stop_sender: Sender<()>,
    thread: JoinHandle<()>,
}

impl ProgressBar {
    pub fn start(progress: Progress) -> Self {
        let (stop_sender, stop_receiver) = crossbeam_channel::bounded(0);
        Self { stop_sender, thread: std::thread::spawn(move || draw_until_stopped(&progress, &stop_receiver)) }
    }

    /// Returns once the bar is erased.
    pub fn stop(self) {
        drop(self.stop_sender);
        let _ = self.thread.join();
    }
}

fn draw_until_stopped(progress: &Progress, stop_receiver: &Receiver<()>) {
    let is_running_after = |timeout| stop_receiver.recv_timeout(timeout) == Err(RecvTimeoutError::Timeout);
    if !is_running_after(INITIAL_DELAY) {
        return;
    }
    let bar = indicatif::ProgressBar::new_spinner();
    loop {
        let (step, finished_count, total_count) = progress.now();
        let template = match (finished_count, total_count) {
            (0, 0) => "{spinner} {msg}",
            (_, 0) => "{spinner} {msg} {human_pos}",
            _ => "{spinner} {msg} {bar:30} {human_pos}/{human_len}",
        };
        bar.set_style(ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_spinner()));
        bar.set_length(total_count);
        bar.set_position(finished_count);
        bar.set_message(step);
        bar.tick();
        if !is_running_after(REDRAW_INTERVAL) {
            return bar.finish_and_clear();
        }
    }
}
