//! The library's interface: open a project, tell it what changed, and query it. No salsa type is public.

mod atlases;
mod delta;
pub(crate) mod editor;
mod engine;
mod options;
mod state;
#[cfg(test)]
mod tests;
mod unconfirmed;
mod unused;
mod watcher;
mod why;

pub use self::atlases::Frame;
pub(crate) use self::atlases::{get_valid_frames, list_unused_frames};
pub use self::delta::Delta;
pub use self::options::Options;
pub use self::state::Project;
pub use self::unused::{Unused, UnusedFile, UnusedFrame};
pub use self::watcher::Watcher;
pub use self::why::{Standing, Why, WhyStep};
pub use crate::base::Location;
pub use unconfirmed::{UnconfirmedFile, UnconfirmedFrame};
