//! Reports which paths to read again. The next scan determines what happened to them.
//!
//! Events of the operating system report most changes at once. Polling finds the rest.

mod events;
mod git_head;
mod monitor;
mod revisions;
#[cfg(test)]
mod tests;
mod throttle;

pub use self::monitor::Monitor;
pub use self::throttle::Throttle;
