//! Calls the library without the interpreter's lock, and turns its errors into exceptions.

use std::cell::RefCell;
use std::io;

use pyo3::exceptions::{PyMemoryError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use teralife::Error;
use teralife::internal::bindings::{self, Interrupt};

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

pub fn json(value: serde_json::Result<String>) -> teralife::Result<String> {
    Ok(value.map_err(io::Error::from)?)
}

/// Does some work without the interpreter's lock. The work is given a function that runs Python's
/// signal handlers, and is false once one has raised an exception.
pub fn detached<T: Send>(
    py: Python<'_>,
    work: impl FnOnce(&dyn Fn() -> bool) -> teralife::Result<T> + Send,
) -> PyResult<T> {
    answering_signals(py, |goes_on| threads::run(goes_on, work)?)
}

/// Does some work without the interpreter's lock, and interrupts it once one of Python's signal
/// handlers has raised an exception. It is for work that cannot call back often enough.
pub fn interruptible<T: Send + 'static>(
    py: Python<'_>,
    work: impl FnOnce(&Interrupt) -> teralife::Result<T> + Send + 'static,
) -> PyResult<T> {
    answering_signals(py, |goes_on| {
        let result = threads::run_interruptibly(goes_on, work)?;
        result.unwrap_or_else(|| Err(Error::Interrupted("stopped by a signal".into())))
    })
}

/// Gives up the interpreter's lock, and lends `run` the function that runs the signal handlers.
fn answering_signals<T: Send>(
    py: Python<'_>,
    run: impl FnOnce(&dyn Fn() -> bool) -> teralife::Result<T> + Send,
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
        let result = run(&goes_on);
        // A handler's exception, such as KeyboardInterrupt, takes the place of the work's result.
        match raised.into_inner() {
            Some(exception) => Err(exception),
            None => result.map_err(to_python),
        }
    })
}
