//! Draws the visible layers of each frame.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use aseprite_loader::binary::blend_mode::BlendMode;
use aseprite_loader::binary::chunks::cel::{CelChunk, CelContent};
use aseprite_loader::binary::chunks::layer::{LayerChunk, LayerFlags, LayerType};
use aseprite_loader::binary::color_depth::ColorDepth;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use zlib_rs::{InflateConfig, ReturnCode, decompress_slice};

use super::blend::{blend_pixel, multiply};
use super::document::{Document, Frame, parse_document, report_malformed};
use crate::base::PackError;
use crate::formats::importers::Pixels;
use crate::sheets::animations::{DEFAULT_FPS, unroll_tag};
use crate::sheets::readers::raw_sprites::RawSprites;
use crate::sheets::sprites::{MAX_PIXEL_COUNT, MAX_SIDE, validate_sizes};

const HEADER_HAS_LAYER_OPACITY: u32 = 1;
const HEADER_HAS_GROUP_BLENDING: u32 = 2;
/// `LayerFlags::REFERENCE` has the wrong value.
const LAYER_IS_REFERENCE: u16 = 64;
const MAX_GROUP_DEPTH: u16 = 32;
/// Deflate cannot expand its input by more than this.
const MAX_COMPRESSION_RATIO: u64 = 1032;

pub fn read_file(bytes: &[u8], prefix: &str) -> Result<RawSprites, PackError> {
    let document = parse_document(bytes)?;
    let pixel_size =
        document.header.color_depth.pixel_size().ok_or_else(|| report_malformed("its colour depth is unknown"))?;
    let size = [document.header.width, document.header.height].map(u32::from);
    validate_sizes(document.frames.iter().map(|_| (prefix, size)))?;
    let durations: Vec<_> = document.frames.iter().map(|frame| Some(frame.duration.into())).collect();
    let mut animations = Vec::new();
    for tag in &document.tags {
        animations.push((tag.name.clone(), unroll_tag(tag, &durations, DEFAULT_FPS)?));
    }
    let tile_pixels = document.tilesets.keys().map(|&id| (id, OnceLock::new())).collect();
    let compositor = Compositor { document: &document, size, pixel_size, tile_pixels };
    let all_layers = 0..document.layers.len();
    let results: Vec<_> =
        document.frames.par_iter().map(|frame| compositor.draw_layers(frame, all_layers.clone())).collect();
    let mut frames = Vec::new();
    for (index, result) in results.into_iter().enumerate() {
        frames.push((format!("{prefix}_{index}"), result?));
    }
    Ok(RawSprites { frames, animations })
}

struct Compositor<'a> {
    document: &'a Document<'a>,
    size: [u32; 2],
    /// In bytes.
    pixel_size: usize,
    /// The decompressed pixels of each tileset, by id.
    tile_pixels: FxHashMap<u32, OnceLock<Result<Vec<u8>, PackError>>>,
}

enum Drawable<'a> {
    Cel(&'a CelChunk<'a>),
    /// A group that is composited by itself, with the indexes of its descendants.
    Group(Range<usize>),
}

impl<'a> Compositor<'a> {
    fn draw_layers(&self, frame: &'a Frame<'a>, layer_indexes: Range<usize>) -> Result<Pixels, PackError> {
        let mut canvas = Pixels::new(self.size[0], self.size[1]);
        for (layer, drawable) in self.list_drawables(frame, layer_indexes) {
            if let BlendMode::Unknown(_) = layer.blend_mode {
                return Err(report_inexact_layer(layer, "its blend mode is unknown"));
            }
            let has_opacity = self.document.header.flags & HEADER_HAS_LAYER_OPACITY != 0;
            let opacity = if has_opacity { layer.opacity } else { u8::MAX };
            match drawable {
                Drawable::Cel(cel) => self.draw_cel(&mut canvas, frame, layer, cel, multiply(opacity, cel.opacity))?,
                Drawable::Group(_) if layer.child_level >= MAX_GROUP_DEPTH => {
                    return Err(report_inexact_layer(layer, "its groups are nested more than 32 deep"));
                }
                Drawable::Group(descendants) => {
                    for (target, pixel) in canvas.rgba.iter_mut().zip(self.draw_layers(frame, descendants)?.rgba) {
                        *target = blend_pixel(layer.blend_mode, *target, pixel, opacity);
                    }
                }
            }
        }
        Ok(canvas)
    }

    /// Returns what is visible among `layer_indexes`, from the bottom up.
    fn list_drawables(
        &self,
        frame: &'a Frame<'a>,
        layer_indexes: Range<usize>,
    ) -> Vec<(&'a LayerChunk<'a>, Drawable<'a>)> {
        let layers = &self.document.layers[..layer_indexes.end];
        let has_group_blending = self.document.header.flags & HEADER_HAS_GROUP_BLENDING != 0;
        let (mut drawables, mut index) = (Vec::new(), layer_indexes.start);
        while let Some(layer) = layers.get(index) {
            let is_visible = layer.flags.contains(LayerFlags::VISIBLE) && layer.flags.bits() & LAYER_IS_REFERENCE == 0;
            let mut next_index = index + 1;
            if layer.layer_type == LayerType::Group && (has_group_blending || !is_visible) {
                next_index +=
                    layers[next_index..].iter().take_while(|child| child.child_level > layer.child_level).count();
                if is_visible {
                    drawables.push(((index as i64, 0), layer, Drawable::Group(index + 1..next_index)));
                }
            } else if is_visible && let Some(cel) = frame.cels.get(&index) {
                drawables.push(((index as i64 + i64::from(cel.z_index), cel.z_index), layer, Drawable::Cel(cel)));
            }
            index = next_index;
        }
        drawables.sort_by_key(|&(order, ..)| order);
        drawables.into_iter().map(|(_, layer, drawable)| (layer, drawable)).collect()
    }

    fn draw_cel(
        &self,
        canvas: &mut Pixels,
        frame: &Frame<'_>,
        layer: &LayerChunk<'_>,
        cel: &CelChunk<'_>,
        opacity: u8,
    ) -> Result<(), PackError> {
        let mut content = &cel.content;
        if let CelContent::LinkedCel { frame_position } = *content
            && let Some(source_frame) = self.document.frames.get(usize::from(frame_position))
            && let Some(source_cel) = source_frame.cels.get(&usize::from(cel.layer_index))
        {
            content = &source_cel.content;
        }
        let mut draw_pixel = |x: usize, y: usize, bytes: &[u8]| {
            if let Some(target) = canvas.get_pixel_mut(i64::from(cel.x) + x as i64, i64::from(cel.y) + y as i64) {
                *target = blend_pixel(layer.blend_mode, *target, self.decode_pixel(frame, layer, bytes), opacity);
            }
        };
        match content {
            CelContent::Image(image) => {
                let length = u64::from(image.width) * u64::from(image.height) * self.pixel_size as u64;
                let bytes = if image.compressed {
                    Cow::Owned(decompress(image.data, length)?)
                } else {
                    image.data.get(..length as usize).ok_or_else(|| report_malformed("a cel is truncated"))?.into()
                };
                let width = usize::from(image.width);
                for (index, pixel) in bytes.chunks(self.pixel_size).enumerate() {
                    draw_pixel(index % width, index / width, pixel);
                }
                Ok(())
            }
            _ => self.draw_tiles(layer, cel, content, draw_pixel),
        }
    }

    fn draw_tiles(
        &self,
        layer: &LayerChunk<'_>,
        cel: &CelChunk<'_>,
        content: &CelContent<'_>,
        mut draw_pixel: impl FnMut(usize, usize, &[u8]),
    ) -> Result<(), PackError> {
        // The parser has the names of the first two flip masks exchanged.
        let &CelContent::CompressedTilemap {
            width: column_count,
            height: row_count,
            bits_per_tile: 32,
            bitmask_tile_id: id_mask,
            bitmask_y_flip: x_flip_mask,
            bitmask_x_flip: y_flip_mask,
            bitmask_diagonal_flip: diagonal_flip_mask,
            data,
        } = content
        else {
            return Err(report_inexact_layer(layer, "a cel has an unknown type or a broken link"));
        };
        let tileset = layer.tileset_index.and_then(|id| self.document.tilesets.get(&id));
        let Some((tileset, compressed_tiles)) = tileset.and_then(|tileset| Some((tileset, tileset.tiles.as_ref()?)))
        else {
            return Err(report_inexact_layer(layer, "its tileset is not stored in this file"));
        };
        let (width, height) = (usize::from(tileset.width), usize::from(tileset.height));
        let tile_length = width * height * self.pixel_size;
        let tileset_length = (tile_length as u64).saturating_mul(tileset.number_of_tiles.into());
        let tile_pixels =
            self.tile_pixels[&tileset.id].get_or_init(|| decompress(compressed_tiles.data, tileset_length));
        let tile_pixels = tile_pixels.as_ref().map_err(Clone::clone)?;

        let entries = decompress(data, 4 * u64::from(column_count) * u64::from(row_count))?;
        let is_on_canvas = |origin: i16, offset: usize, length: usize, canvas_length: u32| {
            (1 - length as i64..canvas_length.into()).contains(&(i64::from(origin) + offset as i64))
        };
        for (index, entry) in entries.as_chunks().0.iter().map(|&entry| u32::from_le_bytes(entry)).enumerate() {
            let (left, top) = (index % usize::from(column_count) * width, index / usize::from(column_count) * height);
            if entry & id_mask >= tileset.number_of_tiles
                || !is_on_canvas(cel.x, left, width, self.size[0])
                || !is_on_canvas(cel.y, top, height, self.size[1])
            {
                continue;
            }
            let is_transposed = entry & diagonal_flip_mask != 0;
            if is_transposed && width != height {
                return Err(report_inexact_layer(layer, "a tile that is not square is flipped diagonally"));
            }
            let tile = &tile_pixels[(entry & id_mask) as usize * tile_length..][..tile_length];
            for (pixel_index, pixel) in tile.chunks(self.pixel_size).enumerate() {
                let (x, y) = (pixel_index % width, pixel_index / width);
                let (x, y) = if is_transposed { (y, x) } else { (x, y) };
                let x = if entry & x_flip_mask == 0 { x } else { width - 1 - x };
                let y = if entry & y_flip_mask == 0 { y } else { height - 1 - y };
                draw_pixel(left + x, top + y, pixel);
            }
        }
        Ok(())
    }

    fn decode_pixel(&self, frame: &Frame<'_>, layer: &LayerChunk<'_>, bytes: &[u8]) -> [u8; 4] {
        let header = &self.document.header;
        match header.color_depth {
            ColorDepth::Grayscale => [bytes[0], bytes[0], bytes[0], bytes[1]],
            ColorDepth::Indexed
                if bytes[0] == header.transparent_index && !layer.flags.contains(LayerFlags::BACKGROUND) =>
            {
                [0; 4]
            }
            ColorDepth::Indexed => frame.palette[usize::from(bytes[0])],
            _ => [bytes[0], bytes[1], bytes[2], bytes[3]],
        }
    }
}

fn report_inexact_layer(layer: &LayerChunk<'_>, cause: &'static str) -> PackError {
    PackError::Inexact { subject: format!("layer \"{}\"", layer.name), cause }
}

/// Decompresses a zlib stream that must hold exactly `length` bytes.
fn decompress(stream: &[u8], length: u64) -> Result<Vec<u8>, PackError> {
    if length > MAX_PIXEL_COUNT {
        return Err(PackError::SheetTooLarge { limit: MAX_SIDE });
    }
    if length <= stream.len() as u64 * MAX_COMPRESSION_RATIO {
        let mut bytes = vec![0; length as usize];
        let (output, code) = decompress_slice(&mut bytes, stream, InflateConfig::default());
        if code == ReturnCode::Ok && output.len() as u64 == length {
            return Ok(bytes);
        }
    }
    Err(report_malformed("its compressed pixels are damaged"))
}
