//! The form that every rule of many states is compiled to: a tree that reads one cell at each
//! level, and in which equal subtrees are stored once.
//!
//! Golly expands a table's variables and symmetries into rows, and searches the rows at each cell.
//! Here each transition becomes a partial tree, and the trees are merged.

use std::hash::{BuildHasher, Hash};

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::file::{Field, LineError, RuleTree, Symmetry, Transition, TransitionTable};

/// A node. [`UNMATCHED`] is followed by a leaf for each new state, and then by the branches.
pub type NodeId = u32;

/// No transition applies.
const UNMATCHED: NodeId = 0;
const FIRST_BRANCH: NodeId = 257;

/// The most steps that compiling a table may take. A step handles one [`Run`], so this bounds both
/// the time, at about a second, and the memory.
const MAX_WORK: usize = 24 << 20;

/// The most branches, and the most runs in them, while a table is compiled.
const MAX_BRANCHES: usize = 1 << 20;
const MAX_RUNS: usize = 6 << 20;

/// The states after the previous run's, up to `last`, which all lead to one child.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Run {
    pub last: u8,
    pub child: NodeId,
}

/// A table has reached a limit of compilation.
struct TooLarge;

/// A rule's new state for every neighbourhood.
pub struct DecisionTree {
    pub states: usize,
    /// The cell that each level reads, as an index into the 3x3 block in reading order.
    pub inputs: &'static [usize],
    pub root: NodeId,
    runs: Vec<Run>,
    /// Where each branch's runs start, and where the last one's end.
    starts: Vec<u32>,
    /// Whether every path from each branch leads to a state.
    is_complete: Vec<bool>,
    /// Each branch by the hash of its runs, or by the next free number if that is taken.
    by_hash: FxHashMap<u64, NodeId>,
    /// A cache of merges, which is emptied when it grows large.
    merged: FxHashMap<[NodeId; 2], NodeId>,
    /// The steps taken so far, towards [`MAX_WORK`].
    work: usize,
}

fn leaf(state: u8) -> NodeId {
    NodeId::from(state) + 1
}

impl DecisionTree {
    fn new(states: usize, inputs: &'static [usize]) -> Self {
        Self {
            states,
            inputs,
            root: UNMATCHED,
            runs: Vec::new(),
            starts: vec![0],
            is_complete: Vec::new(),
            by_hash: FxHashMap::default(),
            merged: FxHashMap::default(),
            work: 0,
        }
    }

    /// The new state at a leaf.
    pub fn state(leaf: NodeId) -> u8 {
        (leaf - 1) as u8
    }

    pub fn runs(&self, branch: NodeId) -> &[Run] {
        let index = (branch - FIRST_BRANCH) as usize;
        &self.runs[self.starts[index] as usize..self.starts[index + 1] as usize]
    }

    pub fn child(&self, branch: NodeId, state: u8) -> NodeId {
        let runs = self.runs(branch);
        runs[runs.partition_point(|run| run.last < state)].child
    }

    pub(super) fn of_tree(given: &RuleTree) -> Self {
        let mut tree = Self::new(given.states, given.inputs);
        let mut nodes: Vec<NodeId> = Vec::new();
        for (&level, entries) in given.levels.iter().zip(given.entries.chunks(given.states)) {
            let child =
                |&entry: &u32| if level == 1 { leaf(entry as u8) } else { nodes[entry as usize] };
            tree.root = tree.branch_of(entries.iter().map(child));
            nodes.push(tree.root);
        }
        tree
    }

    /// The tree of a rule that folds the cells into a summary. `read` takes the level and that
    /// cell's state. The fewer summaries there are, the faster this is.
    pub(super) fn of_summaries<S: Copy + Default + Eq + Hash>(
        states: usize,
        inputs: &'static [usize],
        read: impl Fn(S, usize, u8) -> S,
        new_state: impl Fn(S) -> u8,
    ) -> Self {
        let next = |summary, level| (0..states).map(move |state| (summary, level, state as u8));
        let mut levels = vec![vec![S::default()]];
        for level in 0..inputs.len() {
            let all = levels[level].iter().flat_map(|&summary| next(summary, level));
            let distinct: rustc_hash::FxHashSet<S> =
                all.map(|(s, level, state)| read(s, level, state)).collect();
            levels.push(distinct.into_iter().collect());
        }
        let mut tree = Self::new(states, inputs);
        let mut below: FxHashMap<S, NodeId> = levels[inputs.len()]
            .iter()
            .map(|&summary| (summary, leaf(new_state(summary))))
            .collect();
        for level in (0..inputs.len()).rev() {
            let child = |(summary, level, state)| below[&read(summary, level, state)];
            below = (levels[level].iter())
                .map(|&summary| (summary, tree.branch_of(next(summary, level).map(child))))
                .collect();
        }
        tree.root = below[&S::default()];
        tree
    }

    pub(super) fn of_table(table: &TransitionTable) -> Result<Self, LineError> {
        let mut tree = Self::new(table.states, table.inputs);
        let too_large = |line| LineError {
            line,
            reason: "the table expands past the limit of a million nodes and a second's work"
                .into(),
        };
        let mut pending = Vec::new();
        for transition in &table.transitions {
            tree.add_transition(table, transition, &mut pending)
                .map_err(|_| too_large(transition.line))?;
        }
        // Where no transition matches, the centre keeps its state.
        let unchanged: Vec<NodeId> = (0..table.states)
            .map(|state| {
                let any =
                    |below, _| tree.branch(&[Run { last: (table.states - 1) as u8, child: below }]);
                table.inputs[1..].iter().fold(leaf(state as u8), any)
            })
            .collect();
        tree.root = tree.branch_of(unchanged);
        for (_, earlier) in pending.into_iter().rev() {
            let line = table.transitions.last().map_or(0, |last| last.line);
            tree.root = tree.merge(earlier, tree.root).map_err(|_| too_large(line))?;
        }
        Ok(tree)
    }

    /// Adds a partial tree for each assignment of the bound variables. `pending` holds the trees so
    /// far, in order of priority, each with how many it stands for. Only trees that stand for equal
    /// numbers are merged, as in a merge sort, so that most merges are of small trees.
    fn add_transition(
        &mut self,
        table: &TransitionTable,
        transition: &Transition,
        pending: &mut Vec<(usize, NodeId)>,
    ) -> Result<(), TooLarge> {
        let assignments = table.assignments(transition);
        if assignments > MAX_WORK as u64 {
            return Err(TooLarge);
        }
        for number in 0..assignments as usize {
            let values = table.assignment(transition, number);
            let set_of = |field: Field| &table.sets[field.set(&values) as usize][..];
            let inputs: Vec<Vec<Run>> =
                transition.inputs.iter().map(|&f| self.members(set_of(f))).collect();
            let output = leaf(set_of(transition.output)[0]);
            let neighbours = self.in_every_order(&inputs[1..], table.symmetry, output)?;
            let mut node = self.require(&inputs[0], neighbours)?;
            let mut count = 1;
            while let Some((_, earlier)) = pending.pop_if(|(other, _)| *other == count) {
                node = self.merge(earlier, node)?;
                count *= 2;
            }
            pending.push((count, node));
        }
        Ok(())
    }

    /// A set of states as runs, whose child is 1 for members and [`UNMATCHED`] for the rest.
    fn members(&mut self, set: &[u8]) -> Vec<Run> {
        self.work += 1 + self.states / 8;
        let mut children = [UNMATCHED; 256];
        set.iter().for_each(|&state| children[usize::from(state)] = 1);
        runs_of(children[..self.states].iter().copied())
    }

    /// The branch that leads to `child` for the members of a set.
    fn require(&mut self, members: &[Run], child: NodeId) -> Result<NodeId, TooLarge> {
        let runs: Vec<Run> =
            members.iter().map(|&run| Run { child: run.child * child, ..run }).collect();
        self.limited_branch(&runs)
    }

    /// The tree that leads to `output` where the neighbours match, in any order of the symmetry.
    fn in_every_order(
        &mut self,
        neighbours: &[Vec<Run>],
        symmetry: Symmetry,
        output: NodeId,
    ) -> Result<NodeId, TooLarge> {
        let Symmetry::Turns { turns, mirrored } = symmetry else {
            return self.permuted(
                neighbours,
                (1 << neighbours.len()) - 1,
                output,
                &mut [None; 256],
            );
        };
        let count = neighbours.len();
        let mut any = UNMATCHED;
        for direction in [1, count - 1].into_iter().take(1 + usize::from(mirrored)) {
            for turn in (0..count).step_by(count / turns) {
                let mut node = output;
                for at in (0..count).rev() {
                    node = self.require(&neighbours[(direction * at + turn) % count], node)?;
                }
                any = self.merge_below(any, node)?;
            }
        }
        Ok(any)
    }

    /// The tree for the last neighbours, which must match the sets in the mask `unused`, one each.
    fn permuted(
        &mut self,
        sets: &[Vec<Run>],
        unused: usize,
        output: NodeId,
        known: &mut [Option<NodeId>; 256],
    ) -> Result<NodeId, TooLarge> {
        if unused == 0 {
            return Ok(output);
        }
        if let Some(node) = known[unused] {
            return Ok(node);
        }
        let choices = (0..sets.len()).filter(|at| unused >> at & 1 == 1);
        let mut any = UNMATCHED;
        for at in choices.clone() {
            if choices.clone().all(|earlier| earlier >= at || sets[earlier] != sets[at]) {
                let rest = self.permuted(sets, unused ^ 1 << at, output, known)?;
                let node = self.require(&sets[at], rest)?;
                any = self.merge_below(any, node)?;
            }
        }
        known[unused] = Some(any);
        Ok(any)
    }

    /// The tree that follows `first` where that matches, and `second` elsewhere.
    fn merge(&mut self, first: NodeId, second: NodeId) -> Result<NodeId, TooLarge> {
        if self.merged.len() > 1 << 14 {
            self.merged = FxHashMap::default();
        }
        self.merge_below(first, second)
    }

    /// As [`DecisionTree::merge`], but never empties the cache.
    fn merge_below(&mut self, first: NodeId, second: NodeId) -> Result<NodeId, TooLarge> {
        if first == UNMATCHED {
            return Ok(second);
        }
        if second == UNMATCHED || first == second || self.is_complete(first) {
            return Ok(first);
        }
        if let Some(&node) = self.merged.get(&[first, second]) {
            return Ok(node);
        }
        let (mut runs, mut at) = (Vec::new(), [0, 0]);
        while at[0] < self.runs(first).len() {
            let (a, b) = (self.runs(first)[at[0]], self.runs(second)[at[1]]);
            let last = a.last.min(b.last);
            extend(&mut runs, Run { last, child: self.merge_below(a.child, b.child)? });
            at = [at[0] + usize::from(a.last == last), at[1] + usize::from(b.last == last)];
            self.work += 1;
        }
        let node = self.limited_branch(&runs)?;
        self.merged.insert([first, second], node);
        Ok(node)
    }

    fn is_complete(&self, node: NodeId) -> bool {
        node.checked_sub(FIRST_BRANCH)
            .map_or(node != UNMATCHED, |index| self.is_complete[index as usize])
    }

    /// As [`DecisionTree::branch`], unless a limit of compilation has been reached.
    fn limited_branch(&mut self, runs: &[Run]) -> Result<NodeId, TooLarge> {
        self.work += runs.len();
        let nodes = self.starts.len().max(self.merged.len());
        if self.work > MAX_WORK || nodes > MAX_BRANCHES || self.runs.len() > MAX_RUNS {
            return Err(TooLarge);
        }
        Ok(self.branch(runs))
    }

    /// The branch with this child for each state.
    fn branch_of(&mut self, children: impl IntoIterator<Item = NodeId>) -> NodeId {
        self.branch(&runs_of(children))
    }

    /// The branch with these runs, which is added unless the tree has it already.
    fn branch(&mut self, runs: &[Run]) -> NodeId {
        let mut hash = FxBuildHasher.hash_one(runs);
        while let Some(&known) = self.by_hash.get(&hash) {
            if self.runs(known) == runs {
                return known;
            }
            hash = hash.wrapping_add(1);
        }
        let node = FIRST_BRANCH + self.is_complete.len() as NodeId;
        self.is_complete.push(runs.iter().all(|run| self.is_complete(run.child)));
        self.runs.extend(runs);
        self.starts.push(self.runs.len() as u32);
        self.by_hash.insert(hash, node);
        node
    }
}

fn runs_of(children: impl IntoIterator<Item = NodeId>) -> Vec<Run> {
    let mut runs = Vec::new();
    (0..=u8::MAX).zip(children).for_each(|(last, child)| extend(&mut runs, Run { last, child }));
    runs
}

/// Appends a run, or lengthens the last one if that has the same child.
fn extend(runs: &mut Vec<Run>, run: Run) {
    match runs.last_mut() {
        Some(previous) if previous.child == run.child => previous.last = run.last,
        _ => runs.push(run),
    }
}
