//! `textDocument/references`.

use gen_lsp_types::{Location, ReferenceParams};

use crate::lsp::session::Session;
use crate::project::editor::Subject;

/// Outside any path or name, the subject is the document itself.
pub fn find_references(session: &mut Session<'_>, params: ReferenceParams) -> Option<Vec<Location>> {
    let (workspace, path, offset) = session.find_position(&params.text_document_position_params)?;
    let project = workspace.project_mut();
    let subject = match project.find_symbol_at(&path, offset) {
        Some((_, subject)) => subject,
        None => Subject::Files(vec![path]),
    };
    let references = project.find_references(&subject).into_iter();
    let mut spans: Vec<_> = references.map(|location| (location.file, location.span)).collect();
    if params.context.include_declaration {
        spans.extend(project.find_definitions(&subject));
    }
    spans.sort();
    spans.dedup();
    Some(workspace.convert_locations(&spans))
}
