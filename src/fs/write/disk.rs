//! The file system operations of a transaction, on paths relative to the root. Tests can make any one of them fail.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Write};

use camino::Utf8PathBuf;

use crate::base::{Error, ResPath, Result, WriteError, path};
use crate::formats::digest::Digest;
use crate::fs::os;
use crate::fs::read::{self, Entry};

/// Durable writes mostly wait for the disk, which serves many at once almost as fast as one.
pub const IO_THREAD_COUNT: usize = 16;

#[derive(Debug)]
pub struct Disk {
    pub root: Utf8PathBuf,
    #[cfg(test)]
    pub fault: Option<Fault>,
}

impl Disk {
    pub fn new(root: Utf8PathBuf) -> Self {
        Self {
            root,
            #[cfg(test)]
            fault: None,
        }
    }

    fn run_operation<T>(&self, operation: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
        #[cfg(test)]
        if let Some(fault) = &self.fault {
            fault.inject_error()?;
        }
        operation()
    }

    pub fn get_entry(&self, path: &str) -> Option<Entry> {
        read::get_entry(&self.root.join(path))
    }

    /// Returns the names in `directory`, sorted. A name that no journal can hold is an error.
    pub fn list_names(&self, directory: &str) -> Result<Vec<String>> {
        let mut names = Vec::new();
        for entry in self.root.join(directory).read_dir_utf8().map_err(Error::io("read", directory))? {
            let name = entry.map_err(Error::io("read", directory))?.file_name().to_owned();
            if let Err(source) = ResPath::parse(&name) {
                return Err(Error::InvalidPath { path: path::join(directory, &name), source });
            }
            names.push(name);
        }
        names.sort();
        Ok(names)
    }

    /// Returns the digest of the file at `path`, or `None` if it does not exist.
    pub fn compute_digest(&self, path: &str) -> Result<Option<Digest>> {
        let bytes = read::read_bytes(&self.root.join(path)).map_err(Error::io("read", path))?;
        Ok(bytes.map(|bytes| Digest::from_bytes(&bytes)))
    }

    /// Fails if `path` or an ancestor is a symbolic link, which could lead a write out of the project.
    pub fn reject_links(&self, path: &str) -> Result<()> {
        match path::self_and_ancestors(path).find(|path| !path.is_empty() && self.root.join(path).is_symlink()) {
            Some(link) => {
                Err(Error::WriteDenied { path: path.to_owned(), source: WriteError::SymbolicLink(link.to_owned()) })
            }
            None => Ok(()),
        }
    }

    pub fn create_directories(&self, path: &str) -> Result<()> {
        self.run_operation(|| fs::create_dir_all(self.root.join(path))).map_err(Error::io("create the directory", path))
    }

    /// Writes and flushes a new file, with the mode and owner in `metadata`.
    pub fn create_file(&self, path: &str, bytes: &[u8], metadata: Option<&Metadata>) -> io::Result<()> {
        let mut file = self.run_operation(|| File::create_new(self.root.join(path)))?;
        if let Some(metadata) = metadata {
            os::copy_owner(&file, metadata);
            // This fails on a file system without modes, which has none to keep.
            let _ = file.set_permissions(metadata.permissions());
        }
        self.run_operation(|| file.write_all(bytes))?;
        self.run_operation(|| file.sync_all())
    }

    pub fn replace_file(&self, staged_path: &str, path: &str) -> Result<()> {
        self.run_operation(|| fs::rename(self.root.join(staged_path), self.root.join(path)))
            .map_err(Error::io("replace", path))
    }

    /// Renames `from` to `to`, which must not exist.
    pub fn rename_entry(&self, from: &str, to: &str) -> Result<()> {
        let (source, destination) = (self.root.join(from), self.root.join(to));
        // On a case-insensitive file system, the destination is the source itself.
        let is_case_change =
            path::fold_case(from) == path::fold_case(to) && destination.exists() && self.get_entry(to).is_none();
        let rename = || {
            if is_case_change {
                fs::rename(&source, &destination)
            } else {
                os::rename_no_replace(&source, &destination)
            }
        };
        self.run_operation(rename).map_err(Error::io("move", from))
    }

    pub fn sync_directory(&self, directory: &str) -> Result<()> {
        use ErrorKind::{InvalidInput, NotFound, Unsupported};
        match self.run_operation(|| os::sync_directory(&self.root.join(directory))) {
            Err(error) if matches!(error.kind(), NotFound | InvalidInput | Unsupported) => Ok(()),
            result => result.map_err(Error::io("flush the directory", directory)),
        }
    }

    /// Removes, in order, those of `directories` that exist and are empty.
    pub fn remove_empty_directories(&self, directories: &[ResPath]) -> Result<()> {
        for directory in directories.iter().map(ResPath::as_str) {
            let absolute_path = self.root.join(directory);
            if absolute_path.read_dir().is_ok_and(|mut entries| entries.next().is_none()) {
                self.reject_links(directory)?;
                self.run_operation(|| fs::remove_dir(absolute_path)).map_err(Error::io("remove", directory))?;
            }
        }
        Ok(())
    }

    /// Removes a file or directory in `.pite/`, if it exists.
    pub fn remove_private_entry(&self, path: &str) -> Result<()> {
        let result = match self.get_entry(path) {
            None => Ok(()),
            Some(Entry::Directory) => self.run_operation(|| fs::remove_dir_all(self.root.join(path))),
            Some(_) => self.run_operation(|| fs::remove_file(self.root.join(path))),
        };
        result.map_err(Error::io("remove", path))
    }
}

/// Makes a chosen operation fail.
#[cfg(test)]
#[derive(Debug)]
pub struct Fault {
    pub operation_index: usize,
    /// Every later operation fails too, cleanup included, as if the process had been killed.
    pub is_fatal: bool,
    pub operation_count: std::sync::atomic::AtomicUsize,
}

#[cfg(test)]
impl Fault {
    pub fn inject_error(&self) -> io::Result<()> {
        let index = self.operation_count.fetch_add(1, std::sync::atomic::Ordering::SeqCst);
        if index == self.operation_index || (self.is_fatal && index > self.operation_index) {
            Err(io::ErrorKind::StorageFull.into())
        } else {
            Ok(())
        }
    }
}
