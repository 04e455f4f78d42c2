//! Decodes Ogg, MP3 and FLAC with symphonia.

use std::io::{self, Read, Seek, SeekFrom};
use std::panic::{AssertUnwindSafe, catch_unwind};

use symphonia::core::codecs::audio::AudioDecoderOptions;
use symphonia::core::errors::Error;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::{FormatOptions, TrackType};
use symphonia::core::io::{MediaSource, MediaSourceStream, MediaSourceStreamOptions};
use symphonia::core::meta::MetadataOptions;

use super::importer::{Depth, ImportError, Source};
use super::sound_format::SoundFormat;

/// Returns the format and the decoded seconds. Below [`Depth::Full`], it stops at the first samples.
pub fn decode_sound(source: &mut dyn Source, depth: Depth) -> Result<(SoundFormat, f32), ImportError> {
    let length = source.seek(SeekFrom::End(0))?;
    source.rewind()?;
    // A decoder that panics on a damaged file must not abort the check.
    match catch_unwind(AssertUnwindSafe(|| decode_packets(Stream { source, length }, depth))) {
        Ok(Ok((format, seconds))) if seconds > 0.0 => Ok((format, seconds)),
        Ok(Err(Error::IoError(error))) => Err(error.into()),
        Ok(Err(Error::Unsupported(_))) => Err("no sound follows the header: the file is cut short or damaged".into()),
        Ok(Err(error)) => Err(ImportError::Invalid(format!("the sound does not decode: {error}"))),
        _ => Err("the file holds no sound that decodes".into()),
    }
}

fn decode_packets(stream: Stream<'_>, depth: Depth) -> Result<(SoundFormat, f32), Error> {
    let stream = MediaSourceStream::new(Box::new(stream), MediaSourceStreamOptions::default());
    let mut format = symphonia::default::get_probe().probe(
        &Hint::new(),
        stream,
        FormatOptions::default(),
        MetadataOptions::default(),
    )?;
    let sound_format = match format.format_info().short_name {
        "ogg" => SoundFormat::Ogg,
        "flac" => SoundFormat::Flac,
        _ => SoundFormat::Mp3,
    };
    let track = format.default_track(TrackType::Audio).ok_or(Error::Unsupported("no audio track"))?;
    let parameters =
        track.codec_params.as_ref().and_then(|codec| codec.audio()).ok_or(Error::Unsupported("unknown codec"))?;
    let mut decoder =
        symphonia::default::get_codecs().make_audio_decoder(parameters, &AudioDecoderOptions::default())?;
    let declared_seconds = track
        .num_frames
        .zip(parameters.sample_rate)
        .map_or(0.0, |(frames, rate)| frames as f64 / f64::from(rate.max(1)));
    let is_length_exact = track.delay.is_some();
    let (track, mut seconds) = (track.id, 0.0);
    loop {
        match format.next_packet() {
            Ok(Some(packet)) if packet.track_id == track => {
                let audio = decoder.decode(&packet)?;
                seconds += audio.frames() as f64 / f64::from(audio.spec().rate().max(1));
                if depth < Depth::Full && seconds > 0.0 {
                    return Ok((sound_format, seconds as f32));
                }
            }
            Ok(Some(_)) => {}
            // Without a length header, an MP3's length is only an estimate, and may be far off.
            Ok(None) if is_length_exact && seconds < declared_seconds - 0.25 => {
                return Err(io::Error::from(io::ErrorKind::UnexpectedEof).into());
            }
            Ok(None) | Err(Error::ResetRequired) => return Ok((sound_format, seconds as f32)),
            Err(error) => return Err(error),
        }
    }
}

struct Stream<'a> {
    source: &'a mut dyn Source,
    length: u64,
}

impl Read for Stream<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.source.read(buffer)
    }
}

impl Seek for Stream<'_> {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.source.seek(position)
    }
}

impl MediaSource for Stream<'_> {
    fn is_seekable(&self) -> bool {
        true
    }

    fn byte_len(&self) -> Option<u64> {
        Some(self.length)
    }
}
