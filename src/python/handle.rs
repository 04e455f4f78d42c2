//! Access to open projects from Python threads.

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use camino::Utf8Path;
use pyo3::prelude::*;

use crate::base::{self, Result};
use crate::fs::read;
use crate::project::{self, Options};

/// A Pite project in memory. It never writes to the disk.
#[pyclass(module = "pite", frozen)]
pub struct Project(pub Mutex<project::Project>);

fn lock_mutex<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn path_to_string(path: PathBuf) -> Result<String> {
    path.into_os_string().into_string().map_err(|path| base::Error::NonUtf8Path(path.into()))
}

impl Project {
    /// Runs `operation` while other Python threads may run.
    pub fn run_detached<T: Send>(
        &self,
        py: Python<'_>,
        operation: impl FnOnce(&mut project::Project) -> T + Send,
    ) -> T {
        py.detach(|| operation(&mut lock_mutex(&self.0)))
    }
}

pub fn create_options() -> Options {
    Options::default().program(env!("CARGO_PKG_NAME"))
}

/// Runs `operation` on the project that contains the working directory, which stays open. `files` are read again first.
pub fn with_ambient_project<T: Send>(
    py: Python<'_>,
    files: &[&str],
    operation: impl FnOnce(&mut project::Project) -> Result<T> + Send,
) -> Result<T> {
    static OPEN_PROJECT: Mutex<Option<project::Project>> = Mutex::new(None);
    py.detach(|| {
        let root = read::find_root(Utf8Path::new("."))?;
        let mut open_project = lock_mutex(&OPEN_PROJECT);
        let project = match open_project.take() {
            Some(project) if project.root() == root => project,
            _ => project::Project::open_with(root, create_options().lazy_assets(true))?,
        };
        let project = open_project.insert(project);
        project.refresh(files.iter().filter(|file| !file.is_empty()));
        operation(project)
    })
}
