//! `textDocument/completion`.

use gen_lsp_types::{
    CompletionItem, CompletionItemKind, CompletionList, CompletionParams, CompletionResponse, TextEdit,
};

use crate::base::Span;
use crate::base::path::{self, SCHEME};
use crate::formats::literal::LiteralEditor;
use crate::lsp::session::Session;
use crate::report::escape_text;

const MAX_COMPLETIONS: usize = 500;

pub fn list_completions(session: &mut Session<'_>, params: CompletionParams) -> Option<CompletionResponse> {
    let (workspace, path, offset) = session.find_position(&params.text_document_position_params)?;
    let (mut content_span, mut values) = workspace.project_mut().list_completions(&path, offset)?;
    let text = workspace.project().text(&path);
    // The text after the cursor is replaced too, unless it holds a field of an f-string.
    if text[offset..content_span.end as usize].contains('{') {
        content_span.end = offset as u32;
    }
    let prefix = text[content_span.start as usize..offset].to_lowercase();
    // The client filters a complete list itself, and requests an incomplete one again as the user types.
    let is_incomplete = values.len() > MAX_COMPLETIONS || prefix.contains('/');
    if values.len() > MAX_COMPLETIONS {
        values.retain(|value| value.to_lowercase().contains(path::file_name(&prefix)));
        values.truncate(MAX_COMPLETIONS);
    }

    let quote = &text[content_span.start as usize - 1..content_span.start as usize];
    let is_terminated = text[content_span.end as usize..].starts_with(quote);
    let literal_span = Span { start: content_span.start - 1, end: content_span.end + 1 };
    let editor = LiteralEditor { path: path.as_str(), text, lossy: false };
    let mut positions = workspace.create_position_map(&path);
    let content_range = positions.convert_span(content_span);
    let mut items = Vec::new();
    for value in values {
        // A value that holds the quote needs an escape or other quotes.
        let mut edits = Vec::new();
        if is_terminated && value.contains(quote) {
            edits = editor.replace_value(literal_span, &value).unwrap_or_default();
            edits.sort();
        }
        let mut text_edits = positions.convert_edits(&edits);
        let edit = text_edits.pop().unwrap_or_else(|| TextEdit::new(content_range, escape_text(&value).into_owned()));
        items.push(CompletionItem {
            kind: Some(if value.starts_with(SCHEME) {
                CompletionItemKind::File
            } else {
                CompletionItemKind::EnumMember
            }),
            filter_text: Some(if edit.range == content_range { value.clone() } else { format!("{quote}{value}") }),
            text_edit: Some(edit.into()),
            additional_text_edits: Some(text_edits),
            label: value,
            ..CompletionItem::default()
        });
    }
    Some(CompletionList { is_incomplete, items, ..CompletionList::default() }.into())
}
