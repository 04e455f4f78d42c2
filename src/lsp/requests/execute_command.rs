//! `workspace/executeCommand`, which applies a fix for a client without code action literals.

use gen_lsp_types::{ApplyWorkspaceEditParams, ApplyWorkspaceEditRequest, ExecuteCommandParams};
use serde_json::Value;

use super::error::RequestError;
use crate::lsp::session::Session;

/// Its one argument is a `WorkspaceEdit`.
pub const APPLY_EDIT_COMMAND: &str = "pite.applyEdit";

pub fn execute_command(session: &mut Session<'_>, params: ExecuteCommandParams) -> Result<Option<Value>, RequestError> {
    if params.command != APPLY_EDIT_COMMAND {
        return Err(RequestError::UnknownCommand(params.command));
    }
    let (edit,) = serde_json::from_value(params.arguments.unwrap_or_default().into())?;
    session.client.send_request::<ApplyWorkspaceEditRequest>(ApplyWorkspaceEditParams { edit, ..Default::default() });
    Ok(None)
}
