//! `teralife._native`: the library's calls, each made without the interpreter's lock. The package
//! in `teralife/` checks the arguments, and gives the results their Python form.

mod threads;
mod world;

use std::cell::RefCell;
use std::io;
use std::path::PathBuf;

use pyo3::exceptions::{PyMemoryError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use teralife::Error;
use teralife::internal::bindings;

fn to_python(error: Error) -> PyErr {
    let error = bindings::public(error);
    let text = error.to_string();
    match error {
        Error::Input(_) => PyValueError::new_err(text),
        Error::Limit(_) => PyMemoryError::new_err(text),
        Error::Io { source, .. } => io::Error::new(source.kind(), text).into(),
        _ => PyRuntimeError::new_err(text),
    }
}

/// Does some work without the interpreter's lock. The work is given a function that runs Python's
/// signal handlers, and is false once one has raised an exception.
fn detached<T: Send>(
    py: Python<'_>,
    work: impl FnOnce(&dyn Fn() -> bool) -> teralife::Result<T> + Send,
) -> PyResult<T> {
    py.detach(|| {
        let raised = RefCell::new(None);
        let goes_on = || {
            let mut raised = raised.borrow_mut();
            *raised = raised.take().or_else(|| Python::attach(|py| py.check_signals().err()));
            raised.is_none()
        };
        let result = threads::run(&goes_on, work)?;
        raised.into_inner().map_or_else(|| result.map_err(to_python), Err)
    })
}

#[pyfunction]
fn search(
    py: Python<'_>,
    rule: &str,
    symmetry: &str,
    seed: Option<String>,
    soups: u64,
    keep_going: bool,
    report: Option<PathBuf>,
) -> PyResult<(String, Option<String>)> {
    detached(py, |goes_on| {
        bindings::search([rule, symmetry], seed, soups, keep_going, report.as_deref(), goes_on)
    })
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<world::Settings>()?;
    module.add_class::<world::World>()?;
    module.add_function(wrap_pyfunction!(search, module)?)
}
