//! Steps leaves of 32x32 cells, with the cpu engine's kernels.

use std::cell::RefCell;
use std::sync::Arc;

use fearless_simd::Level;

use super::background::{Background, exchange_words};
use crate::engine::cpu::{PatchLayer, PatchStepper};
use crate::grid::Cell;
use crate::grid::quadtree::{LEAF_SIDE, LeafLayer};
use crate::rule::Rule;

const HALF: usize = LEAF_SIDE / 2;

#[derive(Clone)]
pub struct LeafStepper {
    pub rule: Rule,
    patches: Arc<PatchStepper>,
}

/// A step of up to 16 generations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pass {
    pub length: u32,
    /// The background's cell before it and after it.
    backgrounds: [Cell; 2],
}

impl Pass {
    pub fn new(rule: Rule, length: u32, [before, after]: [Background; 2]) -> Self {
        Self { length, backgrounds: [before.cell(rule), after.cell(rule)] }
    }
}

impl LeafStepper {
    /// On the best instructions that this processor has.
    pub fn new(rule: Rule) -> Self {
        // A census steps thousands of small patterns under one rule, which is compiled only once.
        thread_local!(static LAST: RefCell<Option<LeafStepper>> = const { RefCell::new(None) });
        let known = LAST.take().filter(|last| last.rule == rule);
        let stepper = known.unwrap_or_else(|| Self::on(rule, Level::new()));
        LAST.set(Some(stepper.clone()));
        stepper
    }

    pub fn on(rule: Rule, level: Level) -> Self {
        Self { rule, patches: Arc::new(PatchStepper::new(rule, level)) }
    }

    pub fn patches(&self) -> &PatchStepper {
        &self.patches
    }

    /// Steps a patch of stored cells, and gives its middle.
    #[inline(always)]
    pub fn step(&self, pass: Pass, patch: &mut [PatchLayer], middle: &mut [LeafLayer]) {
        exchange_words(pass.backgrounds[0], patch);
        self.patches.step(patch, pass.length);
        middle.iter_mut().zip(&*patch).for_each(|(middle, patch)| *middle = middle_of(patch));
        exchange_words(pass.backgrounds[1], middle);
    }
}

#[inline(always)]
fn rows(leaf: &LeafLayer) -> &[u32; LEAF_SIDE] {
    bytemuck::cast_ref(leaf)
}

#[inline(always)]
pub fn middle_of(patch: &PatchLayer) -> LeafLayer {
    bytemuck::cast::<[u32; LEAF_SIDE], _>(std::array::from_fn(|y| (patch[HALF + y] >> HALF) as u32))
}

/// Lays four leaves out as a patch.
#[inline(always)]
pub fn join_quarters(quarters: &[LeafLayer; 4], patch: &mut PatchLayer) {
    for (half, pair) in patch.chunks_exact_mut(LEAF_SIDE).zip(quarters.chunks_exact(2)) {
        for ((row, &west), &east) in half.iter_mut().zip(rows(&pair[0])).zip(rows(&pair[1])) {
            *row = u64::from(west) | u64::from(east) << LEAF_SIDE;
        }
    }
}

/// Lays out the patch around the middle one of nine leaves, which are in reading order.
#[inline(always)]
pub fn join_around(leaves: [&LeafLayer; 9], patch: &mut PatchLayer) {
    let parts = [(0, HALF..LEAF_SIDE), (HALF, 0..LEAF_SIDE), (HALF + LEAF_SIDE, 0..HALF)];
    for ((top, own_rows), three) in parts.into_iter().zip(leaves.chunks_exact(3)) {
        for (row, y) in patch[top..].iter_mut().zip(own_rows) {
            let [west, middle, east] = [0, 1, 2].map(|x| u64::from(rows(three[x])[y]));
            *row = west >> HALF | middle << HALF | east << (HALF + LEAF_SIDE);
        }
    }
}
