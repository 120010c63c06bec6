//! A simulation that Python's threads take turns at.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use numpy::{PyReadonlyArray2, PyReadwriteArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use teralife::internal::bindings;
use teralife::{Result, Setup, Simulation, Size};

use crate::{detached, to_python};

#[derive(FromPyObject)]
enum Pattern {
    Contents(PyBackedBytes),
    Name(PathBuf),
}

fn setup(settings: Vec<(String, String)>) -> Result<Setup> {
    let mut setup = Setup::new();
    settings.iter().try_for_each(|(name, text)| bindings::set(&mut setup, name, text))?;
    Ok(setup)
}

fn size_of(shape: &[usize]) -> PyResult<Size> {
    let [height, width] = [shape[0], shape[1]].map(|side| side.try_into().unwrap_or(u32::MAX));
    Size::new(width, height).map_err(to_python)
}

fn json(value: serde_json::Result<String>) -> Result<String> {
    Ok(value.map_err(std::io::Error::from)?)
}

/// What never changes in a world.
#[pyclass(frozen, get_all, module = "teralife._native")]
pub struct Settings {
    /// An unbounded side is `None`.
    height: Option<u32>,
    width: Option<u32>,
    edges: String,
    rule: String,
    states: u16,
    max_age: Option<u8>,
    seed: Option<u64>,
    notes: Vec<String>,
}

#[pyclass(frozen, module = "teralife._native")]
pub struct World(Mutex<Simulation>);

impl World {
    /// The world is locked only while the interpreter is not, so the two locks cannot deadlock.
    fn with<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut Simulation) -> Result<T> + Send,
    ) -> PyResult<T> {
        detached(py, |_| work(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner)))
    }

    /// Does long work on a copy. The world is not locked meanwhile, so a signal handler can use it.
    fn with_copy<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut Simulation, &dyn Fn() -> bool) -> Result<T> + Send,
    ) -> PyResult<T> {
        let mut copy = self.with(py, bindings::copy)?;
        detached(py, move |goes_on| work(&mut copy, goes_on))
    }
}

#[pymethods]
impl World {
    #[new]
    fn new(
        py: Python<'_>,
        pattern: Option<Pattern>,
        settings: Vec<(String, String)>,
    ) -> PyResult<Self> {
        let build = || match pattern {
            Some(Pattern::Contents(bytes)) => setup(settings)?.pattern_text(bytes).build(),
            Some(Pattern::Name(name)) => setup(settings)?.pattern(name).build(),
            None => setup(settings)?.build(),
        };
        detached(py, |_| build()).map(|world| Self(world.into()))
    }

    #[staticmethod]
    fn empty(py: Python<'_>, settings: Vec<(String, String)>) -> PyResult<Self> {
        detached(py, |_| bindings::build_empty(&setup(settings)?)).map(|world| Self(world.into()))
    }

    fn settings(&self, py: Python<'_>) -> PyResult<Settings> {
        self.with(py, |world| {
            let [width, height] = bindings::sides(world);
            let rule = world.rule();
            Ok(Settings {
                height,
                width,
                edges: world.edges().to_string(),
                rule: rule.to_string(),
                states: rule.states(),
                max_age: rule.max_age().map(u8::from),
                seed: world.seed(),
                notes: world.notes().to_vec(),
            })
        })
    }

    /// The generation, the engine, and whether it has opened a GPU.
    fn facts(&self, py: Python<'_>) -> PyResult<(String, &'static str, bool)> {
        let facts = self.with(py, |world| Ok(bindings::facts(world)))?;
        Ok((facts.generation, facts.engine, facts.has_a_gpu))
    }

    fn population(&self, py: Python<'_>) -> PyResult<String> {
        self.with(py, bindings::population)
    }

    fn bounds(&self, py: Python<'_>) -> PyResult<Option<[String; 4]>> {
        self.with(py, bindings::bounds)
    }

    fn digest(&self, py: Python<'_>) -> PyResult<String> {
        self.with(py, |world| Ok(world.digest()?.to_string()))
    }

    fn advance(&self, py: Python<'_>, generations: &str) -> PyResult<String> {
        self.with(py, |world| bindings::advance(world, generations))
    }

    fn read(
        &self,
        py: Python<'_>,
        top: &str,
        left: &str,
        mut zeros: PyReadwriteArray2<'_, u8>,
    ) -> PyResult<()> {
        let (size, states) = (size_of(zeros.shape())?, zeros.as_slice_mut()?);
        self.with(py, |world| bindings::read(world, [top, left], size, states))
    }

    /// The array must be in C's order.
    fn write(
        &self,
        py: Python<'_>,
        top: &str,
        left: &str,
        states: PyReadonlyArray2<'_, u8>,
    ) -> PyResult<()> {
        let (size, states) = (size_of(states.shape())?, states.as_slice()?);
        self.with(py, |world| bindings::write(world, [top, left], size, states))
    }

    fn copy(&self, py: Python<'_>) -> PyResult<Self> {
        self.with(py, bindings::copy).map(|copy| Self(copy.into()))
    }

    fn to_bytes(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        self.with(py, bindings::to_bytes)
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<Option<String>> {
        self.with(py, |world| world.save(path))
    }

    fn check_picture(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        self.with(py, |world| bindings::check_picture(world, &path))
    }

    fn verify(&self, py: Python<'_>, generations: u64) -> PyResult<String> {
        self.with_copy(py, |world, goes_on| bindings::verify(world, generations, goes_on))
    }

    fn identify(&self, py: Python<'_>, generations: u64) -> PyResult<String> {
        self.with(py, |world| json(serde_json::to_string(&world.identify(generations)?)))
    }

    fn census(&self, py: Python<'_>) -> PyResult<String> {
        self.with(py, |world| json(serde_json::to_string(&world.census()?)))
    }

    fn picture(&self, py: Python<'_>, palette: &str, scale: Option<&str>) -> PyResult<Vec<u8>> {
        self.with(py, |world| bindings::picture(world, palette, scale))
    }

    /// `counts` are the frames, and the generations between them.
    fn animate(
        &self,
        py: Python<'_>,
        path: PathBuf,
        counts: [u64; 2],
        rate: f64,
        palette: &str,
        scale: Option<&str>,
    ) -> PyResult<()> {
        self.with_copy(py, |world, goes_on| {
            bindings::animate(world, &path, counts, rate, (palette, scale), goes_on)
        })
    }
}
