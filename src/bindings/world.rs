//! Steps, counts, copies and verifies a world.

use std::ops::ControlFlow;

use num_bigint::BigInt;

use crate::engine::TIME_SLICE;
use crate::lab::verify;
use crate::pattern::FileFormat;
use crate::simulation::{Runner, Simulation};
use crate::util::error::refuse;
use crate::util::interrupt::Interrupt;
use crate::util::time::Instant;
use crate::{Count, Error, Result};

/// A world's width and height. An unbounded one is `None`.
pub fn sides(world: &Simulation) -> [Option<u32>; 2] {
    world.world().space.sides()
}

/// The name of the engine that steps a world.
pub fn engine_name(world: &Simulation) -> &'static str {
    world.backend().name()
}

/// Whether this process has opened a GPU, or was forked from one that had.
pub fn has_opened_a_gpu() -> bool {
    crate::gpu::Gpu::has_any_been_opened()
}

/// A generation or a population, as Python takes it.
pub fn integer(count: Count) -> BigInt {
    count.0.into()
}

/// Steps for about one time slice, and returns how many of these generations are left. Python calls
/// it until none is. In between the world is unlocked, so that other threads and signal handlers can
/// use it.
pub fn advance(world: &mut Simulation, generations: BigInt) -> Result<BigInt> {
    let Ok(generations) = generations.try_into().map(Count) else {
        refuse!("the generations must be 0 or more")
    };
    let last = world.generation_after(&generations)?;
    let began = Instant::now();
    // An engine may use only a small part of its slice, and then gets another.
    world.step_with(&generations, |_| continue_if(began.elapsed() < TIME_SLICE / 2))?;
    Ok((&last - world.exact_generation()).0.into())
}

pub(super) fn continue_if(goes_on: bool) -> ControlFlow<()> {
    if goes_on { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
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

/// A world's name, author and comments as JSON, with what an edit of the cells will do to them. A
/// file holds only the text.
pub fn metadata_json(world: &Simulation) -> Result<String> {
    Ok(serde_json::to_string(world.metadata()).map_err(std::io::Error::from)?)
}

/// Gives a world the metadata that [`metadata_json`] wrote.
pub fn restore_metadata(world: &mut Simulation, json: &str) -> Result<()> {
    let metadata = serde_json::from_str(json)
        .or_else(|error| refuse!("the pickle's name, author and comments are damaged: {error}"))?;
    world.set_metadata(metadata);
    Ok(())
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
