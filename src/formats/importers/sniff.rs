//! Detects the actual format of a file whose content does not match its extension.

use super::importer::{ImportError, Source};

pub const LFS_POINTER: &str = "version https://git-lfs";

const KNOWN_SIGNATURES: [(usize, &[u8], &str); 17] = [
    (0, b"\x89PNG", "a PNG image"),
    (0, b"\xff\xd8\xff", "a JPEG image"),
    (0, b"GIF8", "a GIF image"),
    (0, b"BM", "a BMP image"),
    (0, b"8BPS", "a Photoshop document"),
    (8, b"WEBP", "a WebP image"),
    (8, b"WAVE", "a WAV sound"),
    (8, b"AVI ", "an AVI video"),
    (8, b"AIF", "an AIFF sound"),
    (4, b"ftyp", "an MP4, M4A or AVIF file"),
    (0, b"OggS", "an Ogg sound"),
    (0, b"fLaC", "a FLAC sound"),
    (0, b"ID3", "an MP3 sound"),
    (0, b"\xff\xfb", "an MP3 sound"),
    (0, b"PK\x03\x04", "a ZIP archive"),
    (0, b"<!DOCTYPE", "a web page"),
    (0, b"<", "an HTML or SVG document"),
];

/// Fails unless `source` starts with `signature`. The error says why it is not in `format`.
pub fn check_signature(source: &mut dyn Source, signature: &[u8], format: &str) -> Result<(), ImportError> {
    match source.fill_buf()? {
        header if header.starts_with(signature) => Ok(()),
        header if !header.is_empty() && signature.starts_with(header) => Err("the file is cut short".into()),
        header => Err(report_wrong_format(header, format)),
    }
}

/// Whether `header` shows that the file is none of the compressed sounds that the engine plays.
pub fn is_other_than_sound(header: &[u8]) -> bool {
    let is_sound = |description: &str| ["Ogg", "FLAC", "MP3"].iter().any(|format| description.contains(format));
    let mut other_formats = KNOWN_SIGNATURES.iter().filter(|&&(.., description)| !is_sound(description));
    header.starts_with(LFS_POINTER.as_bytes())
        || other_formats.any(|&(offset, bytes, _)| header.get(offset..).is_some_and(|rest| rest.starts_with(bytes)))
}

pub fn report_wrong_format(header: &[u8], format: &str) -> ImportError {
    let has_bytes = |offset: usize, bytes: &[u8]| header.get(offset..).is_some_and(|rest| rest.starts_with(bytes));
    let signature = KNOWN_SIGNATURES
        .iter()
        .find(|&&(offset, bytes, actual_format)| has_bytes(offset, bytes) && !actual_format.contains(format));
    ImportError::Invalid(match signature {
        _ if header.is_empty() => "the file is empty".to_owned(),
        _ if has_bytes(0, LFS_POINTER.as_bytes()) => return ImportError::LfsPointer,
        Some((_, _, actual_format)) => format!("the file is really {actual_format}, not {format}"),
        None => format!("the file does not start with the {format} signature"),
    })
}
