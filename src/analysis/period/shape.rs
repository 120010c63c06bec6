//! The period of a shape: when a small pattern has the same cells again, in any place.
//!
//! The pattern is stepped alone, and later generations are compared with the first, cell by cell.
//! The first that matches gives the period, and how far the pattern travels in it. So the answer is
//! exact. The functions here differ only in which generations they compare.
//!
//! A pattern that has yet to enter its cycle never has its first shape again. [`SeenShapes`] keeps
//! a hash of every generation's shape, and starts the comparison from a generation whose hash has
//! been seen before.

use rustc_hash::FxHashMap;

use crate::analysis::sparse_pattern::SparsePattern;
use crate::analysis::velocity::Velocity;
use crate::engine::plane::SmallPlane;

/// Measuring a pattern visits all its tiles, so [`period_in_passes`] does that only at every so
/// many passes.
const PASSES_BETWEEN_MEASUREMENTS: u64 = 8;

/// [`period_in_passes`] gives up on a pattern that passes any of these.
#[derive(Clone, Copy)]
pub struct PeriodLimits {
    pub passes: u64,
    /// The longer side of its bounds.
    pub side: i64,
    pub population: u64,
}

/// The velocity of `first`, if `later`, which is `period` generations on, has the same shape.
fn compare(first: &SparsePattern, later: &SparsePattern, period: u64) -> Option<Velocity> {
    later.travel_from(first).map(|travel| Velocity { period, travel })
}

/// The least period of a pattern, if that is at most `longest`.
pub fn least_period(first: &SparsePattern, longest: u64) -> Option<Velocity> {
    let mut later_generations = (1..=longest).zip(first.generations().skip(1));
    later_generations.find_map(|(period, later)| compare(first, &later, period))
}

/// Tests one period, which need not be the least, without looking at the generations between.
pub fn test_period(first: &SparsePattern, period: u64) -> Option<Velocity> {
    compare(first, &first.after(period), period)
}

/// The least whole number of `plane`'s passes that is a period of a pattern. This is much quicker
/// than [`least_period`], above all for a pattern that has no period.
///
/// If there is a period, `plane` is left with the pattern as it is one period on.
pub fn period_in_passes(
    first: &SparsePattern,
    plane: &mut SmallPlane,
    limits: PeriodLimits,
) -> Option<u64> {
    first.load_into(plane);
    for passes in 1..=limits.passes {
        plane.pass();
        // The population costs nothing to read, and rules out most passes.
        if plane.population() == first.population() as u64 {
            let later = first.with_cells_of(plane);
            if compare(first, &later, passes * SmallPlane::PASS).is_some() {
                return Some(passes);
            }
        }
        let has_spread =
            passes % PASSES_BETWEEN_MEASUREMENTS == 0 && plane.least_span() > limits.side;
        if plane.is_at_rest() || has_spread || plane.population() > limits.population {
            return None;
        }
    }
    None
}

/// Finds where a pattern enters its cycle, when it is given each of its generations in turn.
#[derive(Default)]
pub struct SeenShapes {
    /// For each hash of a shape, the latest generation that had it.
    generations: FxHashMap<u64, u64>,
}

impl SeenShapes {
    /// Records a generation. If its shape has been seen before, returns the generation at which it
    /// was, and the pattern's velocity from then on.
    pub fn record(&mut self, generation: u64, pattern: &SparsePattern) -> Option<(u64, Velocity)> {
        let since = self.generations.insert(pattern.shape_hash(), generation)?;
        // Hashes can collide, so the cells are compared over one more period.
        let velocity = least_period(pattern, generation - since)?;
        Some((since, velocity))
    }
}
