//! Reads many files of one project.

use std::io::{self, BufReader, Read};

use super::Tree;
use super::os::{Directory, Stat};
use super::read::{self, OpenFile};
use crate::base::path;
use crate::formats::importers::Source;
use crate::formats::text::Content;

/// Opens the files of a tree. It keeps the last directory open, which saves the kernel a path
/// lookup, so it is fastest in path order.
pub struct FileOpener<'a> {
    tree: &'a Tree,
    last_directory: Option<(String, Directory)>,
}

impl<'a> FileOpener<'a> {
    pub fn new(tree: &'a Tree) -> Self {
        Self { tree, last_directory: None }
    }

    pub fn stat(&mut self, path: &str) -> io::Result<Stat> {
        if self.tree.is_virtual() {
            return self.tree.open_file(path)?.stat();
        }
        let (directory, name) = path::split(path);
        self.open_directory(directory)?.stat(name)
    }

    pub fn content(&mut self, path: &str) -> Content {
        read::read_file_content(self.open_file(path))
    }

    pub fn stream(&mut self, path: &str, buffer_size: usize) -> io::Result<impl Source + use<>> {
        Ok(BufReader::with_capacity(buffer_size, self.open_file(path)?))
    }

    /// Opens a file that will be read more than once, and returns its `Stat` from before the first read.
    pub fn snapshot(&mut self, path: &str) -> io::Result<(Stat, Box<dyn Source>)> {
        const BLOCK_SIZE: u64 = 1 << 18;
        let file = self.open_file(path)?;
        let stat = file.stat()?;
        if stat.size > BLOCK_SIZE {
            return Ok((stat, Box::new(BufReader::with_capacity(BLOCK_SIZE as usize, file))));
        }
        let mut bytes = Vec::with_capacity(stat.size as usize);
        file.take(stat.size).read_to_end(&mut bytes)?;
        Ok((stat, Box::new(io::Cursor::new(bytes))))
    }

    fn open_directory(&mut self, directory: &str) -> io::Result<&Directory> {
        let handle = match self.last_directory.take() {
            Some(last_directory) if last_directory.0 == directory => last_directory,
            _ => (directory.to_owned(), Directory::open(&self.tree.root().join(directory))?),
        };
        Ok(&self.last_directory.insert(handle).1)
    }

    fn open_file(&mut self, path: &str) -> io::Result<OpenFile> {
        if self.tree.is_virtual() {
            return self.tree.open_file(path);
        }
        let (directory, name) = path::split(path);
        Ok(OpenFile::Disk(self.open_directory(directory)?.open_file(name)?))
    }
}
