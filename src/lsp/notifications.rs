//! Handlers of the client's notifications.

use gen_lsp_types::{
    DidChangeTextDocumentParams, DidChangeWatchedFilesNotification, DidChangeWatchedFilesParams,
    DidChangeWatchedFilesRegistrationOptions, DidChangeWorkspaceFoldersParams, DidCloseTextDocumentParams,
    DidOpenTextDocumentParams, FileChangeType, FileSystemWatcher, LspNotificationMethod as Method, MessageType,
    Notification as _, Registration, RegistrationParams, RegistrationRequest, RenameFilesParams, TextDocumentItem, Uri,
};
use lsp_server::Notification;
use serde_json::from_value;

use super::positions::apply_change;
use super::session::{OpenProject, Session};
use super::uri::FileUri;
use super::workspace::Document;
use crate::base::names;
use crate::fs::read::{self, Entry};

/// Unknown notifications are ignored, as the protocol allows.
pub fn handle_notification(session: &mut Session<'_>, notification: Notification) -> serde_json::Result<()> {
    let params = notification.params;
    match notification.method.as_str().into() {
        Method::Initialized => register_file_watcher(session)?,
        Method::TextDocumentDidOpen => open_document(session, from_value(params)?),
        Method::TextDocumentDidChange => change_document(session, from_value(params)?),
        Method::TextDocumentDidClose => close_document(session, &from_value(params)?),
        Method::WorkspaceDidChangeWatchedFiles => refresh_watched_files(session, from_value(params)?),
        Method::WorkspaceDidChangeWorkspaceFolders => change_folders(session, from_value(params)?),
        Method::WorkspaceDidRenameFiles => refresh_renamed_files(session, from_value(params)?),
        _ => {}
    }
    Ok(())
}

/// The client may get file events where the server does not, such as across a container's boundary.
fn register_file_watcher(session: &mut Session<'_>) -> serde_json::Result<()> {
    if session.client.support.watcher_registration {
        let watchers = vec![FileSystemWatcher { glob_pattern: "**/*".to_owned().into(), kind: None }];
        let registration = Registration {
            id: "watched-files".to_owned(),
            method: DidChangeWatchedFilesNotification::METHOD.into(),
            register_options: Some(serde_json::to_value(DidChangeWatchedFilesRegistrationOptions { watchers })?),
        };
        session.client.send_request::<RegistrationRequest>(RegistrationParams { registrations: vec![registration] });
    }
    Ok(())
}

fn open_document(session: &mut Session<'_>, params: DidOpenTextDocumentParams) {
    let TextDocumentItem { uri, version, text, .. } = params.text_document;
    session.remove_document(&uri);
    session.add_document(Document { uri, version, text });
}

fn change_document(session: &mut Session<'_>, params: DidChangeTextDocumentParams) {
    let uri = params.text_document.text_document_identifier.uri;
    let Some(mut document) = session.remove_document(&uri) else {
        return session.client.log_message(MessageType::Warning, format_args!("{uri} changed, but is not open"));
    };
    document.version = params.text_document.version;
    for change in params.content_changes {
        apply_change(&mut document.text, change);
    }
    session.add_document(document);
}

fn close_document(session: &mut Session<'_>, params: &DidCloseTextDocumentParams) {
    session.remove_document(&params.text_document.uri);
    session.are_projects_stale = true;
}

fn change_folders(session: &mut Session<'_>, params: DidChangeWorkspaceFoldersParams) {
    for removed in params.event.removed.iter().filter_map(|folder| FileUri::parse(folder.uri.as_ref())) {
        session.folders.retain(|folder| folder.path != removed.path);
    }
    session.folders.extend(params.event.added.iter().filter_map(|folder| FileUri::parse(folder.uri.as_ref())));
    session.discovery.search_folders(&session.folders);
    session.are_projects_stale = true;
}

fn refresh_watched_files(session: &mut Session<'_>, params: DidChangeWatchedFilesParams) {
    let mut uris = Vec::new();
    for change in params.changes {
        // A change of a directory only repeats the events of its entries, and would cost a scan of all of them.
        let is_directory = |uri: FileUri| read::get_entry(&uri.path) == Some(Entry::Directory);
        if change.kind != FileChangeType::Changed || !FileUri::parse(change.uri.as_ref()).is_some_and(is_directory) {
            uris.push(change.uri);
        }
    }
    refresh_uris(session, &uris);
}

fn refresh_renamed_files(session: &mut Session<'_>, params: RenameFilesParams) {
    let uris: Vec<_> = params.files.into_iter().flat_map(|file| [file.old_uri, file.new_uri]).collect();
    refresh_uris(session, &uris);
}

fn refresh_uris(session: &mut Session<'_>, uris: &[Uri]) {
    let paths: Vec<_> = uris.iter().filter_map(|uri| Some(FileUri::parse(uri.as_ref())?.path)).collect();
    for OpenProject { workspace, .. } in session.projects.values_mut() {
        let project_paths: Vec<_> = paths.iter().filter_map(|path| workspace.find_entry_path(path)).collect();
        workspace.project_mut().refresh(project_paths.iter().map(|path| path.as_str()));
    }
    if paths.iter().any(|path| path.file_name() == Some(names::PROJECT)) {
        session.discovery.search_folders(&session.folders);
    }
    session.are_projects_stale = true;
}
