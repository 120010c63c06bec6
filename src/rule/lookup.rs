//! A decision tree flattened into one array, which the engines index.
//!
//! Several levels of the tree make one stage where the stage's entries still fit a processor's
//! cache. Langton's loops, with 8 states and 5 cells, take a single lookup.

use rustc_hash::FxHashMap;

use super::Parsed;
use super::decision_tree::{DecisionTree, NodeId};
use crate::util::format::grouped;

/// A stage reads another cell only while it has no more entries than this.
const STAGE_ENTRIES: usize = 1 << 16;

/// The most entries of all stages, which take 64 MiB.
const MAX_ENTRIES: usize = 1 << 24;

/// The index of the centre in the 3x3 block.
pub const CENTRE: usize = 4;

/// A rule's new state for every neighbourhood. Cells are indices into the 3x3 block in reading order.
#[derive(Debug)]
pub struct Lookup {
    pub states: u32,
    pub form: Form,
    pub entries: Vec<u32>,
}

#[derive(Debug)]
pub enum Form {
    /// The cells that each stage reads. A stage takes their states as the digits of a number in base
    /// `states`, the first highest, adds the previous stage's entry, and reads the entry there. The last
    /// stage's is the new state. The number of entries is a power of two, so that a mask can keep an
    /// index in bounds.
    Stages(Vec<&'static [usize]>),
    /// The rows of a table, which are searched at each cell. For each input and each state,
    /// `words` entries hold a bit for each row that accepts it. After them comes each row's new
    /// state. The first input is the centre.
    Rows { inputs: &'static [usize], words: usize },
}

/// The levels of the tree that one stage reads.
struct Stage {
    first_level: usize,
    cells: usize,
    first_entry: usize,
}

impl Lookup {
    pub(super) fn new(tree: &DecisionTree) -> Parsed<Self> {
        let levels = levels(tree);
        let size = |first: usize, cells: usize| {
            levels[first].len().saturating_mul(tree.states.saturating_pow(cells as u32))
        };
        let mut stages = Vec::new();
        let (mut first, mut total) = (0, 0);
        while first < tree.inputs.len() {
            let fitting =
                (2..=tree.inputs.len() - first).take_while(|&n| size(first, n) <= STAGE_ENTRIES);
            let cells = fitting.last().unwrap_or(1);
            stages.push(Stage { first_level: first, cells, first_entry: total });
            total += size(first, cells);
            first += cells;
        }
        if total > MAX_ENTRIES {
            let [total, limit] = [total, MAX_ENTRIES].map(|count| grouped(count as u64));
            return Err(format!("the rule expands to {total} entries, and the limit is {limit}"));
        }

        let mut entries = Vec::with_capacity(total.next_power_of_two());
        for (index, &Stage { first_level, cells, .. }) in stages.iter().enumerate() {
            // The entry for each node that the stage can end at: where the next stage has that
            // node's entries, or after the last stage the new state.
            let targets: FxHashMap<NodeId, u32> = match stages.get(index + 1) {
                Some(next) => {
                    let starts =
                        (next.first_entry as u32..).step_by(tree.states.pow(next.cells as u32));
                    levels[next.first_level].iter().copied().zip(starts).collect()
                }
                None => levels[first_level + cells]
                    .iter()
                    .map(|&leaf| (leaf, DecisionTree::state(leaf).into()))
                    .collect(),
            };
            for &node in &levels[first_level] {
                let children =
                    |node| (0..tree.states).map(move |state| tree.child(node, state as u8));
                let reached = (0..cells)
                    .fold(vec![node], |nodes, _| nodes.into_iter().flat_map(children).collect());
                entries.extend(reached.iter().map(|node| targets[node]));
            }
        }
        entries.resize(total.next_power_of_two(), 0);
        let stages = stages.iter().map(|stage| &tree.inputs[stage.first_level..][..stage.cells]);
        Ok(Self { states: tree.states as u32, form: Form::Stages(stages.collect()), entries })
    }

    /// The centre's new state, given the state of each cell of the block.
    #[inline(always)]
    pub fn next(&self, state_at: impl Fn(usize) -> u8) -> u8 {
        let stages = match self.form {
            Form::Stages(ref stages) => stages,
            Form::Rows { inputs, words } => {
                return self.search(inputs, words, std::array::from_fn(state_at));
            }
        };
        let mask = self.entries.len() - 1;
        let entry = stages.iter().fold(0, |entry, cells| {
            let digits =
                cells.iter().fold(0, |sum, &at| sum * self.states + u32::from(state_at(at)));
            self.entries[(entry + digits) as usize & mask]
        });
        entry as u8
    }
}

/// The distinct nodes at each depth, down to the leaves.
fn levels(tree: &DecisionTree) -> Vec<Vec<NodeId>> {
    let mut levels = vec![vec![tree.root]];
    for depth in 0..tree.inputs.len() {
        let runs = levels[depth].iter().flat_map(|&node| tree.runs(node));
        let mut below: Vec<NodeId> = runs.map(|run| run.child).collect();
        below.sort_unstable();
        below.dedup();
        levels.push(below);
    }
    levels
}

/// Whether the tree asks of a neighbour only whether it is in state 1, as WireWorld does.
pub(super) fn sees_only_live_neighbours(tree: &DecisionTree) -> bool {
    let levels = tree.inputs.iter().zip(levels(tree)).filter(|&(&cell, _)| cell != CENTRE);
    levels.flat_map(|(_, nodes)| nodes).all(|node| {
        (2..tree.states).all(|state| tree.child(node, state as u8) == tree.child(node, 0))
    })
}
