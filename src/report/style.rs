//! Colours, paths and counts in human output.

use std::fmt::Display;

use anstyle::AnsiColor;

use super::escape::escape_text;
use crate::base::{Diagnostic, Location, Severity};

pub const BOLD: anstyle::Style = anstyle::Style::new().bold();
pub const DIMMED: anstyle::Style = anstyle::Style::new().dimmed();
pub const ERROR: anstyle::Style = AnsiColor::Red.on_default().bold();
pub const WARNING: anstyle::Style = AnsiColor::Yellow.on_default().bold();
pub const SUCCESS: anstyle::Style = AnsiColor::Green.on_default().bold();

#[derive(Clone, Debug, Default)]
pub struct Style {
    pub has_color: bool,
    /// Precedes each path, so that the path can be opened from the working directory.
    pub path_prefix: String,
}

impl Style {
    pub fn apply_color(&self, color: anstyle::Style, text: impl Display) -> String {
        if self.has_color { format!("{color}{text}{color:#}") } else { text.to_string() }
    }

    pub fn format_path(&self, path: &str) -> String {
        let path = [&self.path_prefix, path].concat();
        // CI runners read `::` at the start of a line as a command.
        let path = if path.trim_start().starts_with("::") { format!("./{path}") } else { path };
        escape_text(&path).into_owned()
    }

    pub fn format_location(&self, location: &Location) -> String {
        format!("{}:{}:{}", self.format_path(location.file.as_str()), location.line, location.column)
    }

    pub fn format_diagnostic_location(&self, diagnostic: &Diagnostic) -> String {
        match diagnostic.get_location() {
            Some(location) => self.format_location(&location),
            None => self.format_path(diagnostic.file.as_str()),
        }
    }
}

pub fn get_severity_color(severity: Severity) -> anstyle::Style {
    if severity == Severity::Error { ERROR } else { WARNING }
}

/// Formats `1 file` or `2 files`.
pub fn format_count(count: usize, noun: &str) -> String {
    let suffix = match count {
        1 => "",
        _ if noun.ends_with("ch") => "es",
        _ => "s",
    };
    format!("{count} {noun}{suffix}")
}
