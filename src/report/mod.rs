//! Diagnostics and results as text for people and programs. Most of it serves only the command line.

mod diff;
mod escape;
mod serialize;

#[cfg(feature = "cli")]
pub mod check;
#[cfg(feature = "cli")]
mod github;
#[cfg(feature = "cli")]
pub mod human;
#[cfg(feature = "cli")]
pub mod json;
#[cfg(feature = "cli")]
pub mod outcome;
#[cfg(feature = "cli")]
mod sarif;
#[cfg(feature = "cli")]
pub mod style;
#[cfg(all(test, feature = "cli"))]
mod tests;
#[cfg(feature = "cli")]
pub mod unused;
#[cfg(feature = "cli")]
pub mod why;

pub use self::escape::{encode_uri_path, escape_text};
