//! Reading single files.

use std::fs::{self, File};
use std::io::{self, Cursor, ErrorKind, Read, Seek, SeekFrom};
use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};

use super::os::{self, Stat};
use crate::base::{Error, ResPath, Result, names, path};
use crate::formats::text::{Content, MAX_READ_BYTES, Text};

/// The nearest directory at or above `start` that holds `pite.toml`, without links in its path.
pub fn find_root(start: &Utf8Path) -> Result<Utf8PathBuf> {
    let start = start.canonicalize_utf8().map_err(Error::io("open", start))?;
    let root = start.ancestors().find(|directory| directory.join(names::PROJECT).is_file());
    root.map(Utf8Path::to_owned).ok_or(Error::NoProject(start))
}

/// An absolute path whose directories are real as far as they exist. A link at its very end is kept.
pub fn make_absolute(path: &Utf8Path) -> io::Result<Utf8PathBuf> {
    let path = camino::absolute_utf8(path)?;
    let known = path.ancestors().skip(usize::from(path.file_name().is_some()));
    let resolved = known
        .into_iter()
        .find_map(|directory| Some(directory.canonicalize_utf8().ok()?.join(path.strip_prefix(directory).ok()?)));
    Ok(resolved.unwrap_or(path))
}

/// The project's name for an absolute path, if it lies under `root`.
pub fn strip_root(root: &Utf8Path, path: &Utf8Path) -> Option<ResPath> {
    let segments: Vec<_> = path.strip_prefix(root).ok()?.iter().collect();
    ResPath::parse(&segments.join("/")).ok()
}

/// A file of a [`Tree`](super::Tree) that is open for reading.
pub(super) enum OpenFile {
    Disk(File),
    Memory(Cursor<Arc<[u8]>>),
}

impl OpenFile {
    pub fn stat(&self) -> io::Result<Stat> {
        match self {
            Self::Disk(file) => os::stat(file),
            Self::Memory(cursor) => Ok(Stat { size: cursor.get_ref().len() as u64, inode: 0, modified: 0, changed: 0 }),
        }
    }

    fn read_all(self) -> io::Result<Vec<u8>> {
        let file = match self {
            Self::Disk(file) => file,
            Self::Memory(cursor) => return Ok(cursor.get_ref().to_vec()),
        };
        let metadata = file.metadata()?;
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        if metadata.len() > MAX_READ_BYTES {
            return Err(ErrorKind::FileTooLarge.into());
        }
        let mut bytes = Vec::with_capacity(metadata.len() as usize);
        file.take(metadata.len()).read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

impl Read for OpenFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self {
            Self::Disk(file) => file.read(buffer),
            Self::Memory(cursor) => cursor.read(buffer),
        }
    }
}

impl Seek for OpenFile {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        match self {
            Self::Disk(file) => file.seek(position),
            Self::Memory(cursor) => cursor.seek(position),
        }
    }
}

/// Returns the bytes of the disk file at `path`, or `None` if it does not exist.
pub fn read_bytes(path: &Utf8Path) -> io::Result<Option<Vec<u8>>> {
    read_file_bytes(os::open_file(path).map(OpenFile::Disk))
}

pub(super) fn read_file_bytes(file: io::Result<OpenFile>) -> io::Result<Option<Vec<u8>>> {
    match file.and_then(OpenFile::read_all) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        result => result.map(Some),
    }
}

pub(super) fn read_file_content(file: io::Result<OpenFile>) -> Content {
    match file.and_then(OpenFile::read_all) {
        Ok(bytes) => Content::Text(Text::decode(bytes)),
        Err(error) if error.kind() == ErrorKind::NotFound => Content::Absent,
        Err(error) if error.kind() == ErrorKind::FileTooLarge => Content::TooLargeToRead,
        Err(error) => Content::Unreadable(error.to_string()),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    File,
    Directory,
    Link,
    /// A FIFO, socket or device.
    Special,
}

impl From<fs::FileType> for Entry {
    fn from(kind: fs::FileType) -> Self {
        match () {
            () if kind.is_file() => Self::File,
            () if kind.is_dir() => Self::Directory,
            () if kind.is_symlink() => Self::Link,
            () => Self::Special,
        }
    }
}

/// What is at `path`, if it is spelt exactly so. A link at its end is not followed.
pub fn get_entry(path: &Utf8Path) -> Option<Entry> {
    let entry = Entry::from(path.symlink_metadata().ok()?.file_type());
    let is_near_miss = || path.canonicalize_utf8().is_ok_and(|real| differs_only_in_spelling(&real, path));
    (cfg!(target_os = "linux") || !is_near_miss()).then_some(entry)
}

fn differs_only_in_spelling(real: &Utf8Path, asked: &Utf8Path) -> bool {
    let mut pairs = real.iter().rev().zip(asked.iter().rev());
    pairs
        .find(|(real, asked)| real != asked)
        .is_some_and(|(real, asked)| path::fold_case(real) == path::fold_case(asked))
}

/// Where `path` leads through any links, and what is there.
pub fn resolve_links(path: &Utf8Path) -> Option<(Utf8PathBuf, Entry)> {
    let real = path.canonicalize_utf8().ok().filter(|real| !differs_only_in_spelling(real, path))?;
    let entry = real.metadata().ok()?.file_type().into();
    Some((real, entry))
}

/// Calls `visit` with the name and type of each entry of `directory` whose name is UTF-8.
pub(super) fn visit_entries(directory: &Utf8Path, mut visit: impl FnMut(&str, Entry)) -> io::Result<()> {
    for entry in fs::read_dir(directory)? {
        let entry = entry?;
        if let (Some(name), Ok(file_type)) = (entry.file_name().to_str(), entry.file_type()) {
            visit(name, file_type.into());
        }
    }
    Ok(())
}
