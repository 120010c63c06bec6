//! Steps an array of boards.

use numpy::{PyReadonlyArray1, PyReadwriteArray1};
use pyo3::prelude::*;
use teralife::internal::bindings;

use crate::calls::detached;
use crate::world::setup;

/// Fills `stepped`, and returns the warnings to give. The arrays are flat, and equally long.
#[pyfunction]
pub fn step_boards(
    py: Python<'_>,
    settings: Vec<(String, String)>,
    boards: PyReadonlyArray1<'_, u8>,
    mut stepped: PyReadwriteArray1<'_, u8>,
    generations: u64,
) -> PyResult<Vec<String>> {
    let boards = boards.as_slice()?;
    let stepped = stepped.as_slice_mut()?;
    detached(py, |goes_on| {
        bindings::step_boards(&setup(settings)?, boards, stepped, generations, goes_on)
    })
}
