//! A file's decoded text, and its bytes after edits.

use std::borrow::Cow;
use std::sync::Arc;

use encoding_rs::{UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::base::{Edit, bom_len};

/// Larger text files are not parsed.
pub const MAX_PARSED_BYTES: usize = 64 << 20;
/// Larger text files are not even searched for the paths that they use.
pub const MAX_READ_BYTES: u64 = 256 << 20;
/// Stands in for each byte that is not UTF-8.
pub const INVALID_BYTE_PLACEHOLDER: char = '?';
/// The length of the file header that [`is_binary`] inspects.
pub const BINARY_PROBE_LENGTH: usize = 8192;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Content {
    Absent,
    Unreadable(String),
    TooLargeToRead,
    Text(Text),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Text {
    text: Arc<String>,
    pub encoding: Encoding,
    /// The file's bytes, if they differ from those of `text`.
    original_bytes: Option<Arc<Vec<u8>>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    /// Not UTF-8 from this offset on.
    Lossy(u32),
    /// Either byte order. Offsets in the text do not match the file's.
    Utf16,
    /// Only from [`Text::to_data_text`]. Offsets in the text do not match the file's.
    Windows1252,
}

impl Content {
    pub fn text(&self) -> &str {
        match self {
            Self::Text(text) => text.as_str(),
            _ => "",
        }
    }

    pub fn encoding(&self) -> Option<Encoding> {
        match self {
            Self::Text(text) => Some(text.encoding),
            _ => None,
        }
    }
}

impl Text {
    /// Decodes `bytes` as UTF-8 or UTF-16. A BOM stays in the text.
    pub fn decode(bytes: Vec<u8>) -> Self {
        if let Some(utf16) = detect_utf16(&bytes) {
            let text = utf16.decode_without_bom_handling(&bytes).0.into_owned();
            return Self { text: Arc::new(text), encoding: Encoding::Utf16, original_bytes: Some(Arc::new(bytes)) };
        }
        match String::from_utf8(bytes) {
            Ok(text) => Self { text: Arc::new(text), encoding: Encoding::Utf8, original_bytes: None },
            Err(error) => {
                let mut text = String::with_capacity(error.as_bytes().len());
                for chunk in error.as_bytes().utf8_chunks() {
                    text.push_str(chunk.valid());
                    text.extend(chunk.invalid().iter().map(|_| INVALID_BYTE_PLACEHOLDER));
                }
                let encoding = Encoding::Lossy(error.utf8_error().valid_up_to() as u32);
                Self { text: Arc::new(text), encoding, original_bytes: Some(Arc::new(error.into_bytes())) }
            }
        }
    }

    /// Returns the text as a data file holds it: what is not UTF-8 is Windows-1252, as spreadsheets save it.
    pub fn to_data_text(&self) -> Self {
        let (Encoding::Lossy(_), Some(bytes)) = (self.encoding, &self.original_bytes) else { return self.clone() };
        // A stray byte in a UTF-8 file must not garble its other characters.
        let invalid_byte_count: usize = bytes.utf8_chunks().map(|chunk| chunk.invalid().len()).sum();
        if self.text.chars().filter(|character| !character.is_ascii()).count() >= invalid_byte_count {
            return self.clone();
        }
        let text = WINDOWS_1252.decode_without_bom_handling(bytes).0.into_owned();
        Self { text: Arc::new(text), encoding: Encoding::Windows1252, original_bytes: Some(bytes.clone()) }
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// Returns the bytes that the text was decoded from.
    pub fn original_bytes(&self) -> &[u8] {
        self.original_bytes.as_deref().map_or(self.text.as_bytes(), Vec::as_slice)
    }

    /// Returns the file's bytes after `edits`, in its original encoding. Bytes outside the edits are copied.
    ///
    /// Returns `None` if the encoding cannot represent an edit's text, or if `edits` are unsorted, overlap or
    /// are out of range.
    pub fn encode_with_edits(&self, edits: &[Edit]) -> Option<Vec<u8>> {
        let mut remaining_bytes = self.original_bytes();
        let mut output = Vec::with_capacity(remaining_bytes.len());
        let mut text_offset = 0;
        for edit in edits {
            let kept_length = self.count_original_bytes(self.text.get(text_offset..edit.span.start as usize)?);
            let removed_length = self.count_original_bytes(self.text.get(edit.span.range())?);
            output.extend_from_slice(remaining_bytes.get(..kept_length)?);
            output.extend_from_slice(&self.encode_str(&edit.text)?);
            remaining_bytes = remaining_bytes.get(kept_length + removed_length..)?;
            text_offset = edit.span.end as usize;
        }
        output.extend_from_slice(remaining_bytes);
        Some(output)
    }

    /// Returns the number of bytes that `substring` of the text occupies in the file.
    fn count_original_bytes(&self, substring: &str) -> usize {
        match self.encoding {
            Encoding::Utf8 | Encoding::Lossy(_) => substring.len(),
            Encoding::Utf16 => 2 * substring.encode_utf16().count(),
            Encoding::Windows1252 => substring.chars().count(),
        }
    }

    fn encode_str<'a>(&self, new_text: &'a str) -> Option<Cow<'a, [u8]>> {
        match self.encoding {
            Encoding::Utf8 => Some(new_text.as_bytes().into()),
            // The real encoding is unknown, so only ASCII is safe.
            Encoding::Lossy(_) => new_text.is_ascii().then(|| new_text.as_bytes().into()),
            Encoding::Utf16 => {
                let is_big_endian = detect_utf16(self.original_bytes()) == Some(UTF_16BE);
                let to_bytes = if is_big_endian { u16::to_be_bytes } else { u16::to_le_bytes };
                Some(new_text.encode_utf16().flat_map(to_bytes).collect())
            }
            Encoding::Windows1252 => {
                let (bytes, _, has_unmappable_characters) = WINDOWS_1252.encode(new_text);
                (!has_unmappable_characters).then_some(bytes)
            }
        }
    }
}

/// Detects UTF-16 by its BOM, or by two leading ASCII characters.
fn detect_utf16(bytes: &[u8]) -> Option<&'static encoding_rs::Encoding> {
    match bytes {
        [0xff, 0xfe, ..] | [1..0x7f, 0, 1..0x7f, 0, ..] => Some(UTF_16LE),
        [0xfe, 0xff, ..] | [0, 1..0x7f, 0, 1..0x7f, ..] => Some(UTF_16BE),
        _ => None,
    }
}

/// Returns whether a file that starts with `bytes` is binary: its header holds a NUL character.
pub fn is_binary(bytes: &[u8]) -> bool {
    let header = &bytes[..bytes.len().min(BINARY_PROBE_LENGTH)];
    if detect_utf16(header).is_some() { header.as_chunks().0.contains(&[0, 0]) } else { header.contains(&0) }
}

/// Python and editors also end a line at a lone carriage return, which tree-sitter does not. Offsets stay.
pub fn normalize_line_breaks(text: &str) -> Cow<'_, str> {
    let is_lone = |at: usize| text.as_bytes().get(at + 1) != Some(&b'\n');
    if !memchr::memchr_iter(b'\r', text.as_bytes()).any(is_lone) {
        return Cow::Borrowed(text);
    }
    Cow::Owned(text.char_indices().map(|(at, c)| if c == '\r' && is_lone(at) { '\n' } else { c }).collect())
}

/// The line break for new lines in `text`, and what must come before one that is added at its end.
pub fn detect_line_style(text: &str) -> (&'static str, &'static str) {
    let line_break = if text.contains("\r\n") { "\r\n" } else { "\n" };
    (line_break, if text.len() == bom_len(text) || text.ends_with('\n') { "" } else { line_break })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn replace_substring(text: &Text, old_text: &str, new_text: &str) -> Option<Vec<u8>> {
        let start = text.as_str().find(old_text).unwrap();
        text.encode_with_edits(&[Edit { span: (start..start + old_text.len()).into(), text: new_text.to_owned() }])
    }

    #[test]
    fn utf16_round_trips_in_both_byte_orders() {
        for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
            for bom in ["\u{feff}", ""] {
                // 0xd800 is an unpaired surrogate.
                let encode = |name: &str| -> Vec<u8> {
                    let source = format!("{bom}id,🦀é");
                    source.encode_utf16().chain([0xd800]).chain(name.encode_utf16()).flat_map(to_bytes).collect()
                };
                let text = Text::decode(encode("größe.png\r\n"));
                assert_eq!(text.encoding, Encoding::Utf16);
                assert_eq!(text.as_str(), format!("{bom}id,🦀é\u{fffd}größe.png\r\n"));
                assert_eq!(replace_substring(&text, "größe", "剣🗡"), Some(encode("剣🗡.png\r\n")));
            }
        }
    }

    #[test]
    fn data_text_decodes_and_encodes_windows_1252() {
        let source_text = Text::decode(b"\x80\x81;\xe9p\xe9e.png;\x93".to_vec());
        assert_eq!((source_text.as_str(), source_text.encoding), ("??;?p?e.png;?", Encoding::Lossy(0)));
        let text = source_text.to_data_text();
        assert_eq!((text.as_str(), text.encoding), ("€\u{81};épée.png;“", Encoding::Windows1252));
        assert_eq!(replace_substring(&text, "épée", "œuf").unwrap(), b"\x80\x81;\x9cuf.png;\x93");
        assert_eq!(replace_substring(&text, "épée", "剣"), None);
    }

    #[test]
    fn data_text_keeps_utf8_with_a_stray_byte() {
        let text = Text::decode(["épée.png ".as_bytes(), b"\xff"].concat()).to_data_text();
        assert_eq!(text.as_str(), "épée.png ?");
        assert_eq!(replace_substring(&text, "épée", "axe").unwrap(), b"axe.png \xff");
        assert_eq!(replace_substring(&text, "épée", "é"), None);
    }

    #[test]
    fn encode_with_edits_rejects_invalid_spans() {
        let text = Text::decode("aébc".into());
        let create_edit = |start, end| Edit { span: crate::base::Span { start, end }, text: "x".to_owned() };
        assert_eq!(text.encode_with_edits(&[create_edit(0, 1), create_edit(3, 4)]).unwrap(), "xéxc".as_bytes());
        assert_eq!(text.encode_with_edits(&[create_edit(0, 4), create_edit(3, 5)]), None);
        assert_eq!(text.encode_with_edits(&[create_edit(0, 2)]), None);
        assert_eq!(text.encode_with_edits(&[create_edit(4, 9)]), None);
    }

    #[test]
    fn is_binary_accepts_every_text_encoding() {
        for bytes in [&b""[..], b"a,b\r\n", b"\xe9p\xe9e", b"\xff\xfea\0b\0", b"\0a\0b"] {
            assert!(!is_binary(bytes), "{bytes:?}");
        }
        for bytes in [&b"\x89PNG\r\n\x1a\n\0\0\0\r"[..], b"\x01\0\x02\0\0\0"] {
            assert!(is_binary(bytes), "{bytes:?}");
        }
    }
}
