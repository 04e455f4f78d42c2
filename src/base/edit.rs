//! Text edits, as data that any front end can apply.

use std::collections::BTreeMap;

use super::path::ResPath;
use super::span::Span;

/// A replacement of one span of a file's text.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Edit {
    /// The bytes to remove.
    pub span: Span,
    /// The text to insert.
    pub text: String,
}

/// Edits by file. The edits of one file are sorted and do not overlap.
pub type FileEdits = BTreeMap<ResPath, Vec<Edit>>;

/// Edits that resolve a [`Diagnostic`](crate::Diagnostic).
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Fix {
    /// What the fix does, as an imperative phrase.
    pub title: String,
    /// The edits.
    pub edits: FileEdits,
    /// Whether it may be applied without review.
    pub applicability: Applicability,
}

/// Whether a [`Fix`] may be applied without review.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Applicability {
    /// It cannot change what the user meant.
    Safe,
    /// It is a guess, such as a spelling correction.
    Suggested,
}

/// Applies `edits`, which are sorted and do not overlap, to `bytes`.
pub fn apply_edits(bytes: &[u8], edits: &[Edit]) -> Vec<u8> {
    let mut result = Vec::with_capacity(bytes.len() + 64);
    let mut copied_length = 0;
    for edit in edits {
        result.extend_from_slice(&bytes[copied_length..edit.span.start as usize]);
        result.extend_from_slice(edit.text.as_bytes());
        copied_length = edit.span.end as usize;
    }
    result.extend_from_slice(&bytes[copied_length..]);
    result
}

/// Returns the edits to the original text that do `first` and then `second`. `text` is the result of `first`.
pub fn compose_edits(first: &[Edit], text: &str, second: &[Edit]) -> Vec<Edit> {
    // Each edit's span in `text`, with how many bytes it added to the original, and the text that it has yet to insert.
    let mut regions = Vec::new();
    let mut shift = 0;
    for edit in first {
        let start = (edit.span.start as isize + shift) as usize;
        let growth = edit.text.len() as isize - edit.span.range().len() as isize;
        regions.push((start..start + edit.text.len(), growth, None));
        shift += growth;
    }
    regions.extend(second.iter().map(|edit| (edit.span.range(), 0, Some(&edit.text))));
    regions.sort_by_key(|(range, ..)| range.start);

    let (mut edits, mut regions, mut shift) = (Vec::new(), regions.into_iter().peekable(), 0);
    while let Some(start) = regions.peek().map(|(range, ..)| range.start) {
        let original_start = (start as isize - shift) as usize;
        let (mut end, mut copied_end, mut new_text) = (start, start, String::new());
        while let Some((range, growth, inserted_text)) = regions.next_if(|(range, ..)| range.start <= end) {
            if let Some(inserted_text) = inserted_text {
                new_text.extend([&text[copied_end..range.start], inserted_text]);
                copied_end = range.end;
            }
            (end, shift) = (end.max(range.end), shift + growth);
        }
        new_text.push_str(&text[copied_end..end]);
        edits.push(Edit { span: Span::from(original_start..(end as isize - shift) as usize), text: new_text });
    }
    edits
}

#[cfg(test)]
mod tests {
    use super::*;

    fn generate_edits(rng: &mut fastrand::Rng, text_length: usize) -> Vec<Edit> {
        let mut offsets: Vec<_> = (0..2 * rng.usize(..4)).map(|_| rng.usize(..=text_length)).collect();
        offsets.sort_unstable();
        let create_edit = |&[start, end]: &[usize; 2]| Edit {
            span: Span::from(start..end),
            text: (0..rng.usize(..4)).map(|_| rng.alphabetic()).collect(),
        };
        offsets.as_chunks().0.iter().map(create_edit).collect()
    }

    #[test]
    fn composed_edits_equal_both_steps() {
        let (mut rng, original) = (fastrand::Rng::with_seed(1), b"0123456789");
        for _ in 0..5000 {
            let first = generate_edits(&mut rng, original.len());
            let text = String::from_utf8(apply_edits(original, &first)).unwrap();
            let second = generate_edits(&mut rng, text.len());
            let composed = compose_edits(&first, &text, &second);
            assert_eq!(apply_edits(original, &composed), apply_edits(text.as_bytes(), &second));
        }
    }
}
