//! Plain PNGs: a directory of them, or one that is cut into a grid.

use std::io::Cursor;

use rayon::prelude::*;

use super::raw_sprites::RawSprites;
use crate::base::{PackError, path};
use crate::formats::atlas::Rect;
use crate::formats::importers::{ImportError, Pixels, decode_pixels, read_png_size};
use crate::sheets::options::Grid;
use crate::sheets::sprites::{MAX_FRAME_COUNT, validate_sizes};

pub fn decode_image(name: &str, bytes: &[u8]) -> Result<Pixels, PackError> {
    decode_pixels(&mut Cursor::new(bytes)).map_err(|error| report_broken_image(name, error))
}

fn report_broken_image(name: &str, error: ImportError) -> PackError {
    PackError::BrokenImage { name: name.to_owned(), cause: error.to_string() }
}

pub fn strip_png_extension(name: &str) -> &str {
    path::strip_suffix_ignore_case(name, ".png").unwrap_or(name)
}

pub fn read_directory(mut files: Vec<(String, Vec<u8>)>) -> Result<RawSprites, PackError> {
    files.sort_by(|a, b| natord::compare(&a.0, &b.0).then(a.0.cmp(&b.0)));
    let mut sizes = Vec::with_capacity(files.len());
    for (name, bytes) in &files {
        let size = read_png_size(&mut Cursor::new(bytes)).map_err(|error| report_broken_image(name, error))?;
        sizes.push((strip_png_extension(name), size.into()));
    }
    validate_sizes(sizes.into_iter())?;
    let decode_file =
        |(name, bytes): (String, Vec<u8>)| Ok((strip_png_extension(&name).to_owned(), decode_image(&name, &bytes)?));
    // Collecting twice reports the first broken file, whichever thread fails first.
    let results: Vec<_> = files.into_par_iter().map(decode_file).collect();
    Ok(RawSprites { frames: results.into_iter().collect::<Result<_, PackError>>()?, animations: Vec::new() })
}

pub fn read_grid(bytes: &[u8], grid: Grid, prefix: &str) -> Result<RawSprites, PackError> {
    if grid.width == 0 || grid.height == 0 {
        return Err(PackError::InvalidGrid);
    }
    validate_sizes([(prefix, [grid.width, grid.height])].into_iter())?;
    let image = decode_image("of the grid", bytes)?;
    let list_offsets = |image_side: u32, cell_side: u32| {
        (grid.margin..(image_side + 1).saturating_sub(cell_side))
            .step_by(cell_side.saturating_add(grid.spacing) as usize)
    };
    let (columns, rows) = (list_offsets(image.width, grid.width), list_offsets(image.height, grid.height));
    let mut frames = Vec::new();
    for (index, (x, y)) in rows.flat_map(|y| columns.clone().map(move |x| (x, y))).enumerate() {
        let rect = Rect { x, y, w: grid.width, h: grid.height };
        if !image.is_transparent(rect) {
            frames.push((format!("{prefix}_{index}"), image.crop(rect)));
        }
        if frames.len() > MAX_FRAME_COUNT {
            return Err(PackError::TooManyFrames { limit: MAX_FRAME_COUNT });
        }
    }
    Ok(RawSprites { frames, animations: Vec::new() })
}
