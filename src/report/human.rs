//! Diagnostics with their source lines, through codespan-reporting.

use std::io::{self, Write};
use std::ops::Range;

use codespan_reporting::diagnostic::{Diagnostic as CodespanDiagnostic, Label, LabelStyle};
use codespan_reporting::files::{Error, Files};
use codespan_reporting::term::termcolor::Buffer;
use codespan_reporting::term::{Config, emit_to_write_style};

use super::escape::escape_text;
use super::style::Style;
use crate::base::{Diagnostic, Location, Severity};
use crate::project::Project;

/// The bytes of a long line that are shown on each side of a span. A tile map can be one line of megabytes.
const CONTEXT_LENGTH: usize = 100;

/// Without `project`, there are no source lines.
pub fn write_diagnostics(
    output: &mut dyn Write,
    style: &Style,
    project: Option<&Project>,
    diagnostics: &[Diagnostic],
) -> io::Result<()> {
    let mut buffer = if style.has_color { Buffer::ansi() } else { Buffer::no_color() };
    let config = Config::default();
    for diagnostic in diagnostics {
        let (converted, excerpts) = convert_diagnostic(style, project, diagnostic);
        buffer.clear();
        emit_to_write_style(&mut buffer, &config, &excerpts, &converted).map_err(io::Error::other)?;
        output.write_all(buffer.as_slice())?;
    }
    Ok(())
}

fn convert_diagnostic(
    style: &Style,
    project: Option<&Project>,
    diagnostic: &Diagnostic,
) -> (CodespanDiagnostic<usize>, Excerpts) {
    let mut excerpts = Excerpts(Vec::new());
    let mut create_label = |label_style, location: Location| {
        let excerpt = Excerpt::new(style, project?.text(&location.file), location)?;
        let label = Label::new(label_style, excerpts.0.len(), excerpt.marked_range.clone());
        excerpts.0.push(excerpt);
        Some(label)
    };
    let mut converted = if diagnostic.severity == Severity::Error {
        CodespanDiagnostic::error()
    } else {
        CodespanDiagnostic::warning()
    };
    converted.code = Some(diagnostic.code.to_string());
    converted.message = escape_text(&diagnostic.message).into_owned();
    converted.labels.extend(diagnostic.get_location().and_then(|location| create_label(LabelStyle::Primary, location)));
    if converted.labels.is_empty() && !diagnostic.message.contains(diagnostic.file.as_str()) {
        converted.message = format!("{}: {}", style.format_diagnostic_location(diagnostic), converted.message);
    }
    for label in &diagnostic.labels {
        let message = escape_text(&label.message);
        match create_label(LabelStyle::Secondary, label.location.clone()) {
            Some(converted_label) => converted.labels.push(converted_label.with_message(message)),
            None => converted.notes.push(format!("{}: {message}", style.format_location(&label.location))),
        }
    }
    converted.notes.extend(diagnostic.notes.iter().map(|note| escape_text(note).into_owned()));
    (converted, excerpts)
}

/// One source line, truncated and escaped.
struct Excerpt {
    path: String,
    line: String,
    marked_range: Range<usize>,
    location: Location,
}

impl Excerpt {
    fn new(style: &Style, text: &str, location: Location) -> Option<Self> {
        if text.is_empty() {
            return None;
        }
        let span_start = text.floor_char_boundary(location.span.start as usize);
        let window_start = text.floor_char_boundary(span_start.saturating_sub(CONTEXT_LENGTH));
        let window_end = text.floor_char_boundary(span_start + 2 * CONTEXT_LENGTH);
        let (before, after) = (&text[window_start..span_start], &text[span_start..window_end]);
        let (before, leading_ellipsis) = match before.rsplit_once(['\n', '\r']) {
            Some((_, line_start)) => (line_start, ""),
            None => (before, if window_start > 0 { "…" } else { "" }),
        };
        let (after, trailing_ellipsis) = match after.split_once(['\n', '\r']) {
            Some((line_end, _)) => (line_end, ""),
            None => (after, if window_end < text.len() { "…" } else { "" }),
        };
        let (marked, after) = after.split_at(after.ceil_char_boundary(location.span.range().len()));
        let [before, marked, after] = [before, marked, after]
            .map(|part| escape_text(&part.replace('\t', "    ").replace('\u{feff}', "")).into_owned());
        let marked_start = leading_ellipsis.len() + before.len();
        Some(Self {
            path: style.format_path(location.file.as_str()),
            line: [leading_ellipsis, &before, &marked, &after, trailing_ellipsis].concat(),
            marked_range: marked_start..marked_start + marked.len(),
            location,
        })
    }
}

/// Presents each excerpt to codespan as a file of one line.
struct Excerpts(Vec<Excerpt>);

impl<'a> Files<'a> for Excerpts {
    type FileId = usize;
    type Name = &'a str;
    type Source = &'a str;

    fn name(&'a self, index: usize) -> Result<&'a str, Error> {
        Ok(&self.0[index].path)
    }

    fn source(&'a self, index: usize) -> Result<&'a str, Error> {
        Ok(&self.0[index].line)
    }

    fn line_index(&'a self, _: usize, _: usize) -> Result<usize, Error> {
        Ok(0)
    }

    fn line_number(&'a self, index: usize, _: usize) -> Result<usize, Error> {
        Ok(self.0[index].location.line as usize)
    }

    fn column_number(&'a self, index: usize, _: usize, _: usize) -> Result<usize, Error> {
        Ok(self.0[index].location.column as usize)
    }

    fn line_range(&'a self, index: usize, _: usize) -> Result<Range<usize>, Error> {
        Ok(0..self.0[index].line.len())
    }
}
