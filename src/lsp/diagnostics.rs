//! Converts diagnostics, and tracks which ones the client has.

use std::collections::{BTreeMap, BTreeSet};

use gen_lsp_types::{
    self as lsp, DiagnosticRelatedInformation, DiagnosticSeverity, DiagnosticTag, PublishDiagnosticsNotification,
    PublishDiagnosticsParams, Uri,
};

use super::capabilities::ClientSupport;
use super::client::Client;
use super::positions::PositionMap;
use super::workspace::Workspace;
use crate::base::{Code, Diagnostic, Label, ResPath, Severity};

/// The diagnostics of one project that the client has.
#[derive(Default)]
pub struct PublishedDiagnostics {
    diagnostics: BTreeMap<ResPath, BTreeSet<Diagnostic>>,
    /// The URI under which each file's diagnostics were sent. It changes if the file is opened through a link.
    uris: BTreeMap<ResPath, Uri>,
}

impl PublishedDiagnostics {
    pub fn list_in_file(&self, path: &ResPath) -> impl Iterator<Item = &Diagnostic> {
        self.diagnostics.get(path).into_iter().flatten()
    }

    /// Checks the project, and sends the diagnostics of each file that was edited or whose diagnostics changed.
    pub fn publish_changes(&mut self, client: &mut Client<'_>, workspace: &mut Workspace) {
        let delta = workspace.project_mut().recheck();
        let edited_paths = std::mem::take(&mut workspace.edited_paths);
        let mut changed_paths = BTreeSet::new();
        for diagnostic in delta.removed {
            self.diagnostics.entry(diagnostic.file.clone()).or_default().remove(&diagnostic);
            changed_paths.insert(diagnostic.file);
        }
        for diagnostic in delta.added {
            changed_paths.insert(diagnostic.file.clone());
            self.diagnostics.entry(diagnostic.file.clone()).or_default().insert(diagnostic);
        }
        // The user is waiting for the edited files.
        for path in edited_paths.iter().chain(changed_paths.difference(&edited_paths)) {
            self.publish_file(client, workspace, path);
        }
    }

    fn publish_file(&mut self, client: &mut Client<'_>, workspace: &Workspace, path: &ResPath) {
        let uri = workspace.get_uri(path);
        if let Some(old_uri) = self.uris.remove(path)
            && old_uri != uri
        {
            clear_uri(client, old_uri);
        }
        let mut positions = workspace.create_position_map(path);
        let diagnostics: Vec<_> = self
            .list_in_file(path)
            .map(|diagnostic| convert_diagnostic(client.support, workspace, &mut positions, diagnostic))
            .collect();
        if diagnostics.is_empty() {
            self.diagnostics.remove(path);
        } else {
            self.uris.insert(path.clone(), uri.clone());
        }
        let params = PublishDiagnosticsParams { uri, version: workspace.get_version(path), diagnostics };
        client.send_notification::<PublishDiagnosticsNotification>(params);
    }

    pub fn clear_all(self, client: &mut Client<'_>) {
        for uri in self.uris.into_values() {
            clear_uri(client, uri);
        }
    }
}

fn clear_uri(client: &mut Client<'_>, uri: Uri) {
    let params = PublishDiagnosticsParams { uri, version: None, diagnostics: Vec::new() };
    client.send_notification::<PublishDiagnosticsNotification>(params);
}

/// `positions` maps the diagnostic's file.
pub fn convert_diagnostic(
    support: ClientSupport,
    workspace: &Workspace,
    positions: &mut PositionMap<'_>,
    diagnostic: &Diagnostic,
) -> lsp::Diagnostic {
    let mut lines = vec![diagnostic.message.clone()];
    lines.extend_from_slice(&diagnostic.notes);
    let mut related_information = Vec::new();
    for Label { location, message } in &diagnostic.labels {
        if support.related_information {
            let range = workspace.create_position_map(&location.file).convert_span(location.span);
            let location = lsp::Location::new(workspace.get_uri(&location.file), range);
            related_information.push(DiagnosticRelatedInformation { location, message: message.clone() });
        } else {
            lines.push(format!("{}:{}:{}: {message}", location.file.as_str(), location.line, location.column));
        }
    }
    let is_unnecessary = matches!(diagnostic.code, Code::UnusedFrame | Code::UnusedAnimation);
    lsp::Diagnostic {
        range: diagnostic.position.map_or_default(|position| positions.convert_span(position.span)),
        severity: Some(match diagnostic.severity {
            Severity::Error => DiagnosticSeverity::Error,
            Severity::Warning => DiagnosticSeverity::Warning,
        }),
        code: Some(diagnostic.code.to_string().into()),
        source: Some("pite".to_owned()),
        message: lines.join("\n").into(),
        tags: (is_unnecessary && support.unnecessary_tag).then(|| vec![DiagnosticTag::Unnecessary]),
        related_information: (!related_information.is_empty()).then_some(related_information),
        ..lsp::Diagnostic::default()
    }
}
