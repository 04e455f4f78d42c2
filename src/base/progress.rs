//! The state of a progress bar. The caller draws it.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

/// The progress of a long operation. Clones share their state, so another thread can poll it.
#[derive(Clone, Debug, Default)]
pub struct Progress(Arc<State>);

#[derive(Debug, Default)]
struct State {
    step: Mutex<(&'static str, u64)>,
    completed_count: AtomicU64,
}

impl Progress {
    /// Returns the current step's name, its completed item count and its total, which is 0 while unknown.
    pub fn now(&self) -> (&'static str, u64, u64) {
        let (step, total) = *self.0.step.lock().unwrap_or_else(PoisonError::into_inner);
        (step, self.0.completed_count.load(Relaxed), total)
    }

    pub(crate) fn begin(&self, step: &'static str, total: usize) {
        *self.0.step.lock().unwrap_or_else(PoisonError::into_inner) = (step, total as u64);
        self.0.completed_count.store(0, Relaxed);
    }

    pub(crate) fn advance(&self, item_count: usize) {
        self.0.completed_count.fetch_add(item_count as u64, Relaxed);
    }
}
