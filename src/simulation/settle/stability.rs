//! What has to repeat for a world to have settled, and the search for each.

use super::world;
use crate::Result;
use crate::analysis::period::Settled;
use crate::analysis::period::population::PopulationWatch;
use crate::engine::CellReaderExt;
use crate::simulation::runner::Runner;
use crate::simulation::world::Simulation;

/// A population is stable when it has repeated for `STABLE_GENERATIONS`, with a period of up to
/// `LONGEST_POPULATION_PERIOD`.
const STABLE_GENERATIONS: usize = 1000;
const LONGEST_POPULATION_PERIOD: usize = 250;

/// What has to repeat for a world to have settled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stability {
    /// Every cell. On the plane, each object, once no two can ever meet.
    World,
    /// The number of cells, which gliders going round a torus do not change. It counts as stable once it
    /// has repeated for 1000 generations with a period of up to 250, which proves nothing.
    Population,
}

impl Stability {
    /// The most generations to wait, unless another number is given.
    pub(crate) const DEFAULT_CAP: u64 = 1_000_000;

    /// Its spelling in flags and in files.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::World => "world",
            Self::Population => "population",
        }
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        [Self::World, Self::Population].into_iter().find(|stability| stability.name() == name)
    }

    /// Steps a new simulation until it has settled, or by `cap` generations. Watchers see each
    /// generation once and in order, but may see some past the end. The last step is a single
    /// generation.
    pub(crate) fn seek(
        self,
        simulation: &mut Simulation,
        runner: &mut Runner,
        cap: u64,
    ) -> Result<Option<Settled>> {
        // This refuses a cap that the simulation cannot count to.
        simulation.generation_after(&cap.into())?;
        // This shows the watchers the first generation.
        runner.step(simulation, 0)?;
        match self {
            Self::World => world::seek_repeat(simulation, runner, cap),
            Self::Population => seek_stable_population(simulation, runner, cap),
        }
    }
}

fn seek_stable_population(
    simulation: &mut Simulation,
    runner: &mut Runner,
    cap: u64,
) -> Result<Option<Settled>> {
    let mut watch = PopulationWatch::new(1..=LONGEST_POPULATION_PERIOD, STABLE_GENERATIONS);
    for time in 0..=cap {
        runner.step(simulation, if time == 0 { 0 } else { 1 })?;
        if let Some(settled) = watch.record(simulation.reader().exact_population()?) {
            return Ok(Some(settled));
        }
    }
    Ok(None)
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use proptest::prelude::*;

    use super::*;
    use crate::engine::EngineKind;
    use crate::engine::reference::Reference;
    use crate::engine::{CellReader, EngineExt};
    use crate::simulation::Setup;
    use crate::{Size, testing};

    #[test]
    fn a_long_period_is_found_in_a_few_times_its_length() {
        let mut life =
            Setup::new().pattern("glider").size(Size::new(59, 61).unwrap()).build().unwrap();
        let mut runner = Runner::default();
        let found = Stability::World.seek(&mut life, &mut runner, 1_000_000).unwrap();
        assert_eq!(found, Some(Settled { period: 4 * 59 * 61, since: 0 }));
        assert!(runner.stepped < 5 * 4 * 59 * 61, "{}", runner.stepped);
    }

    #[test]
    fn a_blinker_has_period_2_at_the_last_generations_that_can_be_counted() {
        for left in [0, 1, 2, 3, 59, 61, 100] {
            let first = u64::MAX - left;
            let text = format!("#CXRLE Gen={first}\nx = 3, y = 1\n3o!");
            let mut life =
                Setup::new().pattern_text(text).size(Size::new(9, 9).unwrap()).build().unwrap();
            let found = Stability::World.seek(&mut life, &mut Runner::default(), left).unwrap();
            assert_eq!(found, (left >= 2).then_some(Settled { period: 2, since: 0 }));
            assert_eq!(life.generation(), first + left.min(2));
        }
    }

    proptest! {
        #![proptest_config(testing::cases(60))]

        #[test]
        fn the_first_repeat_is_that_of_a_list_of_every_generation(
            (width, height) in (3..22u32, 3..22u32),
            (rule, max_age) in prop::sample::select(vec![("B3/S23", 0), ("B3/S23", 9), ("/2/3", 0), ("B017/S1", 0)]),
            seed: u64,
            cap in prop_oneof![0..3000u64, 3800..9000u64],
        ) {
            let setup = Setup::new().size(Size::new(width, height).unwrap()).rule(rule.parse().unwrap());
            let mut life = setup.max_age(max_age).seed(seed).engine(EngineKind::Cpu).build().unwrap();
            let mut reference = Reference::new(life.world().grid().unwrap());
            let grid = life.size().rect();
            let mut seen = HashMap::new();
            life.start().load(&mut reference).unwrap();
            let expected = (0..=cap).find_map(|now| {
                let since = seen.insert(reference.read(grid).unwrap().bytes(grid.top..grid.bottom()).to_vec(), now);
                reference.step(1).unwrap();
                since.map(|since| Settled { period: now - since, since })
            });

            prop_assert_eq!(Stability::World.seek(&mut life, &mut Runner::default(), cap).unwrap(), expected);
            prop_assert_eq!(life.generation(), expected.map_or(cap, |at| at.since + at.period));
            for (cap, found) in expected.into_iter().flat_map(|at| [(at.since + at.period, Some(at)), (at.since + at.period - 1, None)]) {
                life.restart().unwrap();
                prop_assert_eq!((Stability::World.seek(&mut life, &mut Runner::default(), cap).unwrap(), life.generation()), (found, cap));
            }
        }
    }
}
