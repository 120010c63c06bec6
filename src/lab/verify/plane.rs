//! Checks the plane against its two engines, each run alone, and in patches against the reference.
//!
//! An engine may be millions of times too slow for a pattern. It is then left behind, and the
//! verdict says how far it came.

use std::time::{Duration, Instant};

use super::fault::{Evidence, Fault, REFERENCE, Verdict};
use crate::engine::plane::{Background, Method, PlaneBackend};
use crate::engine::reference::Reference;
use crate::engine::{Backend, Engine, TIME_SLICE};
use crate::grid::quadtree::Quadtree;
use crate::grid::{BigPoint, Cells, Rect};
use crate::lab::experiment::Runner;
use crate::simulation::Simulation;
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
    name: &'static str,
    /// `None` once it has been left behind.
    engine: Option<Box<dyn Engine>>,
    spent: Duration,
    /// How many generations it has matched, and the last of them.
    matches: u64,
    generation: Count,
}

/// The cells that the reference expects around a place.
type Prediction = (BigPoint, Cells);

pub fn run(simulation: &mut Simulation, last: &Count, runner: &mut Runner) -> Result<Verdict> {
    let start = simulation.start().clone();
    let first = simulation.exact_generation().clone();
    let mut checkers = Vec::new();
    if simulation.rule().range_rule().is_some() {
        checkers.push(Checker::new(simulation, Method::Sparse, "a separate sparse engine")?);
    } else {
        if simulation.backend().name() != Method::Sparse.name() {
            checkers.push(Checker::new(simulation, Method::Sparse, "the sparse engine")?);
        }
        checkers.push(Checker::new(simulation, Method::Hashlife, "a separate hashlife engine")?);
    }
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
            let difference = simulation
                .cells()
                .plane()
                .zip(engine.plane())
                .and_then(|(own, other)| own.difference(other));
            if let Some((at, engine)) = difference.zip(checker.engine.as_mut()) {
                let evidence = Evidence::new(&start, checker.name);
                fault =
                    Some(evidence.record(simulation.cells(), &mut **engine, stop.clone(), at)?);
                break;
            }
            checker.matches += 1;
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
    Ok(Verdict { compared: compared.join("; "), fault })
}

impl Checker {
    fn new(simulation: &Simulation, method: Method, name: &'static str) -> Result<Self> {
        let backend = PlaneBackend { method: Some(method), memory: Some(memory::available() / 5) };
        let mut engine = backend.engine(simulation.world())?;
        simulation.start().load(&mut *engine)?;
        let generation = simulation.exact_generation().clone();
        Ok(Self { name, engine: Some(engine), spent: Duration::ZERO, matches: 0, generation })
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
            None => format!(" up to {}, past which it is too slow", self.generation.brief()),
        };
        format!(
            "every cell matches {} at {}{which}",
            self.name,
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
    let (rule, now) = (simulation.rule(), simulation.exact_generation().clone());
    let Some(tree) = simulation.cells().plane().filter(|_| generations > 0) else {
        return Ok(Vec::new());
    };
    let square = Rect::spanning(-16..48, -16..48);
    let predict = |place: BigPoint| {
        let mut past =
            tree.read(&place, square.grown(generations as i64 * i64::from(rule.range())));
        Background::at(rule, &now).exchange(rule, &mut past);
        let mut future = Reference::future(&past, rule, generations)?.cropped(square);
        Background::at(rule, &(&now + generations)).exchange(rule, &mut future);
        Ok((place, future))
    };
    (0..PATCHES).filter_map(|_| tree.random_leaf(random)).map(predict).collect()
}

fn first_wrong(simulation: &mut Simulation, predictions: &[Prediction]) -> Result<Option<Fault>> {
    let wrong_in = |tree: &Quadtree| {
        predictions.iter().find_map(|(place, cells)| {
            cells.first_difference(&tree.read(place, cells.rect())).map(|at| (place, cells, at))
        })
    };
    let Some((place, cells, at)) = simulation.cells().plane().and_then(wrong_in) else {
        return Ok(None);
    };
    let start = simulation.start().clone();
    let generation = simulation.exact_generation().clone();
    let mut expected = simulation.backend().engine(start.world)?;
    expected.restore(&simulation.snapshot()?)?;
    if let Some(tree) = expected.plane_mut() {
        tree.write(place, cells);
    }
    Evidence::new(&start, REFERENCE)
        .record(simulation.cells(), &mut *expected, generation, place.plus(at))
        .map(Some)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Cell, Edges, Setup};

    fn gun() -> Simulation {
        Setup::new().pattern("gosper-gun").edges(Edges::None).build().unwrap()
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
