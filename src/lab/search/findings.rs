//! What some soups have left. Findings add up to the same in any order.
//!
//! The names of the fields here are part of the checkpoint's format.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};

/// How many soups are kept as samples of each object.
const OBJECT_SAMPLES: usize = 3;
/// How many soups are kept as samples of each way of not settling.
const ENDING_SAMPLES: usize = 10;
/// How many of the longest-lived soups are kept.
const LONGEST_LIVED: usize = 10;

/// How often an object, or a way for a soup to end, has occurred.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Occurrences {
    pub count: u64,
    /// The numbers of the first few soups in which it occurred, the least first.
    pub soups: Vec<u64>,
}

impl Occurrences {
    /// Counts one more soup that ended in this way.
    pub(super) fn add_soup(&mut self, soup: u64) {
        self.add(1, &[soup], ENDING_SAMPLES);
    }

    fn add_soups(&mut self, more: &Self) {
        self.add(more.count, &more.soups, ENDING_SAMPLES);
    }

    fn add(&mut self, count: u64, soups: &[u64], most_samples: usize) {
        self.count += count;
        for soup in soups {
            // A soup that is a sample already is not listed again.
            let Err(place) = self.soups.binary_search(soup) else { continue };
            if place < most_samples {
                self.soups.insert(place, *soup);
                self.soups.truncate(most_samples);
            }
        }
    }
}

/// One of the soups that took longest to settle.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct LongLived {
    /// Its number.
    pub soup: u64,
    pub lifespan: u64,
    pub final_population: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Findings {
    /// How many soups were run.
    pub soups: u64,
    /// By apgcode.
    pub objects: BTreeMap<String, Occurrences>,
    /// The longest-lived soups, the longest first.
    pub longest: Vec<LongLived>,
    /// The soups that grow linearly. What grows in them is in `objects`, with their ash.
    pub growing: Occurrences,
    /// The soups that were set aside for their population. Nothing of them is in `objects`.
    pub exploded: Occurrences,
    /// The soups that were set aside for any other reason. Nothing of them is in `objects`.
    pub unsettled: Occurrences,
}

/// Some soups to run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SearchBatch {
    /// Their numbers.
    pub soups: Range<u64>,
    /// A soup that settles sooner than this is not among the longest-lived.
    pub least_lifespan: u64,
}

impl Findings {
    /// After so many soups, a rule may first be said to be explosive.
    pub const EARLY_CHECK: u64 = 16;
    /// After so many soups, a search under an explosive rule ends.
    pub const FINAL_CHECK: u64 = 100;

    /// Counts so many more of an object, which these soups left.
    pub(super) fn add_object(&mut self, apgcode: &str, count: u64, soups: &[u64]) {
        // The code is copied only if it is new.
        let occurrences = match self.objects.get_mut(apgcode) {
            Some(occurrences) => occurrences,
            None => self.objects.entry(apgcode.into()).or_default(),
        };
        occurrences.add(count, soups, OBJECT_SAMPLES);
    }

    pub(super) fn add_long_lived(&mut self, soups: &[LongLived]) {
        self.longest.extend(soups);
        self.longest.sort_by_key(|long| (Reverse(long.lifespan), long.soup));
        self.longest.truncate(LONGEST_LIVED);
    }

    /// Adds the findings of other soups.
    pub fn add(&mut self, more: &Self) {
        self.soups += more.soups;
        for (apgcode, occurrences) in &more.objects {
            self.add_object(apgcode, occurrences.count, &occurrences.soups);
        }
        self.add_long_lived(&more.longest);
        self.growing.add_soups(&more.growing);
        self.exploded.add_soups(&more.exploded);
        self.unsettled.add_soups(&more.unsettled);
    }

    /// The lifespan that a soup must reach to be among the longest-lived.
    pub(super) fn least_lifespan(&self) -> u64 {
        self.longest.get(LONGEST_LIVED - 1).map_or(0, |last| last.lifespan)
    }

    /// The soups that come next in a search of so many. A batch ends where the rule is to be
    /// checked for being explosive, so that the check always sees the same soups.
    pub fn next_batch(&self, soups: u64) -> SearchBatch {
        let next_check =
            [Self::EARLY_CHECK, Self::FINAL_CHECK].into_iter().find(|&check| check > self.soups);
        let end = next_check.map_or(soups, |check| check.min(soups));
        SearchBatch { soups: self.soups..end, least_lifespan: self.least_lifespan() }
    }

    /// How many soups were set aside.
    pub fn set_aside(&self) -> u64 {
        self.exploded.count + self.unsettled.count
    }

    /// Whether a search is to end here, unless it is told to go on.
    pub fn ends_as_explosive(&self) -> bool {
        self.soups == Self::FINAL_CHECK && self.is_explosive()
    }

    /// Whether three quarters of the soups were set aside.
    pub fn is_explosive(&self) -> bool {
        self.soups >= Self::EARLY_CHECK && self.set_aside() >= self.soups - self.soups / 4
    }
}
