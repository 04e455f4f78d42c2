//! Diagnostics and errors as Python objects.

use pyo3::exceptions::PyException;
use pyo3::prelude::*;

use crate::{base, project};

pyo3::create_exception!(
    pite,
    Error,
    PyException,
    "An operation failed. `findings` holds the diagnostics that caused the failure, if any."
);

impl From<base::Error> for PyErr {
    fn from(error: base::Error) -> Self {
        let exception = Error::new_err(error.to_string());
        let diagnostics = if let base::Error::Diagnostics(diagnostics) = error {
            convert_diagnostics(diagnostics)
        } else {
            Vec::new()
        };
        Python::attach(|py| exception.value(py).setattr("findings", diagnostics).err().unwrap_or(exception))
    }
}

/// An error or a warning about a file.
#[pyclass(module = "pite", frozen, get_all, eq, hash)]
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Diagnostic {
    code: &'static str,
    severity: &'static str,
    message: String,
    file: String,
    line: Option<u32>,
    column: Option<u32>,
    notes: Vec<String>,
}

#[pymethods]
impl Diagnostic {
    fn __repr__(&self) -> String {
        let line = self.line.map(|line| format!(":{line}")).unwrap_or_default();
        format!("<{}{line}: {}[{}]: {}>", self.file, self.severity, self.code, self.message)
    }
}

pub fn convert_diagnostics(diagnostics: Vec<base::Diagnostic>) -> Vec<Diagnostic> {
    let convert_diagnostic = |diagnostic: base::Diagnostic| {
        let (line, column) = diagnostic.position.map(|position| (position.line, position.column)).unzip();
        let (code, severity, file) =
            (diagnostic.code.as_str(), diagnostic.severity.as_str(), diagnostic.file.as_str().to_owned());
        Diagnostic { code, severity, message: diagnostic.message, file, line, column, notes: diagnostic.notes }
    };
    diagnostics.into_iter().map(convert_diagnostic).collect()
}

/// How the diagnostics changed.
#[pyclass(module = "pite", frozen, get_all)]
pub struct Delta {
    added: Vec<Diagnostic>,
    removed: Vec<Diagnostic>,
    error_count: usize,
    warning_count: usize,
}

impl From<project::Delta> for Delta {
    fn from(delta: project::Delta) -> Self {
        let (added, removed) = (convert_diagnostics(delta.added), convert_diagnostics(delta.removed));
        Self { added, removed, error_count: delta.error_count, warning_count: delta.warning_count }
    }
}
