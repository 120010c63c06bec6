//! The hashlife engine: chooses the steps, runs each on all cores, and makes room as it goes.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::background::Background;
use super::evolve::{Evolver, Shared, Step};
use super::leaf_stepper::LeafStepper;
use crate::grid::quadtree::{Collection, Cursors, Id, Quadtree, Root};
use crate::util::threads;
use crate::util::time::Instant;
use crate::{Count, Result};

/// Steps start at 2 to this power, and double.
const FIRST_EXPONENT: u32 = 4;
/// A step that takes longer than this is doubled again only while that pays, since no checkpoint
/// can be saved in the middle of one.
const LONG_STEP: Duration = Duration::from_secs(2);
/// Other threads join a step once it has taken this long.
const TIME_ALONE: Duration = Duration::from_micros(300);

pub struct Hashlife {
    /// The bytes that the tree's store may take.
    pub budget: u64,
    /// As [`Shared::backgrounds`].
    backgrounds: Vec<[Background; 256]>,
    /// No step is longer than 2 to this power.
    longest: u32,
    /// The time spent on the step that is under way, and that of the last step that was doubled.
    spent: Duration,
    doubled: Duration,
    /// The nodes that the step under way needs to go on from where it stopped.
    unfinished: Vec<Id>,
    collection: Option<Collection>,
    /// The patches that have been stepped.
    pub patches: u64,
    pub time_alone: Duration,
}

/// What one thread's [`Evolver`] returns.
struct Outcome {
    future: Option<Id>,
    cursors: Cursors,
    unfinished: Vec<Id>,
    patches: u64,
}

impl Hashlife {
    pub fn new(budget: u64) -> Self {
        Self {
            budget,
            backgrounds: Vec::new(),
            longest: FIRST_EXPONENT,
            spent: Duration::ZERO,
            doubled: Duration::ZERO,
            unfinished: Vec::new(),
            collection: None,
            patches: 0,
            time_alone: TIME_ALONE,
        }
    }

    /// Goes back to short steps, as suits cells that it has not seen.
    pub fn reset_step_length(&mut self) {
        self.longest = FIRST_EXPONENT;
        self.spent = Duration::ZERO;
        self.doubled = Duration::ZERO;
        self.unfinished.clear();
    }

    /// Must be called before anything else adds a node to the store.
    pub fn abandon_collection(&mut self) {
        self.collection = None;
    }

    /// Begins to free every node that neither the tree nor the step under way needs.
    pub fn begin_collection(&mut self, tree: &Quadtree) {
        let roots = [&self.unfinished[..], &[tree.root().node]].concat();
        self.collection = Some(Collection::new(&tree.store, roots, true));
    }

    /// Works on any collection, and then on the indexes. Returns whether that is all done.
    pub fn collect_and_reindex(&mut self, tree: &mut Quadtree, deadline: Instant) -> Result<bool> {
        if let Some(collection) = self.collection.take() {
            self.collection = collection.work(&mut tree.store, deadline)?;
        }
        Ok(self.collection.is_none() && tree.store.rebuild_indexes(deadline))
    }

    /// Works on one step towards at most so many generations, and returns those that it completed.
    /// If the deadline comes first that is none, and the next call goes on with the same step.
    pub fn advance(
        &mut self,
        tree: &mut Quadtree,
        stepper: &LeafStepper,
        most: &Count,
        background: Background,
        deadline: Instant,
    ) -> Result<Count> {
        // Taking the lowest digit first makes each step start where a longer one can follow.
        let exponent = self.longest.min(most.0.trailing_zeros().unwrap_or(0) as u32);
        let start = Instant::now();
        let is_done = self.step(tree, stepper, exponent, background, deadline)?;
        self.spent += start.elapsed();
        if !is_done {
            return Ok(Count::ZERO);
        }
        let time = std::mem::take(&mut self.spent);
        if exponent == self.longest && (time < LONG_STEP || time < self.doubled.mul_f64(1.6)) {
            self.longest = exponent + 1;
            self.doubled = time;
        } else if exponent == self.longest {
            // If this time grows no further, a longer step is tried again soon.
            self.doubled = self.doubled.mul_f64(1.05);
        }
        Ok(Count::power_of_two(exponent))
    }

    fn step(
        &mut self,
        tree: &mut Quadtree,
        stepper: &LeafStepper,
        exponent: u32,
        background: Background,
        deadline: Instant,
    ) -> Result<bool> {
        self.tabulate_backgrounds(stepper, exponent);
        while self.collect_and_reindex(tree, deadline)? {
            if !tree.store.grow_within(self.budget) {
                self.begin_collection(tree);
            }
            if !self.collect_and_reindex(tree, deadline)? {
                break;
            }
            // The future is the middle half, and the cells may spread by one each generation.
            let mut root = tree.root();
            while root.level < (tree.root().level + 2).max(exponent + 3) {
                root = tree.store.expanded(root);
            }
            let step = Step { level: root.level, exponent, background };
            if let Some(node) = self.evolve(tree, stepper, root.node, step, deadline) {
                tree.set_root(Root { node, level: root.level - 1 });
                return Ok(true);
            }
            self.unfinished.push(root.node);
            if Instant::now() > deadline {
                break;
            }
        }
        Ok(false)
    }

    fn tabulate_backgrounds(&mut self, stepper: &LeafStepper, exponent: u32) {
        let rule = stepper.rule;
        while rule.births_on_zero() && self.backgrounds.len() <= exponent as usize {
            self.backgrounds.push(std::array::from_fn(|value| match self.backgrounds.last() {
                None => Background(value as u8).after(rule, &1.into()),
                Some(half) => half[usize::from(half[value].0)],
            }));
        }
    }

    /// A node's future, unless the deadline comes or a table fills.
    fn evolve(
        &mut self,
        tree: &mut Quadtree,
        stepper: &LeafStepper,
        node: Id,
        step: Step,
        deadline: Instant,
    ) -> Option<Id> {
        let is_alone = self.spent < self.time_alone;
        let helpers = if is_alone { 0 } else { threads::count() - 1 };
        let shared = Shared {
            store: &tree.store,
            stepper,
            backgrounds: &self.backgrounds,
            usual_background: Background::at(stepper.rule, &Count::ZERO),
            deadline: if is_alone {
                deadline.min(Instant::now() + self.time_alone)
            } else {
                deadline
            },
            is_stopped: AtomicBool::new(false),
        };
        let outcomes = Mutex::new(Vec::new());
        let run = |is_helper: bool| {
            let mut evolver = Evolver::new(&shared, is_helper);
            let future = evolver.futures([node], step).ok().map(|[future]| future);
            shared.is_stopped.fetch_or(!is_helper || future.is_some(), Ordering::Relaxed);
            let Evolver { cursors, unfinished, patches, .. } = evolver;
            outcomes.lock().expect("no thread has panicked").push(Outcome {
                future,
                cursors,
                unfinished,
                patches,
            });
        };
        threads::in_place_scope(|scope| {
            (0..helpers).for_each(|_| scope.spawn(|_| run(true)));
            run(false);
        });

        let mut found = None;
        self.unfinished.clear();
        for Outcome { future, cursors, unfinished, patches } in
            outcomes.into_inner().expect("no thread has panicked")
        {
            tree.store.release(cursors);
            self.unfinished.extend(unfinished);
            found = found.or(future);
            self.patches += patches;
        }
        match found {
            Some(_) => self.unfinished.clear(),
            None => self.spent = self.spent.max(self.time_alone),
        }
        found
    }
}
