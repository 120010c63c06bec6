//! The period of a world, which is too large to look at in every generation.
//!
//! The search is by *baby steps and giant steps*. It takes a fingerprint, which is a hash, of each
//! of n generations in a row: a *dense run*. From then on it takes one in every n generations: a
//! *stride*. Whatever the period, one of the strides lands a whole period after a generation of the
//! dense run, and their fingerprints match. So every period up to n² is found with 2n fingerprints.
//!
//! The caller steps the world, and chooses what a fingerprint covers. A match only suggests a
//! period: hashes can collide, and the gap may be a multiple of the period. So the caller tests the
//! gap on the cells themselves, and then its [`divisors`] or [`prime_factors`].

use rustc_hash::FxHashMap;

/// The stride of an open-ended search: enough generations that a fingerprint costs little beside
/// them.
pub const OPEN_STRIDE: u64 = 60;
/// An open-ended search cannot know when the world will enter its cycle, so it has many dense runs.
/// The first starts at this time, and each of the others at `DENSE_RUN_SPACING` times that of the
/// last.
const FIRST_DENSE_RUN: u64 = 64 * OPEN_STRIDE;
const DENSE_RUN_SPACING: u64 = 4;

/// Says when to take a world's fingerprint, and whether that has been seen before.
pub struct WorldPeriodSearch {
    schedule: FingerprintSchedule,
    /// For each fingerprint that is kept, the latest time at which it was taken.
    times: FxHashMap<u64, u64>,
}

enum FingerprintSchedule {
    /// Strides from time 0, with a dense run now and then. Every fingerprint is kept.
    OpenEnded,
    /// One dense run of `stride` generations, and then strides. Only the dense run's fingerprints
    /// are kept.
    Bounded { dense_run_end: u64, stride: u64 },
}

impl WorldPeriodSearch {
    /// A search from time 0, for a cycle of any period that may begin at any time.
    pub fn open_ended() -> Self {
        Self { schedule: FingerprintSchedule::OpenEnded, times: FxHashMap::default() }
    }

    /// A search from time `start`, for a cycle that has begun by then, with a period of up to
    /// `longest`.
    pub fn bounded(start: u64, longest: u64) -> Self {
        // HashLife is quickest at steps that are a power of two.
        let stride = longest.isqrt().next_power_of_two();
        let schedule = FingerprintSchedule::Bounded { dense_run_end: start + stride, stride };
        Self { schedule, times: FxHashMap::default() }
    }

    /// Records the fingerprint at time `now`. Returns an earlier time that had the same one.
    pub fn record(&mut self, now: u64, fingerprint: u64) -> Option<u64> {
        match self.schedule {
            FingerprintSchedule::Bounded { dense_run_end, .. } if now >= dense_run_end => {
                self.times.get(&fingerprint).copied()
            }
            _ => self.times.insert(fingerprint, now),
        }
    }

    /// The generations from time `now` to the next fingerprint.
    pub fn next_step(&self, now: u64) -> u64 {
        match self.schedule {
            FingerprintSchedule::OpenEnded if is_in_a_dense_run(now) => 1,
            FingerprintSchedule::OpenEnded => OPEN_STRIDE,
            FingerprintSchedule::Bounded { dense_run_end, .. } if now + 1 < dense_run_end => 1,
            FingerprintSchedule::Bounded { stride, .. } => stride,
        }
    }
}

/// The times at which the dense runs of an open-ended search start.
fn dense_run_starts() -> impl Iterator<Item = u64> {
    std::iter::successors(Some(FIRST_DENSE_RUN), |start| start.checked_mul(DENSE_RUN_SPACING))
}

fn is_in_a_dense_run(time: u64) -> bool {
    dense_run_starts().take_while(|&start| start <= time).any(|start| time - start < OPEN_STRIDE)
}

/// A lower bound on when the cycle began, given the times of the first two fingerprints that
/// matched in an open-ended search. Had it begun sooner, an earlier pair would have matched.
pub fn soonest_start_of_cycle(earlier: u64, later: u64) -> u64 {
    if earlier.is_multiple_of(OPEN_STRIDE) && later.is_multiple_of(OPEN_STRIDE) {
        return earlier.saturating_sub(OPEN_STRIDE);
    }
    let well_before = earlier.saturating_sub(2 * OPEN_STRIDE);
    dense_run_starts().take_while(|&start| start <= well_before).last().unwrap_or(0)
}

/// The divisors of a gap, the least first. A world that steps only forwards tests them all in one
/// gap's time.
pub fn divisors(gap: u64) -> Vec<u64> {
    let small = Vec::from_iter((1..=gap.isqrt()).filter(|&divisor| gap.is_multiple_of(divisor)));
    let large = small.iter().rev().map(|divisor| gap / divisor);
    let mut all = Vec::from_iter(small.iter().copied().chain(large));
    // The root of a square is both small and large.
    all.dedup();
    all
}

/// The primes whose product is a gap, with repeats. Where each test is costly, the least period is
/// found by trying to divide the gap by each of these in turn.
pub fn prime_factors(mut gap: u64) -> Vec<u64> {
    let mut factors = Vec::new();
    let mut trial = 2;
    while gap > 1 {
        if gap.is_multiple_of(trial) {
            factors.push(trial);
            gap /= trial;
        } else {
            trial += 1;
        }
    }
    factors
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bounded_search_finds_every_period_up_to_its_longest_with_few_fingerprints() {
        let (start, longest) = (77, 1024);
        for period in 1..=longest {
            let mut search = WorldPeriodSearch::bounded(start, longest);
            let mut now = start;
            let gap = (0..2 * longest.isqrt()).find_map(|_| {
                let gap = search.record(now, now % period).map(|earlier| now - earlier);
                now += search.next_step(now);
                gap
            });
            assert_eq!(gap, Some(period));
        }
    }
}
