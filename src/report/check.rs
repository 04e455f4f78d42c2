//! The result of `check`, in each format.

use std::io::{self, Write};

use serde::Serialize;

use super::escape::escape_text;
use super::outcome::{OutcomeJson, list_errors};
use super::style::{BOLD, SUCCESS, Style, format_count, get_severity_color};
use super::{github, human, json, sarif};
use crate::base::{Diagnostic, Severity, count_errors};
use crate::change::Outcome;
use crate::project::Project;

/// How `check` prints its diagnostics.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// The source line, a caret and notes
    #[default]
    Human,
    /// One line for each diagnostic
    Short,
    /// One object, a superset of the engine's
    Json,
    /// GitHub Actions annotations
    Github,
    /// SARIF 2.1.0, for code scanning
    Sarif,
}

#[derive(Clone, Copy, Default)]
pub struct CheckResult<'a> {
    pub diagnostics: &'a [Diagnostic],
    /// Whether warnings fail too.
    pub is_strict: bool,
    /// The outcome of `--reimport-assets`.
    pub reimport: Option<&'a Outcome>,
}

impl CheckResult<'_> {
    pub fn has_passed(self) -> bool {
        let failure_count = if self.is_strict { self.diagnostics.len() } else { count_errors(self.diagnostics) };
        failure_count == 0 && self.reimport.is_none_or(Outcome::is_ok)
    }
}

pub fn write_check_result(
    output: &mut dyn Write,
    style: &Style,
    format: Format,
    project: &Project,
    result: CheckResult<'_>,
) -> io::Result<()> {
    let diagnostics = result.diagnostics;
    match format {
        Format::Human => human::write_diagnostics(output, style, Some(project), diagnostics)?,
        Format::Short => write_short_diagnostics(output, style, diagnostics)?,
        Format::Github => return github::write_annotations(output, style, diagnostics),
        Format::Sarif => return sarif::write_log(output, style, diagnostics),
        Format::Json => return json::write_json(output, &CheckJson::new(result)),
    }
    writeln!(output, "{}", format_summary(style, diagnostics))
}

fn write_short_diagnostics(output: &mut dyn Write, style: &Style, diagnostics: &[Diagnostic]) -> io::Result<()> {
    for diagnostic in diagnostics {
        let Diagnostic { severity, code, message, .. } = diagnostic;
        let heading = style.apply_color(get_severity_color(*severity), format_args!("{}[{code}]", severity.as_str()));
        writeln!(output, "{}: {heading}: {}", style.format_diagnostic_location(diagnostic), escape_text(message))?;
    }
    Ok(())
}

fn format_summary(style: &Style, diagnostics: &[Diagnostic]) -> String {
    if diagnostics.is_empty() {
        return style.apply_color(SUCCESS, "No problems found.");
    }
    let error_count = count_errors(diagnostics);
    let errors = format_count(error_count, "error");
    let warnings = format_count(diagnostics.len() - error_count, "warning");
    style.apply_color(BOLD, format_args!("Found {errors} and {warnings}."))
}

/// A superset of the engine's schema 2.
#[derive(Serialize)]
pub struct CheckJson<'a> {
    schema_version: u32,
    ok: bool,
    errors: Vec<String>,
    warnings: Vec<String>,
    cache: [(); 0],
    diagnostics: &'a [Diagnostic],
    #[serde(skip_serializing_if = "Option::is_none")]
    reimport: Option<OutcomeJson<'a>>,
    /// Why the command failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'a str>,
}

impl<'a> CheckJson<'a> {
    pub fn new(result: CheckResult<'a>) -> Self {
        let style = Style::default();
        let (mut errors, mut warnings) = (Vec::new(), Vec::new());
        for diagnostic in result.diagnostics {
            let lines = if diagnostic.severity == Severity::Error { &mut errors } else { &mut warnings };
            let location = style.format_diagnostic_location(diagnostic);
            lines.push(format!("{location}: {}", escape_text(&diagnostic.message)));
        }
        if let Some(outcome) = result.reimport {
            errors.extend(list_errors(outcome, &style));
        }
        Self {
            schema_version: 2,
            ok: result.has_passed(),
            errors,
            warnings,
            cache: [],
            diagnostics: result.diagnostics,
            reimport: result.reimport.map(|outcome| OutcomeJson::new(outcome, None)),
            error: None,
        }
    }

    pub fn from_error(message: &'a str) -> Self {
        let errors = vec![escape_text(message).into_owned()];
        Self { ok: false, error: Some(message), errors, ..Self::new(CheckResult::default()) }
    }
}
