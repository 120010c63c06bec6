//! `teralife._native`: the library's calls, each made without the interpreter's lock. The package
//! in `teralife/` checks the arguments, and gives the results their Python form.

mod boards;
mod calls;
mod integer;
mod sweep;
mod threads;
mod world;

use std::path::PathBuf;

use pyo3::prelude::*;
use teralife::internal::bindings::{self, SearchRequest};

use calls::detached;

/// The findings as JSON, and why the report could not be written, if it could not.
#[pyfunction]
#[expect(clippy::too_many_arguments, reason = "they are those of Python's `search`")]
fn search(
    py: Python<'_>,
    rule: &str,
    symmetry: &str,
    soup_size: u64,
    seed: Option<String>,
    soups: u64,
    keep_going: bool,
    report: Option<PathBuf>,
) -> PyResult<(String, Option<String>)> {
    let page = report.as_deref();
    let request = SearchRequest { rule, symmetry, soup_size, root: seed, soups, keep_going, page };
    let answer = detached(py, |goes_on| bindings::search(request, goes_on))?;
    Ok((answer.json, answer.page_failure))
}

#[pyfunction]
fn has_opened_a_gpu() -> bool {
    bindings::has_opened_a_gpu()
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<world::Clip>()?;
    module.add_class::<world::Settings>()?;
    module.add_class::<world::World>()?;
    module.add_function(wrap_pyfunction!(has_opened_a_gpu, module)?)?;
    module.add_function(wrap_pyfunction!(boards::step_boards, module)?)?;
    module.add_function(wrap_pyfunction!(sweep::sweep, module)?)?;
    module.add_function(wrap_pyfunction!(sweep::sweep_plot, module)?)?;
    module.add_function(wrap_pyfunction!(search, module)?)
}
