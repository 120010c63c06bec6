//! Makes, steps, reads and copies a world.

use std::ops::ControlFlow;
use std::time::Instant;

use num_bigint::{BigInt, BigUint};

use crate::engine::TIME_SLICE;
use crate::grid::{BigPoint, Size};
use crate::lab::verify;
use crate::pattern::FileFormat;
use crate::simulation::fields::{self, Field};
use crate::simulation::{Runner, Start};
use crate::util::error::refuse;
use crate::util::format;
use crate::util::interrupt::Interrupt;
use crate::{Count, EngineKind, Error, Result, Setup, Simulation};

/// Reads a setting as the flag of that name is read.
pub fn set(setup: &mut Setup, name: &str, text: &str) -> Result<()> {
    let engine = &mut setup.engine;
    let mut read = || {
        match name {
            "engine" => engine.kind = engine_kind(text)?,
            "adapter" => engine.adapters.push(text.into()),
            "slabs" => engine.slabs = Some(fields::from_one(text)?.try_into().unwrap_or(u32::MAX)),
            "memory" => engine.memory = Some(fields::bytes(text)?),
            _ => refuse!("there is no such setting"),
        }
        Ok(())
    };
    match Field::named(name) {
        Some(field) => setup.set(field, text),
        None => read(),
    }
    .map_err(|error| {
        error.map_text(
            |cause| if cause.starts_with(name) { cause } else { format!("{name}: {cause}") },
        )
    })
}

fn engine_kind(text: &str) -> Result<EngineKind> {
    Ok(match text {
        "auto" => EngineKind::Auto,
        "gpu" => EngineKind::Gpu,
        "cpu" => EngineKind::Cpu,
        "sparse" => EngineKind::Sparse,
        "hashlife" => EngineKind::Hashlife,
        _ => refuse!("{} is not auto, gpu, cpu, sparse or hashlife", format::quoted(text)),
    })
}

/// The world that some settings describe, with no cells.
pub fn build_empty(setup: &Setup) -> Result<Simulation> {
    Simulation::selected(Start::empty(setup.start()?.world()), &setup.selector())
}

/// A world's width and height. An unbounded one is `None`.
pub fn sides(world: &Simulation) -> [Option<u32>; 2] {
    world.world().space.sides()
}

/// What can be said of a world without reading its cells.
pub struct Facts {
    /// Its generation.
    pub generation: String,
    /// The engine's name.
    pub engine: &'static str,
    /// Whether it has opened a GPU.
    pub has_a_gpu: bool,
}

/// A world's [`Facts`].
pub fn facts(world: &Simulation) -> Facts {
    Facts {
        generation: format!("{:x}", world.exact_generation().0),
        engine: world.backend().name(),
        has_a_gpu: world.backend().gpu().is_some(),
    }
}

/// A world's population.
pub fn population(world: &mut Simulation) -> Result<String> {
    Ok(format!("{:x}", world.exact_population()?.0))
}

/// Steps for about one time slice, and says how many of these generations are left.
pub fn advance(world: &mut Simulation, generations: &str) -> Result<String> {
    let Some(generations) = BigUint::parse_bytes(generations.as_bytes(), 16).map(Count) else {
        refuse!("the generations must be 0 or more")
    };
    let (last, start) = (world.generation_after(&generations)?, Instant::now());
    world.step_with(&generations, |_| match start.elapsed() < TIME_SLICE / 2 {
        true => ControlFlow::Continue(()),
        false => ControlFlow::Break(()),
    })?;
    Ok(format!("{:x}", (&last - world.exact_generation()).0))
}

/// The engine's coordinates of Python's [0, 0]: a grid's top-left cell, or an unbounded world's (0, 0).
fn origin(world: &Simulation) -> BigPoint {
    world.world().space.grid().map_or(BigPoint::ORIGIN, |grid| grid.size.rect().corner().into())
}

fn corner(world: &Simulation, [top, left]: [&str; 2]) -> BigPoint {
    origin(world)
        .plus([left, top].map(|text| BigInt::parse_bytes(text.as_bytes(), 16).unwrap_or_default()))
}

/// The first row and column that have cells, and the first past those.
pub fn bounds(world: &mut Simulation) -> Result<Option<[String; 4]>> {
    let origin = origin(world);
    Ok(world.cells().bounds()?.map(|bounds| {
        let [first, end] = [bounds.corner, bounds.end].map(|point| point.minus(&origin));
        [first.y, first.x, end.y, end.x].map(|number| format!("{number:x}"))
    }))
}

/// Fills an array of zeros with the states from a row and a column on.
pub fn read(world: &mut Simulation, first: [&str; 2], size: Size, states: &mut [u8]) -> Result<()> {
    world.read_states(&corner(world, first), size, states)
}

/// Replaces the cells from a row and a column on.
pub fn write(world: &mut Simulation, first: [&str; 2], size: Size, states: &[u8]) -> Result<()> {
    world.write_states(&corner(world, first), size, states)
}

/// Another world with the same cells, on the same kind of engine.
pub fn copy(world: &mut Simulation) -> Result<Simulation> {
    Simulation::new(world.copy()?.into_start(), world.backend().clone())
}

/// A world as a `.tlife` file.
pub fn to_bytes(world: &mut Simulation) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    world.with_save_data(|data| data.write(FileFormat::Tlife, &mut bytes))?;
    Ok(bytes)
}

/// Checks the next generations of a [`copy`], and says what was compared.
pub fn verify(
    world: &mut Simulation,
    generations: u64,
    goes_on: &dyn Fn() -> bool,
) -> Result<String> {
    let interrupt = Interrupt::default();
    let progress = |_: &Count| {
        if !goes_on() {
            interrupt.request();
        }
    };
    let mut runner =
        Runner { interrupt: interrupt.clone(), progress: &progress, ..Runner::default() };
    let verdict = verify::run(world, &generations.into(), &mut runner)?;
    match verdict.fault {
        Some(fault) => Err(Error::Mismatch(format!("verification failed: {fault}"))),
        None => Ok(verdict.compared),
    }
}
