//! Byte offsets, and their lines and columns.

use std::ops::Range;

/// A range of bytes in a text file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    /// The first byte.
    pub start: u32,
    /// One past the last byte.
    pub end: u32,
}

impl Span {
    /// The empty span at the start of a file.
    pub(crate) const START: Self = Self { start: 0, end: 0 };

    /// Returns the span as a range of the text.
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// Returns the span of `substring`, which must be a slice of `text`.
    pub(crate) fn from_substring(text: &str, substring: &str) -> Self {
        let range = text.substr_range(substring).expect("`substring` is a slice of `text`");
        Self::from(range.start..range.end)
    }

    pub(crate) fn contains_span(self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    pub(crate) fn contains_offset(self, offset: usize) -> bool {
        (self.start as usize..=self.end as usize).contains(&offset)
    }
}

// The limit on the size of a text keeps its offsets within 32 bits.
impl From<Range<usize>> for Span {
    fn from(range: Range<usize>) -> Self {
        Self { start: range.start as u32, end: range.end as u32 }
    }
}

pub fn bom_len(text: &str) -> usize {
    if text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 }
}

/// Returns the offset after each line break that ends within `range`. As in editors and in Python, a lone CR is one too.
pub fn find_line_starts(text: &str, range: Range<usize>) -> impl Iterator<Item = usize> {
    let bytes = text.as_bytes();
    let line_breaks = memchr::memchr2_iter(b'\n', b'\r', &bytes[range.clone()]).map(move |offset| range.start + offset);
    line_breaks.filter(|&offset| !bytes[offset..].starts_with(b"\r\n")).map(|offset| offset + 1)
}

/// Returns each line of `text` with its line break.
pub fn split_lines_inclusive(text: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    let line_ends = find_line_starts(text, 0..text.len()).chain([text.len()]);
    line_ends.map(move |end| &text[std::mem::replace(&mut start, end)..end]).filter(|line| !line.is_empty())
}

/// Converts offsets to lines and columns, in one pass over the text if the offsets are in ascending order.
#[derive(Clone)]
pub struct Cursor<'a> {
    text: &'a str,
    measure_width: fn(&str) -> usize,
    offset: usize,
    line: u32,
    column: u32,
}

impl<'a> Cursor<'a> {
    pub fn with_char_columns(text: &'a str) -> Self {
        Self::new(text, |text| text.chars().count())
    }

    pub fn with_utf16_columns(text: &'a str) -> Self {
        Self::new(text, |text| text.encode_utf16().count())
    }

    fn new(text: &'a str, measure_width: fn(&str) -> usize) -> Self {
        // Editors show no column for a BOM.
        Self { text, measure_width, offset: bom_len(text), line: 0, column: 0 }
    }

    /// Returns the line and column of `offset`, both from 0.
    pub fn seek(&mut self, offset: u32) -> (u32, u32) {
        let offset = self.text.floor_char_boundary(offset as usize);
        if offset < self.offset {
            *self = Self::new(self.text, self.measure_width);
        }
        let skipped_range = self.offset..offset.max(self.offset);
        for start in find_line_starts(self.text, skipped_range.clone()) {
            (self.offset, self.line, self.column) = (start, self.line + 1, 0);
        }
        self.column += (self.measure_width)(&self.text[self.offset..skipped_range.end]) as u32;
        self.offset = skipped_range.end;
        (self.line, self.column)
    }
}
