//! Checks an unbounded world against other engines, each run alone, and in patches against the
//! reference.
//!
//! An engine may be millions of times too slow for a pattern. It is then left behind, and the
//! verdict says how far it came. The run counts as verified only if the checkers that reached its
//! end include, for each engine that may have stepped it, another one.

use super::fault::{Evidence, Fault, REFERENCE};
use super::plane_checker::PlaneChecker;
use super::verdict::Verdict;
use crate::engine::patches;
use crate::engine::plane::Background;
use crate::engine::reference::Reference;
use crate::engine::{CellReaderExt, EngineExt, WorldSpec};
use crate::grid::{BigPoint, Cells, Rect};
use crate::simulation::{Runner, Simulation};
use crate::util::format;
use crate::{Count, Result};

/// About the most comparisons in a run. Each is at least twice as far from the start as the last.
const COMPARISONS: u64 = 40;
/// After the one at the start, the first comparison is 2 to this power of generations on.
const FIRST_EXPONENT: u32 = 6;
/// Before each comparison, the reference steps `PATCHES` squares through the last `TAIL`
/// generations.
const TAIL: u64 = 32;
const PATCHES: usize = 4;
/// The engines that `auto` may step a world with.
const AUTO_ENGINES: [&str; 4] = ["hashlife", "sparse", "cpu", "gpu"];

/// The cells that the reference expects around a place.
struct PatchPrediction {
    /// The point that the cells' coordinates are counted from.
    origin: BigPoint,
    cells: Cells,
}

/// Steps a new simulation to generation `last`, comparing it at intervals, until the first
/// difference.
pub fn run(simulation: &mut Simulation, last: &Count, runner: &mut Runner) -> Result<Verdict> {
    let mut checkers = PlaneChecker::all_for(simulation)?;
    let mut random = fastrand::Rng::with_seed(1);
    let mut patch_count = 0;
    let mut fault = None;
    for stop in stops(simulation.exact_generation(), last) {
        let span = &stop - simulation.exact_generation();
        let tail = span.saturating_u64().min(patches::depth(simulation.world(), TAIL));
        runner.step(simulation, &span - &tail.into())?;
        let predictions = predict(simulation, tail, &mut random)?;
        runner.step(simulation, tail)?;
        patch_count += predictions.len() as u64;

        fault = first_wrong(simulation, &predictions)?;
        if fault.is_none() {
            fault = compare_with_checkers(simulation, &mut checkers, runner)?;
        }
        if fault.is_some() {
            break;
        }
    }

    let is_complete = is_complete(&checkers, simulation.backend().name(), last);
    let mut compared = Vec::new();
    if !is_complete {
        compared.push("only in part, since no independent engine reached the end".into());
    }
    compared.extend(checkers.iter().filter_map(PlaneChecker::summary));
    if patch_count > 0 {
        compared
            .push(format!("{} patches at random match {REFERENCE}", format::grouped(patch_count)));
    }
    let checkers = checkers.iter().map(PlaneChecker::reach).collect();
    Ok(Verdict { compared: compared.join("; "), checkers, is_complete, fault })
}

/// The generations at which a run is compared: its first, its last, and some powers of two from its
/// first.
fn stops(first: &Count, last: &Count) -> Vec<Count> {
    let doublings = (last - first).0.bits();
    let doublings_between_stops = doublings.div_ceil(COMPARISONS).max(1) as usize;
    let exponents = (FIRST_EXPONENT..).step_by(doublings_between_stops);
    let between = exponents.map(|exponent| first + &Count::power_of_two(exponent));
    let mut stops = vec![first.clone()];
    stops.extend(between.take_while(|stop| stop < last));
    if first < last {
        stops.push(last.clone());
    }
    stops
}

/// Brings each checker that can keep up to the simulation's generation, and compares every cell.
fn compare_with_checkers(
    simulation: &mut Simulation,
    checkers: &mut [PlaneChecker],
    runner: &Runner,
) -> Result<Option<Fault>> {
    let generation = simulation.exact_generation().clone();
    for checker in checkers {
        let title = checker.title;
        let Some(engine) = checker.catch_up(&generation, runner)? else { continue };
        let trees = simulation.reader().tree()?.zip(engine.tree()?);
        if let Some(at) = trees.and_then(|(own, other)| own.difference(other)) {
            let start = simulation.start().clone();
            let evidence = Evidence::new(&start, title);
            return evidence.record(simulation.reader(), &mut **engine, generation, at).map(Some);
        }
        checker.record_match();
    }
    Ok(None)
}

/// Whether every generation was also stepped by another engine than the one that stepped the world.
fn is_complete(checkers: &[PlaneChecker], own_engine: &str, last: &Count) -> bool {
    let finished = Vec::from_iter(checkers.iter().filter(|checker| checker.has_matched_at(last)));
    let steppers = match own_engine {
        "auto" => &AUTO_ENGINES[..],
        // The stream engine does most of its work with hashlife's code.
        "stream" => &["hashlife"],
        _ => &[own_engine],
    };
    steppers.iter().all(|&stepper| finished.iter().any(|checker| checker.name != stepper))
}

/// What some squares with cells in them will be after so many generations.
fn predict(
    simulation: &mut Simulation,
    generations: u64,
    random: &mut fastrand::Rng,
) -> Result<Vec<PatchPrediction>> {
    let WorldSpec { space, rule } = simulation.world();
    let now = simulation.exact_generation().clone();
    let Some(tree) = simulation.reader().tree()?.filter(|_| generations > 0) else {
        return Ok(Vec::new());
    };
    let places = Vec::from_iter((0..PATCHES).filter_map(|_| tree.random_leaf(random)));
    // A leaf of 32x32 cells, with half a leaf around it.
    let square = Rect::spanning(-16..48, -16..48);
    let predict = |place: BigPoint| {
        // Past a strip's dead edge there are no cells, and the reference must have none either.
        let (_, near) = space.far_and_near(&place);
        let within = |rect: Rect| {
            space.clip(rect.shifted(near)).map_or(rect, |rect| rect.shifted(near.negated()))
        };
        let reach = generations as i64 * i64::from(rule.range());
        let mut past = simulation.reader().read_from(&place, within(square.grown(reach)))?;
        // The plane stores its background as dead cells, and the reference needs the true ones.
        Background::at(rule, &now).exchange(rule, &mut past);
        let mut future = Reference::future(&past, rule, generations)?.cropped(within(square));
        Background::at(rule, &(&now + generations)).exchange(rule, &mut future);
        Ok(PatchPrediction { origin: place, cells: future })
    };
    places.into_iter().map(predict).collect()
}

/// The first cell that is not as predicted. The expected state that is saved is the world's own,
/// with the prediction written over it.
fn first_wrong(
    simulation: &mut Simulation,
    predictions: &[PatchPrediction],
) -> Result<Option<Fault>> {
    for PatchPrediction { origin, cells } in predictions {
        let found = simulation.reader().read_from(origin, cells.rect())?;
        let Some(at) = cells.first_difference(&found) else { continue };
        let start = simulation.start().clone();
        let generation = simulation.exact_generation().clone();
        let mut expected = simulation.backend().engine(start.world())?;
        expected.restore(&simulation.snapshot()?)?;
        expected.write_from(origin, cells.clone())?;
        let evidence = Evidence::new(&start, REFERENCE);
        return evidence
            .record(simulation.reader(), &mut *expected, generation, origin.plus(at))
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
