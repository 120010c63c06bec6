//! Settles, identifies and counts one world. Each of these ends soon after it is interrupted.

use super::world::copy;
use crate::simulation::{Revision, Settling, Simulation, Stability};
use crate::util::error::refuse;
use crate::util::format;
use crate::util::interrupt::Interrupt;
use crate::{Census, Error, Identification, Result};

/// Reads what has to repeat.
pub fn stability(name: &str) -> Result<Stability> {
    let Some(stability) = Stability::named(name) else {
        refuse!("until_stable is 'world' or 'population', not {}", format::quoted(name))
    };
    Ok(stability)
}

/// Settles a copy of a world. So the world need not be locked meanwhile, and stays as it was if the
/// search is interrupted.
pub struct SettleJob {
    copy: Simulation,
    /// The world's revision when it was copied.
    revision: Revision,
}

impl SettleJob {
    /// Copies a world.
    pub fn new(world: &mut Simulation) -> Result<Self> {
        Ok(Self { copy: copy(world)?, revision: world.revision() })
    }

    /// Steps the copy until it has settled, or by so many generations.
    pub fn run(
        &mut self,
        stability: Stability,
        generations: u64,
        interrupt: &Interrupt,
    ) -> Result<Option<Settling>> {
        self.copy.settle_from_start(stability, generations, interrupt)
    }

    /// Gives the world the copy's cells and generation, unless that would undo a change to it.
    pub fn finish(mut self, world: &mut Simulation) -> Result<()> {
        if world.revision() != self.revision {
            return Err(Error::Interrupted(
                "the world was changed while it was settling, and keeps that change".into(),
            ));
        }
        world.restore(self.copy.exact_generation().clone(), &self.copy.snapshot()?)
    }
}

/// Copies a world's cells, and returns the work of identifying them, which needs the world no more.
pub fn identification(
    world: &mut Simulation,
    generations: u64,
) -> Result<impl FnOnce(&Interrupt) -> Result<Identification> + Send + use<>> {
    world.identification(generations)
}

/// Counts a world's objects.
pub fn census(world: &mut Simulation, interrupt: &Interrupt) -> Result<Census> {
    world.census_until(interrupt)
}
