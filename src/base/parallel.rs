//! A parallel map on threads of its own, for the two cases where rayon does not fit: inside a
//! query, which must not pick up stolen work, and waiting on a disk, which needs more threads than cores.

use std::panic::resume_unwind;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;

pub fn map<T: Sync, R: Send>(items: &[T], thread_count: usize, map_item: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let thread_count = thread_count.min(items.len() / 2);
    if thread_count < 2 {
        return items.iter().map(map_item).collect();
    }
    let next_index = AtomicUsize::new(0);
    let run_worker = || -> Vec<(usize, R)> {
        let take_index = || Some(next_index.fetch_add(1, Relaxed)).filter(|&index| index < items.len());
        std::iter::from_fn(take_index).map(|index| (index, map_item(&items[index]))).collect()
    };
    let mut results: Vec<_> = thread::scope(|scope| {
        let workers: Vec<_> = (0..thread_count).map(|_| scope.spawn(run_worker)).collect();
        workers.into_iter().flat_map(|worker| worker.join().unwrap_or_else(|panic| resume_unwind(panic))).collect()
    });
    results.sort_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}
