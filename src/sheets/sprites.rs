//! What a reader produces: named frames and animations, within the limits of one sheet.

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::PackError;
use crate::formats::engine::{MAX_TEXTURE_SIDE, is_hex_color};
use crate::formats::importers::Pixels;

pub const MAX_SIDE: u32 = MAX_TEXTURE_SIDE;
pub const MAX_FRAME_COUNT: usize = 1 << 18;
/// Four full sheets, since duplicates are merged only after they are decoded.
pub const MAX_PIXEL_COUNT: u64 = 4 * MAX_SIDE as u64 * MAX_SIDE as u64;

#[derive(Debug, Default)]
pub struct Sprites {
    /// In source order.
    pub frames: IndexMap<String, Pixels>,
    pub animations: IndexMap<String, Animation>,
}

#[derive(Debug, PartialEq)]
pub struct Animation {
    /// Indexes into the frames.
    pub frames: Vec<usize>,
    pub fps: f64,
    pub is_looping: bool,
}

/// Rejects frames that cannot fit one sheet, given their names and sizes, before any is decoded.
pub fn validate_sizes<'a>(frames: impl ExactSizeIterator<Item = (&'a str, [u32; 2])>) -> Result<(), PackError> {
    if frames.len() > MAX_FRAME_COUNT {
        return Err(PackError::TooManyFrames { limit: MAX_FRAME_COUNT });
    }
    let mut pixel_count = 0;
    for (name, [width, height]) in frames {
        if width.min(height) == 0 || width.max(height) > MAX_SIDE {
            return Err(PackError::InvalidFrameSize { name: name.to_owned(), width, height, limit: MAX_SIDE });
        }
        pixel_count += u64::from(width * height);
    }
    if pixel_count > MAX_PIXEL_COUNT { Err(PackError::SheetTooLarge { limit: MAX_SIDE }) } else { Ok(()) }
}

/// Pairs each value with a name that is unique and that the engine reads as a name. `prefix` goes before a name that
/// would be read as a colour, and replaces an empty one. A repeated name gets a number.
pub fn assign_names<T>(entries: Vec<(String, T)>, prefix: &str) -> IndexMap<String, T> {
    let source_names: FxHashSet<String> = entries.iter().map(|(name, _)| name.clone()).collect();
    let mut last_numbers: FxHashMap<String, usize> = FxHashMap::default();
    let mut named_values = IndexMap::with_capacity(entries.len());
    for (source_name, value) in entries {
        let base_name = if source_name.is_empty() { prefix } else { &source_name };
        let base_name = if is_hex_color(base_name) { format!("{prefix}_{base_name}") } else { base_name.to_owned() };
        let mut name = base_name.clone();
        while named_values.contains_key(&name) || (name != source_name && source_names.contains(&name)) {
            let number = last_numbers.entry(base_name.clone()).or_insert(1);
            *number += 1;
            name = format!("{base_name}_{number}");
        }
        named_values.insert(name, value);
    }
    named_values
}
