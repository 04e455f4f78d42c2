//! GitHub Actions annotations.

use std::io::{self, Write};

use super::escape::escape_text;
use super::style::Style;
use crate::base::Diagnostic;

pub fn write_annotations(output: &mut dyn Write, style: &Style, diagnostics: &[Diagnostic]) -> io::Result<()> {
    for diagnostic in diagnostics {
        let path = [&style.path_prefix, diagnostic.file.as_str()].concat();
        let path = escape_data(&path).replace(':', "%3A").replace(',', "%2C");
        write!(output, "::{} file={path}", diagnostic.severity.as_str())?;
        if let Some(position) = diagnostic.position {
            write!(output, ",line={},col={}", position.line, position.column)?;
        }
        write!(output, ",title={}::{}", diagnostic.code, escape_data(&diagnostic.message))?;
        for note in &diagnostic.notes {
            write!(output, "%0A{}", escape_data(note))?;
        }
        for label in &diagnostic.labels {
            let line = format!("{}: {}", style.format_location(&label.location), label.message);
            write!(output, "%0A{}", escape_data(&line))?;
        }
        writeln!(output)?;
    }
    Ok(())
}

fn escape_data(text: &str) -> String {
    escape_text(text).replace('%', "%25")
}
