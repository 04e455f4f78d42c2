//! The outcome of a command that changes the project.

use std::io::{self, Write};

use anstyle::AnsiColor;
use serde::Serialize;

use super::escape::escape_text;
use super::style::{BOLD, ERROR, SUCCESS, Style, WARNING, format_count};
use crate::base::ResPath;
use crate::change::{Failure, Outcome, PackedSheet, UnrepairedReference};

const MAX_LISTED_PATHS: usize = 20;

#[derive(Serialize)]
pub struct OutcomeJson<'a> {
    ok: bool,
    #[serde(flatten)]
    outcome: &'a Outcome,
    #[serde(skip_serializing_if = "Option::is_none")]
    diff: Option<&'a str>,
}

impl<'a> OutcomeJson<'a> {
    pub fn new(outcome: &'a Outcome, diff: Option<&'a str>) -> Self {
        Self { ok: outcome.is_ok(), outcome, diff }
    }
}

/// Returns a line for each problem that the user must resolve.
pub fn list_errors(outcome: &Outcome, style: &Style) -> Vec<String> {
    let mut lines = Vec::new();
    for Failure { path, reason } in &outcome.failed {
        lines.push(format!("cannot import {}: {}", style.format_path(path.as_str()), escape_text(reason)));
    }
    for Failure { path, reason } in &outcome.unresolved {
        lines.push(format!("{} is gone: {}", style.format_path(path.as_str()), escape_text(reason)));
    }
    for UnrepairedReference { location, reason } in outcome.unrepaired.iter().chain(&outcome.in_data_files) {
        lines.push(format!("{}: change this by hand: {}", style.format_location(location), escape_text(reason)));
    }
    lines
}

/// Returns a line for each problem that the user may have to resolve.
pub fn list_warnings(outcome: &Outcome, style: &Style) -> Vec<String> {
    let mut lines = Vec::new();
    for Failure { path, reason } in &outcome.warnings {
        lines.push(format!("{}: {}", style.format_path(path.as_str()), escape_text(reason)));
    }
    lines
}

/// A dry run has a `diff`.
pub fn write_outcome(output: &mut dyn Write, style: &Style, outcome: &Outcome, diff: Option<&str>) -> io::Result<()> {
    write_diff(output, style, diff.unwrap_or_default())?;
    let format_path = |path: &ResPath| style.format_path(path.as_str());
    let format_paths = |paths: &[ResPath]| paths.iter().map(format_path).collect::<Vec<_>>();
    let moves = outcome.moved.iter().map(|moved| format!("{} -> {}", format_path(&moved.from), format_path(&moved.to)));
    let mut totals = Vec::new();
    for (heading, mut lines) in [
        ("added", format_paths(&outcome.added)),
        ("changed", format_paths(&outcome.changed)),
        ("removed", format_paths(&outcome.removed)),
        ("moved", moves.collect()),
        ("packed", outcome.packed.iter().map(|sheet| describe_sheet(style, sheet)).collect()),
        ("rewritten", format_paths(&outcome.rewritten)),
    ] {
        let line_count = lines.len();
        if line_count > 0 {
            totals.push(format!("{line_count} {heading}"));
        }
        if line_count > MAX_LISTED_PATHS {
            lines.truncate(MAX_LISTED_PATHS);
            lines.push(format!("and {} more", line_count - MAX_LISTED_PATHS));
        }
        for line in lines {
            writeln!(output, "{} {line}", style.apply_color(SUCCESS, format_args!("{heading:>9}")))?;
        }
    }
    let (errors, warnings) = (list_errors(outcome, style), list_warnings(outcome, style));
    for (lines, color, noun) in [(&warnings, WARNING, "warning"), (&errors, ERROR, "error")] {
        for line in lines {
            writeln!(output, "{}: {line}", style.apply_color(color, noun))?;
        }
    }
    for (lines, noun) in [(errors, "error"), (warnings, "warning")] {
        if !lines.is_empty() {
            totals.push(format_count(lines.len(), noun));
        }
    }
    let summary = if totals.is_empty() { "Up to date".to_owned() } else { totals.join(", ") };
    let suffix = if diff.is_some() { " This was a dry run: nothing was written." } else { "" };
    writeln!(output, "{}", style.apply_color(BOLD, format_args!("{summary}.{suffix}")))
}

fn describe_sheet(style: &Style, packed: &PackedSheet) -> String {
    let PackedSheet { sheet, size: [width, height], frame_count, animation_count, .. } = packed;
    let (frames, animations) = (format_count(*frame_count, "frame"), format_count(*animation_count, "animation"));
    format!("{} ({width}x{height}, {frames}, {animations})", style.format_path(sheet.as_str()))
}

fn write_diff(output: &mut dyn Write, style: &Style, diff: &str) -> io::Result<()> {
    for line in diff.split_inclusive('\n') {
        let color = match line.as_bytes() {
            [b'-', b'-', b'-', b' ', ..] | [b'+', b'+', b'+', b' ', ..] => BOLD,
            [b'-', ..] => AnsiColor::Red.on_default(),
            [b'+', ..] => AnsiColor::Green.on_default(),
            [b'@', ..] => AnsiColor::Cyan.on_default(),
            _ => anstyle::Style::new(),
        };
        write!(output, "{}", style.apply_color(color, line))?;
    }
    Ok(())
}
