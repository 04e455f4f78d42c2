//! Reads blobs from one long-running `git cat-file`.

use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout};
use std::sync::{Mutex, PoisonError};

use super::repository::Repository;

#[derive(Debug)]
pub struct ObjectReader {
    child: Child,
    pipes: Mutex<(ChildStdin, BufReader<ChildStdout>)>,
}

impl ObjectReader {
    pub fn new(repository: &Repository) -> io::Result<Self> {
        let mut child = repository.spawn_git(&["cat-file", "--batch"])?;
        let (stdin, stdout) = child.stdin.take().zip(child.stdout.take()).ok_or(ErrorKind::BrokenPipe)?;
        Ok(Self { child, pipes: Mutex::new((stdin, BufReader::new(stdout))) })
    }

    /// Returns the bytes of a blob as git stores them. No filter is applied.
    pub fn read_blob(&self, object_id: &str) -> io::Result<Vec<u8>> {
        let (stdin, stdout) = &mut *self.pipes.lock().unwrap_or_else(PoisonError::into_inner);
        stdin.write_all(format!("{object_id}\n").as_bytes())?;
        let mut header = String::new();
        stdout.read_line(&mut header)?;
        let Some(size) = header.split_whitespace().nth(2).and_then(|size| size.parse::<u64>().ok()) else {
            return Err(io::Error::other(format!("git has no object {object_id}")));
        };
        let mut bytes = Vec::new();
        stdout.by_ref().take(size).read_to_end(&mut bytes)?;
        // A line feed follows the content; it is missing if git exited early.
        stdout.read_exact(&mut [0])?;
        Ok(bytes)
    }
}

impl Drop for ObjectReader {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
