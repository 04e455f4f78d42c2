//! `textDocument/rename` of a frame or an animation, through the same plan as `rename`.

use gen_lsp_types::{PrepareRenameParams, PrepareRenamePlaceholder, PrepareRenameResult, RenameParams, WorkspaceEdit};

use super::error::RequestError;
use crate::change::Plan;
use crate::lsp::edits::EditBuilder;
use crate::lsp::session::Session;
use crate::project::editor::Subject;
use crate::report::outcome::list_errors;
use crate::report::style::Style;

pub fn prepare_rename(session: &mut Session<'_>, params: PrepareRenameParams) -> Option<PrepareRenameResult> {
    let (workspace, path, offset) = session.find_position(&params.text_document_position_params)?;
    let (span, Subject::Name { name, .. }) = workspace.project_mut().find_symbol_at(&path, offset)? else {
        return None;
    };
    let range = workspace.create_position_map(&path).convert_span(span);
    Some(PrepareRenamePlaceholder::new(range, name.into()).into())
}

pub fn build_name_edit(session: &mut Session<'_>, params: RenameParams) -> Result<Option<WorkspaceEdit>, RequestError> {
    let Some((workspace, path, offset)) = session.find_position(&params.text_document_position_params) else {
        return Ok(None);
    };
    let project = workspace.project_mut();
    let Some((_, subject)) = project.find_symbol_at(&path, offset) else { return Ok(None) };
    let Subject::Name { kind, name, .. } = &subject else { return Ok(None) };
    let [(atlas, _)] = &project.find_definitions(&subject)[..] else { return Err(RequestError::AmbiguousName) };
    let plan = Plan::rename_name(project, &atlas.to_string(), Some(*kind), name, &params.new_name)?;
    let mut builder = EditBuilder::default();
    builder.add_rewrites(workspace, &plan);
    for line in list_errors(plan.outcome(), &Style::default()) {
        session.client.show_warning(line);
    }
    Ok(builder.build(session.client.support))
}
