//! Checks an unbounded world against other engines, each run alone, and in patches against the
//! reference.
//!
//! An engine may be millions of times too slow for a pattern. It is then left behind, and the
//! verdict says how far it came. The run counts as verified only if the checkers that reached its
//! end include, for each engine that may have stepped it, another one.

use std::sync::Arc;
use std::time::Duration;

use super::fault::{Evidence, Fault, REFERENCE, Reach, Verdict};
use crate::engine::plane::{AlgorithmChoice, Background, PlaneBackend};
use crate::engine::reference::{Reference, ReferenceBackend};
use crate::engine::{
    Backend, CellReaderExt, Engine, EngineExt, SlabBackend, TIME_SLICE, WorldSpec,
};
use crate::grid::{BigPoint, Cells, Rect};
use crate::simulation::{Runner, Simulation};
use crate::util::count::JsonCount;
use crate::util::time::Instant;
use crate::util::{format, memory};
use crate::{Count, Error, Result};

/// A checker is left behind once it has taken `ALLOWANCE` plus `SLOWDOWN` times the world's own time.
const ALLOWANCE: Duration = Duration::from_secs(5);
const SLOWDOWN: u32 = 20;
/// About the most comparisons in a run. Each is at least twice as far from the start as the last.
const COMPARISONS: u64 = 40;
/// Before each comparison, the reference steps `PATCHES` squares through the last `TAIL` generations.
const TAIL: u64 = 32;
const PATCHES: usize = 4;

struct Checker {
    /// Its backend's name, and what a sentence calls it.
    name: &'static str,
    title: &'static str,
    /// `None` once it has been left behind.
    engine: Option<Box<dyn Engine>>,
    spent: Duration,
    /// The generation that it has been stepped to.
    generation: Count,
    /// How many generations it has matched, and the last of them.
    matches: u64,
    last_match: Option<Count>,
}

/// The cells that the reference expects around a place.
type Prediction = (BigPoint, Cells);

/// The checkers for a world on the engine of this name, each with its title.
fn checkers_for(world: WorldSpec, own: &str) -> Vec<(AlgorithmChoice, &'static str)> {
    let sparse = (AlgorithmChoice::Sparse, "the sparse engine");
    let hashlife = (AlgorithmChoice::Hashlife, "the hashlife engine");
    let cpu = (AlgorithmChoice::Dense(Arc::new(SlabBackend::cpu())), "the cpu engine");
    let reference = (AlgorithmChoice::Dense(Arc::new(ReferenceBackend)), REFERENCE);
    match (world.needs_a_dense_engine(), own) {
        (true, "gpu") => vec![cpu, reference],
        (true, _) => vec![reference],
        (false, "sparse") => vec![hashlife],
        // It is the same code. Its other steps can still show a fault in what was remembered.
        (false, "hashlife") => {
            vec![sparse, (AlgorithmChoice::Hashlife, "a second hashlife engine")]
        }
        (false, _) => vec![sparse, hashlife],
    }
}

/// Whether every generation was also stepped by another engine than the one that stepped the world.
fn is_complete(checkers: &[Checker], own: &str, last: &Count) -> bool {
    let finished = checkers.iter().filter(|checker| checker.last_match.as_ref() == Some(last));
    let finished = Vec::from_iter(finished.map(|checker| checker.name));
    let steppers = if own == "auto" { &["hashlife", "sparse", "cpu", "gpu"][..] } else { &[own] };
    steppers.iter().all(|stepper| finished.iter().any(|checker| checker != stepper))
}

pub fn run(simulation: &mut Simulation, last: &Count, runner: &mut Runner) -> Result<Verdict> {
    let start = simulation.start().clone();
    let first = simulation.exact_generation().clone();
    let own = simulation.backend().name();
    let mut checkers = checkers_for(start.world(), own)
        .into_iter()
        .map(|(algorithm, title)| Checker::new(simulation, algorithm, title))
        .collect::<Result<Vec<_>>>()?;
    let mut random = fastrand::Rng::with_seed(1);
    let mut patches = 0;
    let mut fault = None;
    let stride = (last - &first).0.bits().div_ceil(COMPARISONS).max(1) as usize;
    let doublings = (6..).step_by(stride).map(|exponent| &first + &Count::power_of_two(exponent));
    let mut stops = vec![first.clone()];
    stops.extend(doublings.take_while(|stop| stop < last));
    if first < *last {
        stops.push(last.clone());
    }

    for stop in stops {
        let span = &stop - simulation.exact_generation();
        let tail = span.saturating_u64().min(super::patches::depth(simulation.world(), TAIL));
        runner.step(simulation, &span - &tail.into())?;
        let predictions = predict(simulation, tail, &mut random)?;
        runner.step(simulation, tail)?;
        patches += predictions.len() as u64;
        fault = first_wrong(simulation, &predictions)?;
        if fault.is_some() {
            break;
        }
        for checker in &mut checkers {
            let Some(engine) = checker.catch_up(&stop, runner)? else { continue };
            let trees = simulation.cells().tree()?.zip(engine.tree()?);
            let difference = trees.and_then(|(own, other)| own.difference(other));
            if let Some((at, engine)) = difference.zip(checker.engine.as_mut()) {
                let evidence = Evidence::new(&start, checker.title);
                fault =
                    Some(evidence.record(simulation.cells(), &mut **engine, stop.clone(), at)?);
                break;
            }
            checker.matches += 1;
            checker.last_match = Some(stop.clone());
        }
        if fault.is_some() {
            break;
        }
    }
    let mut compared =
        Vec::from_iter(checkers.iter().filter(|checker| checker.matches > 0).map(Checker::summary));
    if patches > 0 {
        compared.push(format!("{} patches at random match {REFERENCE}", format::grouped(patches)));
    }
    let is_complete = is_complete(&checkers, own, last);
    if !is_complete {
        compared.insert(0, "only in part, since no independent engine reached the end".into());
    }
    let reach = |checker: &Checker| Reach {
        engine: checker.name,
        generation: checker.last_match.clone().map(JsonCount),
    };
    let checkers = checkers.iter().map(reach).collect();
    Ok(Verdict { compared: compared.join("; "), checkers, is_complete, fault })
}

impl Checker {
    fn new(
        simulation: &Simulation,
        algorithm: AlgorithmChoice,
        title: &'static str,
    ) -> Result<Self> {
        let backend = PlaneBackend { algorithm, memory: Some(memory::available() / 5) };
        let mut engine = backend.engine(simulation.world())?;
        simulation.start().load(&mut *engine)?;
        Ok(Self {
            name: backend.name(),
            title,
            engine: Some(engine),
            spent: Duration::ZERO,
            generation: simulation.exact_generation().clone(),
            matches: 0,
            last_match: None,
        })
    }

    /// Its engine at a later generation, unless that takes too long or too much memory. One
    /// generation comes first, so that its steps are not those that the world took.
    fn catch_up(&mut self, stop: &Count, runner: &Runner) -> Result<Option<&mut Box<dyn Engine>>> {
        let mut left = stop - &self.generation;
        let mut most = Count::from(1);
        while let Some(engine) = self.engine.as_mut().filter(|_| !left.is_zero()) {
            if runner.interrupt.is_requested() {
                return Err(Error::Interrupted(format!(
                    "stopped by a signal at generation {stop}"
                )));
            }
            let clock = Instant::now();
            let done = engine.advance_by(&most, TIME_SLICE);
            self.spent += clock.elapsed();
            match done {
                Err(error) if matches!(error.cause(), Error::Limit(_)) => self.engine = None,
                _ if self.spent > ALLOWANCE + SLOWDOWN * runner.stepping => self.engine = None,
                done => left = &left - &done?,
            }
            most = left.clone();
        }
        if self.engine.is_some() {
            self.generation = stop.clone();
        }
        Ok(self.engine.as_mut())
    }

    fn summary(&self) -> String {
        let which = match self.engine {
            Some(_) => ", the first and last among them".into(),
            None => format!(
                " up to {}, past which it is too slow or too large",
                self.generation.brief()
            ),
        };
        format!(
            "every cell matches {} at {}{which}",
            self.title,
            format::counted(self.matches, "generation")
        )
    }
}

/// What some squares with cells in them will be after so many generations.
fn predict(
    simulation: &mut Simulation,
    generations: u64,
    random: &mut fastrand::Rng,
) -> Result<Vec<Prediction>> {
    let WorldSpec { space, rule } = simulation.world();
    let now = simulation.exact_generation().clone();
    let Some(tree) = simulation.cells().tree()?.filter(|_| generations > 0) else {
        return Ok(Vec::new());
    };
    let places = Vec::from_iter((0..PATCHES).filter_map(|_| tree.random_leaf(random)));
    let square = Rect::spanning(-16..48, -16..48);
    let predict = |place: BigPoint| {
        // Past a strip's dead edge there are no cells, and the reference must have none either.
        let (_, near) = space.far_and_near(&place);
        let within = |rect: Rect| {
            space.clip(rect.shifted(near)).map_or(rect, |rect| rect.shifted(near.negated()))
        };
        let reach = generations as i64 * i64::from(rule.range());
        let mut past = simulation.cells().read_from(&place, within(square.grown(reach)))?;
        Background::at(rule, &now).exchange(rule, &mut past);
        let mut future = Reference::future(&past, rule, generations)?.cropped(within(square));
        Background::at(rule, &(&now + generations)).exchange(rule, &mut future);
        Ok((place, future))
    };
    places.into_iter().map(predict).collect()
}

fn first_wrong(simulation: &mut Simulation, predictions: &[Prediction]) -> Result<Option<Fault>> {
    for (place, cells) in predictions {
        let found = simulation.cells().read_from(place, cells.rect())?;
        let Some(at) = cells.first_difference(&found) else { continue };
        let start = simulation.start().clone();
        let generation = simulation.exact_generation().clone();
        let mut expected = simulation.backend().engine(start.world())?;
        expected.restore(&simulation.snapshot()?)?;
        expected.write_from(place, cells.clone())?;
        let evidence = Evidence::new(&start, REFERENCE);
        return evidence
            .record(simulation.cells(), &mut *expected, generation, place.plus(at))
            .map(Some);
    }
    Ok(None)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Cell, Setup};

    fn gun() -> Simulation {
        Setup::new().pattern("gosper-gun").build().unwrap()
    }

    #[test]
    fn a_world_with_one_cell_too_many_fails() {
        let mut life = gun();
        life.set_cell(-900, 7, Cell::ALIVE).unwrap();
        let fault =
            run(&mut life, &100.into(), &mut Runner::default()).unwrap().fault.unwrap().to_string();
        assert!(
            fault.contains(
                "generation 0, cell (-900, 7) is alive, and the sparse engine has it dead"
            ),
            "{fault}"
        );
    }

    #[test]
    fn patches_pass_the_right_generation_and_catch_another() {
        let mut life = gun();
        let predictions = predict(&mut life, 20, &mut fastrand::Rng::with_seed(1)).unwrap();
        life.step(20).unwrap();
        assert!(first_wrong(&mut life, &predictions).unwrap().is_none());
        life.step(1).unwrap();
        assert!(first_wrong(&mut life, &predictions).unwrap().is_some());
    }
}
