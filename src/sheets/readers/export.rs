//! Another packer's output, in terms common to its formats. Cutting it undoes rotation and trimming.

use rayon::prelude::*;

use super::images::strip_png_extension;
use super::raw_sprites::RawSprites;
use crate::base::PackError;
use crate::formats::atlas::Rect;
use crate::formats::importers::Pixels;
use crate::sheets::animations::{Tag, unroll_tag};
use crate::sheets::sprites::{Animation, validate_sizes};

#[derive(Default)]
pub struct Export {
    /// The path of the image, relative to the export.
    pub image_path: Option<String>,
    pub(super) frames: Vec<ExportedFrame>,
    pub(super) tags: Vec<Tag>,
    /// Animations that are lists of frame indexes.
    pub(super) sequences: Vec<(String, Vec<usize>)>,
}

pub(super) struct ExportedFrame {
    pub name: String,
    /// The stored pixels, as they lie on the image.
    pub rect: Rect,
    /// Whether they are stored turned 90° clockwise.
    pub is_rotated: bool,
    /// Where the upright pixels go in the untrimmed frame.
    pub offset: [i64; 2],
    pub untrimmed_size: [u32; 2],
    pub duration: Option<u32>,
}

/// Converts a coordinate of the frame `name`, which exports may write as a float.
pub(super) fn convert_coordinate<T: TryFrom<i64>>(name: &str, value: f64) -> Result<T, PackError> {
    if value.fract() != 0.0 {
        return Err(report_inexact_frame(name, "its coordinates are not whole numbers"));
    }
    T::try_from(value as i64).map_err(|_| report_inexact_frame(name, "its coordinates are out of range"))
}

pub(super) fn report_inexact_frame(name: &str, cause: &'static str) -> PackError {
    PackError::Inexact { subject: format!("frame \"{name}\""), cause }
}

pub fn cut_frames(export: Export, image: &Pixels, default_fps: f64) -> Result<RawSprites, PackError> {
    validate_sizes(export.frames.iter().map(|frame| (frame.name.as_str(), frame.untrimmed_size)))?;
    let durations: Vec<_> = export.frames.iter().map(|frame| frame.duration).collect();
    let mut animations = Vec::new();
    for tag in export.tags {
        let animation = unroll_tag(&tag, &durations, default_fps)?;
        animations.push((tag.name, animation));
    }
    for (name, frames) in export.sequences {
        animations.push((name, Animation { frames, fps: default_fps, is_looping: true }));
    }
    let results: Vec<_> = export.frames.par_iter().map(|frame| cut_frame(frame, image)).collect();
    let names = export.frames.iter().map(|frame| strip_png_extension(&frame.name).to_owned());
    Ok(RawSprites { frames: names.zip(results.into_iter().collect::<Result<Vec<_>, _>>()?).collect(), animations })
}

fn cut_frame(frame: &ExportedFrame, image: &Pixels) -> Result<Pixels, PackError> {
    let ExportedFrame { rect, offset, untrimmed_size: [width, height], .. } = *frame;
    if !image.contains(rect) {
        return Err(report_inexact_frame(&frame.name, "it lies outside the image"));
    }
    let mut pixels = Pixels::new(width, height);
    for (stored_y, row) in image.list_rows(rect).enumerate() {
        for (stored_x, &pixel) in row.iter().enumerate() {
            let (x, y) = if frame.is_rotated { (stored_y, row.len() - 1 - stored_x) } else { (stored_x, stored_y) };
            match pixels.get_pixel_mut(offset[0].saturating_add(x as i64), offset[1].saturating_add(y as i64)) {
                Some(target) => *target = pixel,
                None if pixel[3] == 0 => {}
                None => return Err(report_inexact_frame(&frame.name, "its pixels lie outside its untrimmed size")),
            }
        }
    }
    Ok(pixels)
}
