//! What History, Super and Investigator rules share: each adds states to a two-state *base* rule,
//! and is spelled as that rule with an ending.

use std::collections::HashMap;

use super::decision_tree::DecisionTree;
use super::extension::{Definition, Extension, StateRule};
use super::file::Legend;
use super::{Neighbourhood, Parsed, Rule, TruthTable, compass};
use crate::Error;

/// A state's name, and its colour as `0xRRGGBB`.
pub(super) type StateStyle = (&'static str, u32);

impl Rule {
    /// The rule with this base, this ending and these states. `tree` is called only the first time.
    pub(super) fn with_ending(
        self,
        ending: &str,
        definition: Definition,
        states: &[StateStyle],
        tree: impl FnOnce() -> DecisionTree,
    ) -> Parsed<Self> {
        if self.births_on_zero() || !self.is_plain() {
            return Err(format!(
                "{ending} follows only a two-state rule of the nearest neighbours with no birth on zero"
            ));
        }
        let base = if self == Self::default() { "Life".into() } else { self.to_string() };
        let name = format!("{base}{ending}");
        Self::intern(name.clone(), || {
            let colour = |&(_, rgb): &StateStyle| [16, 8, 0].map(|shift| (rgb >> shift) as u8);
            let legend = Legend {
                colours: states[1..].iter().map(colour).collect(),
                background: None,
                names: states.iter().map(|&(name, _)| name.into()).collect(),
            };
            let rule = StateRule::new(name, None, definition, &tree(), legend);
            rule.map(Extension::States).map_err(Error::Input)
        })
        .map_err(|error| error.to_string())
    }

    /// The centre and then the neighbours, as indices into the 3x3 block in reading order.
    pub(super) fn inputs(&self) -> &'static [usize] {
        match self.neighbourhood {
            Neighbourhood::Moore => &[4, 0, 1, 2, 3, 5, 6, 7, 8],
            Neighbourhood::Hexagonal => &[4, 0, 1, 3, 5, 7, 8],
            Neighbourhood::VonNeumann => &[4, 1, 3, 5, 7],
        }
    }
}

/// Gathers the live cells that a decision tree reads into a row of the base rule's table. Blocks that
/// the unread cells cannot tell apart are made equal, which keeps the tree quick to build.
pub(super) struct BlockReader {
    inputs: &'static [usize],
    /// For each level of the tree, and each block, the first block that is equivalent to it.
    equivalents: Vec<Vec<usize>>,
}

impl BlockReader {
    pub fn new(base: &Rule, inputs: &'static [usize]) -> Self {
        let levels = (1..=inputs.len()).map(|count| equivalent_blocks(base, &inputs[..count]));
        Self { inputs, equivalents: levels.collect() }
    }

    /// The block once the cell of this level has been read.
    pub fn read(&self, block: usize, level: usize, is_alive: bool) -> usize {
        let bit = if is_alive { compass::NW >> self.inputs[level] } else { 0 };
        self.equivalents[level][block | bit]
    }
}

/// For each block, the first that has the same verdicts whatever the unread cells are.
fn equivalent_blocks(base: &Rule, read: &[usize]) -> Vec<usize> {
    let mask: usize = read.iter().map(|at| compass::NW >> at).sum();
    let mut first = HashMap::new();
    let equivalent = |block: usize| {
        let unread = (0..TruthTable::ROWS).filter(|rest| rest & mask == 0);
        let verdicts: Vec<bool> = unread.map(|rest| base.lives(block & mask | rest)).collect();
        *first.entry(verdicts).or_insert(block & mask)
    };
    (0..TruthTable::ROWS).map(equivalent).collect()
}
