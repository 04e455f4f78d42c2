//! The methods of `pite.Project`, and `pite.frames`.

use std::path::PathBuf;
use std::sync::Mutex;

use pyo3::prelude::*;

use super::diagnostics::{Delta, Diagnostic, convert_diagnostics};
use super::handle::{Project, create_options, path_to_string, with_ambient_project};
use super::sprites::{Batch, Scene};
use crate::base::Result;
use crate::project;

#[pymethods]
impl Project {
    #[new]
    #[pyo3(signature = (path = PathBuf::from("."), *, all = false, deep = false))]
    fn new(py: Python<'_>, path: PathBuf, all: bool, deep: bool) -> Result<Self> {
        let options = create_options().all(all).deep(deep);
        py.detach(|| Ok(Self(Mutex::new(project::Project::open_with(path_to_string(path)?, options)?))))
    }

    /// The directory that holds `pite.toml`.
    #[getter]
    fn root(&self, py: Python<'_>) -> PathBuf {
        self.run_detached(py, |project| project.root().into())
    }

    /// Returns every diagnostic, by file and then position.
    fn check(&self, py: Python<'_>) -> Vec<Diagnostic> {
        self.run_detached(py, |project| convert_diagnostics(project.check()))
    }

    /// Reads `paths` again, and returns how the diagnostics changed since the last check.
    #[pyo3(signature = (*paths))]
    fn recheck(&self, py: Python<'_>, paths: Vec<PathBuf>) -> Result<Delta> {
        let paths = paths.into_iter().map(path_to_string).collect::<Result<Vec<_>>>()?;
        let delta = self.run_detached(py, |project| {
            project.refresh(paths);
            project.recheck()
        });
        Ok(delta.into())
    }

    /// Uses `text` in place of a file's content; `None` goes back to the disk.
    #[pyo3(signature = (file, text))]
    fn set_text(&self, py: Python<'_>, file: PathBuf, text: Option<String>) -> Result<()> {
        let file = path_to_string(file)?;
        self.run_detached(py, |project| {
            project.res_path(&file)?;
            match text {
                Some(text) => project.set_text(&file, text),
                None => project.clear_text(&file),
            }
            Ok(())
        })
    }

    /// Returns an atlas's frame names, sorted.
    fn frames(&self, py: Python<'_>, atlas_ref: &str) -> Result<Vec<String>> {
        self.run_detached(py, |project| list_frame_names(project, atlas_ref))
    }

    /// Returns a scene, by default the main one, with its instances and overrides applied.
    #[pyo3(signature = (scene = None))]
    fn scene(&self, py: Python<'_>, scene: Option<&str>) -> PyResult<Scene> {
        Scene::new(py, self.run_detached(py, |project| project.stage(scene))?)
    }

    /// Returns the batches for a scene's sprites as they are now.
    fn draw_list(&self, py: Python<'_>, scene: &Scene) -> Result<Vec<Batch>> {
        let sprites = scene.clone_sprites(py);
        Ok(self.run_detached(py, |project| project.batches(&sprites, scene.path()))?.into_iter().map(Batch).collect())
    }
}

fn list_frame_names(project: &mut project::Project, atlas: &str) -> Result<Vec<String>> {
    Ok(project.frames(atlas)?.into_iter().map(|frame| frame.name).collect())
}

/// Returns an atlas's frame names, sorted, for the project that contains the working directory.
#[pyfunction]
pub fn frames(py: Python<'_>, atlas_ref: &str) -> Result<Vec<String>> {
    with_ambient_project(py, &[atlas_ref], |project| list_frame_names(project, atlas_ref))
}
