//! Steps leaves of 32x32 cells, with the cpu engine's kernels.
//!
//! The kernels step a *patch* of 64x64 cells, a word to a row. Each generation spoils one more cell at
//! every edge, so after up to 16 generations the middle 32x32 cells are still right: one leaf. The
//! patch is four leaves for hashlife. For the sparse engine it is one leaf with a rim from the eight
//! around it.

use std::cell::RefCell;
use std::sync::Arc;

use fearless_simd::Level;

use super::background::{Background, exchange_words};
use crate::engine::cpu::{PatchLayer, PatchStepper};
use crate::grid::Cell;
use crate::grid::quadtree::{LEAF_SIDE, LeafLayer};
use crate::rule::{Lookup, Rule};

/// The cells between a patch's edge and the leaf in its middle.
const RIM: usize = LEAF_SIDE / 2;

#[derive(Clone)]
pub struct LeafStepper {
    pub rule: Rule,
    patches: Arc<PatchStepper>,
    /// A rule of many states has this, even if its patches are stepped by a circuit.
    lookup: Option<Arc<Lookup>>,
}

/// A step of up to 16 generations. Equal passes have equal results on equal stored cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LeafPass {
    generations: u32,
    background_before: Cell,
    background_after: Cell,
}

impl LeafPass {
    pub fn new(rule: Rule, generations: u32, before: Background, after: Background) -> Self {
        Self {
            generations,
            background_before: before.cell(rule),
            background_after: after.cell(rule),
        }
    }
}

impl LeafStepper {
    /// A stepper that uses the best vector instructions that this processor has.
    pub fn new(rule: Rule) -> Self {
        // A census steps thousands of small patterns under one rule, which is compiled only once.
        thread_local!(static LAST: RefCell<Option<LeafStepper>> = const { RefCell::new(None) });
        let known = LAST.take().filter(|last| last.rule == rule);
        let stepper = known.unwrap_or_else(|| Self::on(rule, Level::new()));
        LAST.set(Some(stepper.clone()));
        stepper
    }

    /// A stepper that uses one level of vector instructions.
    pub fn on(rule: Rule, level: Level) -> Self {
        let lookup = rule.state_rule().map(|rule| rule.lookup.clone());
        Self { rule, patches: Arc::new(PatchStepper::new(rule, level)), lookup }
    }

    pub fn lookup(&self) -> Option<&Lookup> {
        self.lookup.as_deref()
    }

    pub fn patches(&self) -> &PatchStepper {
        &self.patches
    }

    /// Steps a patch of stored cells, and writes the stored cells of its middle. The patch is spoilt.
    #[inline(always)]
    pub fn step(&self, pass: LeafPass, patch: &mut [PatchLayer], middle: &mut [LeafLayer]) {
        exchange_words(pass.background_before, patch);
        self.patches.step(patch, pass.generations);
        middle.iter_mut().zip(&*patch).for_each(|(middle, patch)| *middle = middle_of(patch));
        exchange_words(pass.background_after, middle);
    }
}

#[inline(always)]
fn rows(leaf: &LeafLayer) -> &[u32; LEAF_SIDE] {
    bytemuck::cast_ref(leaf)
}

/// The leaf in the middle of a patch.
#[inline(always)]
pub fn middle_of(patch: &PatchLayer) -> LeafLayer {
    let mut rows = [0u32; LEAF_SIDE];
    for (row, wide) in rows.iter_mut().zip(&patch[RIM..]) {
        *row = (wide >> RIM) as u32;
    }
    bytemuck::cast(rows)
}

/// Lays four leaves, which are in reading order, out as a patch.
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
    // For each row of three leaves: the patch's first row that it fills, and its own rows that do so.
    let bands = [(0, RIM..LEAF_SIDE), (RIM, 0..LEAF_SIDE), (RIM + LEAF_SIDE, 0..RIM)];
    for ((top, leaf_rows), three) in bands.into_iter().zip(leaves.chunks_exact(3)) {
        for (row, y) in patch[top..].iter_mut().zip(leaf_rows) {
            let [west, middle, east] = [0, 1, 2].map(|x| u64::from(rows(three[x])[y]));
            *row = west >> RIM | middle << RIM | east << (RIM + LEAF_SIDE);
        }
    }
}
