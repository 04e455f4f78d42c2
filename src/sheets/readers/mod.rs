//! One reader for each kind of source.

mod aseprite;
mod export;
mod images;
mod json;
mod raw_sprites;
mod source;
mod xml;

pub use source::{SourceData, SourceFormat, read_sprites};
