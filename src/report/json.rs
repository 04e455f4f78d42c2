//! JSON output.

use std::io::{self, Write};
use std::time::Duration;

use serde::Serialize;
use serde_json::ser::Formatter;

use super::escape::is_control;
use crate::base::{Diagnostic, Error};
use crate::project::Delta;

/// Writes `value` on one line.
pub fn write_json(output: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    value.serialize(&mut serde_json::Serializer::with_formatter(&mut *output, EscapingFormatter))?;
    writeln!(output)
}

/// Also escapes characters that JSON allows but that a terminal or a CI runner would act on.
struct EscapingFormatter;

impl Formatter for EscapingFormatter {
    fn write_string_fragment<W: ?Sized + Write>(&mut self, output: &mut W, fragment: &str) -> io::Result<()> {
        let mut written_length = 0;
        for (offset, character) in fragment.char_indices() {
            if is_control(character) || (character == '[' && fragment[..offset].ends_with("##")) {
                write!(output, "{}\\u{:04x}", &fragment[written_length..offset], character as u32)?;
                written_length = offset + character.len_utf8();
            }
        }
        output.write_all(&fragment.as_bytes()[written_length..])
    }
}

#[derive(Serialize)]
pub struct ErrorJson<'a> {
    ok: bool,
    error: String,
    diagnostics: &'a [Diagnostic],
}

impl<'a> ErrorJson<'a> {
    pub fn new(error: &'a Error) -> Self {
        let diagnostics = if let Error::Diagnostics(diagnostics) = error { &diagnostics[..] } else { &[] };
        Self { ok: false, error: error.to_string(), diagnostics }
    }
}

#[derive(Serialize)]
pub struct DeltaJson<'a> {
    added: &'a [Diagnostic],
    removed: &'a [Diagnostic],
    error_count: usize,
    warning_count: usize,
    micros: u128,
}

impl<'a> DeltaJson<'a> {
    pub fn new(delta: &'a Delta, duration: Duration) -> Self {
        let Delta { ref added, ref removed, error_count, warning_count } = *delta;
        Self { added, removed, error_count, warning_count, micros: duration.as_micros() }
    }
}
