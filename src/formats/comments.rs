//! `# pite: ignore[code]` comments.

use super::loose::{self, Token};
use super::text::normalize_line_breaks;
use crate::base::{Code, Cursor, RawDiagnostic, Span};

/// The sorted pairs of a zero-based line and a code that is suppressed on it.
#[derive(Debug, Default)]
pub struct Suppressions(Vec<(u32, Code)>);

impl Suppressions {
    /// Reads the comments of `text`. An unknown code is reported with `error_code`.
    pub fn read(text: &str, error_code: Code, problems: &mut Vec<RawDiagnostic>) -> Self {
        let mut suppressions = Vec::new();
        if memchr::memmem::find(text.as_bytes(), b"ignore[").is_none() {
            return Self(suppressions);
        }
        let text = &*normalize_line_breaks(text);
        let mut cursor = Cursor::with_char_columns(text);
        for (_, span) in loose::tokenize(text).filter(|&(token, _)| token == Token::Comment) {
            let Some(list) = text[span.range()].split('#').find_map(parse_code_list) else { continue };
            let (line, _) = cursor.seek(span.start);
            for name in list.split(',').map(str::trim).filter(|name| !name.is_empty()) {
                let span = Span::from_substring(text, name);
                match Code::parse(name) {
                    Some(code) => suppressions.push((line, code)),
                    None => problems.push(report_unknown_code(error_code, span, name)),
                }
            }
        }
        suppressions.sort_unstable();
        Self(suppressions)
    }

    pub fn suppresses(&self, line: u32, code: Code) -> bool {
        self.0.binary_search(&(line, code)).is_ok()
    }
}

fn parse_code_list(comment: &str) -> Option<&str> {
    let rest = comment.trim_start().strip_prefix("pite:")?.trim_start().strip_prefix("ignore[")?;
    Some(rest.split_once(']')?.0)
}

pub fn report_unknown_code(error_code: Code, span: Span, name: &str) -> RawDiagnostic {
    RawDiagnostic::new(error_code, span, format!("no diagnostic has the code \"{name}\""))
        .with_note("a diagnostic shows its code in brackets, as in error[missing-asset]")
        .with_suggestion(name, Code::ALL.iter().map(|code| code.as_str()))
}
