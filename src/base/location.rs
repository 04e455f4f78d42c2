//! Lines and columns in text files.

use serde::Serialize;

use super::path::ResPath;
use super::span::{Cursor, Span};

/// A position in a text file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    /// The line, from 1.
    pub line: u32,
    /// The column in characters, from 1.
    pub column: u32,
    /// The bytes that it covers.
    pub span: Span,
}

impl Position {
    pub(crate) fn new(cursor: &mut Cursor<'_>, span: Span) -> Self {
        let (line, column) = cursor.seek(span.start);
        Self { line: line + 1, column: column + 1, span }
    }
}

/// A file and a position in it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[non_exhaustive]
pub struct Location {
    /// The file.
    pub file: ResPath,
    /// The line, from 1.
    pub line: u32,
    /// The column in characters, from 1.
    pub column: u32,
    /// The bytes that it covers.
    #[serde(skip)]
    pub span: Span,
}

impl Location {
    pub(crate) fn new(file: ResPath, cursor: &mut Cursor<'_>, span: Span) -> Self {
        let Position { line, column, span } = Position::new(cursor, span);
        Self { file, line, column, span }
    }

    /// Returns the location that stands for all of `file`.
    #[cfg(test)]
    pub(crate) fn at_start(file: ResPath) -> Self {
        Self { file, line: 1, column: 1, span: Span::START }
    }
}
