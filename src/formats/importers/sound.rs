//! Sounds. The engine plays them by their content, whatever their extension.

use super::importer::{Depth, ImportError, Importer, Media, Source};
use super::sound_format::SoundFormat;
use super::{compressed, sniff, sound_start, wav};
use crate::base::MediaKind;

impl Importer for SoundFormat {
    fn match_ext(&self, extension: &str) -> bool {
        extension == self.get_extension()
    }

    fn kind(&self) -> MediaKind {
        MediaKind::Sound
    }

    fn import(&self, source: &mut dyn Source, depth: Depth) -> Result<Media, ImportError> {
        let has_tag = source.fill_buf()?.starts_with(b"ID3");
        sound_start::skip_id3_tag(source)?;
        let header = source.fill_buf()?;
        let is_wav = [b"RIFF", b"RIFX", b"RF64"].iter().any(|signature| header.starts_with(*signature));
        let (actual_format, seconds) = if is_wav {
            (Self::Wav, Some(wav::measure_duration(source, depth)?))
        } else {
            if has_tag {
                source.rewind()?;
            }
            self.import_compressed(source, depth)?
        };
        if actual_format != *self {
            return Err(ImportError::WrongExtension {
                format: actual_format.get_name(),
                extension: actual_format.get_extension(),
            });
        }
        Ok(Media::Sound { seconds })
    }
}

impl SoundFormat {
    /// Returns the format of the content, and at [`Depth::Full`] its duration in seconds.
    fn import_compressed(self, source: &mut dyn Source, depth: Depth) -> Result<(Self, Option<f32>), ImportError> {
        if depth < Depth::Full {
            let has_usual_start = match self {
                Self::Wav => Ok(false),
                Self::Ogg => sound_start::has_vorbis_start(source),
                Self::Mp3 => sound_start::has_mp3_start(source),
                Self::Flac => sound_start::has_flac_start(source),
            };
            if has_usual_start.is_ok_and(|has_usual_start| has_usual_start) {
                return Ok((self, None));
            }
            source.rewind()?;
        }
        let header = source.fill_buf()?.to_vec();
        // The decoder searches for a start, and may find a false one in another kind of file.
        if sniff::is_other_than_sound(&header) {
            return Err(sniff::report_wrong_format(&header, self.get_name()));
        }
        match compressed::decode_sound(source, depth) {
            Ok((format, seconds)) => Ok((format, (depth == Depth::Full).then_some(seconds))),
            Err(error) => Err(self.explain_header(&header).unwrap_or(error)),
        }
    }

    /// Returns why a file that starts with `header` does not decode, if that shows it.
    fn explain_header(self, header: &[u8]) -> Option<ImportError> {
        if header.starts_with(b"OggS") {
            let packet = header.get(27 + usize::from(*header.get(26)?)..)?;
            let codecs = [(&b"OpusHead"[..], "Opus"), (b"\x80theora", "Theora"), (b"Speex", "Speex")];
            let (_, codec) = codecs.iter().find(|(signature, _)| packet.starts_with(signature))?;
            return Some(ImportError::Invalid(format!("the Ogg file holds {codec}, which the engine cannot play")));
        }
        match header {
            [b'I', b'D', b'3', ..] | [b'f', b'L', b'a', b'C', ..] | [0xff, 0xe0..=0xff, ..] => None,
            [_] | [_, _] | [_, _, _] => Some("the file is cut short".into()),
            _ => Some(sniff::report_wrong_format(header, self.get_name())),
        }
    }
}
