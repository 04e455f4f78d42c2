//! `pite.pack`.

use std::path::PathBuf;

use pyo3::prelude::*;

use super::handle::{create_options, path_to_string};
use crate::base::Result;
use crate::{Grid, Lock, Overwrite, PackOptions, Plan, Project};

/// Builds the sheet `output` from `source`, as `pite pack` does, and returns the `res://` path of its sidecar.
/// Relative paths start at the root of the project that contains the directory `project`.
#[pyfunction]
#[pyo3(signature = (
    source, output, *, grid = None, margin = 0, spacing = 0, fps = None, force = false, project = PathBuf::from(".")
))]
#[expect(clippy::too_many_arguments, reason = "they are keyword arguments in Python")]
pub fn pack(
    py: Python<'_>,
    source: PathBuf,
    output: PathBuf,
    grid: Option<(u32, u32)>,
    margin: u32,
    spacing: u32,
    fps: Option<f64>,
    force: bool,
    project: PathBuf,
) -> Result<String> {
    let (source, output, directory) = (path_to_string(source)?, path_to_string(output)?, path_to_string(project)?);
    let options = PackOptions { grid: grid.map(|(width, height)| Grid { width, height, margin, spacing }), fps };
    py.detach(|| {
        let lock = Lock::acquire(&directory)?;
        let mut project = Project::open_with(&directory, create_options().lazy_assets(true))?;
        let plan = Plan::pack(&mut project, &source, &output, options, Overwrite::from_flag(force))?;
        Ok(plan.apply_and_close(&lock, &project)?.packed[0].atlas.to_string())
    })
}
