//! CSV and TSV, as spreadsheets save them.

use std::ops::Range;
use std::sync::Arc;

use csv_core::{ReadFieldResult, Reader, ReaderBuilder};

use super::collector::{Collector, SyntaxError, is_numeric};
use super::string::Syntax;
use crate::formats::path_literal::has_extension;

const DELIMITERS: [u8; 4] = *b",;\t|";
/// The number of records from which the delimiter and the header are detected.
const SAMPLE_RECORD_COUNT: usize = 32;

struct Cell<'a> {
    value: &'a str,
    /// The literal, with quotes and without padding.
    range: Range<usize>,
    column_index: usize,
}

struct CellReader<'a> {
    text: &'a str,
    offset: usize,
    delimiter: u8,
    parser: Reader,
    value_buffer: Vec<u8>,
}

impl<'a> CellReader<'a> {
    fn new(text: &'a str, offset: usize, delimiter: u8) -> Self {
        let parser = ReaderBuilder::new().delimiter(delimiter).build();
        Self { text, offset, delimiter, parser, value_buffer: vec![0; text.len() + 1] }
    }

    /// Calls `visit_cell` for each cell of the next record. Returns the cell count, or `None` at the end.
    fn read_record(&mut self, mut visit_cell: impl FnMut(Cell<'_>)) -> Result<Option<usize>, SyntaxError> {
        self.skip_characters(&[' ', '\r', '\n']);
        let mut column_index = 0;
        loop {
            // The parser recognizes a quote only as the first character of a cell.
            self.skip_characters(&[' ']);
            let start = self.offset;
            let (mut result, input_length, value_length) =
                self.parser.read_field(&self.text.as_bytes()[start..], &mut self.value_buffer);
            self.offset += input_length;
            let mut literal = self.text.get(start..self.offset).ok_or(SyntaxError)?;
            if result == ReadFieldResult::InputEmpty {
                result = self.parser.read_field(&[], &mut self.value_buffer[value_length..]).0;
            } else {
                literal = literal.trim_suffix(char::from(self.delimiter));
            }
            let ReadFieldResult::Field { record_end } = result else { return Ok(None) };
            let literal = literal.trim_end();
            // The parser accepts an unclosed quote, and merges the following cells into this one.
            if literal.starts_with('"') && !literal[1..].ends_with('"') {
                return Err(SyntaxError);
            }
            let value = str::from_utf8(&self.value_buffer[..value_length]).map_err(|_| SyntaxError)?.trim();
            visit_cell(Cell { value, range: start..start + literal.len(), column_index });
            column_index += 1;
            if record_end {
                return Ok(Some(column_index));
            }
        }
    }

    fn skip_characters(&mut self, characters: &[char]) {
        self.offset = self.text.len() - self.text[self.offset..].trim_start_matches(characters).len();
    }
}

/// How the first records divide at one delimiter.
struct Layout {
    /// The most frequent number of cells in a record, other than 1.
    column_count: usize,
    /// The number of records with `column_count` cells.
    record_count: usize,
    /// Whether most records have one cell.
    is_mostly_undivided: bool,
}

fn measure_layout(text: &str, delimiter: u8) -> Option<Layout> {
    let mut reader = CellReader::new(text, 0, delimiter);
    let mut cell_counts = Vec::new();
    while cell_counts.len() < SAMPLE_RECORD_COUNT
        && let Ok(Some(cell_count)) = reader.read_record(|_| {})
    {
        cell_counts.push(cell_count);
    }
    cell_counts.sort_unstable();
    let multi_cell_counts = &cell_counts[cell_counts.partition_point(|&cell_count| cell_count == 1)..];
    let mode = multi_cell_counts.chunk_by(usize::eq).max_by_key(|run| run.len())?;
    let is_mostly_undivided = 2 * multi_cell_counts.len() < cell_counts.len();
    Some(Layout { column_count: mode[0], record_count: mode.len(), is_mostly_undivided })
}

/// Returns the delimiter that divides the most records evenly, or `None` if the file has one column.
fn detect_delimiter(text: &str, default_delimiter: u8) -> Option<u8> {
    let mut best_delimiter = None;
    let mut best_score = (0, 0, false);
    for delimiter in DELIMITERS {
        let Some(layout) = measure_layout(text, delimiter) else { continue };
        let is_default = delimiter == default_delimiter;
        let score = (layout.record_count, layout.column_count, is_default);
        if (is_default || !layout.is_mostly_undivided) && score > best_score {
            (best_delimiter, best_score) = (Some(delimiter), score);
        }
    }
    best_delimiter
}

/// Returns the delimiter that Excel's `sep=;` line declares, and the length of that line.
fn parse_separator_line(text: &str) -> Option<(u8, usize)> {
    let line = text.split(['\r', '\n']).next()?;
    match line.trim_matches('"').as_bytes() {
        [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', delimiter, ..] if delimiter.is_ascii() => {
            Some((*delimiter, line.len()))
        }
        _ => None,
    }
}

/// Returns the index of the header record, which title records may precede, or `None` if there is no header.
fn find_header_index(mut reader: CellReader<'_>, has_several_columns: bool) -> Option<usize> {
    let mut title_index = None;
    for record_index in 0..SAMPLE_RECORD_COUNT {
        let (mut name_count, mut has_data) = (0, false);
        let record = reader.read_record(|cell| {
            name_count += usize::from(!cell.value.is_empty() && !is_numeric(cell.value));
            has_data |= has_extension(cell.value) || (cell.column_index == 0 && is_numeric(cell.value));
        });
        if has_data || !matches!(record, Ok(Some(_))) {
            break;
        }
        if name_count > usize::from(has_several_columns) {
            return Some(record_index);
        }
        if name_count == 1 {
            title_index = title_index.or(Some(record_index));
        }
    }
    title_index
}

pub fn read_strings(text: &str, default_delimiter: u8, collector: &mut Collector<'_>) -> Result<(), SyntaxError> {
    let (delimiter, offset) = match parse_separator_line(text) {
        Some((delimiter, line_length)) => (Some(delimiter), line_length),
        None => (detect_delimiter(text, default_delimiter), 0),
    };
    let create_reader = || CellReader::new(text, offset, delimiter.unwrap_or(default_delimiter));
    let header_index = find_header_index(create_reader(), delimiter.is_some());
    let syntax = Syntax::CsvCell { delimiter };
    let mut reader = create_reader();
    let mut headers: Vec<Option<Arc<str>>> = Vec::new();
    for record_index in 0.. {
        let cell_count = reader.read_record(|cell| {
            if header_index == Some(record_index) {
                headers.push((!cell.value.is_empty()).then(|| cell.value.into()));
                collector.add_key(cell.value, cell.range, None, syntax);
            } else if !is_numeric(cell.value) {
                let header = headers.get(cell.column_index).and_then(Option::as_ref);
                collector.add_value(cell.value, cell.range, header, syntax);
            }
        })?;
        if cell_count.is_none() {
            break;
        }
    }
    Ok(())
}

/// Returns a cell for `new_value`, or `None` if its leading or trailing whitespace would be read as padding.
pub fn encode_cell(old_literal: &str, delimiter: Option<u8>, new_value: &str) -> Option<String> {
    if new_value.trim() != new_value {
        return None;
    }
    let delimiters = if delimiter.is_some() { delimiter.as_slice() } else { &DELIMITERS };
    let needs_quotes = new_value.bytes().any(|byte| delimiters.contains(&byte) || b"\"\r\n".contains(&byte));
    if needs_quotes || old_literal.starts_with('"') {
        Some(format!("\"{}\"", new_value.replace('"', "\"\"")))
    } else {
        Some(new_value.to_owned())
    }
}
