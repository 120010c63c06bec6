//! HashLife's recursion: the middle half of a node, 2^n generations on.
//!
//! Every thread runs the same recursion from the root. A node that another thread is working on is
//! left until last, so the threads spread out over whatever can be done side by side. Every result
//! is stored at once, so a recursion that is stopped finds its way back through them.

use std::sync::atomic::{AtomicBool, Ordering};

use super::background::Background;
use super::leaf_stepper::{LeafStepper, Pass, join_quarters, middle_of};
use crate::engine::cpu::PatchLayer;
use crate::grid::quadtree::{
    Cursors, Full, Id, LEAF_LEVEL, LEAF_SIDE, LeafLayer, Memo, Store, with_stack,
};
use crate::util::time::Instant;

/// The results that a thread computes between two checks of the deadline.
const SLICE: u32 = 256;

/// A node of `level` is to go on by 2^`exponent` generations, from this background.
#[derive(Clone, Copy)]
pub struct Step {
    pub level: u32,
    pub exponent: u32,
    pub background: Background,
}

/// What all threads share.
pub struct Shared<'a> {
    pub store: &'a Store,
    pub stepper: &'a LeafStepper,
    /// For each n, what each background becomes in 2^n generations. It is empty if the
    /// background never changes.
    pub backgrounds: &'a [[Background; 256]],
    /// The background whose longest steps are stored in the nodes themselves.
    pub usual_background: Background,
    pub deadline: Instant,
    pub is_stopped: AtomicBool,
}

/// The recursion stopped early: the deadline passed, the store is full, another thread has stopped
/// or finished, or this helper thread was only repeating the work of others.
pub struct Stopped;

impl From<Full> for Stopped {
    fn from(_: Full) -> Self {
        Self
    }
}

/// One thread's recursion.
pub struct Evolver<'a> {
    shared: &'a Shared<'a>,
    is_helper: bool,
    pub cursors: Cursors,
    /// After it has stopped, the nodes that a collection must keep for it to go on.
    pub unfinished: Vec<Id>,
    /// The patches that it has stepped.
    pub patches: u64,
    /// The results that it has made, and how many of those another thread had made first.
    made: u32,
    repeated: u32,
    patch: Vec<PatchLayer>,
    leaf: Vec<LeafLayer>,
}

/// The four overlapping squares of two by two in a square of three by three.
#[inline(always)]
fn corners([a, b, c, d, e, f, g, h, i]: [Id; 9]) -> [[Id; 4]; 4] {
    [[a, b, d, e], [b, c, e, f], [d, e, g, h], [e, f, h, i]]
}

impl<'a> Evolver<'a> {
    pub fn new(shared: &'a Shared<'a>, is_helper: bool) -> Self {
        let layers = shared.store.layers();
        Self {
            shared,
            is_helper,
            cursors: Cursors::default(),
            unfinished: Vec::new(),
            patches: 0,
            made: 0,
            repeated: 0,
            patch: vec![[0; 2 * LEAF_SIDE]; layers],
            leaf: vec![LeafLayer::default(); layers],
        }
    }

    /// The futures of some nodes that all take the same step.
    #[inline(always)]
    pub fn futures<const N: usize>(
        &mut self,
        nodes: [Id; N],
        step: Step,
    ) -> Result<[Id; N], Stopped> {
        let mut futures = [Id::EMPTY; N];
        let outcome = self.find_futures(&nodes, step, &mut futures);
        if outcome.is_err() {
            self.unfinished.extend(nodes.into_iter().chain(futures));
        }
        outcome.map(|()| futures)
    }

    #[inline(always)]
    fn find_futures<const N: usize>(
        &mut self,
        nodes: &[Id; N],
        step: Step,
        futures: &mut [Id; N],
    ) -> Result<(), Stopped> {
        let store = self.shared.store;
        let mut records = *nodes;
        let mut pending = 0u32;
        if step.exponent + 2 != step.level || step.background != self.shared.usual_background {
            for record in records.iter_mut().filter(|node| !node.is_empty()) {
                let kind = [step.exponent, step.background.0.into()];
                *record = store.step_record(*record, kind, &mut self.cursors)?;
            }
        }
        for index in (0..N).filter(|&index| !nodes[index].is_empty()) {
            match store.memo(records[index]) {
                Memo::Known(future) => futures[index] = future,
                Memo::Unknown => {
                    futures[index] = self.compute_future(nodes[index], records[index], step)?
                }
                Memo::Pending => pending |= 1 << index,
            }
        }
        while pending != 0 {
            let index = pending.trailing_zeros() as usize;
            pending &= pending - 1;
            futures[index] = match store.memo(records[index]) {
                Memo::Known(future) => future,
                _ => self.compute_future(nodes[index], records[index], step)?,
            };
        }
        Ok(())
    }

    /// Works out a node's future, and stores it in a record.
    fn compute_future(&mut self, node: Id, record: Id, step: Step) -> Result<Id, Stopped> {
        let store = self.shared.store;
        if self.made >= SLICE {
            self.check_for_stop()?;
        }
        store.set_memo(record, Memo::Pending);
        let future = match step.level - 1 {
            LEAF_LEVEL => self.step_leaves(store.quarters(node), step),
            _ => with_stack(step.level, || self.step_branches(store.quarters(node), step)),
        };
        match (&future, store.memo(record)) {
            (_, Memo::Known(_)) => self.repeated += 1,
            (&Ok(future), _) => store.set_memo(record, Memo::Known(future)),
            (Err(Stopped), _) => store.set_memo(record, Memo::Unknown),
        }
        self.made += 1;
        future
    }

    /// Stops at the deadline, or with the other threads.
    #[cold]
    fn check_for_stop(&mut self) -> Result<(), Stopped> {
        let is_useless = self.is_helper && self.repeated > SLICE;
        self.made = 0;
        self.repeated -= self.repeated / 4;
        let is_late = Instant::now() > self.shared.deadline;
        if is_useless || is_late || self.shared.is_stopped.load(Ordering::Relaxed) {
            return Err(Stopped);
        }
        Ok(())
    }

    fn background_after(&self, background: Background, exponent: u32) -> Background {
        let table = self.shared.backgrounds.get(exponent as usize);
        table.map_or(background, |table| table[usize::from(background.0)])
    }

    #[inline(always)]
    fn step_branches(&mut self, [nw, ne, sw, se]: [Id; 4], step: Step) -> Result<Id, Stopped> {
        let store = self.shared.store;
        let [a, b, c, d] =
            [store.quarters(nw), store.quarters(ne), store.quarters(sw), store.quarters(se)];
        let [north, west, middle, east, south] = store.intern_branches(
            [
                [a[1], b[0], a[3], b[2]],
                [a[2], a[3], c[0], c[1]],
                [a[3], b[2], c[1], d[0]],
                [b[2], b[3], d[0], d[1]],
                [c[1], d[0], c[3], d[2]],
            ],
            &mut self.cursors,
        )?;
        let first =
            Step { level: step.level - 1, exponent: step.exponent.min(step.level - 3), ..step };
        let nine = [nw, north, ne, west, middle, east, sw, south, se];
        let halfway = self.futures(nine, first)?;
        let future = self.finish(halfway, first, step.exponent > first.exponent);
        if future.is_err() {
            self.unfinished.extend(nine.into_iter().chain(halfway));
        }
        future
    }

    /// Joins the nine results of a `first` step, after stepping them as far again or not at all.
    #[inline(always)]
    fn finish(&mut self, nine: [Id; 9], first: Step, steps_again: bool) -> Result<Id, Stopped> {
        let store = self.shared.store;
        let mut quarters = [Id::EMPTY; 4];
        if steps_again {
            let four = store.intern_branches(corners(nine), &mut self.cursors)?;
            let background = self.background_after(first.background, first.exponent);
            quarters = self.futures(four, Step { background, ..first })?;
        } else {
            for (quarter, parts) in quarters.iter_mut().zip(corners(nine)) {
                *quarter = self.middle(parts, first.level - 1)?;
            }
        }
        Ok(store.intern_branches([quarters], &mut self.cursors)?[0])
    }

    /// The node that lies in the middle of four of its own level.
    #[inline(never)]
    fn middle(&mut self, quarters: [Id; 4], level: u32) -> Result<Id, Full> {
        let store = self.shared.store;
        if level > LEAF_LEVEL {
            let parts =
                std::array::from_fn(|quarter| store.quarters(quarters[quarter])[3 - quarter]);
            return Ok(store.intern_branches([parts], &mut self.cursors)?[0]);
        }
        self.load_patch(quarters);
        self.leaf.iter_mut().zip(&self.patch).for_each(|(leaf, patch)| *leaf = middle_of(patch));
        store.intern_leaf(&self.leaf, &mut self.cursors)
    }

    #[inline(never)]
    fn step_leaves(&mut self, leaves: [Id; 4], step: Step) -> Result<Id, Stopped> {
        let Shared { store, stepper, .. } = self.shared;
        let backgrounds = [step.background, self.background_after(step.background, step.exponent)];
        self.load_patch(leaves);
        stepper.step(
            Pass::new(stepper.rule, 1 << step.exponent, backgrounds),
            &mut self.patch,
            &mut self.leaf,
        );
        self.patches += 1;
        Ok(store.intern_leaf(&self.leaf, &mut self.cursors)?)
    }

    #[inline(always)]
    fn load_patch(&mut self, leaves: [Id; 4]) {
        for (plane, patch) in self.patch.iter_mut().enumerate() {
            join_quarters(&leaves.map(|leaf| self.shared.store.leaf_layer(leaf, plane)), patch);
        }
    }
}
