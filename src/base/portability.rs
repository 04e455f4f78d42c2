//! File names that Windows cannot hold.

/// The longest name, in UTF-16 code units, that NTFS holds.
const MAX_NAME_LENGTH: usize = 255;

/// Why Windows cannot hold a file name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each variant's message describes it")]
pub enum NameError {
    #[error("Windows does not allow the character {0:?} in a name")]
    ReservedCharacter(char),
    #[error("Windows reserves that name for a device")]
    DeviceName,
    #[error("Windows does not allow a name to end in a dot or a space")]
    TrailingDotOrSpace,
    #[error("Windows does not allow a name longer than {MAX_NAME_LENGTH} characters")]
    TooLong,
}

/// Returns the first segment of `path` that Windows cannot hold, and why.
pub fn find_unportable_segment(path: &str) -> Option<(&str, NameError)> {
    path.split('/').find_map(|name| Some((name, validate_name(name).err()?)))
}

/// Fails if Windows cannot hold a file or directory called `name`.
pub fn validate_name(name: &str) -> Result<(), NameError> {
    let is_reserved = |byte: &u8| matches!(byte, ..b' ' | b'<' | b'>' | b':' | b'"' | b'\\' | b'|' | b'?' | b'*');
    if let Some(byte) = name.bytes().find(is_reserved) {
        Err(NameError::ReservedCharacter(byte.into()))
    } else if name.ends_with(['.', ' ']) {
        Err(NameError::TrailingDotOrSpace)
    } else if is_device_name(name) {
        Err(NameError::DeviceName)
    } else if name.len() > MAX_NAME_LENGTH && name.encode_utf16().count() > MAX_NAME_LENGTH {
        Err(NameError::TooLong)
    } else {
        Ok(())
    }
}

/// A device name is reserved with any extension, and with spaces before it.
fn is_device_name(name: &str) -> bool {
    let stem = name.split_once('.').map_or(name, |(stem, _)| stem).trim_end_matches(' ');
    // This runs for every file of a project, and few names have these initials.
    if !stem.starts_with(['a', 'c', 'l', 'n', 'p', 'A', 'C', 'L', 'N', 'P']) || stem.len() > "conout$".len() {
        return false;
    }
    let stem = stem.to_ascii_lowercase();
    match stem.strip_prefix("com").or_else(|| stem.strip_prefix("lpt")) {
        Some(port_number) => matches!(port_number.parse(), Ok('1'..='9' | '¹' | '²' | '³')),
        None => matches!(stem.as_str(), "con" | "prn" | "aux" | "nul" | "conin$" | "conout$"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn find_unportable_segment_reports_first_invalid_name() {
        for (path, expected) in [
            ("art/a:b.png", ("a:b.png", NameError::ReservedCharacter(':'))),
            ("a\tb/c*", ("a\tb", NameError::ReservedCharacter('\t'))),
            ("art /a.png", ("art ", NameError::TrailingDotOrSpace)),
            ("Nul.atlas.json", ("Nul.atlas.json", NameError::DeviceName)),
            ("COM² .x/a.png", ("COM² .x", NameError::DeviceName)),
        ] {
            assert_eq!(find_unportable_segment(path), Some(expected));
        }
        assert_eq!(validate_name(&"a".repeat(256)), Err(NameError::TooLong));
    }

    #[test]
    fn find_unportable_segment_accepts_similar_names() {
        assert_eq!(find_unportable_segment("console/com10/lpt/my.aux/.nul/king's [1] 100%.png"), None);
    }
}
