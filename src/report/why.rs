//! The human output of `why`.

use std::io::{self, Write};

use super::escape::escape_text;
use super::style::{BOLD, Style, format_count};
use crate::project::{Standing, Why};

const MAX_INDENT_LEVEL: usize = 12;

pub fn write_why(output: &mut dyn Write, style: &Style, why: &Why) -> io::Result<()> {
    let description = match why.standing {
        Standing::Reachable if why.chain.is_empty() => {
            "is reachable: it is a project file, vendored, or part of an enabled plugin"
        }
        Standing::Reachable => "is reachable:",
        Standing::Kept => {
            "counts as used: it is kept by a setting, a sheet is packed from it, or a computed or broken reference may mean it"
        }
        Standing::Unreachable => "is named only by files that the game does not reach",
        Standing::Unused => "is unused: nothing names it",
    };
    writeln!(output, "{} {description}", style.apply_color(BOLD, escape_text(&why.path.to_string())))?;
    for (depth, (location, step)) in why.chain.iter().zip(&why.steps).enumerate() {
        let mut text = format!("{}  {}", style.format_location(location), escape_text(&step.source));
        if let Some(sink) = &step.built_at {
            text += &format!("  (built at {})", style.format_location(sink));
        }
        if step.is_possible {
            text += "  (possibly)";
        }
        write_step(output, depth, &text)?;
    }
    if !why.chain.is_empty() {
        write_step(output, why.chain.len(), &style.format_path(why.path.as_str()))?;
    }
    if !why.references.is_empty() {
        let heading = format!("Named in {}:", format_count(why.references.len(), "place"));
        writeln!(output, "\n{}", style.apply_color(BOLD, heading))?;
    }
    for location in &why.references {
        writeln!(output, "  {}", style.format_location(location))?;
    }
    Ok(())
}

fn write_step(output: &mut dyn Write, depth: usize, text: &str) -> io::Result<()> {
    match depth.checked_sub(1) {
        None => writeln!(output, "  {text}"),
        Some(indent_level) => writeln!(output, "  {}└ {text}", "  ".repeat(indent_level.min(MAX_INDENT_LEVEL))),
    }
}
