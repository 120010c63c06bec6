//! What some soups have left. Findings add up to the same in any order.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};

/// The soups that are kept as samples of an object, and of a way not to settle.
const OBJECT_SAMPLES: usize = 3;
const ENDING_SAMPLES: usize = 10;
const LONGEST: usize = 10;

/// A count, and the numbers of the first soups that added to it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sightings {
    pub count: u64,
    pub soups: Vec<u64>,
}

impl Sightings {
    pub(super) fn of(soup: u64) -> Self {
        Self { count: 1, soups: vec![soup] }
    }

    fn add(&mut self, count: u64, soups: &[u64], most: usize) {
        self.count += count;
        for soup in soups {
            if let Err(place) = self.soups.binary_search(soup)
                && place < most
            {
                self.soups.insert(place, *soup);
                self.soups.truncate(most);
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct LongLived {
    pub soup: u64,
    pub lifespan: u64,
    pub final_population: u64,
}

/// The field names are part of the checkpoint's format.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Findings {
    pub soups: u64,
    /// By apgcode.
    pub objects: BTreeMap<String, Sightings>,
    /// The longest first.
    pub longest: Vec<LongLived>,
    /// The soups that grow linearly. What grows is in `objects`, with their ash.
    pub growing: Sightings,
    /// These two are the soups that are set aside. Nothing of them is in `objects`.
    pub exploded: Sightings,
    pub unsettled: Sightings,
}

/// Some soups to run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Batch {
    pub soups: Range<u64>,
    /// A soup that settles sooner than this is not among the longest-lived.
    pub least_lifespan: u64,
}

impl Findings {
    /// After so many soups a rule may be said to be explosive, and after so many that is final.
    pub const EARLY_CHECK: u64 = 16;
    pub const FINAL_CHECK: u64 = 100;

    pub(super) fn add_object(&mut self, apgcode: &str, count: u64, soups: &[u64]) {
        let sightings = match self.objects.get_mut(apgcode) {
            Some(sightings) => sightings,
            None => self.objects.entry(apgcode.into()).or_default(),
        };
        sightings.add(count, soups, OBJECT_SAMPLES);
    }

    pub(super) fn add_long_lived(&mut self, soups: &[LongLived]) {
        self.longest.extend(soups);
        self.longest.sort_by_key(|long| (Reverse(long.lifespan), long.soup));
        self.longest.truncate(LONGEST);
    }

    pub fn add(&mut self, more: &Self) {
        self.soups += more.soups;
        more.objects
            .iter()
            .for_each(|(apgcode, more)| self.add_object(apgcode, more.count, &more.soups));
        self.add_long_lived(&more.longest);
        for (own, more) in [
            (&mut self.growing, &more.growing),
            (&mut self.exploded, &more.exploded),
            (&mut self.unsettled, &more.unsettled),
        ] {
            own.add(more.count, &more.soups, ENDING_SAMPLES);
        }
    }

    pub(super) fn least_lifespan(&self) -> u64 {
        self.longest.get(LONGEST - 1).map_or(0, |long| long.lifespan)
    }

    /// The soups that come next in a search of so many. A batch ends where the rule is to be judged.
    pub fn next_batch(&self, soups: u64) -> Batch {
        let judged =
            [Self::EARLY_CHECK, Self::FINAL_CHECK].into_iter().find(|&end| end > self.soups);
        Batch {
            soups: self.soups..judged.unwrap_or(soups).min(soups),
            least_lifespan: self.least_lifespan(),
        }
    }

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
