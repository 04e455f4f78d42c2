//! The optional protocol features that the client declares.

use gen_lsp_types::{ClientCapabilities, DiagnosticTag, MarkupKind, ResourceOperationKind};

#[derive(Clone, Copy, Default)]
pub struct ClientSupport {
    pub apply_edit: bool,
    pub code_action_literals: bool,
    pub document_changes: bool,
    pub file_renames: bool,
    pub markdown_hover: bool,
    pub preferred_actions: bool,
    pub related_information: bool,
    pub unnecessary_tag: bool,
    pub watcher_registration: bool,
}

impl ClientSupport {
    pub fn new(capabilities: ClientCapabilities) -> Self {
        let workspace = capabilities.workspace.unwrap_or_default();
        let workspace_edit = workspace.workspace_edit.unwrap_or_default();
        let watched_files = workspace.did_change_watched_files.unwrap_or_default();
        let text_document = capabilities.text_document.unwrap_or_default();
        let code_action = text_document.code_action.unwrap_or_default();
        let diagnostics = text_document.publish_diagnostics.unwrap_or_default().diagnostics_capabilities;
        // The formats are in the client's order of preference.
        let hover_formats = text_document.hover.unwrap_or_default().content_format.unwrap_or_default();
        let resource_operations = workspace_edit.resource_operations.unwrap_or_default();
        Self {
            apply_edit: workspace.apply_edit == Some(true),
            code_action_literals: code_action.code_action_literal_support.is_some(),
            document_changes: workspace_edit.document_changes == Some(true),
            file_renames: resource_operations.contains(&ResourceOperationKind::Rename),
            markdown_hover: hover_formats.first() == Some(&MarkupKind::Markdown),
            preferred_actions: code_action.is_preferred_support == Some(true),
            related_information: diagnostics.related_information == Some(true),
            unnecessary_tag: diagnostics
                .tag_support
                .is_some_and(|tags| tags.value_set.contains(&DiagnosticTag::Unnecessary)),
            watcher_registration: watched_files.dynamic_registration == Some(true),
        }
    }
}
