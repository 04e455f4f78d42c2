//! Recognises the usual start of each compressed sound from its framing, which is far cheaper than to decode it.
//!
//! `false` proves nothing: the decoder then decides.

use std::io::{self, Read, SeekFrom};

use symphonia::core::checksum::Crc32;
use symphonia::core::io::Monitor;

use super::importer::Source;

const VORBIS_HEADER_PACKET_COUNT: usize = 3;

/// Whether intact pages hold the Vorbis headers and one packet of audio.
pub fn has_vorbis_start(source: &mut dyn Source) -> io::Result<bool> {
    let (mut packet_count, mut page) = (0, Vec::new());
    while packet_count <= VORBIS_HEADER_PACKET_COUNT {
        let mut header: [u8; 27] = read_array(source)?;
        let mut segment_lengths = vec![0; header[26].into()];
        source.read_exact(&mut segment_lengths)?;
        page.resize(segment_lengths.iter().map(|&length| usize::from(length)).sum(), 0);
        source.read_exact(&mut page)?;

        let stored_checksum = [22, 23, 24, 25].map(|index| std::mem::take(&mut header[index]));
        let mut checksum = Crc32::new(0);
        for bytes in [&header[..], &segment_lengths, &page] {
            checksum.process_buf_bytes(bytes);
        }
        let is_other_codec = packet_count == 0 && !page.starts_with(b"\x01vorbis");
        if !header.starts_with(b"OggS") || is_other_codec || checksum.crc() != u32::from_le_bytes(stored_checksum) {
            return Ok(false);
        }
        packet_count += segment_lengths.iter().filter(|&&length| length < 255).count();
    }
    Ok(true)
}

/// Whether the metadata blocks lead to a frame, and the file is long enough to hold it.
pub fn has_flac_start(source: &mut dyn Source) -> io::Result<bool> {
    let start: [u8; 18] = read_array(source)?;
    let [b'f', b'L', b'a', b'C', 0 | 0x80, 0, 0, 34, .., high, middle, low] = start else { return Ok(false) };
    let max_frame_length = u32::from_be_bytes([0, high, middle, low]);
    source.seek_relative(-14)?;
    loop {
        let [flags, high, middle, low] = read_array(source)?;
        source.seek_relative(u32::from_be_bytes([0, high, middle, low]).into())?;
        if flags & 0x80 != 0 {
            break;
        }
    }
    let frame_offset = source.stream_position()?;
    let has_sync_code = matches!(read_array(source)?, [0xff, 0xf8 | 0xf9]);
    let frames_length = source.seek(SeekFrom::End(0))?.saturating_sub(frame_offset);
    Ok(has_sync_code && max_frame_length > 0 && frames_length >= max_frame_length.into())
}

/// Whether three Layer III frames follow each other, after any ID3 tag. The first may hold only a length header.
pub fn has_mp3_start(source: &mut dyn Source) -> io::Result<bool> {
    skip_id3_tag(source)?;
    for _ in 0..3 {
        let Some(frame_length) = compute_mp3_frame_length(read_array(source)?) else { return Ok(false) };
        source.seek_relative(i64::from(frame_length) - 3)?;
    }
    Ok(true)
}

pub fn skip_id3_tag(source: &mut dyn Source) -> io::Result<()> {
    if source.fill_buf()?.starts_with(b"ID3") {
        let tag_header: [u8; 10] = read_array(source)?;
        source.seek_relative(tag_header[6..].iter().fold(0, |length, &byte| length << 7 | i64::from(byte & 0x7f)))?;
    }
    Ok(())
}

fn compute_mp3_frame_length(header: [u8; 3]) -> Option<u32> {
    const MPEG1_KILOBITS: [u32; 14] = [32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320];
    const MPEG2_KILOBITS: [u32; 14] = [8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160];
    let (kilobits, sample_count, rate_divisor) = match header {
        [0xff, 0xfa | 0xfb, _] => (MPEG1_KILOBITS, 1152, 1),
        [0xff, 0xf2 | 0xf3, _] => (MPEG2_KILOBITS, 576, 2),
        [0xff, 0xe2 | 0xe3, _] => (MPEG2_KILOBITS, 576, 4),
        _ => return None,
    };
    let bit_rate = 1000 * kilobits.get(usize::from(header[2] >> 4).checked_sub(1)?)?;
    let sample_rate = [44_100, 48_000, 32_000].get(usize::from(header[2] >> 2 & 3))? / rate_divisor;
    Some(sample_count / 8 * bit_rate / sample_rate + u32::from(header[2] >> 1 & 1))
}

fn read_array<const N: usize>(source: &mut dyn Source) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    Read::read_exact(source, &mut bytes).map(|()| bytes)
}
