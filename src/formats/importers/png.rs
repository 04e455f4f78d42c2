//! PNG: as an asset, and as pixels for drawing.

use std::io::{self, SeekFrom};

use png::{ColorType, Decoder, DecodingError, Limits, Reader, Transformations};

use super::importer::{Depth, ImportError, Importer, Media, Source};
use super::sniff;
use crate::base::MediaKind;
use crate::formats::pixels::Pixels;

const SIGNATURE: &[u8] = b"\x89PNG\r\n\x1a\n";
/// 16,384 pixels square: the most that graphics cards commonly take, and 1 GiB once decoded.
const MAX_PIXELS: u64 = 1 << 28;

pub struct Png;

impl Importer for Png {
    fn match_ext(&self, extension: &str) -> bool {
        extension == "png"
    }

    fn kind(&self) -> MediaKind {
        MediaKind::Image
    }

    fn import(&self, source: &mut dyn Source, depth: Depth) -> Result<Media, ImportError> {
        let (width, height) = read_png_size(source)?;
        if depth >= Depth::Import {
            validate_chunks(source)?;
        }
        if depth == Depth::Full {
            let mut reader = create_reader(source)?;
            while reader.next_row()?.is_some() {}
        }
        Ok(Media::Image { width, height })
    }
}

impl From<DecodingError> for ImportError {
    fn from(error: DecodingError) -> Self {
        match error {
            DecodingError::IoError(error) => error.into(),
            _ => Self::Invalid(format!("the PNG is damaged: {error}")),
        }
    }
}

pub fn read_png_size(source: &mut dyn Source) -> Result<(u32, u32), ImportError> {
    sniff::check_signature(source, SIGNATURE, "PNG")?;
    if source.fill_buf()?.get(12..16) == Some(b"CgBI") {
        return Err("the file is Apple's CgBI variant of PNG, which the engine cannot read".into());
    }
    let (width, height) = match read_common_size(source.fill_buf()?) {
        Some(size) => size,
        None => Decoder::new(source).read_header_info()?.size(),
    };
    if u64::from(width) * u64::from(height) > MAX_PIXELS {
        return Err(ImportError::Invalid(format!(
            "the PNG claims {width}x{height} pixels, more than the limit of 16384x16384"
        )));
    }
    Ok((width, height))
}

/// Returns the size in a valid header of 8 bits a channel. Making a decoder would cost more than the rest of the file's check.
fn read_common_size(header: &[u8]) -> Option<(u32, u32)> {
    let read_u32 = |offset: usize| Some(u32::from_be_bytes(*header.get(offset..)?.first_chunk()?));
    let (chunk, size) = (header.get(12..29)?, (read_u32(16)?, read_u32(20)?));
    let is_common = matches!(chunk, [b'I', b'H', b'D', b'R', .., 8, 0 | 2 | 3 | 4 | 6, 0, 0, 0 | 1]);
    (is_common && read_u32(8)? == 13 && read_u32(29)? == crc32fast::hash(chunk) && size.0 > 0 && size.1 > 0)
        .then_some(size)
}

/// Follows the chunks' lengths to the end marker, without reading their content.
fn validate_chunks(source: &mut dyn Source) -> Result<(), ImportError> {
    source.seek(SeekFrom::Start(SIGNATURE.len() as u64))?;
    let mut has_pixels = false;
    loop {
        let mut header = [[0; 4]; 2];
        source.read_exact(header.as_flattened_mut())?;
        match &header[1] {
            b"IEND" if has_pixels => return Ok(source.read_exact(&mut [0; 4])?),
            b"IEND" => return Err("the PNG has no pixel data".into()),
            kind if !kind.iter().all(u8::is_ascii_alphabetic) => {
                return Err("the PNG is damaged between two chunks".into());
            }
            kind => has_pixels |= kind == b"IDAT",
        }
        source.seek_relative(i64::from(u32::from_be_bytes(header[0])) + 4)?;
    }
}

fn create_reader(source: &mut dyn Source) -> Result<Reader<&mut dyn Source>, ImportError> {
    source.rewind()?;
    let mut decoder = Decoder::new_with_limits(source, Limits { bytes: 256 << 20 });
    decoder.set_transformations(Transformations::normalize_to_color8() | Transformations::ALPHA);
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    Ok(decoder.read_info()?)
}

pub fn decode_pixels(source: &mut dyn Source) -> Result<Pixels, ImportError> {
    let (width, height) = read_png_size(source)?;
    let mut reader = create_reader(source)?;
    let mut rgba = vec![[0; 4]; width as usize * height as usize];
    let bytes = rgba.as_flattened_mut();
    if reader.next_frame(bytes)?.color_type == ColorType::GrayscaleAlpha {
        // Widened in place, from the end, so that no pair is overwritten before it is read.
        for pixel in (0..bytes.len() / 4).rev() {
            let (gray, alpha) = (bytes[2 * pixel], bytes[2 * pixel + 1]);
            bytes[4 * pixel..][..4].copy_from_slice(&[gray, gray, gray, alpha]);
        }
    }
    Ok(Pixels { width, height, rgba })
}

pub fn encode_pixels(pixels: &Pixels) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, pixels.width, pixels.height);
    encoder.set_color(ColorType::Rgba);
    encoder.set_compression(png::Compression::Fast);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixels.rgba.as_flattened())?;
    writer.finish()?;
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decoder_accepts_every_header_that_fast_path_accepts() {
        let valid_bytes = encode_pixels(&Pixels { width: 3, height: 2, rgba: vec![[0; 4]; 6] }).unwrap();
        let mut accepted_count = 0;
        for (offset, byte, updates_checksum) in
            (8..33).flat_map(|offset| (0..=17).map(move |byte| (offset, byte, byte != 17)))
        {
            let mut bytes = valid_bytes.clone();
            bytes[offset] = byte;
            let checksum = crc32fast::hash(&bytes[12..29]).to_be_bytes();
            if updates_checksum {
                bytes[29..33].copy_from_slice(&checksum);
            }
            let Some(size) = read_common_size(&bytes) else { continue };
            assert_eq!(Decoder::new(io::Cursor::new(bytes)).read_header_info().unwrap().size(), size);
            accepted_count += 1;
        }
        assert!(accepted_count > 100, "{accepted_count}");
    }
}
