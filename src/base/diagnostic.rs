//! Diagnostics, before and after they are located in a file.

use super::code::{Code, Severity};
use super::edit::Fix;
use super::location::{Location, Position};
use super::path::ResPath;
use super::span::Span;
use super::spelling::find_similar_name;

/// An error or a warning about a file. Diagnostics sort by file, then position.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Diagnostic {
    /// The file to edit.
    pub file: ResPath,
    /// The position in the file; `None` for a diagnostic about the whole file.
    pub position: Option<Position>,
    /// The kind of diagnostic.
    pub code: Code,
    /// The severity, after the project's settings.
    pub severity: Severity,
    /// What is wrong.
    pub message: String,
    /// Likely causes, and advice.
    pub notes: Vec<String>,
    /// Related locations, in any file.
    pub labels: Vec<Label>,
    /// Alternative fixes, the most likely first.
    pub fixes: Vec<Fix>,
}

impl Diagnostic {
    /// Returns its file and position; `None` for a diagnostic about the whole file.
    pub(crate) fn get_location(&self) -> Option<Location> {
        let Position { line, column, span } = self.position?;
        Some(Location { file: self.file.clone(), line, column, span })
    }
}

/// A secondary location of a [`Diagnostic`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Label {
    /// The related text.
    pub location: Location,
    /// How it relates to the diagnostic.
    pub message: String,
}

/// A diagnostic without its file, its line and the severity from the settings.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct RawDiagnostic {
    pub span: Option<Span>,
    pub code: Code,
    /// It holds unless the settings have a rule for `code`.
    pub severity: Severity,
    pub message: String,
    pub notes: Vec<String>,
    pub labels: Vec<Label>,
    pub fixes: Vec<Fix>,
    /// Other values for the literal or key at `span`. Each becomes a suggested fix if it can be written there.
    pub suggestions: Vec<String>,
    /// A value for the literal at `span` that cannot change what the user meant. It becomes a safe fix.
    pub safe_value: Option<String>,
}

impl RawDiagnostic {
    pub fn new(code: Code, span: impl Into<Option<Span>>, message: impl Into<String>) -> Self {
        Self {
            span: span.into(),
            code,
            severity: code.default_severity(),
            message: message.into(),
            notes: Vec::new(),
            labels: Vec::new(),
            fixes: Vec::new(),
            suggestions: Vec::new(),
            safe_value: None,
        }
    }

    pub fn with_note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    pub fn with_severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    pub fn with_safe_value(self, value: impl Into<String>) -> Self {
        Self { safe_value: Some(value.into()), ..self }
    }

    /// Suggests the one of `known_names` that `name` is probably a typo of.
    pub fn with_suggestion<'a>(mut self, name: &str, known_names: impl IntoIterator<Item = &'a str>) -> Self {
        if let Some(similar_name) = find_similar_name(name, known_names) {
            self.notes.insert(0, format!("did you mean \"{similar_name}\"?"));
            self.suggestions.push(similar_name.to_owned());
        }
        self
    }

    pub fn into_diagnostic(self, file: ResPath, position: Option<Position>, severity: Severity) -> Diagnostic {
        let Self { code, message, notes, labels, fixes, .. } = self;
        Diagnostic { file, position, code, severity, message, notes, labels, fixes }
    }
}

pub fn count_errors(diagnostics: &[Diagnostic]) -> usize {
    diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Error).count()
}

/// Formats `"a", "b" and 3 more`, where `items` are the first of `total_count`.
pub fn format_quoted_list<T: std::fmt::Display>(items: impl IntoIterator<Item = T>, total_count: usize) -> String {
    let items: Vec<String> = items.into_iter().map(|item| format!("\"{item}\"")).collect();
    match total_count.saturating_sub(items.len()) {
        0 => items.join(", "),
        omitted_count => format!("{} and {omitted_count} more", items.join(", ")),
    }
}
