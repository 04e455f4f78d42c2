//! PNG encoding on all cores. The image is drawn and compressed in bands whose height depends only on its width,
//! so the bytes do not depend on the thread count, and the whole image is never in memory.

use std::ops::Range;

use indexmap::IndexSet;
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;
use zlib_rs::adler32::{adler32, adler32_combine};
use zlib_rs::{Deflate, DeflateFlush, compress_bound};

use crate::formats::importers::Pixels;

const BAND_PIXEL_COUNT: u32 = 1 << 18;
const COMPRESSION_LEVEL: i32 = 2;
/// The filters are compared on one of this many equal parts of each band.
const SAMPLE_DIVISOR: usize = 40;
const ZLIB_HEADER: [u8; 2] = [0x78, 0x5e];

/// At most 256 colours. The first is transparent, for the space between frames.
pub struct Palette(IndexSet<[u8; 4], FxBuildHasher>);

impl Palette {
    /// Returns `None` if `images` have too many colours.
    pub fn from_images(images: &[&Pixels]) -> Option<Self> {
        let mut colors = IndexSet::from_iter([[0; 4]]);
        for run in images.iter().flat_map(|image| image.rgba.chunk_by(PartialEq::eq)) {
            if colors.insert(run[0]) && colors.len() > 256 {
                return None;
            }
        }
        Some(Self(colors))
    }

    fn append_indexes(&self, pixels: &[[u8; 4]], output: &mut Vec<u8>) {
        for run in pixels.chunk_by(PartialEq::eq) {
            let index = self.0.get_index_of(&run[0]).expect("the palette has every colour of the image");
            output.resize(output.len() + run.len(), index as u8);
        }
    }
}

/// The PNG filter types in use. Flat art compresses best unfiltered, and shaded art as differences.
#[derive(Clone, Copy)]
enum Filter {
    None = 0,
    Sub = 1,
    Paeth = 4,
}

struct CompressedBand {
    bytes: Vec<u8>,
    checksum: u32,
    input_length: usize,
}

/// The buffers that one thread reuses.
struct BandEncoder {
    pixels: Vec<[u8; 4]>,
    scanlines: Vec<u8>,
    output: Vec<u8>,
    deflate: Deflate,
}

/// Encodes an image of `size`. `draw_rows` fills a transparent buffer with the given rows.
pub fn encode_png(
    size: [u32; 2],
    palette: Option<&Palette>,
    draw_rows: impl Fn(Range<u32>, &mut [[u8; 4]]) + Sync,
) -> Vec<u8> {
    let [width, height] = size;
    let band_height = BAND_PIXEL_COUNT / width;
    let bands = (0..height.div_ceil(band_height)).into_par_iter().map_init(BandEncoder::new, |encoder, index| {
        let rows = index * band_height..height.min((index + 1) * band_height);
        // A filter reads the row above, which is all zero for the image's first row.
        encoder.pixels.clear();
        encoder.pixels.resize((rows.len() + 1) * width as usize, [0; 4]);
        let offset = if index == 0 { width as usize } else { 0 };
        draw_rows(rows.start.saturating_sub(1)..rows.end, &mut encoder.pixels[offset..]);
        encoder.compress_band(width as usize, palette, rows.end == height)
    });
    let (mut stream, mut checksum) = (ZLIB_HEADER.to_vec(), 1);
    for band in bands.collect::<Vec<_>>() {
        stream.extend(band.bytes);
        checksum = adler32_combine(checksum, band.checksum, band.input_length as u64);
    }
    stream.extend(checksum.to_be_bytes());
    write_chunks(size, palette, &stream).expect("the size is valid, and writing to memory cannot fail")
}

fn write_chunks(size: [u32; 2], palette: Option<&Palette>, stream: &[u8]) -> Result<Vec<u8>, png::EncodingError> {
    let mut bytes = Vec::with_capacity(stream.len() + 2048);
    let mut encoder = png::Encoder::new(&mut bytes, size[0], size[1]);
    encoder.set_color(png::ColorType::Rgba);
    if let Some(Palette(colors)) = palette {
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_palette(colors.iter().flat_map(|color| &color[..3]).copied().collect::<Vec<_>>());
        encoder.set_trns(colors.iter().map(|color| color[3]).collect::<Vec<_>>());
    }
    let mut writer = encoder.write_header()?;
    writer.write_chunk(png::chunk::IDAT, stream)?;
    writer.finish()?;
    Ok(bytes)
}

impl BandEncoder {
    fn new() -> Self {
        let deflate = Deflate::new(COMPRESSION_LEVEL, false, 15);
        Self { pixels: Vec::new(), scanlines: Vec::new(), output: Vec::new(), deflate }
    }

    /// Compresses all rows of `self.pixels` but the first.
    fn compress_band(&mut self, width: usize, palette: Option<&Palette>, is_last: bool) -> CompressedBand {
        let row_count = self.pixels.len() / width - 1;
        if let Some(palette) = palette {
            self.scanlines.clear();
            for row in self.pixels.chunks(width).skip(1) {
                self.scanlines.push(Filter::None as u8);
                palette.append_indexes(row, &mut self.scanlines);
            }
        } else {
            let sample_rows = row_count / 2..row_count / 2 + row_count.div_ceil(SAMPLE_DIVISOR);
            let filter = [Filter::None, Filter::Sub, Filter::Paeth].into_iter().min_by_key(|&filter| {
                self.filter_rows(width, sample_rows.clone(), filter);
                self.compress_scanlines(DeflateFlush::Finish).len()
            });
            self.filter_rows(width, 0..row_count, filter.unwrap_or(Filter::None));
        }
        // A sync flush ends on a byte boundary without ending the stream, so the next band can follow it.
        let bytes =
            self.compress_scanlines(if is_last { DeflateFlush::Finish } else { DeflateFlush::SyncFlush }).to_vec();
        CompressedBand { bytes, checksum: adler32(1, &self.scanlines), input_length: self.scanlines.len() }
    }

    fn filter_rows(&mut self, width: usize, rows: Range<usize>, filter: Filter) {
        self.scanlines.clear();
        for index in rows {
            let (above, row) = self.pixels[index * width..][..2 * width].as_flattened().split_at(4 * width);
            self.scanlines.push(filter as u8);
            let start = self.scanlines.len();
            self.scanlines.extend_from_slice(row);
            let (first_pixel, other_pixels) = self.scanlines[start..].split_at_mut(4);
            match filter {
                Filter::None => {}
                Filter::Sub => {
                    for (byte, &left) in other_pixels.iter_mut().zip(row) {
                        *byte = byte.wrapping_sub(left);
                    }
                }
                Filter::Paeth => {
                    for (byte, &up) in first_pixel.iter_mut().zip(above) {
                        *byte = byte.wrapping_sub(up);
                    }
                    for (((byte, &left), &up), &corner) in other_pixels.iter_mut().zip(row).zip(&above[4..]).zip(above)
                    {
                        *byte = byte.wrapping_sub(predict_paeth(left, up, corner));
                    }
                }
            }
        }
    }

    fn compress_scanlines(&mut self, flush: DeflateFlush) -> &[u8] {
        self.output.resize(self.output.len().max(compress_bound(self.scanlines.len()) + 64), 0);
        self.deflate.reset();
        self.deflate.compress(&self.scanlines, &mut self.output, flush).expect("the output has room for any input");
        &self.output[..self.deflate.total_out() as usize]
    }
}

fn predict_paeth(left: u8, up: u8, corner: u8) -> u8 {
    let (vertical, horizontal) = (i16::from(up) - i16::from(corner), i16::from(left) - i16::from(corner));
    let (left_error, up_error, corner_error) = (vertical.abs(), horizontal.abs(), (vertical + horizontal).abs());
    if left_error <= up_error && left_error <= corner_error {
        left
    } else if up_error <= corner_error {
        up
    } else {
        corner
    }
}
