//! Tells from samples of plain HashLife's work whether the stream engine would be faster.
//!
//! It would if most of that work goes on nodes that have nothing but ships, heading both ways along
//! one axis. The stream engine has no need of those nodes. But it must first learn each stream anew,
//! and the run may be nearly over. So it takes over only once as much work has gone on such nodes as
//! that learning is expected to take.

use super::evolve::RESULTS_PER_SAMPLE;
use super::ships::{ShipAxis, ShipTest, is_blank};
use super::worker::patch_of;
use crate::engine::cpu::PatchLayer;
use crate::engine::plane::leaf_stepper::LeafStepper;
use crate::grid::quadtree::{LEAF_LEVEL, Root, Store};

/// The latest samples, by which the present work is judged.
const RECENT_SAMPLES: u32 = u32::BITS;
/// The stream engine takes up to twice as long over other nodes. So it gains only if more than this
/// many of the recent samples are of opposing streams.
const MOST_WITHOUT_GAIN: u32 = RECENT_SAMPLES / 2;
/// Learning a pattern's streams takes up to this many times the results of its first step. Gemini and
/// the Demonoids take about 15 times.
const LEARNING_OVER_FIRST_STEP: u64 = 24;
/// The patches of a sample that are looked at.
const PATCHES_PER_SAMPLE: usize = 8;

#[derive(Default)]
pub struct StreamWatch {
    /// A bit for each recent sample, which is set if it was of opposing streams.
    recent: u32,
    /// About how many results have been for opposing streams.
    opposing_results: u64,
    /// The results of the first step, once that has ended.
    first_step_results: Option<u64>,
    random: fastrand::Rng,
}

impl StreamWatch {
    /// Whether the stream engine should take over.
    pub fn has_found_streams(&self) -> bool {
        let Some(first_step_results) = self.first_step_results else { return false };
        self.recent.count_ones() > MOST_WITHOUT_GAIN
            && self.opposing_results > LEARNING_OVER_FIRST_STEP * first_step_results
    }

    pub fn note_step(&mut self, results: u64) {
        self.first_step_results.get_or_insert(results);
    }

    pub fn add(&mut self, store: &Store, stepper: &LeafStepper, sample: Root) {
        let is_opposing = self.has_only_opposing_ships(store, stepper, sample);
        self.recent = self.recent << 1 | u32::from(is_opposing);
        self.opposing_results += u64::from(is_opposing) * RESULTS_PER_SAMPLE;
    }

    fn has_only_opposing_ships(
        &mut self,
        store: &Store,
        stepper: &LeafStepper,
        sample: Root,
    ) -> bool {
        // For each axis, whether ships have been seen heading forwards, and backwards.
        let mut seen = [[false; 2]; ShipAxis::ALL.len()];
        for _ in 0..PATCHES_PER_SAMPLE {
            let Some(patch) = self.random_patch(store, sample) else { return false };
            let test = ShipTest::of(stepper, &patch);
            let mut other_cells = test.judged_cells();
            for (axis, seen) in ShipAxis::ALL.into_iter().zip(&mut seen) {
                for (travel, seen) in [axis.forwards(), axis.backwards()].into_iter().zip(seen) {
                    let ships = test.ships(travel);
                    *seen |= !is_blank(&ships);
                    other_cells.iter_mut().zip(ships).for_each(|(others, ships)| *others &= !ships);
                }
            }
            if !is_blank(&other_cells) {
                return false;
            }
        }
        seen.contains(&[true; 2])
    }

    /// A patch of a node that has cells, if any has.
    fn random_patch(
        &mut self,
        store: &Store,
        Root { mut node, level }: Root,
    ) -> Option<PatchLayer> {
        for _ in LEAF_LEVEL + 1..level {
            let occupied = store.quarters(node).into_iter().filter(|quarter| !quarter.is_empty());
            node = self.random.choice(Vec::from_iter(occupied))?;
        }
        Some(patch_of(store, store.quarters(node), 0))
    }
}
