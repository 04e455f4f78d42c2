//! The state of the server: workspace folders, open documents, and the projects that they require.

use std::collections::{BTreeMap, BTreeSet};

use camino::{Utf8Path, Utf8PathBuf};
use gen_lsp_types::{MessageType, TextDocumentPositionParams, Uri};

use super::client::Client;
use super::diagnostics::PublishedDiagnostics;
use super::discovery::Discovery;
use super::uri::FileUri;
use super::workspace::{Document, Workspace};
use crate::base::ResPath;
use crate::fs::read;
use crate::fs::roots::{is_project_root, is_virtual_environment};
use crate::project::Options;

pub struct OpenProject {
    pub workspace: Workspace,
    pub published: PublishedDiagnostics,
}

/// A rename that the server asked the client to make along with the client's own.
pub struct PartnerRename {
    pub old_uri: FileUri,
    pub new_uri: FileUri,
    /// The old path of one file that the client is renaming. The client's rename is pending while it exists.
    pub trigger_path: Utf8PathBuf,
}

pub struct Session<'a> {
    pub client: Client<'a>,
    pub options: Options,
    pub folders: Vec<FileUri>,
    pub discovery: Discovery,
    pub discovered_roots: Vec<FileUri>,
    /// In the order of their last change, so that the newest text wins if two URIs lead to one file.
    pub documents: Vec<Document>,
    /// By canonical root.
    pub projects: BTreeMap<Utf8PathBuf, OpenProject>,
    /// Whether the set of projects, or the project of a document, may have changed.
    pub are_projects_stale: bool,
    pub partner_renames: Vec<PartnerRename>,
}

impl<'a> Session<'a> {
    pub fn new(client: Client<'a>, options: Options) -> Self {
        Self {
            client,
            options,
            folders: Vec::new(),
            discovery: Discovery::start(),
            discovered_roots: Vec::new(),
            documents: Vec::new(),
            projects: BTreeMap::new(),
            are_projects_stale: true,
            partner_renames: Vec::new(),
        }
    }

    /// Applies every known change, and publishes the resulting diagnostics.
    pub fn update(&mut self) {
        for project in self.projects.values_mut() {
            self.are_projects_stale |= project.workspace.watcher.apply_pending_changes();
        }
        if let Some(roots) = self.discovery.results.try_iter().last() {
            (self.discovered_roots, self.are_projects_stale) = (roots, true);
        }
        if std::mem::take(&mut self.are_projects_stale) {
            self.update_projects();
        }
        for OpenProject { workspace, published } in self.projects.values_mut() {
            published.publish_changes(&mut self.client, workspace);
            if let Some(warning) = workspace.watcher.take_warning() {
                self.client.show_warning(warning);
            }
        }
    }

    /// Opens the projects that are required, closes the others, and gives each its documents.
    fn update_projects(&mut self) {
        let mut directories = self.folders.clone();
        for root in &self.discovered_roots {
            if self.folders.iter().any(|folder| root.path.starts_with(&folder.path)) {
                directories.push(root.clone());
            }
        }
        let mut required_roots: BTreeSet<_> = directories.iter().filter_map(|uri| self.open_project(uri)).collect();
        let mut documents_by_file = BTreeMap::new();
        for index in 0..self.documents.len() {
            if let Some((root, path)) = self.find_root_and_path(&self.documents[index].uri.clone()) {
                required_roots.insert(root.clone());
                documents_by_file.insert((root, path), index);
            }
        }
        self.close_projects_except(&required_roots);
        for (root, OpenProject { workspace, .. }) in &mut self.projects {
            workspace.retain_documents(|path| documents_by_file.contains_key(&(root.clone(), path.clone())));
        }
        for ((root, path), index) in documents_by_file {
            self.assign_document(index, &root, &path);
        }
        self.are_projects_stale = false;
    }

    pub fn close_projects_except(&mut self, required_roots: &BTreeSet<Utf8PathBuf>) {
        for (root, project) in self.projects.extract_if(.., |root, _| !required_roots.contains(root)) {
            project.published.clear_all(&mut self.client);
            self.client.log_message(MessageType::Info, format_args!("closed project {root}"));
        }
    }

    /// Opens the project at or around `uri` unless it is open, and returns its canonical root.
    pub fn open_project(&mut self, uri: &FileUri) -> Option<Utf8PathBuf> {
        let root_uri =
            find_root_uri(uri).or_else(|| find_root_uri(&FileUri::from_path(&read::resolve_links(&uri.path)?.0)?))?;
        let (root, _) = read::resolve_links(&root_uri.path)?;
        if !self.projects.contains_key(&root) {
            let workspace = Workspace::open(root_uri, self.options.clone())
                .inspect_err(|error| self.client.log_message(MessageType::Error, error))
                .ok()?;
            self.client.log_message(MessageType::Info, format_args!("opened project {root}"));
            self.projects.insert(root.clone(), OpenProject { workspace, published: PublishedDiagnostics::default() });
            self.are_projects_stale = true;
        }
        Some(root)
    }

    /// Returns the project of the file at `uri`, and the file's path in it.
    pub fn find_file(&mut self, uri: &Uri) -> Option<(&mut OpenProject, ResPath)> {
        let (root, path) = self.find_root_and_path(uri)?;
        Some((self.projects.get_mut(&root)?, path))
    }

    fn find_root_and_path(&mut self, uri: &Uri) -> Option<(Utf8PathBuf, ResPath)> {
        let uri = FileUri::parse(uri.as_ref())?;
        let root = self.open_project(&uri)?;
        let path = self.projects.get(&root)?.workspace.find_file_path(&uri.path)?;
        Some((root, path))
    }

    /// Returns the workspace, the path and the byte offset of a request's position.
    pub fn find_position(&mut self, params: &TextDocumentPositionParams) -> Option<(&mut Workspace, ResPath, usize)> {
        let (OpenProject { workspace, .. }, path) = self.find_file(&params.text_document.uri)?;
        let offset = workspace.create_position_map(&path).to_offset(params.position);
        Some((workspace, path, offset))
    }

    pub fn remove_document(&mut self, uri: &Uri) -> Option<Document> {
        let index = self.documents.iter().position(|document| document.uri == *uri)?;
        Some(self.documents.remove(index))
    }

    pub fn add_document(&mut self, document: Document) {
        // It is stored first, so that a panic in the project does not lose the text.
        let uri = document.uri.clone();
        let document = self.documents.push_mut(document);
        if !self.projects.values_mut().any(|project| project.workspace.update_document(document))
            && let Some((root, path)) = self.find_root_and_path(&uri)
        {
            self.assign_document(self.documents.len() - 1, &root, &path);
        }
    }

    fn assign_document(&mut self, document_index: usize, root: &Utf8Path, path: &ResPath) {
        if let Some(project) = self.projects.get_mut(root) {
            project.workspace.set_document(path, &self.documents[document_index]);
        }
    }
}

/// The files of a virtual environment belong to no project, although editors open them to show library code.
fn find_root_uri(uri: &FileUri) -> Option<FileUri> {
    uri.list_ancestors()
        .find(|directory| is_project_root(&directory.path) || is_virtual_environment(&directory.path))
        .filter(|directory| is_project_root(&directory.path))
}
