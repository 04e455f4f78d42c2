//! An image of a sheet with its frames outlined.

use rustc_hash::FxHashSet;

use super::batches::find_sheet;
use super::blend::blend_pixel;
use super::raster::decode_image;
use crate::base::{ResPath, Result};
use crate::db::{Db, files};
use crate::formats::atlas::{NameKind, Rect};
use crate::formats::importers::Pixels;
use crate::formats::path_literal::Role;
use crate::project::{Project, get_valid_frames, list_unused_frames};

const USED_COLOR: [u8; 4] = [0x3d, 0xdc, 0x84, 0xff];
const UNUSED_COLOR: [u8; 4] = [0xff, 0x45, 0x45, 0xff];
const CHECKERS: [[u8; 4]; 2] = [[0x2a, 0x2a, 0x33, 0xff], [0x36, 0x36, 0x40, 0xff]];

impl Project {
    /// An atlas's sheet, enlarged if it is small.
    /// Used frames are outlined in green; unused ones in red, and crossed out.
    pub fn render_frames(&mut self, atlas: &str) -> Result<Pixels> {
        let (path, id) = self.find_file_as(atlas, Role::Atlas)?;
        let db = self.host.get_database_with(Some(&path));
        let frames = get_valid_frames(db, id)?;
        let unused: FxHashSet<_> = list_unused_frames(db, id).into_iter().collect();
        let sheet = decode_image(&db.context().tree, files::get_path(db, find_sheet(db, id)?))?;
        let bounds = Rect { x: 0, y: 0, w: sheet.width, h: sheet.height };
        let scale = (768 / bounds.w.max(bounds.h)).clamp(1, 16);
        let mut output = resample_image(&sheet, bounds, [bounds.w * scale, bounds.h * scale]);
        let mut outlines: Vec<_> = frames
            .names(NameKind::Frame)
            .iter()
            .map(|name| unused.contains(name.as_str()))
            .zip(&frames.rects)
            .collect();
        outlines.sort_by_key(|&(is_unused, _)| is_unused);
        for (is_unused, rect) in outlines {
            draw_outline(&mut output, [rect.x, rect.y, rect.w, rect.h].map(|length| length * scale), is_unused);
        }
        Ok(output)
    }

    /// An image, or a region of it, at about `side` pixels.
    pub(crate) fn thumbnail(&self, image: &ResPath, region: Option<Rect>, side: u32) -> Result<Pixels> {
        let image = decode_image(&self.host.context().tree, image)?;
        let region = region.unwrap_or(Rect { x: 0, y: 0, w: image.width, h: image.height });
        let longest = region.w.max(region.h);
        let scale_length = |length: u32| {
            if longest <= side {
                length * (side / longest)
            } else {
                (u64::from(length) * u64::from(side) / u64::from(longest)).max(1) as u32
            }
        };
        Ok(resample_image(&image, region, [scale_length(region.w), scale_length(region.h)]))
    }
}

/// `region` of `image` at another size, over a checkerboard.
fn resample_image(image: &Pixels, region: Rect, [width, height]: [u32; 2]) -> Pixels {
    let scale_offset = |offset: u32, from: u32, to: u32| (u64::from(offset) * u64::from(to) / u64::from(from)) as usize;
    let sample_pixel = |x: u32, y: u32| {
        let mut pixel = CHECKERS[((x / 8 + y / 8) % 2) as usize];
        let index = (region.y as usize + scale_offset(y, height, region.h)) * image.width as usize
            + region.x as usize
            + scale_offset(x, width, region.w);
        blend_pixel(&mut pixel, image.rgba.get(index).copied().unwrap_or_default());
        pixel
    };
    Pixels { width, height, rgba: (0..height).flat_map(|y| (0..width).map(move |x| sample_pixel(x, y))).collect() }
}

fn draw_outline(image: &mut Pixels, [left, top, w, h]: [u32; 4], is_unused: bool) {
    for step in 0..w.max(h) {
        let [x, y] = [w, h].map(|length| (u64::from(step) * u64::from(length) / u64::from(w.max(h))) as u32);
        // An unused frame also gets both diagonals.
        let points = [(x, 0), (x, h - 1), (0, y), (w - 1, y), (x, y), (w - 1 - x, y)];
        for &(x, y) in &points[..if is_unused { 6 } else { 4 }] {
            if let Some(pixel) = image.rgba.get_mut((top + y) as usize * image.width as usize + (left + x) as usize) {
                *pixel = if is_unused { UNUSED_COLOR } else { USED_COLOR };
            }
        }
    }
}
