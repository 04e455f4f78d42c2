//! Converts between byte offsets and LSP's lines and UTF-16 columns.

use gen_lsp_types::{Position, Range, TextDocumentContentChangeEvent, TextEdit};

use crate::base::{Cursor, Edit, Span, bom_len, find_line_starts};

/// Whether a text's BOM is part of the client's text. Most editors remove it on loading.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bom {
    Hidden,
    Visible,
}

pub struct PositionMap<'a> {
    text: &'a str,
    bom: Bom,
    cursor: Cursor<'a>,
}

impl<'a> PositionMap<'a> {
    pub fn new(text: &'a str, bom: Bom) -> Self {
        Self { text, bom, cursor: Cursor::with_utf16_columns(text) }
    }

    /// The offset of the client's first character.
    pub fn get_start_offset(&self) -> usize {
        if self.bom == Bom::Hidden { bom_len(self.text) } else { 0 }
    }

    /// A position past the end of its line, or of the text, means that end.
    pub fn to_offset(&self, position: Position) -> usize {
        let text = self.text;
        let mut line_starts = [self.get_start_offset()].into_iter().chain(find_line_starts(text, 0..text.len()));
        let Some(line_start) = line_starts.nth(position.line as usize) else { return text.len() };
        let mut unit_count = 0;
        for (offset, character) in text[line_start..].char_indices() {
            unit_count += character.len_utf16();
            if unit_count > position.character as usize || matches!(character, '\n' | '\r') {
                return line_start + offset;
            }
        }
        text.len()
    }

    /// Spans in ascending order cost one pass over the text.
    pub fn convert_span(&mut self, span: Span) -> Range {
        let start = self.cursor.seek(span.start);
        let end = self.cursor.clone().seek(span.end);
        // The cursor counts no column for a BOM.
        let has_visible_bom = self.bom == Bom::Visible && bom_len(self.text) > 0;
        let to_position = |(line, column), offset| {
            Position::new(line, column + u32::from(has_visible_bom && line == 0 && offset > 0))
        };
        Range::new(to_position(start, span.start), to_position(end, span.end))
    }

    pub fn convert_edits(&mut self, edits: &[Edit]) -> Vec<TextEdit> {
        edits.iter().map(|edit| TextEdit::new(self.convert_span(edit.span), edit.text.clone())).collect()
    }
}

/// Applies `change` to the client's own `text`.
pub fn apply_change(text: &mut String, change: TextDocumentContentChangeEvent) {
    match change {
        TextDocumentContentChangeEvent::TextDocumentContentChangePartial(change) => {
            let positions = PositionMap::new(text, Bom::Visible);
            let (start, end) = (positions.to_offset(change.range.start), positions.to_offset(change.range.end));
            text.replace_range(start.min(end)..start.max(end), &change.text);
        }
        TextDocumentContentChangeEvent::TextDocumentContentChangeWholeDocument(change) => *text = change.text,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_and_offsets_round_trip() {
        let text = "\u{feff}a\r\n𝄞b\rc\n\nd";
        for (bom, first_column) in [(Bom::Hidden, 0), (Bom::Visible, 1)] {
            let mut positions = PositionMap::new(text, bom);
            for (letter, line, column) in [('a', 0, first_column), ('b', 1, 2), ('c', 2, 0), ('d', 4, 0)] {
                let (offset, position) = (text.find(letter).unwrap(), Position::new(line, column));
                assert_eq!(positions.convert_span(Span::from(offset..offset)).start, position);
                assert_eq!(positions.to_offset(position), offset);
            }
            assert_eq!(positions.to_offset(Position::new(1, 99)), text.find("\rc").unwrap());
        }
    }
}
