//! The entries in which a virtual tree differs from the disk. Lookups here are lexical and follow no link.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Cursor, ErrorKind};
use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};

use crate::base::{Name, path};
use crate::fs::git::ObjectReader;
use crate::fs::os;
use crate::fs::read::{self, Entry, OpenFile};

/// What backs one path of a virtual tree.
#[derive(Clone, Debug)]
pub enum Node {
    Absent,
    /// Whatever the disk has at this absolute path, with everything beneath it.
    Disk(Utf8PathBuf),
    Bytes(Arc<[u8]>),
    Blob(Blob),
    /// A symbolic link with this target.
    Link(Utf8PathBuf),
    /// The entries of the disk directory `base`, overridden by `children`.
    Directory {
        base: Option<Utf8PathBuf>,
        children: BTreeMap<Name, Node>,
    },
}

/// A file in git's object store, which is read when it is opened.
#[derive(Clone, Debug)]
pub struct Blob {
    pub reader: Arc<ObjectReader>,
    pub object_id: String,
    /// The absolute path of its working copy.
    pub disk_path: Utf8PathBuf,
}

impl Blob {
    pub fn open(&self) -> io::Result<OpenFile> {
        let bytes = self.reader.read_blob(&self.object_id)?;
        // Only a filter can turn a Git LFS pointer into its content, and the working copy is that filter's output.
        if bytes.starts_with(b"version https://git-lfs.")
            && let Ok(file) = os::open_file(&self.disk_path)
        {
            return Ok(OpenFile::Disk(file));
        }
        Ok(OpenFile::Memory(Cursor::new(bytes.into())))
    }
}

impl Node {
    pub fn new_directory() -> Self {
        Self::Directory { base: None, children: BTreeMap::new() }
    }

    /// Returns the node at `path` beneath this one.
    pub fn find(&self, path: &str) -> Cow<'_, Self> {
        if path.is_empty() {
            return Cow::Borrowed(self);
        }
        let (name, remainder) = path.split_once('/').unwrap_or((path, ""));
        match self {
            Self::Directory { children, .. } if let Some(child) = children.get(name) => child.find(remainder),
            Self::Directory { base: Some(base), .. } | Self::Disk(base) => Cow::Owned(Self::Disk(base.join(path))),
            _ => Cow::Owned(Self::Absent),
        }
    }

    pub fn get_entry(&self) -> Option<Entry> {
        match self {
            Self::Absent => None,
            Self::Disk(disk_path) => read::get_entry(disk_path),
            Self::Bytes(_) | Self::Blob(_) => Some(Entry::File),
            Self::Link(_) => Some(Entry::Link),
            Self::Directory { .. } => Some(Entry::Directory),
        }
    }

    pub fn read_link(&self) -> Option<Utf8PathBuf> {
        match self {
            Self::Disk(disk_path) => disk_path.read_link_utf8().ok(),
            Self::Link(target) => Some(target.clone()),
            _ => None,
        }
    }

    /// Calls `visit` with the name and type of each entry of this directory, in no particular order.
    pub fn visit_entries(&self, mut visit: impl FnMut(&str, Entry)) -> io::Result<()> {
        match self {
            Self::Absent => Err(ErrorKind::NotFound.into()),
            Self::Disk(disk_path) => read::visit_entries(disk_path, visit),
            Self::Directory { base, children } => {
                if let Some(base) = base {
                    read::visit_entries(base, |name, entry| {
                        if !children.contains_key(name) {
                            visit(name, entry);
                        }
                    })?;
                }
                for (name, child) in children {
                    if let Some(entry) = child.get_entry() {
                        visit(name, entry);
                    }
                }
                Ok(())
            }
            _ => Err(ErrorKind::NotADirectory.into()),
        }
    }

    pub fn is_empty_directory(&self) -> bool {
        let mut entry_count = 0;
        self.get_entry() == Some(Entry::Directory)
            && self.visit_entries(|_, _| entry_count += 1).is_ok()
            && entry_count == 0
    }

    /// Removes the node at `path` and returns it.
    pub fn detach(&mut self, path: &str) -> Self {
        if self.find(path).get_entry().is_none() {
            return Self::Absent;
        }
        std::mem::replace(self.get_or_create(path), Self::Absent)
    }

    /// Puts `node` at `path`. A directory is merged into a directory that is there; anything else is replaced.
    pub fn attach(&mut self, path: &str, mut node: Self) {
        let destination = self.get_or_create(path);
        let is_directory = |node: &Self| node.get_entry() == Some(Entry::Directory);
        if !(is_directory(&node) && is_directory(destination)) {
            *destination = node;
            return;
        }
        let mut names = Vec::new();
        // The scan reports a directory that cannot be listed; here it has no entries to merge.
        let _ = node.visit_entries(|name, _| names.push(Name::from(name)));
        for name in names {
            destination.attach(&name, node.detach(&name));
        }
    }

    /// Returns the node at `path`, after making each of its ancestors an overlay directory.
    fn get_or_create(&mut self, path: &str) -> &mut Self {
        let mut node = self;
        for name in path.split('/').filter(|name| !name.is_empty()) {
            node = node.get_or_create_child(name);
        }
        node
    }

    fn get_or_create_child(&mut self, name: &str) -> &mut Self {
        match self {
            Self::Directory { base, children } => {
                let get_disk_child = |base: &Utf8Path| Self::Disk(base.join(name));
                children.entry(name.into()).or_insert_with(|| base.as_deref().map_or(Self::Absent, get_disk_child))
            }
            Self::Disk(disk_path) if read::get_entry(disk_path) == Some(Entry::Directory) => {
                *self = Self::Directory { base: Some(disk_path.clone()), children: BTreeMap::new() };
                self.get_or_create_child(name)
            }
            _ => {
                *self = Self::new_directory();
                self.get_or_create_child(name)
            }
        }
    }

    /// Removes each ancestor of `moved_paths` that has no entries left.
    pub fn remove_empty_ancestors<'a>(&mut self, moved_paths: impl Iterator<Item = &'a str>) {
        let directories: BTreeSet<_> = moved_paths.flat_map(path::ancestors).collect();
        // In reverse order a directory comes after everything beneath it.
        for directory in directories.into_iter().rev() {
            if self.find(directory).is_empty_directory() {
                self.detach(directory);
            }
        }
    }
}
