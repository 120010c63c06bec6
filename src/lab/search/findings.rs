//! What some soups have left. Findings add up to the same in any order.
//!
//! The names of the fields here are part of the checkpoint's format.

use std::cmp::Reverse;
use std::collections::BTreeMap;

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

/// How often each kind of object has occurred.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ObjectTally(BTreeMap<String, Occurrences>);

impl ObjectTally {
    /// Each kind, in the order of their apgcodes.
    pub fn by_apgcode(&self) -> &BTreeMap<String, Occurrences> {
        &self.0
    }

    /// Counts one more object, which this soup left.
    pub(super) fn add_one(&mut self, apgcode: &str, soup: u64) {
        self.add_kind(apgcode, 1, &[soup]);
    }

    pub fn add(&mut self, more: &Self) {
        for (apgcode, occurrences) in &more.0 {
            self.add_kind(apgcode, occurrences.count, &occurrences.soups);
        }
    }

    fn add_kind(&mut self, apgcode: &str, count: u64, soups: &[u64]) {
        // The code is copied only if it is new.
        let occurrences = match self.0.get_mut(apgcode) {
            Some(occurrences) => occurrences,
            None => self.0.entry(apgcode.into()).or_default(),
        };
        occurrences.add(count, soups, OBJECT_SAMPLES);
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
    /// What the soups left that settled or grew.
    pub objects: ObjectTally,
    /// The ships that left the soups that were set aside. Checkpoints before version 3 lack it.
    #[serde(default)]
    pub escaped: ObjectTally,
    /// The longest-lived soups, the longest first.
    pub longest: Vec<LongLived>,
    /// The soups that grow linearly. What grows in them is in `objects`, with their ash.
    pub growing: Occurrences,
    /// The soups that were set aside for their population. Nothing of them is in `objects`.
    pub exploded: Occurrences,
    /// The soups that were set aside for any other reason. Nothing of them is in `objects`.
    pub unsettled: Occurrences,
}

impl Findings {
    /// After so many soups, a rule may first be said to be explosive.
    pub const EARLY_CHECK: u64 = 16;
    /// After so many soups, a search under an explosive rule ends.
    pub const FINAL_CHECK: u64 = 100;

    pub(super) fn add_long_lived(&mut self, soups: &[LongLived]) {
        self.longest.extend(soups);
        self.longest.sort_by_key(|long| (Reverse(long.lifespan), long.soup));
        self.longest.truncate(LONGEST_LIVED);
    }

    /// Adds the findings of other soups.
    pub fn add(&mut self, more: &Self) {
        self.soups += more.soups;
        self.objects.add(&more.objects);
        self.escaped.add(&more.escaped);
        self.add_long_lived(&more.longest);
        self.growing.add_soups(&more.growing);
        self.exploded.add_soups(&more.exploded);
        self.unsettled.add_soups(&more.unsettled);
    }

    /// The lifespan that a soup must reach to be among the longest-lived.
    pub(super) fn least_lifespan(&self) -> u64 {
        self.longest.get(LONGEST_LIVED - 1).map_or(0, |last| last.lifespan)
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
