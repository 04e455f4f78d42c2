//! Draws frames into one image.

use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_128;

use super::encoder::{Palette, encode_png};
use super::packer::pack_rectangles;
use super::sprites::{MAX_SIDE, Sprites};
use crate::base::PackError;
use crate::formats::atlas::Rect;
use crate::formats::importers::Pixels;

pub struct Sheet {
    pub size: [u32; 2],
    /// In the order of the frames. Identical frames have the same rectangle.
    pub rects: Vec<Rect>,
    pub png: Vec<u8>,
}

pub fn build_sheet(sprites: &Sprites) -> Result<Sheet, PackError> {
    let frames: Vec<_> = sprites.frames.values().collect();
    let keys: Vec<_> = frames.par_iter().map(|frame| (frame.width, xxh3_128(frame.rgba.as_flattened()))).collect();
    let (mut images, mut indexes_by_key, mut image_indexes) = (Vec::new(), FxHashMap::default(), Vec::new());
    for (frame, key) in frames.into_iter().zip(keys) {
        image_indexes.push(*indexes_by_key.entry(key).or_insert_with(|| {
            images.push(frame);
            images.len() - 1
        }));
    }
    let sizes: Vec<_> = images.iter().map(|image| [image.width, image.height]).collect();
    let (layout, palette) = rayon::join(|| pack_rectangles(&sizes), || Palette::from_images(&images));
    let layout = layout.ok_or(PackError::SheetTooLarge { limit: MAX_SIDE })?;
    let png = encode_png(layout.size, palette.as_ref(), |rows, pixels| {
        for (image, &rect) in images.iter().zip(&layout.rects) {
            draw_extruded(image, rect, rows.clone(), layout.size[0] as usize, pixels);
        }
    });
    Ok(Sheet { size: layout.size, rects: image_indexes.into_iter().map(|index| layout.rects[index]).collect(), png })
}

/// Draws `image` at `rect` into `pixels`, which holds the sheet's `rows`. Its edges are repeated one pixel outward,
/// so that filtering never samples a neighbour.
fn draw_extruded(image: &Pixels, rect: Rect, rows: Range<u32>, sheet_width: usize, pixels: &mut [[u8; 4]]) {
    let (x, width) = (rect.x as usize, rect.w as usize);
    for y in rect.y.saturating_sub(1).max(rows.start)..(rect.y + rect.h + 1).min(rows.end) {
        let source_y = y.saturating_sub(rect.y).min(rect.h - 1);
        let source_row = &image.rgba[source_y as usize * width..][..width];
        let row = &mut pixels[(y - rows.start) as usize * sheet_width..][..sheet_width];
        row[x..x + width].copy_from_slice(source_row);
        row[x.saturating_sub(1)] = source_row[0];
        row[(x + width).min(sheet_width - 1)] = source_row[width - 1];
    }
}
