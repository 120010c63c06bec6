//! Compiles a table of transitions to a decision tree.
//!
//! Golly expands a table's variables and symmetries into rows, and searches the rows at each cell.
//! Here each transition becomes a *partial* tree, which leads to its new state where it matches and
//! to [`UNMATCHED`] elsewhere. The partial trees are then merged, and the earlier one wins wherever
//! two match. Last of all comes the tree in which every cell keeps its state.

use rustc_hash::FxHashMap;

use super::decision_tree::{DecisionTree, NodeId, StateRun, UNMATCHED, push_run, runs_of};
use super::file::section::LineError;
use super::file::transitions::{TableSymmetry, Transition, TransitionField, TransitionTable};
use super::parsed::MAX_STATES;

/// The most steps that compiling a table may take. A step handles one [`StateRun`], so this bounds
/// both the time, at about a second, and the memory.
const MAX_WORK: usize = 24 << 20;
/// The most branches while a table is compiled, and the most merges that are remembered.
const MAX_BRANCHES: usize = 1 << 20;
/// The most runs in all those branches.
const MAX_RUNS: usize = 6 << 20;
/// Between merges of whole trees, the remembered merges are forgotten if there are more than this.
const KEPT_MERGES: usize = 1 << 14;

/// The number of sets of a cell's eight neighbours.
const NEIGHBOUR_SETS: usize = 1 << 8;

/// A set of states, as the runs of a branch whose child is [`MEMBER`] or [`UNMATCHED`].
type StateSet = Vec<StateRun>;
const MEMBER: NodeId = 1;

/// A table has reached a limit of compilation.
struct TooLarge;

/// Fails, at the transition that it had reached, if the table passes a limit.
pub fn compile(table: &TransitionTable) -> Result<DecisionTree, LineError> {
    let too_large = |line| LineError {
        line,
        reason: "the table expands past the limit of a million nodes and a second's work".into(),
    };
    let mut compiler = TableCompiler {
        table,
        tree: DecisionTree::new(table.states, table.inputs),
        pending: Vec::new(),
        merges: FxHashMap::default(),
        work: 0,
    };
    for transition in &table.transitions {
        compiler.add_transition(transition).map_err(|TooLarge| too_large(transition.line))?;
    }
    let last_line = table.transitions.last().map_or(0, |last| last.line);
    compiler.finish().map_err(|TooLarge| too_large(last_line))
}

struct TableCompiler<'a> {
    table: &'a TransitionTable,
    /// Holds the nodes of every partial tree.
    tree: DecisionTree,
    /// The partial trees so far, from the earliest. Each stands for more than the next.
    pending: Vec<PendingTree>,
    /// The results of earlier calls to [`TableCompiler::merge_nodes`].
    merges: FxHashMap<[NodeId; 2], NodeId>,
    /// The steps taken so far, towards [`MAX_WORK`].
    work: usize,
}

struct PendingTree {
    root: NodeId,
    /// How many partial trees have been merged into it: a power of two.
    count: usize,
}

impl TableCompiler<'_> {
    /// Adds a partial tree for each assignment of the transition's bound variables.
    fn add_transition(&mut self, transition: &Transition) -> Result<(), TooLarge> {
        let table = self.table;
        let assignments = table.assignments(transition);
        if assignments > MAX_WORK as u64 {
            return Err(TooLarge);
        }
        for number in 0..assignments as usize {
            let values = table.assignment(transition, number);
            let states_of = |field: TransitionField| &table.sets[field.set(&values) as usize][..];
            let inputs: Vec<StateSet> =
                transition.inputs.iter().map(|&field| self.set_of(states_of(field))).collect();
            let (centre, neighbours) = inputs.split_first().expect("a transition has a centre");
            let output = DecisionTree::leaf(states_of(transition.output)[0]);
            let below_centre = self.in_every_order(neighbours, output)?;
            let root = self.require(centre, below_centre)?;
            self.add_pending(root)?;
        }
        Ok(())
    }

    /// Only trees that stand for equal counts are merged, as in a merge sort, so that most merges
    /// are of small trees.
    fn add_pending(&mut self, root: NodeId) -> Result<(), TooLarge> {
        let mut new = PendingTree { root, count: 1 };
        while let Some(earlier) = self.pending.pop_if(|earlier| earlier.count == new.count) {
            new.root = self.merge_trees(earlier.root, new.root)?;
            new.count *= 2;
        }
        self.pending.push(new);
        Ok(())
    }

    fn finish(mut self) -> Result<DecisionTree, TooLarge> {
        let mut root = self.unchanging_tree();
        while let Some(earlier) = self.pending.pop() {
            root = self.merge_trees(earlier.root, root)?;
        }
        self.tree.root = root;
        Ok(self.tree)
    }

    /// The tree in which the centre keeps its state, whatever its neighbours are.
    fn unchanging_tree(&mut self) -> NodeId {
        let last = (self.table.states - 1) as u8;
        let mut by_centre = Vec::new();
        for state in 0..=last {
            let mut node = DecisionTree::leaf(state);
            for _neighbour in 1..self.table.inputs.len() {
                node = self.tree.branch(&[StateRun { last, child: node }]);
            }
            by_centre.push(node);
        }
        self.tree.branch_of(by_centre)
    }

    fn set_of(&mut self, states: &[u8]) -> StateSet {
        self.work += 1 + self.table.states / 8;
        let mut children = [UNMATCHED; MAX_STATES];
        for &state in states {
            children[usize::from(state)] = MEMBER;
        }
        runs_of(children[..self.table.states].iter().copied())
    }

    /// The branch that leads to `child` for the members of a set, and is unmatched for the rest.
    fn require(&mut self, set: &[StateRun], child: NodeId) -> Result<NodeId, TooLarge> {
        let redirected =
            |&run: &StateRun| if run.child == MEMBER { StateRun { child, ..run } } else { run };
        self.limited_branch(&Vec::from_iter(set.iter().map(redirected)))
    }

    /// The tree that leads to `output` where the neighbours are in these sets, in any order that
    /// the table's symmetry allows.
    fn in_every_order(&mut self, sets: &[StateSet], output: NodeId) -> Result<NodeId, TooLarge> {
        let TableSymmetry::Turns { turns, mirrored } = self.table.symmetry else {
            let all_unused = (1 << sets.len()) - 1;
            return self.permuted(sets, all_unused, output, &mut [None; NEIGHBOUR_SETS]);
        };
        let mut any_order = UNMATCHED;
        for order in TableSymmetry::turned_orders(sets.len(), turns, mirrored) {
            let mut node = output;
            for at in order.rev() {
                node = self.require(&sets[at], node)?;
            }
            any_order = self.merge_nodes(any_order, node)?;
        }
        Ok(any_order)
    }

    /// The tree for the last neighbours, each of which must be in a different one of the sets that
    /// have a bit in `unused`. `known` has the earlier results for these sets, by that mask.
    fn permuted(
        &mut self,
        sets: &[StateSet],
        unused: usize,
        output: NodeId,
        known: &mut [Option<NodeId>; NEIGHBOUR_SETS],
    ) -> Result<NodeId, TooLarge> {
        if unused == 0 {
            return Ok(output);
        }
        if let Some(node) = known[unused] {
            return Ok(node);
        }
        let is_unused = |at: &usize| unused >> at & 1 == 1;
        let mut any_choice = UNMATCHED;
        for at in (0..sets.len()).filter(is_unused) {
            let is_a_repeat = (0..at).filter(is_unused).any(|earlier| sets[earlier] == sets[at]);
            if !is_a_repeat {
                let rest = self.permuted(sets, unused & !(1 << at), output, known)?;
                let node = self.require(&sets[at], rest)?;
                any_choice = self.merge_nodes(any_choice, node)?;
            }
        }
        known[unused] = Some(any_choice);
        Ok(any_choice)
    }

    /// Merges two whole trees, after forgetting the remembered merges if they are many.
    fn merge_trees(&mut self, first: NodeId, second: NodeId) -> Result<NodeId, TooLarge> {
        if self.merges.len() > KEPT_MERGES {
            self.merges = FxHashMap::default();
        }
        self.merge_nodes(first, second)
    }

    /// The node that follows `first` where that matches, and `second` elsewhere. Both are at one
    /// level.
    fn merge_nodes(&mut self, first: NodeId, second: NodeId) -> Result<NodeId, TooLarge> {
        if first == UNMATCHED {
            return Ok(second);
        }
        if second == UNMATCHED || first == second || self.tree.is_complete(first) {
            return Ok(first);
        }
        if let Some(&node) = self.merges.get(&[first, second]) {
            return Ok(node);
        }
        // Walk both lists of runs together. A merged run ends where either of the two does.
        let mut runs = Vec::new();
        let mut in_first = 0;
        let mut in_second = 0;
        while let Some(&ours) = self.tree.runs(first).get(in_first) {
            let theirs = self.tree.runs(second)[in_second];
            let last = ours.last.min(theirs.last);
            let child = self.merge_nodes(ours.child, theirs.child)?;
            push_run(&mut runs, StateRun { last, child });
            in_first += usize::from(ours.last == last);
            in_second += usize::from(theirs.last == last);
            self.work += 1;
        }
        let node = self.limited_branch(&runs)?;
        self.merges.insert([first, second], node);
        Ok(node)
    }

    /// The branch with these runs, unless a limit of compilation has been reached.
    fn limited_branch(&mut self, runs: &[StateRun]) -> Result<NodeId, TooLarge> {
        self.work += runs.len();
        if self.work > MAX_WORK
            || self.tree.branch_count() >= MAX_BRANCHES
            || self.merges.len() > MAX_BRANCHES
            || self.tree.run_count() > MAX_RUNS
        {
            return Err(TooLarge);
        }
        Ok(self.tree.branch(runs))
    }
}
