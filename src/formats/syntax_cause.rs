//! Characters that cause a syntax error and that a parser's message does not identify.

use super::loose;
use crate::base::{RawDiagnostic, Span};

/// Returns a diagnostic that names the cause of the syntax error `problem`, if its line shows one.
pub fn identify_stray_text(problem: &RawDiagnostic, text: &str, is_python: bool) -> Option<RawDiagnostic> {
    let error_offset = text.floor_char_boundary(problem.span?.start as usize);
    let line_start = text[..error_offset].rfind('\n').map_or(0, |index| index + 1);
    let line = &text[line_start..loose::find_line_end(text.as_bytes(), error_offset)];
    let mut tokens = loose::tokenize(line).map(|(_, span)| span.range()).peekable();
    for (index, character) in line.char_indices() {
        while tokens.next_if(|range| range.end <= index).is_some() {}
        if tokens.peek().is_some_and(|range| range.contains(&index)) {
            continue;
        }
        let (length, message, advice) = match character {
            '\u{a0}' | '\u{2007}' | '\u{202f}' => (
                character.len_utf8(),
                format!("a no-break space (U+{:04X}) is not valid here", u32::from(character)),
                "replace it with an ordinary space",
            ),
            // After an operand, `//` is Python's floor division.
            '/' if matches!(line.get(index..index + 2), Some("//" | "/*"))
                && !line[..index].ends_with(':')
                && (!is_python || line[..index].trim().is_empty()) =>
            {
                let message = format!("a `{}` comment is not valid here", &line[index..index + 2]);
                (2, message, "comments start with # in TOML and Python, and JSON has none")
            }
            _ => continue,
        };
        let span = Span::from(line_start + index..line_start + index + length);
        return Some(RawDiagnostic::new(problem.code, span, message).with_note(advice));
    }
    None
}
