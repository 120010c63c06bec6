//! A rule of many states as one array, which the engines index.
//!
//! Usually the array is a flattened decision tree. Several levels of the tree make one *stage*, as
//! long as the stage's entries still fit a processor's cache. Langton's loops, with 8 states and 5
//! cells, take a single stage.

use rustc_hash::FxHashMap;

use super::decision_tree::{DecisionTree, NodeId};
use super::parsed::Parsed;
use crate::util::format::grouped;

/// A stage reads another cell only while it has no more entries than this.
const STAGE_ENTRIES: usize = 1 << 16;

/// The most entries of all stages, which take 64 MiB.
const MAX_ENTRIES: usize = 1 << 24;

/// In [`Form::Rows`], an entry has a bit for each of this many rows.
pub(super) const ROWS_IN_A_WORD: usize = u32::BITS as usize;

/// A rule's new state for every configuration. Cells are named by their
/// [indices](super::compass::index).
#[derive(Debug)]
pub struct Lookup {
    pub states: u32,
    /// How to read the entries.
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
struct LookupStage {
    first_level: usize,
    /// How many levels it reads, each of which is one cell.
    cells: usize,
    first_entry: usize,
    /// The entries for each node of its first level: one for each way to choose its cells' states.
    entries_per_node: usize,
}

impl Lookup {
    pub(super) fn new(states: usize, form: Form, entries: Vec<u32>) -> Self {
        Self { states: states as u32, form, entries }
    }

    /// Fails if it would have too many entries.
    pub(super) fn of_tree(tree: &DecisionTree) -> Parsed<Self> {
        let levels = tree.levels();
        let (stages, total) = plan_stages(tree, &levels);
        if total > MAX_ENTRIES {
            let [total, limit] = [total, MAX_ENTRIES].map(|count| grouped(count as u64));
            return Err(format!("the rule expands to {total} entries, and the limit is {limit}"));
        }

        let mut entries = Vec::with_capacity(total.next_power_of_two());
        for (index, stage) in stages.iter().enumerate() {
            // The entry for each node that the stage can end at: where the next stage has that
            // node's entries, or after the last stage the new state.
            let ends = levels[stage.first_level + stage.cells].iter().copied();
            let entry_of: FxHashMap<NodeId, u32> = match stages.get(index + 1) {
                Some(next) => {
                    ends.zip((next.first_entry as u32..).step_by(next.entries_per_node)).collect()
                }
                None => ends.map(|leaf| (leaf, DecisionTree::state(leaf).into())).collect(),
            };
            for &node in &levels[stage.first_level] {
                entries
                    .extend(descendants(tree, node, stage.cells).iter().map(|end| entry_of[end]));
            }
        }
        entries.resize(total.next_power_of_two(), 0);
        let cells = stages.iter().map(|stage| &tree.inputs[stage.first_level..][..stage.cells]);
        Ok(Self::new(tree.states, Form::Stages(cells.collect()), entries))
    }

    /// The centre's new state, given the state of the cell at each index.
    #[inline(always)]
    pub fn next(&self, state_at: impl Fn(usize) -> u8) -> u8 {
        let stages = match self.form {
            Form::Stages(ref stages) => stages,
            Form::Rows { inputs, words } => {
                return self.search_rows(inputs, words, std::array::from_fn(state_at));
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

    /// The new state of the first row that accepts every cell. If none does, the centre is unchanged.
    fn search_rows(&self, inputs: &[usize], words: usize, configuration: [u8; 9]) -> u8 {
        let states = self.states as usize;
        let accepting = |input: usize, word| {
            let state = usize::from(configuration[inputs[input]]);
            self.entries[(input * states + state) * words + word]
        };
        let first_row = (0..words).filter(|&word| accepting(0, word) != 0).find_map(|word| {
            let rows = (0..inputs.len()).fold(!0, |rows, input| rows & accepting(input, word));
            (rows != 0).then(|| ROWS_IN_A_WORD * word + rows.trailing_zeros() as usize)
        });
        match first_row {
            Some(row) => self.entries[inputs.len() * states * words + row] as u8,
            None => configuration[inputs[0]],
        }
    }
}

/// Cuts a tree's levels into stages, each as long as fits. Also returns the entries of all of them.
fn plan_stages(tree: &DecisionTree, levels: &[Vec<NodeId>]) -> (Vec<LookupStage>, usize) {
    let entries_per_node = |cells: usize| tree.states.saturating_pow(cells as u32);
    let mut stages = Vec::new();
    let mut first_level = 0;
    let mut total = 0;
    while first_level < tree.inputs.len() {
        let entries = |cells| levels[first_level].len().saturating_mul(entries_per_node(cells));
        let longer = 2..=tree.inputs.len() - first_level;
        let cells = longer.take_while(|&cells| entries(cells) <= STAGE_ENTRIES).last().unwrap_or(1);
        let entries_per_node = entries_per_node(cells);
        stages.push(LookupStage { first_level, cells, first_entry: total, entries_per_node });
        total += entries(cells);
        first_level += cells;
    }
    (stages, total)
}

/// The node that each choice of states leads to, so many levels below `node`. The first level's
/// state varies slowest.
fn descendants(tree: &DecisionTree, node: NodeId, levels: usize) -> Vec<NodeId> {
    let children = |node| (0..tree.states).map(move |state| tree.child(node, state as u8));
    let mut nodes = vec![node];
    for _ in 0..levels {
        nodes = nodes.into_iter().flat_map(children).collect();
    }
    nodes
}
