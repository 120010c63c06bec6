//! The hashlife engine: chooses the length of each step, runs it on all cores, and makes room in the
//! store as it goes. The algorithm itself is in `evolve`.
//!
//! Steps are powers of two. They start short and double for as long as that pays, since a pattern that
//! repeats takes little more time for a step that is twice as long. A step is stopped whenever the
//! deadline passes or a table fills, and is then begun again from the root.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::background::Background;
use super::evolve::{BackgroundTable, EvolveContext, Evolver, NodeStep};
use super::leaf_stepper::LeafStepper;
use crate::grid::quadtree::{Collection, Cursors, Id, Quadtree, Root};
use crate::util::threads;
use crate::util::time::Instant;
use crate::{Count, Result};

/// The first step is of 2 to this power generations: the most that a patch can be stepped at once.
const FIRST_EXPONENT: u32 = 4;
/// A step that is quicker than this is always doubled. A slower one is doubled only while that pays,
/// since no checkpoint can be saved in the middle of a step.
const LONG_STEP: Duration = Duration::from_secs(2);
/// Doubling has paid if the step took less than this many times as long as one of half its length.
/// At 2 it would have gained nothing.
const WORTHWHILE_GROWTH: f64 = 1.6;
/// After each slow step that was not doubled, the time that it must beat is raised by this factor. So
/// if steps stop getting slower, a longer one is soon tried again.
const LENIENCY_PER_STEP: f64 = 1.05;
/// Other threads join a step once it has taken this long, so that a quick step wakes none of them.
const TIME_ALONE: Duration = Duration::from_micros(300);

pub struct Hashlife {
    /// The bytes that the tree's store may take.
    pub budget: u64,
    /// Table n is for 2^n generations. There are no tables if the background never changes.
    backgrounds: Vec<BackgroundTable>,
    /// No step is longer than 2 to this power.
    max_exponent: u32,
    /// The time spent so far on the step that is under way.
    step_time: Duration,
    /// The time of the step after which `max_exponent` was last raised, with any leniency since.
    half_step_time: Duration,
    /// The nodes that the step under way needs to go on from where it stopped.
    unfinished: Vec<Id>,
    /// The garbage collection that is under way, if any is.
    collection: Option<Collection>,
    /// The number of patches that have been stepped in all.
    pub patches: u64,
    /// [`TIME_ALONE`], except in tests.
    pub time_alone: Duration,
}

/// What one thread's [`Evolver`] leaves behind.
struct ThreadOutcome {
    /// The root's future, unless the thread was stopped.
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
            max_exponent: FIRST_EXPONENT,
            step_time: Duration::ZERO,
            half_step_time: Duration::ZERO,
            unfinished: Vec::new(),
            collection: None,
            patches: 0,
            time_alone: TIME_ALONE,
        }
    }

    /// Goes back to short steps, as suits cells that it has not seen.
    pub fn reset_step_length(&mut self) {
        self.max_exponent = FIRST_EXPONENT;
        self.step_time = Duration::ZERO;
        self.half_step_time = Duration::ZERO;
        self.unfinished.clear();
    }

    /// Must be called before anything else adds a node to the store, since a collection that is under
    /// way would free that node.
    pub fn abandon_collection(&mut self) {
        self.collection = None;
    }

    /// Begins to free every node that neither the tree nor the step under way needs.
    pub fn begin_collection(&mut self, tree: &Quadtree) {
        let roots = [&self.unfinished[..], &[tree.root().node]].concat();
        self.collection = Some(Collection::new(&tree.store, roots));
    }

    /// Works on any collection, and then on the indexes. Returns whether that is all done.
    pub fn collect_and_reindex(&mut self, tree: &mut Quadtree, deadline: Instant) -> Result<bool> {
        if let Some(collection) = self.collection.take() {
            self.collection = collection.work(&mut tree.store, deadline)?;
        }
        if self.collection.is_some() {
            return Ok(false);
        }
        Ok(tree.store.rebuild_indexes(deadline))
    }

    /// Works on one step of at most `most` generations, and returns the generations that it completed.
    /// If the deadline comes first it returns 0, and the next call goes on with the same step.
    pub fn advance(
        &mut self,
        tree: &mut Quadtree,
        stepper: &LeafStepper,
        most: &Count,
        background: Background,
        deadline: Instant,
    ) -> Result<Count> {
        // The lowest binary digit of `most` goes first, which leaves a multiple of a longer step.
        let lowest_digit = most.0.trailing_zeros().unwrap_or(0) as u32;
        let exponent = self.max_exponent.min(lowest_digit);
        let start = Instant::now();
        let is_done = self.step(tree, stepper, exponent, background, deadline)?;
        self.step_time += start.elapsed();
        if !is_done {
            return Ok(Count::ZERO);
        }
        let step_time = std::mem::take(&mut self.step_time);
        if exponent == self.max_exponent {
            self.double_the_step_if_it_pays(step_time);
        }
        Ok(Count::power_of_two(exponent))
    }

    /// Decides whether steps get longer, given the time of a step of the greatest length so far.
    fn double_the_step_if_it_pays(&mut self, step_time: Duration) {
        if step_time < LONG_STEP || step_time < self.half_step_time.mul_f64(WORTHWHILE_GROWTH) {
            self.max_exponent += 1;
            self.half_step_time = step_time;
        } else {
            self.half_step_time = self.half_step_time.mul_f64(LENIENCY_PER_STEP);
        }
    }

    /// Works on a step of 2^`exponent` generations, and returns whether the tree has taken it.
    fn step(
        &mut self,
        tree: &mut Quadtree,
        stepper: &LeafStepper,
        exponent: u32,
        background: Background,
        deadline: Instant,
    ) -> Result<bool> {
        self.tabulate_backgrounds(stepper, exponent);
        loop {
            let has_room = self.make_room(tree, deadline)?;
            if !has_room {
                return Ok(false);
            }
            let root = padded_root(tree, exponent);
            let step = NodeStep { level: root.level, exponent, background };
            if let Some(node) = self.evolve(tree, stepper, root.node, step, deadline) {
                tree.set_root(Root { node, level: root.level - 1 });
                return Ok(true);
            }
            self.unfinished.push(root.node);
            if Instant::now() > deadline {
                return Ok(false);
            }
        }
    }

    /// Readies the store for threads to add nodes. A full table grows if the budget allows, and
    /// otherwise garbage is collected. Returns false if the deadline comes first.
    fn make_room(&mut self, tree: &mut Quadtree, deadline: Instant) -> Result<bool> {
        let is_earlier_work_done = self.collect_and_reindex(tree, deadline)?;
        if !is_earlier_work_done {
            return Ok(false);
        }
        let has_room = tree.store.grow_within(self.budget);
        if !has_room {
            self.begin_collection(tree);
        }
        self.collect_and_reindex(tree, deadline)
    }

    /// Extends `backgrounds` to cover steps of up to 2^`exponent` generations.
    fn tabulate_backgrounds(&mut self, stepper: &LeafStepper, exponent: u32) {
        let rule = stepper.rule;
        while rule.births_on_zero() && self.backgrounds.len() <= exponent as usize {
            let table = std::array::from_fn(|value| match self.backgrounds.last() {
                None => Background(value as u8).after(rule, &1.into()),
                Some(half_step) => half_step[usize::from(half_step[value].0)],
            });
            self.backgrounds.push(table);
        }
    }

    /// A node's future, unless the deadline comes, a table fills, or it is time for helpers to join.
    fn evolve(
        &mut self,
        tree: &mut Quadtree,
        stepper: &LeafStepper,
        node: Id,
        step: NodeStep,
        mut deadline: Instant,
    ) -> Option<Id> {
        let is_alone = self.step_time < self.time_alone;
        if is_alone {
            deadline = deadline.min(Instant::now() + self.time_alone);
        }
        let helpers = if is_alone { 0 } else { threads::count() - 1 };
        let context = EvolveContext {
            store: &tree.store,
            stepper,
            backgrounds: &self.backgrounds,
            usual_background: Background::at(stepper.rule, &Count::ZERO),
            deadline,
            is_stopped: AtomicBool::new(false),
        };
        let outcomes = evolve_on_threads(&context, node, step, helpers);

        let mut future = None;
        self.unfinished.clear();
        for outcome in outcomes {
            tree.store.release(outcome.cursors);
            self.unfinished.extend(outcome.unfinished);
            self.patches += outcome.patches;
            future = future.or(outcome.future);
        }
        if future.is_some() {
            self.unfinished.clear();
        } else {
            // The next attempt has helpers.
            self.step_time = self.step_time.max(self.time_alone);
        }
        future
    }
}

/// The tree's root with dead space around it, enough for a step of 2^`exponent` generations.
///
/// The future is only the middle half of each side, and the cells may spread by one each generation.
/// So the cells must lie in the middle quarter, and the step be no longer than an eighth of the side.
fn padded_root(tree: &mut Quadtree, exponent: u32) -> Root {
    let mut root = tree.root();
    let level = (root.level + 2).max(exponent + 3);
    while root.level < level {
        root = tree.store.expanded(root);
    }
    root
}

/// Runs the recursion from a node on this thread, which leads, and on some helper threads.
fn evolve_on_threads(
    context: &EvolveContext<'_>,
    node: Id,
    step: NodeStep,
    helpers: usize,
) -> Vec<ThreadOutcome> {
    let outcomes = Mutex::new(Vec::new());
    let run = |is_helper: bool| {
        let mut evolver = Evolver::new(context, is_helper);
        let future = evolver.futures([node], step).ok().map(|[future]| future);
        let ends_the_attempt = !is_helper || future.is_some();
        context.is_stopped.fetch_or(ends_the_attempt, Ordering::Relaxed);
        let Evolver { cursors, unfinished, patches, .. } = evolver;
        let outcome = ThreadOutcome { future, cursors, unfinished, patches };
        outcomes.lock().expect("no thread has panicked").push(outcome);
    };
    threads::in_place_scope(|scope| {
        for _ in 0..helpers {
            scope.spawn(|_| run(true));
        }
        run(false);
    });
    outcomes.into_inner().expect("no thread has panicked")
}
