//! Draws a draw list on the CPU: nearest sampling and straight alpha, as the engine does.

use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::batches::{Batch, DrawList, Quad, to_broken_asset_error};
use super::blend::blend_pixel;
use crate::base::{Error, ResPath, Result};

use crate::formats::importers::{ImportError, Pixels, decode_pixels};
use crate::fs::{FileOpener, Tree};
use crate::project::Project;

const BACKGROUND: [u8; 4] = [0x4b, 0x4b, 0x59, 0xff];
const MAX_SIDE: u32 = 16_384;
/// Textures are decoded about this many pixels at a time, and dropped after their last batch.
const DECODED_PIXEL_BUDGET: u64 = 1 << 22;

impl Project {
    /// Returns the image on the screen. Each texture is decoded once, and only if some of it shows.
    pub fn render(&self, list: &DrawList) -> Result<Pixels> {
        let [width, height] = list.screen;
        if !(1..=MAX_SIDE).contains(&width.max(height)) || width.min(height) == 0 {
            return Err(Error::InvalidWindowSize { width, height, limit: MAX_SIDE });
        }
        let mut screen = Pixels { width, height, rgba: vec![BACKGROUND; width as usize * height as usize] };
        let visible_batches: Vec<&Batch> = list
            .batches
            .iter()
            .filter(|batch| batch.quads.iter().any(|quad| ScreenQuad::new(quad, list).is_visible()))
            .collect();
        let last_batch_indexes: FxHashMap<_, _> =
            visible_batches.iter().enumerate().map(|(index, batch)| (&batch.texture, index)).collect();
        let (tree, progress) = (&self.host.context().tree, &self.host.context().progress);
        progress.begin("drawing", visible_batches.len());
        let (mut textures, mut start) = (FxHashMap::default(), 0);
        let band_height = (height as usize).div_ceil(rayon::current_num_threads() * 2);
        while start < visible_batches.len() {
            let mut pixels = 0;
            let is_within_budget = |batch: &&&Batch| {
                let is_within = pixels < DECODED_PIXEL_BUDGET;
                pixels += u64::from(batch.texture_size[0]) * u64::from(batch.texture_size[1]);
                is_within
            };
            let batches =
                &visible_batches[start..][..visible_batches[start..].iter().take_while(is_within_budget).count()];
            let mut new_textures: Vec<_> =
                batches.iter().map(|batch| &batch.texture).filter(|texture| !textures.contains_key(texture)).collect();
            new_textures.sort_unstable();
            new_textures.dedup();
            textures.extend(
                new_textures
                    .into_par_iter()
                    .map(|texture| Ok((texture, decode_image(tree, texture)?)))
                    .collect::<Result<Vec<_>>>()?,
            );
            screen.rgba.par_chunks_mut(band_height * width as usize).enumerate().for_each(|(band, pixels)| {
                for batch in batches {
                    let texture = &textures[&batch.texture];
                    for quad in &batch.quads {
                        ScreenQuad::new(quad, list).draw(texture, pixels, band * band_height, width as usize);
                    }
                }
            });
            start += batches.len();
            textures.retain(|texture, _| last_batch_indexes[texture] >= start);
            progress.advance(batches.len());
        }
        Ok(screen)
    }
}

pub(crate) fn decode_image(tree: &Tree, image: &ResPath) -> Result<Pixels> {
    let source = FileOpener::new(tree).snapshot(image.as_str()).map_err(ImportError::from);
    source.and_then(|(_, mut source)| decode_pixels(&mut source)).map_err(|cause| to_broken_asset_error(image, &cause))
}

/// A quad on the screen.
struct ScreenQuad<'a> {
    quad: &'a Quad,
    centre: [f64; 2],
    /// The cosine and sine of its rotation, over the zoom.
    inverse_rotation: [f64; 2],
    /// The columns and rows that it may cover.
    bounds: [Range<usize>; 2],
}

impl<'a> ScreenQuad<'a> {
    fn new(quad: &'a Quad, list: &DrawList) -> Self {
        let zoom = f64::from(list.camera.zoom);
        let (sin, cos) = f64::from(quad.rotation).sin_cos();
        let (w, h) = (f64::from(quad.source.w), f64::from(quad.source.h));
        let half_extent =
            [w * cos.abs() + h * sin.abs(), w * sin.abs() + h * cos.abs()].map(|extent| extent * zoom / 2.0);
        let centre = [0, 1].map(|axis| {
            (f64::from(quad.position[axis]) - f64::from(list.camera.position[axis])) * zoom
                + f64::from(list.screen[axis]) / 2.0
        });
        let bounds = [0, 1].map(|axis| {
            (centre[axis] - half_extent[axis]) as usize
                ..((centre[axis] + half_extent[axis]).ceil() as usize).min(list.screen[axis] as usize)
        });
        Self { quad, centre, inverse_rotation: [cos / zoom, sin / zoom], bounds }
    }

    fn is_visible(&self) -> bool {
        self.bounds.iter().all(|range| !range.is_empty())
    }

    /// `band` holds whole rows of the screen, from `top` on.
    fn draw(&self, texture: &Pixels, band: &mut [[u8; 4]], top: usize, width: usize) {
        let (source, [cos, sin]) = (self.quad.source, self.inverse_rotation);
        // The file may have shrunk since its header was read.
        if !self.is_visible() || source.x + source.w > texture.width || source.y + source.h > texture.height {
            return;
        }
        let (w, h) = (f64::from(source.w), f64::from(source.h));
        let tint = Some(self.quad.modulate).filter(|&tint| tint != [1.0; 4]);
        for row in self.bounds[1].start.max(top)..self.bounds[1].end.min(top + band.len() / width) {
            let dy = row as f64 + 0.5 - self.centre[1];
            for (pixel, column) in
                band[(row - top) * width..][self.bounds[0].clone()].iter_mut().zip(self.bounds[0].start as u32..)
            {
                let dx = f64::from(column) + 0.5 - self.centre[0];
                let (u, v) = (dx * cos + dy * sin + w / 2.0, dy * cos - dx * sin + h / 2.0);
                if (0.0..w).contains(&u) && (0.0..h).contains(&v) {
                    let texel = texture.rgba
                        [(source.y + v as u32) as usize * texture.width as usize + (source.x + u as u32) as usize];
                    blend_pixel(
                        pixel,
                        tint.map_or(texel, |tint| {
                            [0, 1, 2, 3].map(|channel| (f32::from(texel[channel]) * tint[channel]).round() as u8)
                        }),
                    );
                }
            }
        }
    }
}
