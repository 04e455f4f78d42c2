//! A reader's output, before its names are made unique.

use crate::formats::importers::Pixels;
use crate::sheets::sprites::Animation;

pub struct RawSprites {
    pub frames: Vec<(String, Pixels)>,
    pub animations: Vec<(String, Animation)>,
}
