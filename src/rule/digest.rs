//! A number that stands for what a rule table does, whatever its name, comments and colours.
//!
//! A sweep's file stores it, so it must be the same in every release.

use std::collections::HashMap;

use super::decision_tree::{DecisionTree, NodeId};
use super::lookup::Lookup;
use crate::util::split_mix::mix;

/// The digest of a tree. Two tables of one neighbourhood that give every cell the same new state
/// have the same tree, however their transitions are written.
pub fn of_tree(tree: &DecisionTree) -> u64 {
    let inputs = tree.inputs.iter().map(|&cell| cell as u64);
    let root = of_node(tree, tree.root, 0, &mut HashMap::new());
    combine(inputs.chain([root]))
}

/// The digest of the subtree at a node, which is `depth` levels below the root.
fn of_node(
    tree: &DecisionTree,
    node: NodeId,
    depth: usize,
    known: &mut HashMap<NodeId, u64>,
) -> u64 {
    if depth == tree.inputs.len() {
        return DecisionTree::state(node).into();
    }
    if let Some(&digest) = known.get(&node) {
        return digest;
    }
    let numbers = tree.runs(node).iter().flat_map(|run| {
        let child = of_node(tree, run.child, depth + 1, known);
        [run.last.into(), child]
    });
    let digest = combine(numbers);
    known.insert(node, digest);
    digest
}

/// The digest of a table that is too large for a tree. It also depends on the order of the rows.
pub fn of_rows(inputs: &[usize], rows: &Lookup) -> u64 {
    let inputs = inputs.iter().map(|&cell| cell as u64);
    combine(inputs.chain(rows.entries.iter().map(|&entry| entry.into())))
}

/// Hashes a list of numbers.
fn combine(numbers: impl Iterator<Item = u64>) -> u64 {
    numbers.fold(0, |digest, number| mix(digest ^ number))
}
