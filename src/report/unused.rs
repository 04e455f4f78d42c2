//! The human output of `unused`.

use std::io::{self, Write};

use humansize::DECIMAL;

use super::escape::escape_text;
use super::style::{BOLD, SUCCESS, Style, format_count};
use crate::project::{Unused, UnusedFile, UnusedFrame};

pub fn write_unused(output: &mut dyn Write, style: &Style, unused: &Unused) -> io::Result<()> {
    if unused.unused.is_empty()
        && unused.unreachable.is_empty()
        && unused.frames.is_empty()
        && unused.unconfirmed.is_empty()
        && unused.unconfirmed_frames.is_empty()
    {
        return writeln!(output, "{}", style.apply_color(SUCCESS, "Nothing is unused."));
    }
    write_files(output, style, "Unused: nothing names these", &unused.unused)?;
    let heading = "Unreachable: the game does not lead here, but tools or unfinished work may";
    write_files(output, style, heading, &unused.unreachable)?;
    write_frames(output, style, &unused.frames)?;
    write_unconfirmed(output, style, unused)
}

/// Lists each file and frame under the line that keeps it.
fn write_unconfirmed(output: &mut dyn Write, style: &Style, unused: &Unused) -> io::Result<()> {
    let mut rows: Vec<_> = unused
        .unconfirmed
        .iter()
        .map(|file| (&file.by, format_size(file.size), style.format_path(file.path.as_str()).to_string()))
        .collect();
    for frame in &unused.unconfirmed_frames {
        rows.push((
            &frame.by,
            "frame".to_owned(),
            format!("{}: {}", style.format_path(frame.atlas.as_str()), escape_text(&frame.frame)),
        ));
    }
    rows.sort_by_key(|&(location, ..)| location);
    if !rows.is_empty() {
        let heading = "Unconfirmed: a computed path or name could form these, but nothing spells them";
        writeln!(output, "{} ({})", style.apply_color(BOLD, heading), rows.len())?;
    }
    for group in rows.chunk_by(|a, b| a.0 == b.0) {
        writeln!(output, "  kept by {}:{}", style.format_path(group[0].0.file.as_str()), group[0].0.line)?;
        for (_, size, name) in group {
            writeln!(output, "{size:>10}  {name}")?;
        }
    }
    Ok(())
}

fn write_files(output: &mut dyn Write, style: &Style, heading: &str, files: &[UnusedFile]) -> io::Result<()> {
    if !files.is_empty() {
        let total_size = format_size(files.iter().map(|file| file.size).sum());
        writeln!(output, "{} ({}, {total_size})", style.apply_color(BOLD, heading), format_count(files.len(), "file"))?;
    }
    for file in files {
        writeln!(output, "{:>10}  {}", format_size(file.size), style.format_path(file.path.as_str()))?;
    }
    Ok(())
}

fn write_frames(output: &mut dyn Write, style: &Style, frames: &[UnusedFrame]) -> io::Result<()> {
    if !frames.is_empty() {
        writeln!(output, "{} ({})", style.apply_color(BOLD, "Unused frames"), frames.len())?;
    }
    for atlas_frames in frames.chunk_by(|a, b| a.atlas == b.atlas) {
        let names: Vec<_> = atlas_frames.iter().map(|frame| escape_text(&frame.frame)).collect();
        let atlas = style.format_path(atlas_frames[0].atlas.as_str());
        writeln!(output, "{:>10}  {atlas}: {}", names.len(), names.join(", "))?;
    }
    Ok(())
}

fn format_size(byte_count: u64) -> String {
    humansize::format_size(byte_count, DECIMAL.decimal_places(1))
}
