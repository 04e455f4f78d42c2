//! The export's textual scan of an attached script for sounds.

use memchr::memmem;

use crate::base::Span;

const CALL: &str = "play(";

/// Returns the span of each quoted text that the export takes for a file, with its quotes.
pub fn scan_play_calls(text: &str) -> Vec<Span> {
    let mut spans: Vec<Span> = Vec::new();
    let (mut line_end, mut code_end) = (0, 0);
    for offset in memmem::find_iter(text.as_bytes(), CALL) {
        if offset >= line_end {
            let line_start = text[..offset].rfind('\n').map_or(0, |index| index + 1);
            line_end = text[offset..].find('\n').map_or(text.len(), |length| offset + length);
            code_end = text[line_start..line_end].find('#').map_or(line_end, |length| line_start + length);
        }
        let start = offset + CALL.len();
        let is_in_longer_name = text[..offset].ends_with(|c: char| c.is_alphanumeric() || c == '_');
        let is_in_previous_text = spans.last().is_some_and(|span| offset < span.end as usize);
        if start >= code_end || is_in_longer_name || is_in_previous_text {
            continue;
        }
        let quote = text.as_bytes()[start];
        if matches!(quote, b'"' | b'\'')
            && let Some(length) = memchr::memchr(quote, &text.as_bytes()[start + 1..code_end])
        {
            spans.push(Span::from(start..start + length + 2));
        }
    }
    spans
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scan_matches_engine() {
        let cases: [(&str, &[&str]); 8] = [
            ("pite.play(\"a\"); play('b')", &["\"a\"", "'b'"]),
            ("display('a'); éplay('a'); _play('a')", &[]),
            ("play( 'a'); play ('a'); play(f'a'); play(", &[]),
            ("x = '#'; play('a')\nplay('b') # play('c')", &["'b'"]),
            ("play('a#b')", &[]),
            ("play(\"it's\")", &["\"it's\""]),
            ("play(\"a'); play('b')", &["'b'"]),
            ("play(\"\"\"a\"\"\")", &["\"\""]),
        ];
        for (text, expected) in cases {
            assert_eq!(scan_play_calls(text).iter().map(|span| &text[span.range()]).collect::<Vec<_>>(), expected);
        }
    }
}
