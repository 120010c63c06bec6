//! A simulation that Python's threads take turns at.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use numpy::{PyReadonlyArray2, PyReadwriteArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyList;
use teralife::internal::bindings::{
    self, FramePlan, ListedCell, NewWorld, Orientation, PictureSettings, Place, SettleJob,
};
use teralife::{Result, Setup, Simulation, Size};

use crate::calls::{detached, interruptible, json, to_python};
use crate::integer::Integer;

/// A pattern's own text, or a name that is to be looked up.
#[derive(FromPyObject)]
enum Pattern {
    Contents(PyBackedBytes),
    Name(PathBuf),
}

pub fn setup(settings: Vec<(String, String)>) -> Result<Setup> {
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

/// A pattern that is ready to be pasted.
#[pyclass(frozen, module = "teralife._native")]
pub struct Clip(teralife::Clip);

#[pymethods]
impl Clip {
    fn notes(&self) -> Vec<String> {
        self.0.notes().to_vec()
    }
}

#[pyclass(frozen, module = "teralife._native")]
pub struct World(Arc<Mutex<Simulation>>);

fn locked(world: &Mutex<Simulation>) -> MutexGuard<'_, Simulation> {
    world.lock().unwrap_or_else(PoisonError::into_inner)
}

impl World {
    fn new(simulation: Simulation) -> Self {
        Self(Arc::new(simulation.into()))
    }

    /// The world is locked only while the interpreter is not, so the two locks cannot deadlock.
    fn with<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut Simulation) -> Result<T> + Send,
    ) -> PyResult<T> {
        detached(py, |_| work(&mut locked(&self.0)))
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
        Ok((Self::new(simulation), warnings))
    }

    #[staticmethod]
    fn empty(py: Python<'_>, settings: Vec<(String, String)>) -> PyResult<Self> {
        detached(py, |_| bindings::build_empty(&setup(settings)?)).map(Self::new)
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

    fn generation(&self, py: Python<'_>) -> PyResult<Integer> {
        self.with(py, |world| Ok(bindings::integer(world.exact_generation().clone()).into()))
    }

    fn population(&self, py: Python<'_>) -> PyResult<Integer> {
        self.with(py, Simulation::exact_population).map(|count| bindings::integer(count).into())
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

    /// A name or a text, read under this world's rule.
    fn clip_of_pattern(&self, py: Python<'_>, pattern: Pattern) -> PyResult<Clip> {
        let clip = self.with(py, |world| match pattern {
            Pattern::Contents(bytes) => teralife::Clip::from_text(bytes, world.rule()),
            Pattern::Name(name) => teralife::Clip::named(name, world.rule()),
        });
        clip.map(Clip)
    }

    /// States of this world's rule. The array must be in C's order.
    fn clip_of_states(&self, py: Python<'_>, states: PyReadonlyArray2<'_, u8>) -> PyResult<Clip> {
        let size = size_of(states.shape())?;
        let states = states.as_slice()?;
        self.with(py, |world| teralife::Clip::from_states(size, states, world.rule())).map(Clip)
    }

    fn to_clip(&self, py: Python<'_>) -> PyResult<Clip> {
        self.with(py, Simulation::to_clip).map(Clip)
    }

    fn paste(
        &self,
        py: Python<'_>,
        clip: &Clip,
        top: Integer,
        left: Integer,
        is_flipped: bool,
        turns: u8,
    ) -> PyResult<()> {
        let orientation = Orientation { is_flipped, turns };
        self.with(py, |world| bindings::paste(world, &clip.0, orientation, place(top, left)))
    }

    /// A tuple for each cell: its row, its column, and its state if that is wanted.
    fn cells<'py>(&self, py: Python<'py>, with_states: bool) -> PyResult<Bound<'py, PyList>> {
        let cells = self.with(py, bindings::list_cells)?;
        let triples = cells.map(|ListedCell { row, column, state }| {
            (Integer::from(row), Integer::from(column), state)
        });
        if with_states {
            PyList::new(py, triples)
        } else {
            PyList::new(py, triples.map(|(row, column, _)| (row, column)))
        }
    }

    /// The text, and a note on what it does not hold, if anything.
    fn to_rle(&self, py: Python<'_>) -> PyResult<(String, Option<String>)> {
        self.with(py, |world| Ok((world.to_rle()?, bindings::losses_in_rle(world))))
    }

    /// The worlds are locked one after the other, so `a == b` cannot deadlock with `b == a`.
    fn equals(&self, py: Python<'_>, other: &Self) -> PyResult<bool> {
        let contents = self.with(py, bindings::contents)?;
        other.with(py, move |world| bindings::has_contents(world, &contents))
    }

    fn name(&self, py: Python<'_>) -> PyResult<Option<String>> {
        self.with(py, |world| Ok(world.name().map(String::from)))
    }

    fn set_name(&self, py: Python<'_>, name: &str) -> PyResult<()> {
        self.with(py, |world| world.set_name(name))
    }

    fn author(&self, py: Python<'_>) -> PyResult<Option<String>> {
        self.with(py, |world| Ok(world.author().map(String::from)))
    }

    fn set_author(&self, py: Python<'_>, author: &str) -> PyResult<()> {
        self.with(py, |world| world.set_author(author))
    }

    fn comments(&self, py: Python<'_>) -> PyResult<String> {
        self.with(py, |world| Ok(world.comments().join("\n")))
    }

    fn set_comments(&self, py: Python<'_>, comments: &str) -> PyResult<()> {
        self.with(py, |world| world.set_comments(comments))
    }

    fn metadata_json(&self, py: Python<'_>) -> PyResult<String> {
        self.with(py, |world| bindings::metadata_json(world))
    }

    fn restore_metadata(&self, py: Python<'_>, json: &str) -> PyResult<()> {
        self.with(py, |world| bindings::restore_metadata(world, json))
    }

    fn copy(&self, py: Python<'_>) -> PyResult<Self> {
        self.with(py, bindings::copy).map(Self::new)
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

    /// The generation at which it settles, and its period.
    fn settle(
        &self,
        py: Python<'_>,
        generations: u64,
        until_stable: &str,
    ) -> PyResult<Option<(Integer, u64)>> {
        let stability = bindings::stability(until_stable).map_err(to_python)?;
        let mut job = self.with(py, SettleJob::new)?;
        let (settling, job) = interruptible(py, move |interrupt| {
            Ok((job.run(stability, generations, interrupt)?, job))
        })?;
        self.with(py, |world| job.finish(world))?;
        Ok(settling.map(|at| (bindings::integer(at.generation).into(), at.period)))
    }

    fn identify(&self, py: Python<'_>, generations: u64) -> PyResult<String> {
        let identify = self.with(py, |world| bindings::identification(world, generations))?;
        interruptible(py, |interrupt| json(serde_json::to_string(&identify(interrupt)?)))
    }

    /// The world stays locked, since it may be too large to copy.
    fn census(&self, py: Python<'_>) -> PyResult<String> {
        let world = self.0.clone();
        interruptible(py, move |interrupt| {
            json(serde_json::to_string(&bindings::census(&mut locked(&world), interrupt)?))
        })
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
