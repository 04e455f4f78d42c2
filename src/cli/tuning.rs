//! Process-wide settings, which the library must leave to the program.

/// With the calling thread in the pool, no step waits for a handover to a worker.
pub fn start_threads() {
    let _ = rayon::ThreadPoolBuilder::new().use_current_thread().build_global();
}

/// The allocator requests huge pages from Linux, which saves a small project a third of its time. But a virtual
/// machine that returns idle memory to its host is slow to supply many of them, which costs a large project as much.
/// So they are disabled once a run has lasted 10 ms.
pub fn limit_huge_pages() {
    #[cfg(target_os = "linux")]
    let _ = std::thread::Builder::new().spawn(|| {
        std::thread::sleep(std::time::Duration::from_millis(10));
        rustix::thread::disable_transparent_huge_pages(true)
    });
}
