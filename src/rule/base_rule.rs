//! What History, Super and Investigator rules share: each adds states to a two-state *base* rule,
//! and must work out what that rule says of the cells that count as alive.

use std::collections::HashMap;

use super::compass::bit_of;
use super::truth_table::TruthTable;
use super::value::Rule;

/// A state's name, and its colour as `0xRRGGBB`.
pub type StateStyle = (&'static str, u32);

/// Gathers the cells that a decision tree reads, one at each level, into a configuration of the
/// base rule.
///
/// Two partly read configurations are *equivalent* if the rule treats them alike whatever the unread
/// cells turn out to be. Each is replaced by the first that is equivalent to it, so there are few of
/// them, and the tree is quick to build.
pub struct ConfigurationReader {
    /// The index of the cell that each level reads.
    inputs: &'static [usize],
    /// For each level, and each configuration, the first that is equivalent to it after that level.
    equivalents: Vec<Vec<usize>>,
}

impl ConfigurationReader {
    pub fn new(base: &Rule, inputs: &'static [usize]) -> Self {
        let levels = (1..=inputs.len()).map(|count| first_equivalents(base, &inputs[..count]));
        Self { inputs, equivalents: levels.collect() }
    }

    /// Adds the cell of this level to the configuration of the levels before it.
    pub fn read(&self, configuration: usize, level: usize, is_alive: bool) -> usize {
        let bit = if is_alive { bit_of(self.inputs[level]) } else { 0 };
        self.equivalents[level][configuration | bit]
    }
}

/// For each configuration, the first that is equivalent to it once these cells have been read.
fn first_equivalents(base: &Rule, read_cells: &[usize]) -> Vec<usize> {
    let read_mask: usize = read_cells.iter().copied().map(bit_of).sum();
    let mut first_with_verdicts = HashMap::new();
    let first_equivalent = |configuration: usize| {
        let read = configuration & read_mask;
        let unread = (0..TruthTable::ROWS).filter(|rest| rest & read_mask == 0);
        let verdicts: Vec<bool> = unread.map(|rest| base.lives(read | rest)).collect();
        *first_with_verdicts.entry(verdicts).or_insert(read)
    };
    (0..TruthTable::ROWS).map(first_equivalent).collect()
}
