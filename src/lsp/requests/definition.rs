//! `textDocument/definition`.

use gen_lsp_types::{Definition, DefinitionParams, DefinitionResponse};

use crate::lsp::session::Session;

pub fn find_definitions(session: &mut Session<'_>, params: DefinitionParams) -> Option<DefinitionResponse> {
    let (workspace, path, offset) = session.find_position(&params.text_document_position_params)?;
    let (_, subject) = workspace.project_mut().find_symbol_at(&path, offset)?;
    let locations = workspace.convert_locations(&workspace.project().find_definitions(&subject));
    Some(Definition::LocationList(locations).into())
}
