//! The layers, cels, palettes, tilesets and tags of a file. Pixels stay compressed until a frame needs them.

use std::sync::Arc;

use aseprite_loader::binary::chunk::{Chunk, parse_chunk};
use aseprite_loader::binary::chunks::cel::CelChunk;
use aseprite_loader::binary::chunks::layer::LayerChunk;
use aseprite_loader::binary::chunks::old_palette::OldPaletteChunk;
use aseprite_loader::binary::chunks::tags::{self, AnimationDirection};
use aseprite_loader::binary::chunks::tileset::TilesetChunk;
use aseprite_loader::binary::color_depth::ColorDepth;
use aseprite_loader::binary::header::{Header, parse_header};
use rustc_hash::FxHashMap;

use crate::base::PackError;
use crate::sheets::animations::{Direction, Tag};

const FRAME_HEADER_LENGTH: usize = 16;
const FRAME_MAGIC: [u8; 2] = 0xf1fa_u16.to_le_bytes();
/// Layer, cel, tags and tileset.
const DRAWING_CHUNK_TYPES: [u16; 4] = [0x2004, 0x2005, 0x2018, 0x2023];
const PALETTE_CHUNK_TYPES: [u16; 3] = [0x0004, 0x0011, 0x2019];

pub type Palette = [[u8; 4]; 256];

pub struct Document<'a> {
    pub header: Header,
    /// From the bottom up. A group comes before its children.
    pub layers: Vec<LayerChunk<'a>>,
    pub frames: Vec<Frame<'a>>,
    pub tilesets: FxHashMap<u32, TilesetChunk<'a>>,
    pub tags: Vec<Tag>,
}

pub struct Frame<'a> {
    pub duration: u16,
    /// By layer index.
    pub cels: FxHashMap<usize, CelChunk<'a>>,
    pub palette: Arc<Palette>,
}

pub fn report_malformed(cause: impl Into<String>) -> PackError {
    PackError::Malformed { format: "Aseprite file", cause: cause.into() }
}

pub fn parse_document(bytes: &[u8]) -> Result<Document<'_>, PackError> {
    let (mut rest, header) = parse_header(bytes).map_err(|_| report_malformed("its header is missing or damaged"))?;
    let (frame_count, is_indexed) = (header.frames, header.color_depth == ColorDepth::Indexed);
    let mut document =
        Document { header, layers: Vec::new(), frames: Vec::new(), tilesets: FxHashMap::default(), tags: Vec::new() };
    let (mut palette, mut has_new_palette) = (Arc::new([[0; 4]; 256]), false);
    for _ in 0..frame_count {
        let (frame_header, mut chunks) = split_record(&mut rest, FRAME_HEADER_LENGTH)?.split_at(FRAME_HEADER_LENGTH);
        if frame_header[4..6] != FRAME_MAGIC {
            return Err(report_malformed("a frame header is damaged"));
        }
        let mut cels = FxHashMap::default();
        while !chunks.is_empty() {
            let chunk = split_record(&mut chunks, 6)?;
            // The parser rejects some valid chunks, such as a long palette, so it gets only those that affect pixels.
            let chunk_type = u16::from_le_bytes([chunk[4], chunk[5]]);
            if !(DRAWING_CHUNK_TYPES.contains(&chunk_type) || (is_indexed && PALETTE_CHUNK_TYPES.contains(&chunk_type)))
            {
                continue;
            }
            let report = |_| report_malformed(format!("a chunk of type {chunk_type:#06x} is damaged or unsupported"));
            match parse_chunk(chunk).map_err(report)?.1 {
                Chunk::Layer(layer) => document.layers.push(layer),
                Chunk::Cel(cel) => _ = cels.insert(cel.layer_index.into(), cel),
                Chunk::Tileset(tileset) => _ = document.tilesets.insert(tileset.id, tileset),
                Chunk::Tags(chunk) => document.tags = chunk.tags.iter().map(convert_tag).collect::<Result<_, _>>()?,
                Chunk::Palette(chunk) => {
                    has_new_palette = true;
                    for (index, entry) in chunk.indices.zip(chunk.entries) {
                        let color = entry.color;
                        Arc::make_mut(&mut palette)[usize::from(index)] =
                            [color.red, color.green, color.blue, color.alpha];
                    }
                }
                Chunk::Palette0004(chunk) if !has_new_palette => {
                    apply_old_palette(&chunk, Arc::make_mut(&mut palette), |value| value)
                }
                Chunk::Palette0011(chunk) if !has_new_palette => {
                    apply_old_palette(&chunk, Arc::make_mut(&mut palette), |six_bits| six_bits << 2 | six_bits >> 4);
                }
                _ => {}
            }
        }
        let duration = u16::from_le_bytes([frame_header[8], frame_header[9]]);
        document.frames.push(Frame { duration, cels, palette: palette.clone() });
    }
    Ok(document)
}

/// Removes from `bytes` one record that starts with its own length, which must be at least `min_length`.
fn split_record<'a>(bytes: &mut &'a [u8], min_length: usize) -> Result<&'a [u8], PackError> {
    let length = bytes.first_chunk().map(|&length| u32::from_le_bytes(length) as usize);
    let record = length.filter(|&length| length >= min_length).and_then(|length| bytes.split_off(..length));
    record.ok_or_else(|| report_malformed("it is truncated"))
}

fn apply_old_palette(chunk: &OldPaletteChunk, palette: &mut Palette, scale_channel: fn(u8) -> u8) {
    let mut index = 0;
    for packet in &chunk.packets {
        index += usize::from(packet.entries_to_skip);
        for (entry, color) in palette.iter_mut().skip(index).zip(&packet.colors) {
            *entry = [scale_channel(color.red), scale_channel(color.green), scale_channel(color.blue), 255];
        }
        index += packet.colors.len();
    }
}

fn convert_tag(tag: &tags::Tag<'_>) -> Result<Tag, PackError> {
    let direction = match tag.animation_direction {
        AnimationDirection::Forward => Direction::Forward,
        AnimationDirection::Reverse => Direction::Reverse,
        AnimationDirection::PingPong => Direction::Pingpong,
        AnimationDirection::PingPongReverse => Direction::PingpongReverse,
        AnimationDirection::Unknown(_) => {
            return Err(report_malformed(format!("tag \"{}\" has an unknown direction", tag.name)));
        }
    };
    let (from, to) = (usize::from(*tag.frames.start()), usize::from(*tag.frames.end()));
    let pass_count = (tag.animation_repeat > 0).then_some(tag.animation_repeat.into());
    Ok(Tag { name: tag.name.to_owned(), from, to, direction, pass_count })
}
