//! Builds a `WorkspaceEdit` in the form that the client supports.

use std::collections::HashMap;

use gen_lsp_types::{
    OptionalVersionedTextDocumentIdentifier, RenameFile, TextDocumentEdit, TextDocumentIdentifier, TextEdit, Uri,
    WorkspaceEdit,
};

use super::capabilities::ClientSupport;
use super::workspace::Workspace;
use crate::base::{Edit, ResPath};
use crate::change::Plan;

#[derive(Default)]
pub struct EditBuilder {
    /// Each document's URI, version and edits.
    documents: Vec<(Uri, Option<i32>, Vec<TextEdit>)>,
    renames: Vec<RenameFile>,
}

impl EditBuilder {
    pub fn add_edits(&mut self, workspace: &Workspace, path: &ResPath, edits: &[Edit]) {
        let text_edits = workspace.create_position_map(path).convert_edits(edits);
        self.documents.push((workspace.get_uri(path), workspace.get_version(path), text_edits));
    }

    /// Adds the text edits of `plan`. They apply before any rename, so they use the old paths.
    pub fn add_rewrites(&mut self, workspace: &Workspace, plan: &Plan) {
        for rewrite in &plan.rewrites {
            self.add_edits(workspace, &rewrite.write.origin, &rewrite.edits);
        }
    }

    /// The client must support file renames.
    pub fn add_rename(&mut self, old_uri: Uri, new_uri: Uri) {
        self.renames.push(RenameFile { old_uri, new_uri, options: None, annotation_id: None });
    }

    /// Returns `None` if there is nothing to change.
    pub fn build(self, support: ClientSupport) -> Option<WorkspaceEdit> {
        if self.documents.is_empty() && self.renames.is_empty() {
            return None;
        }
        if !support.document_changes && self.renames.is_empty() {
            let changes: HashMap<_, _> = self.documents.into_iter().map(|(uri, _, edits)| (uri, edits)).collect();
            return Some(WorkspaceEdit { changes: Some(changes), ..WorkspaceEdit::default() });
        }
        let mut changes = Vec::new();
        for (uri, version, edits) in self.documents {
            let text_document_identifier = TextDocumentIdentifier { uri };
            let text_document = OptionalVersionedTextDocumentIdentifier { version, text_document_identifier };
            changes.push(TextDocumentEdit { text_document, edits: edits.into_iter().map(Into::into).collect() }.into());
        }
        changes.extend(self.renames.into_iter().map(Into::into));
        Some(WorkspaceEdit { document_changes: Some(changes), ..WorkspaceEdit::default() })
    }
}
