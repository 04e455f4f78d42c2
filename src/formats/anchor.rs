//! Spans that stay equal when text elsewhere in their file is edited.
//!
//! A file's facts hold only these, and the offsets are kept apart. So an edit that merely shifts lines
//! leaves the facts equal, and invalidates no query that reads only facts.

use rustc_hash::FxHashMap;

use crate::base::Span;

/// A span relative to an anchor, which an [`AnchorTable`] resolves to an offset.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AnchoredSpan {
    pub anchor: Anchor,
    pub relative: Span,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Anchor {
    #[default]
    FileStart,
    /// An index into the file's [`AnchorTable`].
    Token(u32),
    /// The key of a logical line in a script, which its `ScriptIndex` resolves.
    Statement(u64),
}

impl From<Span> for AnchoredSpan {
    fn from(span: Span) -> Self {
        Self { anchor: Anchor::FileStart, relative: span }
    }
}

/// The offsets of one file's anchors.
#[derive(Debug, Default)]
pub struct AnchorTable {
    token_offsets: Vec<u32>,
    /// Further occurrences of a token's value, such as the tiles that share a frame.
    repetitions: FxHashMap<Anchor, Vec<Span>>,
}

impl AnchorTable {
    pub fn add_token(&mut self, span: Span) -> AnchoredSpan {
        self.token_offsets.push(span.start);
        let anchor = Anchor::Token(self.token_offsets.len() as u32 - 1);
        AnchoredSpan { anchor, relative: Span { start: 0, end: span.end - span.start } }
    }

    /// Records that the value at `first` also occurs at `span`.
    pub fn add_repetition(&mut self, first: AnchoredSpan, span: Span) {
        self.repetitions.entry(first.anchor).or_default().push(span);
    }

    pub fn resolve_span(&self, span: AnchoredSpan) -> Span {
        let offset = match span.anchor {
            Anchor::FileStart | Anchor::Statement(_) => 0,
            Anchor::Token(index) => self.token_offsets[index as usize],
        };
        Span { start: offset + span.relative.start, end: offset + span.relative.end }
    }

    pub fn list_repetitions(&self, first: AnchoredSpan) -> &[Span] {
        self.repetitions.get(&first.anchor).map_or(&[], Vec::as_slice)
    }
}
