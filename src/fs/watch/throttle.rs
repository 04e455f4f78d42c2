//! Limits the share of a core that a periodic task uses.

use std::time::{Duration, Instant};

pub struct Throttle {
    min_interval: Duration,
    /// The durations of the last runs. The shortest is the estimate, because preemption only adds time.
    durations: [Duration; 3],
}

impl Throttle {
    pub fn new(min_interval: Duration) -> Self {
        Self { min_interval, durations: [Duration::ZERO; 3] }
    }

    /// Runs `task`, and records its duration.
    pub fn measure<T>(&mut self, task: impl FnOnce() -> T) -> T {
        let start_time = Instant::now();
        let result = task();
        self.durations.rotate_right(1);
        self.durations[0] = start_time.elapsed();
        result
    }

    /// Returns the interval until the next run: `idle_ratio` times the duration of a run.
    pub fn compute_interval(&self, idle_ratio: u32) -> Duration {
        (self.durations.into_iter().min().unwrap_or_default() * idle_ratio).max(self.min_interval)
    }
}
