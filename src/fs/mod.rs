//! The disk. No other layer names `std::fs`, and only `refactor` names `write`.

pub mod git;
mod opener;
mod os;
pub mod read;
pub mod roots;
pub mod scan;
mod tree;
pub mod watch;
pub mod write;

pub use opener::FileOpener;
pub use os::Stat;
pub use tree::Tree;
