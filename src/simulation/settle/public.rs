//! [`Simulation::settle`], for the library's users.

use super::stability::Stability;
use crate::simulation::runner::Runner;
use crate::simulation::world::Simulation;
use crate::util::interrupt::Interrupt;
use crate::{Count, Error, Result};

/// When a world settled.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Settling {
    /// The first generation of its cycle, but none before the one that the search began at.
    pub generation: Count,
    /// The generations in the cycle.
    pub period: u64,
}

impl Simulation {
    /// Steps until the world has settled, within its own edges, as `teralife run --until-stable` does.
    /// With [`Stability::World`], that leaves it one period past the generation that is returned.
    ///
    /// It gives `None` if the world has been stepped by `generations` and has not settled.
    ///
    /// ```
    /// # use teralife::{Setup, Stability};
    /// let mut life = Setup::new().pattern("r-pentomino").build()?;
    /// assert_eq!(life.settle(Stability::World, 1000)?, None);
    /// let settled = life.settle(Stability::World, 1000)?.unwrap();
    /// assert_eq!((settled.generation, settled.period), (1103.into(), 4));
    /// # Ok::<(), teralife::Error>(())
    /// ```
    pub fn settle(&mut self, stability: Stability, generations: u64) -> Result<Option<Settling>> {
        // The search goes back to the start, and the cells may have been stepped or edited since.
        self.start_from_here().map_err(Error::into_public)?;
        let settling = self.settle_from_start(stability, generations, &Interrupt::default());
        self.forget_first_cells();
        settling.map_err(Error::into_public)
    }

    /// Settles a world that has not been changed since its start.
    pub(crate) fn settle_from_start(
        &mut self,
        stability: Stability,
        generations: u64,
        interrupt: &Interrupt,
    ) -> Result<Option<Settling>> {
        let first = self.exact_generation().clone();
        let mut runner = Runner { interrupt: interrupt.clone(), ..Runner::default() };
        let settled = stability.seek(self, &mut runner, generations)?;
        Ok(settled.map(|found| Settling { generation: &first + found.since, period: found.period }))
    }
}
