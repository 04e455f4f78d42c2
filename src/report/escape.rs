//! Keeps users' text from acting on a terminal or a CI runner, or from breaking a URI.

use std::borrow::Cow;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

/// Whether a terminal would act on `character` instead of showing it.
pub fn is_control(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{2028}' | '\u{2029}')
}

/// Returns `text` in a form that is safe to print on one line of a terminal or a CI log.
pub fn escape_text(text: &str) -> Cow<'_, str> {
    if !text.contains(is_control) && !text.contains("##[") {
        return Cow::Borrowed(text);
    }
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        if is_control(character) {
            escaped.extend(character.escape_default());
        } else {
            escaped.push(character);
        }
    }
    Cow::Owned(escaped.replace("##[", "##\\["))
}

/// Percent-encodes every byte of `path` except `/` and the unreserved characters of RFC 3986.
pub fn encode_uri_path(path: &str) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');
    utf8_percent_encode(path, ESCAPED).to_string()
}
