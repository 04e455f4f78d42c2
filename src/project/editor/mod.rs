//! What an editor asks about a position in a file. Every answer comes from the reference index.

mod completion;
mod navigation;
mod preview;

pub use self::navigation::Subject;
pub use self::preview::Preview;
