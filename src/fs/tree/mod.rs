//! A read-only view of a project directory: the disk, the disk as a change would leave it, or git's index.

mod overlay;
mod staged;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::io::{self, BufReader, Cursor, ErrorKind};
use std::sync::Arc;

use camino::{Utf8Component, Utf8Path, Utf8PathBuf};

use self::overlay::Node;
use super::os;
use super::read::{self, Entry, OpenFile};
use crate::base::{Error, Name, ResPath, Result, path};
use crate::formats::state::Move;
use crate::formats::text::Content;

/// The number of links that one lookup may follow, as on Linux.
const MAX_LINK_COUNT: usize = 40;

/// The files of a project. Every path argument is relative to the root. Cloning is cheap.
#[derive(Clone, Debug)]
pub struct Tree {
    root: Arc<Utf8Path>,
    overlay: Option<Arc<Node>>,
}

impl Tree {
    /// Returns the tree that the disk holds beneath `root`, a canonical path.
    pub fn disk(root: impl AsRef<Utf8Path>) -> Self {
        Self { root: root.as_ref().into(), overlay: None }
    }

    /// Returns the tree that git's index holds beneath `root`, a canonical path.
    pub fn staged(root: &Utf8Path) -> Result<Self> {
        let overlay = staged::build_index_overlay(root).map_err(Error::io("read the git index of", root))?;
        Ok(Self { root: root.into(), overlay: Some(Arc::new(overlay)) })
    }

    /// Returns the tree after `moves`, which happen simultaneously. Each of `contents` then replaces or creates the
    /// file at its path. A directory merges into one at its destination; one that the moves leave empty is removed.
    pub fn with_changes(&self, moves: &[Move], contents: impl IntoIterator<Item = (ResPath, Arc<[u8]>)>) -> Self {
        let mut overlay = self.find_node("").into_owned();
        let mut sorted_moves: Vec<_> = moves.iter().collect();
        // An entry with a move of its own leaves its directory before that directory moves.
        sorted_moves.sort_by(|a, b| b.from.cmp(&a.from));
        let mut detached_nodes = Vec::new();
        for Move { from, to } in sorted_moves {
            match overlay.detach(from.as_str()) {
                Node::Absent => {}
                node => detached_nodes.push((to, node)),
            }
        }
        detached_nodes.sort_by_key(|&(destination, _)| destination);
        for (destination, node) in detached_nodes {
            overlay.attach(destination.as_str(), node);
        }
        for (path, bytes) in contents {
            overlay.attach(path.as_str(), Node::Bytes(bytes));
        }
        overlay.remove_empty_ancestors(moves.iter().map(|moved| moved.from.as_str()));
        Self { root: Arc::clone(&self.root), overlay: Some(Arc::new(overlay)) }
    }

    pub fn root(&self) -> &Utf8Path {
        &self.root
    }

    pub fn is_virtual(&self) -> bool {
        self.overlay.is_some()
    }

    /// Returns the type of the entry at `path`. A link in the last segment is not followed.
    pub fn get_entry(&self, path: &str) -> Option<Entry> {
        if !self.is_virtual() {
            return read::get_entry(&self.root.join(path));
        }
        let (directory, name) = path::split(path);
        let (canonical_directory, _) = self.resolve_links(directory)?;
        self.find_absolute_node(&canonical_directory.join(name)).get_entry()
    }

    /// Returns the absolute canonical path that `path` leads to, and the type of the entry there.
    pub fn resolve_links(&self, path: &str) -> Option<(Utf8PathBuf, Entry)> {
        if !self.is_virtual() {
            return read::resolve_links(&self.root.join(path));
        }
        self.resolve_virtual_links(&self.root, Utf8Path::new(path), &mut 0)
    }

    /// Returns the path at which a file must be created for the missing `path` to lead to it.
    pub fn resolve_missing_path(&self, path: &str) -> Option<ResPath> {
        for directory in path::ancestors(path).chain([""]) {
            if let Some((canonical_directory, _)) = self.resolve_links(directory) {
                return read::strip_root(
                    &self.root,
                    &canonical_directory.join(path::strip_directory(path, directory)?),
                );
            }
        }
        None
    }

    /// Returns the entries of `directory`, sorted. It omits names that no `res://` path can hold.
    pub fn list_directory(&self, directory: &str) -> io::Result<Vec<(ResPath, Entry)>> {
        let mut entries = Vec::new();
        let mut entry_path = if directory.is_empty() { String::new() } else { format!("{directory}/") };
        let name_offset = entry_path.len();
        self.find_target_node(directory)?.visit_entries(|name, entry| {
            if !name.contains('\\') {
                entry_path.truncate(name_offset);
                entry_path.push_str(name);
                entries.push((ResPath::new(&entry_path), entry));
            }
        })?;
        entries.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        Ok(entries)
    }

    /// Returns the bytes of the file at `path`, or `None` if it does not exist.
    pub fn read_bytes(&self, path: &str) -> io::Result<Option<Vec<u8>>> {
        read::read_file_bytes(self.open_file(path))
    }

    pub fn read_content(&self, path: &str) -> Content {
        read::read_file_content(self.open_file(path))
    }

    /// Returns the top-level modules in the Python wheel at `path`, sorted.
    pub fn list_wheel_modules(&self, path: &str) -> Vec<Name> {
        let Some(wheel) = self.open_file(path).ok().and_then(|file| zip::ZipArchive::new(BufReader::new(file)).ok())
        else {
            return Vec::new();
        };
        let mut modules: Vec<Name> =
            wheel.file_names().filter_map(|name| Some(name.ok()?.split(['/', '.']).next()?.into())).collect();
        modules.sort_unstable();
        modules.dedup();
        modules
    }

    pub(super) fn open_file(&self, path: &str) -> io::Result<OpenFile> {
        match self.find_target_node(path)?.as_ref() {
            Node::Blob(blob) => blob.open(),
            Node::Absent | Node::Link(_) => Err(ErrorKind::NotFound.into()),
            Node::Disk(disk_path) => Ok(OpenFile::Disk(os::open_file(disk_path)?)),
            Node::Bytes(bytes) => Ok(OpenFile::Memory(Cursor::new(Arc::clone(bytes)))),
            Node::Directory { .. } => Err(ErrorKind::IsADirectory.into()),
        }
    }

    fn find_node(&self, path: &str) -> Cow<'_, Node> {
        match &self.overlay {
            Some(overlay) => overlay.find(path),
            None => Cow::Owned(Node::Disk(self.root.join(path))),
        }
    }

    fn find_absolute_node(&self, absolute_path: &Utf8Path) -> Cow<'_, Node> {
        match read::strip_root(&self.root, absolute_path) {
            Some(path) => self.find_node(path.as_str()),
            None => Cow::Owned(Node::Disk(absolute_path.to_owned())),
        }
    }

    /// Returns the node that `path` leads to. The kernel follows the links of the disk tree.
    fn find_target_node(&self, path: &str) -> io::Result<Cow<'_, Node>> {
        if !self.is_virtual() {
            return Ok(self.find_node(path));
        }
        let (canonical_path, _) = self.resolve_links(path).ok_or(ErrorKind::NotFound)?;
        Ok(self.find_absolute_node(&canonical_path))
    }

    /// Resolves `path` from the canonical directory `start`, so that a moved link is read from its new directory.
    fn resolve_virtual_links(
        &self,
        start: &Utf8Path,
        path: &Utf8Path,
        link_count: &mut usize,
    ) -> Option<(Utf8PathBuf, Entry)> {
        let (mut current_path, mut entry) = (start.to_owned(), Entry::Directory);
        for component in path.components() {
            if entry != Entry::Directory {
                return None;
            }
            match component {
                Utf8Component::CurDir => {}
                Utf8Component::ParentDir => _ = current_path.pop(),
                Utf8Component::Prefix(_) | Utf8Component::RootDir => current_path.push(component),
                Utf8Component::Normal(name) => {
                    current_path.push(name);
                    let node = self.find_absolute_node(&current_path);
                    entry = node.get_entry()?;
                    if entry == Entry::Link {
                        *link_count += 1;
                        let target = node.read_link().filter(|_| *link_count <= MAX_LINK_COUNT)?;
                        (current_path, entry) =
                            self.resolve_virtual_links(current_path.parent()?, &target, link_count)?;
                    }
                }
            }
        }
        Some((current_path, entry))
    }
}
