//! The native half of the Python package `pite`. It only converts values; every rule stays in the library.

mod diagnostics;
mod handle;
mod pack;
mod project;
mod sprites;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use super::diagnostics::{Delta, Diagnostic, Error};
    #[pymodule_export]
    use super::handle::Project;
    #[pymodule_export]
    use super::pack::pack;
    #[pymodule_export]
    use super::project::frames;
    #[pymodule_export]
    use super::sprites::{Batch, Quad, Scene, Sprite2D};
}
