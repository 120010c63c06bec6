//! Calls the library without the interpreter's lock, and turns its errors into exceptions.

use std::cell::RefCell;
use std::io;

use pyo3::exceptions::{PyMemoryError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use teralife::Error;
use teralife::internal::bindings;

use crate::threads;

pub fn to_python(error: Error) -> PyErr {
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
pub fn detached<T: Send>(
    py: Python<'_>,
    work: impl FnOnce(&dyn Fn() -> bool) -> teralife::Result<T> + Send,
) -> PyResult<T> {
    py.detach(|| {
        let raised = RefCell::new(None);
        let goes_on = || {
            let mut raised = raised.borrow_mut();
            if raised.is_none() {
                *raised = Python::attach(|py| py.check_signals().err());
            }
            raised.is_none()
        };
        let result = threads::run(&goes_on, work)?;
        // A handler's exception, such as KeyboardInterrupt, takes the place of the work's result.
        match raised.into_inner() {
            Some(exception) => Err(exception),
            None => result.map_err(to_python),
        }
    })
}
