//! One file for each request.

mod code_action;
mod completion;
mod definition;
mod error;
mod execute_command;
mod hover;
mod initialize;
mod references;
mod rename;
mod will_rename_files;

use gen_lsp_types::{self as lsp, LspRequestMethod as Method};
use serde_json::Value;

pub use self::error::RequestError;
use super::session::Session;

pub fn dispatch_request(session: &mut Session<'_>, request: lsp_server::Request) -> Result<Value, RequestError> {
    let call = Call { session, params: request.params };
    match request.method.as_str().into() {
        Method::Initialize => call.run::<lsp::InitializeRequest>(initialize::initialize_session),
        Method::TextDocumentCodeAction => call.run::<lsp::CodeActionRequest>(code_action::list_code_actions),
        Method::TextDocumentCompletion => call.run::<lsp::CompletionRequest>(completion::list_completions),
        Method::TextDocumentDefinition => call.run::<lsp::DefinitionRequest>(definition::find_definitions),
        Method::TextDocumentHover => call.run::<lsp::HoverRequest>(hover::build_hover),
        Method::TextDocumentReferences => call.run::<lsp::ReferencesRequest>(references::find_references),
        Method::TextDocumentPrepareRename => call.run::<lsp::PrepareRenameRequest>(rename::prepare_rename),
        Method::TextDocumentRename => call.try_run::<lsp::RenameRequest>(rename::build_name_edit),
        Method::WorkspaceExecuteCommand => call.try_run::<lsp::ExecuteCommandRequest>(execute_command::execute_command),
        Method::WorkspaceWillRenameFiles => {
            call.run::<lsp::WillRenameFilesRequest>(will_rename_files::build_rename_edit)
        }
        _ => Err(RequestError::UnknownMethod(request.method)),
    }
}

struct Call<'s, 'a> {
    session: &'s mut Session<'a>,
    params: Value,
}

impl<'a> Call<'_, 'a> {
    fn run<R: lsp::Request>(
        self,
        handler: fn(&mut Session<'a>, R::Params) -> R::Result,
    ) -> Result<Value, RequestError> {
        self.try_run::<R>(|session, params| Ok(handler(session, params)))
    }

    fn try_run<R: lsp::Request>(
        self,
        handler: impl FnOnce(&mut Session<'a>, R::Params) -> Result<R::Result, RequestError>,
    ) -> Result<Value, RequestError> {
        Ok(serde_json::to_value(handler(self.session, serde_json::from_value(self.params)?)?)?)
    }
}
