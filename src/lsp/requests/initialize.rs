//! `initialize`.

use gen_lsp_types::{
    CodeActionOptions, CompletionOptions, ExecuteCommandOptions, FileOperationFilter, FileOperationOptions,
    FileOperationPattern, FileOperationRegistrationOptions, InitializeParams, InitializeResult, MessageType,
    RenameOptions, RootPath, ServerCapabilities, ServerInfo, TextDocumentSyncKind, TextDocumentSyncOptions,
    WorkspaceFolders, WorkspaceFoldersServerCapabilities, WorkspaceOptions,
};
use serde::Deserialize;

use super::code_action::{FIX_ALL, QUICK_FIX};
use super::execute_command::APPLY_EDIT_COMMAND;
use crate::lsp::capabilities::ClientSupport;
use crate::lsp::session::Session;
use crate::lsp::uri::FileUri;

/// The flags of `check`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct InitializationOptions {
    all: bool,
    deep: bool,
}

pub fn initialize_session(session: &mut Session<'_>, params: InitializeParams) -> InitializeResult {
    session.folders = list_folders(&params);
    session.discovery.search_folders(&session.folders);
    session.client.support = ClientSupport::new(params.capabilities);
    match params.initialization_options.map(InitializationOptions::deserialize) {
        Some(Ok(options)) => session.options = session.options.clone().all(options.all).deep(options.deep),
        Some(Err(error)) => {
            session.client.log_message(MessageType::Warning, format_args!("invalid initializationOptions: {error}"));
        }
        None => {}
    }
    let version = Some(env!("CARGO_PKG_VERSION").to_owned());
    InitializeResult {
        capabilities: build_capabilities(session.client.support),
        server_info: Some(ServerInfo { name: env!("CARGO_PKG_NAME").to_owned(), version }),
    }
}

#[expect(deprecated, reason = "clients without workspace folders send only a root")]
fn list_folders(params: &InitializeParams) -> Vec<FileUri> {
    match (&params.workspace_folders_initialize_params.workspace_folders, &params.root_uri, &params.root_path) {
        (Some(WorkspaceFolders::WorkspaceFolderList(folders)), ..) if !folders.is_empty() => {
            folders.iter().filter_map(|folder| FileUri::parse(folder.uri.as_ref())).collect()
        }
        (_, Some(root_uri), _) => Vec::from_iter(FileUri::parse(root_uri.as_ref())),
        (.., Some(RootPath::String(root_path))) => Vec::from_iter(FileUri::from_path(root_path.as_ref())),
        _ => Vec::new(),
    }
}

fn build_capabilities(support: ClientSupport) -> ServerCapabilities {
    let pattern = FileOperationPattern { glob: "**/*".to_owned(), ..Default::default() };
    let filters = vec![FileOperationFilter { scheme: Some("file".to_owned()), pattern }];
    let all_files = Some(FileOperationRegistrationOptions { filters });
    let sync_options = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::Incremental),
        ..Default::default()
    };
    let action_options = CodeActionOptions { code_action_kinds: Some(vec![QUICK_FIX, FIX_ALL]), ..Default::default() };
    ServerCapabilities {
        text_document_sync: Some(sync_options.into()),
        completion_provider: Some(CompletionOptions {
            trigger_characters: Some(["\"", "'", "/"].map(String::from).into()),
            ..Default::default()
        }),
        definition_provider: Some(true.into()),
        references_provider: Some(true.into()),
        rename_provider: Some(RenameOptions { prepare_provider: Some(true), ..Default::default() }.into()),
        hover_provider: Some(true.into()),
        code_action_provider: Some(if support.code_action_literals { action_options.into() } else { true.into() }),
        execute_command_provider: (!support.code_action_literals)
            .then(|| ExecuteCommandOptions { commands: vec![APPLY_EDIT_COMMAND.to_owned()], ..Default::default() }),
        workspace: Some(WorkspaceOptions {
            workspace_folders: Some(WorkspaceFoldersServerCapabilities {
                supported: Some(true),
                change_notifications: Some(true.into()),
            }),
            file_operations: Some(FileOperationOptions {
                will_rename: all_files.clone(),
                did_rename: all_files,
                ..Default::default()
            }),
            ..Default::default()
        }),
        ..Default::default()
    }
}
