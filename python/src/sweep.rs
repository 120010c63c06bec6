//! A sweep, and its plot.

use std::path::PathBuf;

use pyo3::prelude::*;
use teralife::internal::bindings::{self, SweepRequest};

use crate::calls::{detached, interruptible, json};

/// The fields of a [`SweepRequest`], as the items of a dict.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Request {
    sizes: Vec<String>,
    rules: Vec<String>,
    densities: Vec<String>,
    seeds: Vec<String>,
    generations: Option<u64>,
    until_stable: Option<String>,
    settings: Vec<(String, String)>,
    output: Option<PathBuf>,
}

/// The runs, their summary and the warnings, as JSON.
#[pyfunction]
pub fn sweep(py: Python<'_>, request: Request) -> PyResult<String> {
    let Request { sizes, rules, densities, seeds, generations, until_stable, settings, output } =
        request;
    let request = SweepRequest {
        sizes,
        rules,
        densities,
        seeds,
        generations,
        until_stable,
        settings,
        output,
    };
    interruptible(py, move |interrupt| {
        json(serde_json::to_string(&bindings::sweep(&request, interrupt)?))
    })
}

/// The plot of a summary, which is given as JSON, as SVG.
#[pyfunction]
pub fn sweep_plot(py: Python<'_>, summary: &str, name: &str) -> PyResult<String> {
    detached(py, |_| bindings::sweep_plot(summary, name))
}
