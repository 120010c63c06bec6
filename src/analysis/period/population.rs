//! The period of a population, or of any other series of numbers.
//!
//! A series has a period over a stretch if each value in the stretch equals the value one period
//! before it. Periods are tried from the shortest. Each is checked from the latest value backwards,
//! so a wrong period nearly always fails at once. Callers choose how long a stretch convinces them,
//! and what the series is: populations to see that a pattern repeats, or their gains to see that it
//! grows linearly.
//!
//! The answer is evidence and not proof, since different cells can have the same population.

use std::collections::VecDeque;
use std::ops::{Range, RangeInclusive};

use super::Settled;

/// How many values at the end of `stretch`, with no break, equal the value one `period` before
/// them. `value` gives the series by its index. The stretch starts no sooner than `period`.
fn streak<T: PartialEq>(period: usize, stretch: Range<usize>, value: impl Fn(usize) -> T) -> usize {
    stretch.rev().take_while(|&index| value(index) == value(index - period)).count()
}

/// Whether every value in `stretch` equals the value one `period` before it. `value` gives the
/// series by its index. A stretch that starts too soon to be compared does not have the period.
pub fn has_period<T: PartialEq>(
    period: usize,
    stretch: Range<usize>,
    value: impl Fn(usize) -> T,
) -> bool {
    stretch.start >= period && streak(period, stretch.clone(), value) == stretch.len()
}

/// Looks for a period in populations that arrive one generation at a time. It keeps only the
/// latest.
pub struct PopulationWatch<T> {
    /// A period is found once it has held for so many generations.
    stretch: usize,
    /// The periods that are looked for, the shortest first.
    candidates: Vec<CandidatePeriod>,
    /// The latest populations, oldest first: no more than a stretch and the longest period.
    latest: VecDeque<T>,
    /// How many populations have been recorded.
    recorded: u64,
}

struct CandidatePeriod {
    period: usize,
    /// It cannot have held for a whole stretch until so many populations have been recorded, and is
    /// not checked before then.
    due: u64,
}

impl<T: PartialEq> PopulationWatch<T> {
    /// A watch for any of these periods to hold for `stretch` generations.
    pub fn new(periods: RangeInclusive<usize>, stretch: usize) -> Self {
        let candidate = |period| CandidatePeriod { period, due: (period + stretch) as u64 };
        let candidates = periods.map(candidate).collect();
        Self { stretch, candidates, latest: VecDeque::new(), recorded: 0 }
    }

    /// Records the next generation's population. Returns the shortest period that has now held for
    /// a whole stretch. The first population that was recorded counts as generation 0.
    pub fn record(&mut self, population: T) -> Option<Settled> {
        let longest = self.candidates.last()?.period;
        if self.latest.len() == self.stretch + longest {
            self.latest.pop_front();
        }
        self.latest.push_back(population);
        self.recorded += 1;

        let end = self.latest.len();
        for candidate in &mut self.candidates {
            if self.recorded < candidate.due {
                continue;
            }
            let period = candidate.period;
            let held = streak(period, end - self.stretch..end, |index| &self.latest[index]);
            if held == self.stretch {
                let since = self.recorded - (self.stretch + period) as u64;
                return Some(Settled { period: period as u64, since });
            }
            candidate.due = self.recorded + (self.stretch - held) as u64;
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing;

    proptest! {
        #![proptest_config(testing::cases(300))]

        #[test]
        fn a_watch_agrees_with_comparing_every_period_at_every_generation(
            populations in prop::collection::vec(0..2u8, 0..120),
            shortest in 1..4usize,
            longest in 4..9usize,
            stretch in 1..9usize,
        ) {
            let mut watch = PopulationWatch::new(shortest..=longest, stretch);
            for count in 1..=populations.len() {
                let expected = (shortest..=longest).find_map(|period| {
                    let since = count.checked_sub(stretch + period)?;
                    let holds = populations[since..][..stretch] == populations[since + period..count];
                    holds.then_some(Settled { period: period as u64, since: since as u64 })
                });
                prop_assert_eq!(watch.record(populations[count - 1]), expected);
            }
        }
    }
}
