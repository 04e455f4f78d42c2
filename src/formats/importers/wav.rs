//! WAV, in every form that the engine plays.

use std::io::{self, Read, SeekFrom};

use super::importer::{Depth, ImportError, Source};
use super::sniff;

const PCM: u16 = 1;
const FLOAT: u16 = 3;
const A_LAW: u16 = 6;
const MU_LAW: u16 = 7;
const EXTENSIBLE: u16 = 0xfffe;

/// Validates a file that starts with a RIFF-like signature, and returns its duration in seconds.
pub fn measure_duration(source: &mut dyn Source, depth: Depth) -> Result<f32, ImportError> {
    let header = source.fill_buf()?;
    if let Some(form) = ["RF64", "RIFX"].into_iter().find(|form| header.starts_with(form.as_bytes())) {
        return Err(ImportError::Invalid(format!("the file is {form}, a form of WAV that the engine cannot play")));
    }
    if header.get(8..12).is_some_and(|form| form != b"WAVE") {
        return Err(sniff::report_wrong_format(header, "WAV"));
    }
    let buffered_length = header.len() as u64;
    // hound rejects several formats that the engine plays, so `read_chunks` decides in that case.
    let samples = match read_with_hound(header) {
        Some(samples) => samples,
        None => read_chunks(source)?,
    };
    let (mut bytes, block_length) = (u64::from(samples.bytes), u64::from(samples.format.block_length));
    if bytes < block_length {
        return Err("the WAV holds no samples: its data chunk is shorter than one".into());
    }
    if depth >= Depth::Import || samples.start + block_length > buffered_length {
        let available_bytes = source.seek(SeekFrom::End(0))?.saturating_sub(samples.start);
        let is_streamed = samples.bytes >= i32::MAX as u32 - 0xffff;
        if available_bytes < block_length || (depth == Depth::Full && available_bytes + 1 < bytes && !is_streamed) {
            return Err("the file is cut short".into());
        }
        bytes = bytes.min(available_bytes);
    }
    Ok(bytes as f32 / block_length as f32 / samples.format.sample_rate as f32)
}

struct SampleFormat {
    sample_rate: u32,
    /// The bytes of one sample of every channel. It is above 0.
    block_length: u32,
}

struct Samples {
    start: u64,
    bytes: u32,
    format: SampleFormat,
}

fn read_with_hound(header: &[u8]) -> Option<Samples> {
    // hound multiplies the sample rate unchecked, and only the common layout is passed to it.
    if header.get(12..16)? != b"fmt " || header.get(26..28)? != [0, 0] || header.get(36..40)? != b"data" {
        return None;
    }
    let reader = hound::WavReader::new(header).ok()?;
    let (spec, sample_count) = (reader.spec(), reader.len());
    let sample_size = u32::from(spec.bits_per_sample / 8);
    let format_tag = if spec.sample_format == hound::SampleFormat::Float { FLOAT } else { PCM };
    (sample_count > 0 && spec.sample_rate > 0 && is_playable(format_tag, spec.bits_per_sample)).then(|| Samples {
        start: (header.len() - reader.into_inner().len()) as u64,
        bytes: sample_count.saturating_mul(sample_size),
        format: SampleFormat {
            sample_rate: spec.sample_rate,
            block_length: u32::from(spec.channels.max(1)) * sample_size,
        },
    })
}

fn is_playable(format_tag: u16, bit_depth: u16) -> bool {
    matches!((format_tag, bit_depth), (PCM, 8 | 16 | 24 | 32) | (FLOAT, 32 | 64) | (A_LAW | MU_LAW, 8))
}

fn read_chunks(source: &mut dyn Source) -> Result<Samples, ImportError> {
    source.read_exact(&mut [0; 12])?;
    let mut position = 12;
    let mut sample_format = None;
    loop {
        let mut header = [[0; 4]; 2];
        source.read_exact(header.as_flattened_mut())?;
        position += 8;
        let length = u32::from_le_bytes(header[1]);
        let padded_length = u64::from(length) + u64::from(length % 2);
        let mut consumed_length = 0;
        match &header[0] {
            b"data" if length == 0 => return Err("the WAV holds no samples: its data chunk is empty".into()),
            b"data" => {
                let format = sample_format.ok_or("the WAV has no format chunk before its samples")?;
                return Ok(Samples { start: position, bytes: length, format });
            }
            b"fmt " => {
                let mut format = Vec::new();
                consumed_length = source.take(length.min(40).into()).read_to_end(&mut format)?;
                sample_format = Some(read_format(&format)?);
            }
            [0, 0, 0, 0] if length == 0 => return Err("the WAV is damaged between two chunks".into()),
            _ => {}
        }
        source.seek_relative(padded_length as i64 - consumed_length as i64)?;
        position += padded_length;
    }
}

/// Fails for a format that the engine cannot play.
fn read_format(chunk: &[u8]) -> Result<SampleFormat, ImportError> {
    let read_u16 = |offset: usize| match chunk.get(offset..offset + 2) {
        Some(bytes) => Ok(u16::from_le_bytes([bytes[0], bytes[1]])),
        None => Err(io::Error::from(io::ErrorKind::UnexpectedEof)),
    };
    let format_tag = if read_u16(0)? == EXTENSIBLE { read_u16(24)? } else { read_u16(0)? };
    let (channels, block_size, bit_depth) = (read_u16(2)?, read_u16(12)?, read_u16(14)?);
    let sample_rate = u32::from(read_u16(4)?) | u32::from(read_u16(6)?) << 16;
    let codec = match format_tag {
        _ if channels == 0 || sample_rate == 0 => return Err("the WAV has no channels or a sample rate of 0".into()),
        _ if is_playable(format_tag, bit_depth) => {
            return Ok(SampleFormat { sample_rate, block_length: block_size.max(1).into() });
        }
        PCM | FLOAT | A_LAW | MU_LAW => format!("{bit_depth}-bit samples"),
        0x02 | 0x11 => "ADPCM".to_owned(),
        0x55 => "MP3".to_owned(),
        _ => format!("codec {format_tag:#06x}"),
    };
    Err(ImportError::Invalid(format!("the WAV holds {codec}, which the engine cannot play")))
}
