//! A simulation that Python's threads take turns at.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use numpy::{PyReadonlyArray2, PyReadwriteArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use teralife::internal::bindings::{self, FramePlan, NewWorld, PictureSettings, Place};
use teralife::{Result, Setup, Simulation, Size};

use crate::calls::{detached, to_python};
use crate::integer::Integer;

/// A pattern's own text, or a name that is to be looked up.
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

fn place(row: Integer, column: Integer) -> Place {
    Place { row: row.into(), column: column.into() }
}

/// The size of a 2-D array, whose shape has the height first.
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
    /// A new world, and the warnings to give about it.
    #[staticmethod]
    fn build(
        py: Python<'_>,
        pattern: Option<Pattern>,
        settings: Vec<(String, String)>,
    ) -> PyResult<(Self, Vec<String>)> {
        let NewWorld { simulation, warnings } = detached(py, |_| {
            let setup = setup(settings)?;
            bindings::build(&match pattern {
                Some(Pattern::Contents(bytes)) => setup.pattern_text(bytes),
                Some(Pattern::Name(name)) => setup.pattern(name),
                None => setup,
            })
        })?;
        Ok((Self(simulation.into()), warnings))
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

    fn engine(&self, py: Python<'_>) -> PyResult<&'static str> {
        self.with(py, |world| Ok(bindings::engine_name(world)))
    }

    fn has_a_gpu(&self, py: Python<'_>) -> PyResult<bool> {
        self.with(py, |world| Ok(bindings::has_a_gpu(world)))
    }

    fn generation(&self, py: Python<'_>) -> PyResult<Integer> {
        self.with(py, |world| Ok(bindings::generation(world).into()))
    }

    fn population(&self, py: Python<'_>) -> PyResult<Integer> {
        self.with(py, bindings::population).map(Integer::from)
    }

    /// The top, the left, the bottom and the right, in the order of the package's `Bounds`.
    fn bounds(&self, py: Python<'_>) -> PyResult<Option<[Integer; 4]>> {
        let Some((first, end)) = self.with(py, bindings::bounds)? else { return Ok(None) };
        Ok(Some([first.row, first.column, end.row, end.column].map(Integer::from)))
    }

    fn digest(&self, py: Python<'_>) -> PyResult<String> {
        self.with(py, |world| Ok(world.digest()?.to_string()))
    }

    /// Steps for a time slice, and returns how many of these generations are left.
    fn advance(&self, py: Python<'_>, generations: Integer) -> PyResult<Integer> {
        self.with(py, |world| bindings::advance(world, generations.into())).map(Integer::from)
    }

    /// Fills an array of zeros, which must be in C's order.
    fn read(
        &self,
        py: Python<'_>,
        top: Integer,
        left: Integer,
        mut zeros: PyReadwriteArray2<'_, u8>,
    ) -> PyResult<()> {
        let size = size_of(zeros.shape())?;
        let states = zeros.as_slice_mut()?;
        self.with(py, |world| bindings::read(world, place(top, left), size, states))
    }

    /// The array must be in C's order.
    fn write(
        &self,
        py: Python<'_>,
        top: Integer,
        left: Integer,
        states: PyReadonlyArray2<'_, u8>,
    ) -> PyResult<()> {
        let size = size_of(states.shape())?;
        let states = states.as_slice()?;
        self.with(py, |world| bindings::write(world, place(top, left), size, states))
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
        self.with(py, |world| bindings::picture(world, &PictureSettings { palette, scale }))
    }

    /// `frames` are their number, the generations between them, and how many are shown in a second.
    fn animate(
        &self,
        py: Python<'_>,
        path: PathBuf,
        frames: (u64, u64, f64),
        palette: &str,
        scale: Option<&str>,
    ) -> PyResult<()> {
        let (count, step, rate) = frames;
        let frames = FramePlan { count, step, rate };
        let settings = PictureSettings { palette, scale };
        self.with_copy(py, |world, goes_on| {
            bindings::animate(world, &path, &frames, &settings, goes_on)
        })
    }
}
