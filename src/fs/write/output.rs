//! Files that are no part of the project.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write as _};

use camino::{Utf8Path, Utf8PathBuf};

use crate::base::{Error, Result};
use crate::fs::os;
use crate::fs::read::{self, Entry};

/// Writes a file, such as a picture, whole or not at all.
pub fn write_output(path: &Utf8Path, bytes: &[u8]) -> Result<()> {
    let write = || -> io::Result<()> {
        let target: Utf8PathBuf = match read::resolve_links(path) {
            Some((_, Entry::Special)) => return fs::write(path, bytes),
            Some((_, Entry::Directory)) => return Err(ErrorKind::IsADirectory.into()),
            Some((real, _)) => real,
            None => camino::absolute_utf8(path)?,
        };
        let create = |path: &std::path::Path| File::create_new(path);
        let mut file = tempfile::Builder::new().make_in(target.parent().unwrap_or(path), create)?;
        file.write_all(bytes)?;
        file.persist(&target)?;
        os::sync_directory(target.parent().unwrap_or(path))
    };
    write().map_err(Error::io("write", path))
}
