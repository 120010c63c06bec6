//! The form that every rule of many states is compiled to: a tree that reads one cell at each
//! level, and in which equal subtrees are stored once.

use std::hash::{BuildHasher, Hash};

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::file::tree::RuleTree;
use super::parsed::MAX_STATES;

/// A node. [`UNMATCHED`] is followed by a leaf for each new state, and then by the branches.
pub type NodeId = u32;

/// The node at which no transition of a table applies. No path from a finished tree's root leads
/// to it.
pub const UNMATCHED: NodeId = 0;
const FIRST_LEAF: NodeId = 1;
const FIRST_BRANCH: NodeId = FIRST_LEAF + MAX_STATES as NodeId;

/// Consecutive states that all lead to one child: those after the previous run's, up to `last`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StateRun {
    pub last: u8,
    pub child: NodeId,
}

/// A rule's new state for every configuration.
pub struct DecisionTree {
    pub states: usize,
    /// The [index](super::compass::index) of the cell that each level reads. Every path from the
    /// root reads them all.
    pub inputs: &'static [usize],
    pub root: NodeId,
    /// The runs of every branch, one branch after another. Each branch's runs cover all states.
    runs: Vec<StateRun>,
    /// Where each branch's runs start, and where the last one's end.
    starts: Vec<u32>,
    /// For each branch, whether every path from it leads to a leaf.
    is_complete: Vec<bool>,
    /// Each branch by the hash of its runs, or by the next free number if that is taken.
    by_hash: FxHashMap<u64, NodeId>,
}

impl DecisionTree {
    /// A tree that has no branches yet.
    pub fn new(states: usize, inputs: &'static [usize]) -> Self {
        Self {
            states,
            inputs,
            root: UNMATCHED,
            runs: Vec::new(),
            starts: vec![0],
            is_complete: Vec::new(),
            by_hash: FxHashMap::default(),
        }
    }

    /// The tree of a `@TREE` section.
    pub fn of_rule_tree(given: &RuleTree) -> Self {
        let mut tree = Self::new(given.states, given.inputs);
        // Our node for each of the section's.
        let mut nodes: Vec<NodeId> = Vec::new();
        for (&level, entries) in given.levels.iter().zip(given.entries.chunks(given.states)) {
            let child = |&entry: &u32| {
                if level == 1 { Self::leaf(entry as u8) } else { nodes[entry as usize] }
            };
            tree.root = tree.branch_of(entries.iter().map(child));
            nodes.push(tree.root);
        }
        tree
    }

    /// The tree of a rule that folds the cells, one after another, into a *summary*.
    ///
    /// `read` takes the summary so far, the level and that level's state, and gives the next
    /// summary. `new_state` takes the summary of all the cells. Each summary that can occur at a
    /// level becomes a node, so the fewer there are, the faster this is.
    pub fn of_summaries<S: Copy + Default + Eq + Hash>(
        states: usize,
        inputs: &'static [usize],
        read: impl Fn(S, usize, u8) -> S,
        new_state: impl Fn(S) -> u8,
    ) -> Self {
        let read = &read;
        let successors =
            |summary, level| (0..states).map(move |state| read(summary, level, state as u8));

        // From the root down, find the summaries that can occur before each level is read.
        let mut summaries = vec![vec![S::default()]];
        for level in 0..inputs.len() {
            let next = summaries[level].iter().flat_map(|&summary| successors(summary, level));
            let distinct: FxHashSet<S> = next.collect();
            summaries.push(distinct.into_iter().collect());
        }

        // From the leaves up, make a node for each.
        let mut tree = Self::new(states, inputs);
        let leaf_of = |&summary: &S| (summary, Self::leaf(new_state(summary)));
        let mut below: FxHashMap<S, NodeId> = summaries[inputs.len()].iter().map(leaf_of).collect();
        for level in (0..inputs.len()).rev() {
            let branch_of = |&summary: &S| {
                (summary, tree.branch_of(successors(summary, level).map(|next| below[&next])))
            };
            below = summaries[level].iter().map(branch_of).collect();
        }
        tree.root = below[&S::default()];
        tree
    }

    /// The leaf that gives this new state.
    pub fn leaf(state: u8) -> NodeId {
        FIRST_LEAF + NodeId::from(state)
    }

    /// The new state at a leaf.
    pub fn state(leaf: NodeId) -> u8 {
        (leaf - FIRST_LEAF) as u8
    }

    pub fn runs(&self, branch: NodeId) -> &[StateRun] {
        let index = (branch - FIRST_BRANCH) as usize;
        &self.runs[self.starts[index] as usize..self.starts[index + 1] as usize]
    }

    pub fn child(&self, branch: NodeId, state: u8) -> NodeId {
        let runs = self.runs(branch);
        runs[runs.partition_point(|run| run.last < state)].child
    }

    /// The distinct nodes at each depth, from the root to the leaves.
    pub fn levels(&self) -> Vec<Vec<NodeId>> {
        let mut levels = vec![vec![self.root]];
        for depth in 0..self.inputs.len() {
            let runs = levels[depth].iter().flat_map(|&node| self.runs(node));
            let mut below: Vec<NodeId> = runs.map(|run| run.child).collect();
            below.sort_unstable();
            below.dedup();
            levels.push(below);
        }
        levels
    }

    /// The branches that have been made, with those that the root no longer reaches.
    pub fn branch_count(&self) -> usize {
        self.is_complete.len()
    }

    /// The runs in all the branches that have been made.
    pub fn run_count(&self) -> usize {
        self.runs.len()
    }

    /// Whether every path from a node leads to a leaf.
    pub fn is_complete(&self, node: NodeId) -> bool {
        match node.checked_sub(FIRST_BRANCH) {
            Some(index) => self.is_complete[index as usize],
            None => node != UNMATCHED,
        }
    }

    /// The branch with this child for each state.
    pub fn branch_of(&mut self, children: impl IntoIterator<Item = NodeId>) -> NodeId {
        self.branch(&runs_of(children))
    }

    /// The branch with these runs, which is added unless the tree has it already.
    pub fn branch(&mut self, runs: &[StateRun]) -> NodeId {
        let mut hash = FxBuildHasher.hash_one(runs);
        while let Some(&known) = self.by_hash.get(&hash) {
            if self.runs(known) == runs {
                return known;
            }
            hash = hash.wrapping_add(1);
        }
        let node = FIRST_BRANCH + self.branch_count() as NodeId;
        self.is_complete.push(runs.iter().all(|run| self.is_complete(run.child)));
        self.runs.extend(runs);
        self.starts.push(self.runs.len() as u32);
        self.by_hash.insert(hash, node);
        node
    }
}

/// The fewest runs that give each state its child.
pub fn runs_of(children: impl IntoIterator<Item = NodeId>) -> Vec<StateRun> {
    let mut runs = Vec::new();
    for (state, child) in (0..=u8::MAX).zip(children) {
        push_run(&mut runs, StateRun { last: state, child });
    }
    runs
}

/// Appends a run, or lengthens the last one if that has the same child.
pub fn push_run(runs: &mut Vec<StateRun>, run: StateRun) {
    match runs.last_mut() {
        Some(previous) if previous.child == run.child => previous.last = run.last,
        _ => runs.push(run),
    }
}
