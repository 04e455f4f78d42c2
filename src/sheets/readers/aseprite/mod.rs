//! Aseprite's own files. `aseprite-loader` parses the chunks. Compositing is done here, because no crate covers
//! z-indexes, tile flips and group opacity.

mod blend;
mod compositor;
mod document;
#[cfg(test)]
mod tests;

pub use compositor::read_file;
