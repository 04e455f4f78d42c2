//! Sprite sheets from what artists deliver. Nothing here touches the disk.
//!
//! A reader turns a source into frames and animations, the packer gives each frame a rectangle, and the encoder and
//! [`Sidecar`] produce the two output files.

mod animations;
mod encoder;
mod options;
mod packer;
mod readers;
mod sheet;
mod sidecar;
mod sprites;
mod syntax;
#[cfg(test)]
mod tests;

pub use options::{Grid, PackOptions};
pub use readers::{SourceData, SourceFormat, read_sprites};
pub use sheet::build_sheet;
pub use sidecar::{PackRecord, Sidecar};
