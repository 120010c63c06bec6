//! The bottom of the recursion, where squares of four leaves are stepped or cut down to their middles.
//!
//! The squares are given as a worker's keys, and are never stored as branches. *Leaf* here means a
//! node of the store's lowest level, which may be a small leaf.

use std::slice;

use fearless_simd::dispatch;

use super::ships::{SHIP_PERIOD, ShipTest};
use super::worker::{NodeWorker, patch_of};
use crate::engine::cpu::{PatchLayer, step_small_leaves};
use crate::engine::plane::background::Background;
use crate::engine::plane::leaf_stepper::{LeafPass, LeafStepper, middle_of};
use crate::grid::quadtree::{BranchKey, Full, Id, LeafForm, LeafLayer, SmallLeaf, Store};

/// A step of a square of leaves.
#[derive(Clone, Copy)]
pub struct BottomStep<'a> {
    pub stepper: &'a LeafStepper,
    pub generations: u32,
    pub before: Background,
    pub after: Background,
}

#[derive(Default)]
pub struct BottomScratch {
    /// The layers of one patch.
    patch: Vec<PatchLayer>,
    /// The cells of the leaves that are to be interned next.
    words: Vec<u64>,
}

impl BottomScratch {
    /// The future of each square, or of each pair of squares, in a spare list.
    pub fn step<const TREES: usize>(
        &mut self,
        worker: &mut NodeWorker<'_>,
        step: BottomStep<'_>,
    ) -> Result<Vec<Id>, Full> {
        let store = worker.store;
        let BottomStep { stepper, generations, before, after } = step;
        let pass = LeafPass::new(stepper.rule, generations, before, after);
        let squares = prefetched_squares(worker);
        if TREES == 2 {
            dispatch!(stepper.patches().level(), _ => for &pair in squares.as_chunks().0 {
                self.words.extend(step_pair(store, stepper, pair, generations).as_flattened());
            });
        } else if store.form() == LeafForm::Small {
            let lookup = stepper.lookup().expect("small leaves are for rules of many states");
            for &square in squares {
                self.add_small(step_small_leaves(lookup, small_leaves(store, square), generations));
            }
        } else {
            self.patch.resize(store.layers(), [0; _]);
            let leaf_words = store.layers() * LeafLayer::default().len();
            self.words.resize(squares.len() * leaf_words, 0);
            let futures = self.words.chunks_exact_mut(leaf_words);
            dispatch!(stepper.patches().level(), _ => for (square, future) in squares.iter().zip(futures) {
                for (layer, rows) in self.patch.iter_mut().enumerate() {
                    *rows = patch_of(store, square.0, layer);
                }
                stepper.step(pass, &mut self.patch, future.as_chunks_mut().0);
            });
        }
        self.intern(worker)
    }

    /// The leaf in the middle of each square, in a spare list.
    pub fn middles(&mut self, worker: &mut NodeWorker<'_>) -> Result<Vec<Id>, Full> {
        let store = worker.store;
        for &square in prefetched_squares(worker) {
            match store.form() {
                LeafForm::Small => self.add_small(small_middle(small_leaves(store, square))),
                LeafForm::Whole => {
                    for layer in 0..store.layers() {
                        self.words.extend(middle_of(&patch_of(store, square.0, layer)));
                    }
                }
            }
        }
        self.intern(worker)
    }

    fn add_small(&mut self, leaf: SmallLeaf) {
        self.words.extend(bytemuck::cast::<_, [u64; 2]>(leaf));
    }

    /// Interns a leaf for each of the worker's keys, which it then has no more.
    fn intern(&mut self, worker: &mut NodeWorker<'_>) -> Result<Vec<Id>, Full> {
        let mut leaves = worker.empty_nodes(worker.state.keys.len());
        let outcome =
            worker.store.intern_leaves(&self.words, &mut worker.state.cursors, &mut leaves);
        worker.state.keys.clear();
        self.words.clear();
        outcome.map(|()| leaves)
    }
}

/// A worker's keys, whose leaves are on their way into the cache.
fn prefetched_squares<'a>(worker: &'a NodeWorker<'_>) -> &'a [BranchKey] {
    for BranchKey(leaves) in &worker.state.keys {
        leaves.iter().for_each(|&leaf| worker.store.prefetch_leaf(leaf));
    }
    &worker.state.keys
}

#[inline(always)]
fn small_leaves(store: &Store, BranchKey([nw, ne, sw, se]): BranchKey) -> [SmallLeaf; 4] {
    [store.small_leaf(nw), store.small_leaf(ne), store.small_leaf(sw), store.small_leaf(se)]
}

/// The small leaf in the middle of four.
fn small_middle([nw, ne, sw, se]: [SmallLeaf; 4]) -> SmallLeaf {
    let row = |[_, _, a, b]: [u8; 4], [c, d, _, _]: [u8; 4]| [a, b, c, d];
    [row(nw[2], ne[2]), row(nw[3], ne[3]), row(sw[0], se[0]), row(sw[1], se[1])]
}

/// Steps the cells of a pair of squares together. The ships that are then heading backwards are in
/// the second leaf, and all other cells are in the first.
#[inline(always)]
fn step_pair(
    store: &Store,
    stepper: &LeafStepper,
    pair: [BranchKey; 2],
    generations: u32,
) -> [LeafLayer; 2] {
    let mut patch = patch_of(store, pair[0].0, 0);
    let second = patch_of(store, pair[1].0, 0);
    patch.iter_mut().zip(second).for_each(|(row, second)| *row |= second);
    // A step of less than a period shows no ships, and leaves them for a later step to sort.
    let mut backward = LeafLayer::default();
    let mut generations_left = generations;
    if generations >= SHIP_PERIOD as u32 {
        let test = ShipTest::of(stepper, &patch);
        generations_left -= SHIP_PERIOD as u32;
        backward =
            middle_of(&test.backward_ships_after(generations_left as isize / SHIP_PERIOD as isize));
        patch = test.after;
    }
    stepper.patches().step(slice::from_mut(&mut patch), generations_left);
    let mut others = middle_of(&patch);
    for (others, backward) in others.iter_mut().zip(&mut backward) {
        *backward &= *others;
        *others ^= *backward;
    }
    [others, backward]
}
