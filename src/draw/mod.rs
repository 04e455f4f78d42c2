//! From a scene to sprites, from sprites to batches, and from batches to pixels.

mod batches;
mod blend;
mod expand;
mod raster;
mod sheet;
mod stage;
mod validation;

pub use self::batches::{Batch, DrawList, Quad};
pub use self::stage::{Camera, Sprite, Stage};
