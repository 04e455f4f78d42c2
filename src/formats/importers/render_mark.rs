//! Marks the PNG files that `render` writes, so that it can tell them from the user's images.

use std::io;

use super::png::encode_pixels;
use crate::formats::digest::Digest;
use crate::formats::pixels::Pixels;

const END_CHUNK: &[u8] = b"\0\0\0\0IEND\xae\x42\x60\x82";

/// Encodes `pixels` as a PNG whose last text chunk holds the digest of all bytes before it.
pub fn encode_render(pixels: &Pixels) -> io::Result<Vec<u8>> {
    let mut bytes = encode_pixels(pixels)?;
    bytes.truncate(bytes.len() - END_CHUNK.len());
    bytes.extend(build_trailer(&bytes));
    Ok(bytes)
}

/// Whether `bytes` came from [`encode_render`]. Image editors keep text chunks, so the digest must still match.
pub fn is_unedited_render(bytes: &[u8]) -> bool {
    let Some(trailer_offset) = bytes.len().checked_sub(build_trailer(&[]).len()) else { return false };
    let (body, trailer) = bytes.split_at(trailer_offset);
    trailer == build_trailer(body)
}

fn build_trailer(body: &[u8]) -> Vec<u8> {
    let text = format!("Software\0pite-assets {}", Digest::from_bytes(body));
    let chunk = [b"tEXt", text.as_bytes()].concat();
    [&(text.len() as u32).to_be_bytes(), &chunk[..], &crc32fast::hash(&chunk).to_be_bytes(), END_CHUNK].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_unedited_renders_are_recognized() {
        let pixels = Pixels { width: 2, height: 1, rgba: vec![[7; 4]; 2] };
        let mut bytes = encode_render(&pixels).unwrap();
        let mut reader = png::Decoder::new(io::Cursor::new(&bytes)).read_info().unwrap();
        reader.finish().unwrap();
        assert_eq!(reader.info().uncompressed_latin1_text[0].keyword, "Software");
        assert!(is_unedited_render(&bytes));
        bytes[45] ^= 1;
        assert!(!is_unedited_render(&bytes));
        assert!(!is_unedited_render(&encode_pixels(&pixels).unwrap()));
    }
}
