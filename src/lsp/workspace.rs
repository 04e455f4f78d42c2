//! One project in the server, with its open documents.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Read;

use camino::Utf8Path;
use gen_lsp_types::{Location, Uri};
use xxhash_rust::xxh3::xxh3_64;

use super::positions::{Bom, PositionMap};
use super::uri::FileUri;
use crate::base::{ResPath, Result, Span, bom_len};
use crate::fs::{FileOpener, read};
use crate::project::{Options, Project, Watcher};

const BOM: &str = "\u{feff}";

/// A document that is open in the editor.
pub struct Document {
    pub uri: Uri,
    pub version: i32,
    pub text: String,
}

/// What the protocol needs to know about an open file.
#[derive(PartialEq)]
struct OpenFile {
    uri: Uri,
    version: i32,
    bom: Bom,
    has_bom_on_disk: bool,
    /// The hash of the text that the project has, with any hidden BOM.
    text_hash: u64,
}

pub struct Workspace {
    /// The root as the client spells it, which may be through a link.
    pub root_uri: FileUri,
    pub watcher: Watcher,
    open_files: BTreeMap<ResPath, OpenFile>,
    /// The files that were opened, edited or closed since their diagnostics were published.
    pub edited_paths: BTreeSet<ResPath>,
}

impl Workspace {
    pub fn open(root_uri: FileUri, options: Options) -> Result<Self> {
        let watcher = Watcher::open(&root_uri.path, options)?;
        Ok(Self { root_uri, watcher, open_files: BTreeMap::new(), edited_paths: BTreeSet::new() })
    }

    pub fn project(&self) -> &Project {
        &self.watcher.project
    }

    pub fn project_mut(&mut self) -> &mut Project {
        self.watcher.project()
    }

    /// Returns the project's path for a directory entry. A link in the last segment is not followed.
    pub fn find_entry_path(&self, path: &Utf8Path) -> Option<ResPath> {
        let canonical_path = read::make_absolute(path).ok()?;
        read::strip_root(self.project().root(), &canonical_path).or_else(|| read::strip_root(&self.root_uri.path, path))
    }

    /// Returns the project's path for the file that `path` leads to.
    pub fn find_file_path(&self, path: &Utf8Path) -> Option<ResPath> {
        let target = read::resolve_links(path).and_then(|(target, _)| read::strip_root(self.project().root(), &target));
        target.or_else(|| self.find_entry_path(path))
    }

    pub fn set_document(&mut self, path: &ResPath, document: &Document) {
        self.set_open_file(path, document, self.has_bom_on_disk(path));
    }

    /// Applies an edit without disk access, and returns whether `document` is open in this project.
    pub fn update_document(&mut self, document: &Document) -> bool {
        let Some((path, file)) = self.open_files.iter().find(|(_, file)| file.uri == document.uri) else {
            return false;
        };
        self.set_open_file(&path.clone(), document, file.has_bom_on_disk);
        true
    }

    fn set_open_file(&mut self, path: &ResPath, document: &Document, has_bom_on_disk: bool) {
        let bom = if bom_len(&document.text) > 0 { Bom::Visible } else { Bom::Hidden };
        // The editor writes the BOM that it hides back on saving, so the diagnostics must account for it.
        let prefix = if bom == Bom::Hidden && has_bom_on_disk { BOM } else { "" };
        let text = [prefix, &document.text].concat();
        let text_hash = xxh3_64(text.as_bytes());
        let open_file =
            OpenFile { uri: document.uri.clone(), version: document.version, bom, has_bom_on_disk, text_hash };
        if self.open_files.get(path) == Some(&open_file) {
            return;
        }
        self.project_mut().set_text(path.as_str(), text);
        self.edited_paths.insert(path.clone());
        if self.open_files.insert(path.clone(), open_file).is_none() {
            self.update_entry_files();
        }
    }

    /// Returns each open file that `is_open` rejects to its content on the disk.
    pub fn retain_documents(&mut self, is_open: impl Fn(&ResPath) -> bool) {
        let closed_files: Vec<_> = self.open_files.extract_if(.., |path, _| !is_open(path)).collect();
        for (path, _) in &closed_files {
            self.project_mut().clear_text(path.as_str());
            self.edited_paths.insert(path.clone());
        }
        if !closed_files.is_empty() {
            self.update_entry_files();
        }
    }

    fn update_entry_files(&mut self) {
        self.watcher.project().set_entry_files(self.open_files.keys().map(ResPath::as_str));
    }

    fn has_bom_on_disk(&self, path: &ResPath) -> bool {
        let mut header = [0; BOM.len()];
        let file = FileOpener::new(&self.project().host.context().tree).stream(path.as_str(), header.len());
        file.and_then(|mut file| file.read_exact(&mut header)).is_ok() && header == BOM.as_bytes()
    }

    pub fn get_uri(&self, path: &ResPath) -> Uri {
        self.open_files.get(path).map_or_else(|| self.root_uri.join(path.as_str()).to_uri(), |file| file.uri.clone())
    }

    pub fn get_version(&self, path: &ResPath) -> Option<i32> {
        self.open_files.get(path).map(|file| file.version)
    }

    pub fn create_position_map(&self, path: &ResPath) -> PositionMap<'_> {
        PositionMap::new(self.project().text(path), self.open_files.get(path).map_or(Bom::Hidden, |file| file.bom))
    }

    /// It is fastest if `spans` is sorted.
    pub fn convert_locations(&self, spans: &[(ResPath, Span)]) -> Vec<Location> {
        let mut locations = Vec::new();
        for file_spans in spans.chunk_by(|a, b| a.0 == b.0) {
            let path = &file_spans[0].0;
            let (uri, mut positions) = (self.get_uri(path), self.create_position_map(path));
            for &(_, span) in file_spans {
                locations.push(Location::new(uri.clone(), positions.convert_span(span)));
            }
        }
        locations
    }
}
