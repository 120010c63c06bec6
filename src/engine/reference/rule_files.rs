//! A cell's next state under a rule table or a rule tree, as its file has it.

use std::slice;

use super::configuration::StateConfiguration;
use crate::rule::file::{RuleTree, TableSymmetry, Transition, TransitionField, TransitionTable};

/// Walks down from the root, and at each node takes the branch for one cell's state. The last
/// branch is the new state.
pub fn next_by_tree(tree: &RuleTree, cells: StateConfiguration) -> u8 {
    let root = tree.levels.len() - 1;
    let branch = |node: usize, &at: &usize| {
        tree.entries[node * tree.states + usize::from(cells.0[at])] as usize
    };
    tree.inputs.iter().fold(root, branch) as u8
}

/// The first transition that applies gives the new state. If none applies, the cell stays as it is.
pub fn next_by_table(table: &TransitionTable, cells: StateConfiguration) -> u8 {
    let inputs = Vec::from_iter(table.inputs.iter().map(|&at| cells.0[at]));
    let output = table.transitions.iter().find_map(|transition| apply(table, transition, &inputs));
    output.unwrap_or(cells.centre())
}

/// The new state, if a transition applies. `cells` has the centre and then its neighbours, in the
/// order of the transition's fields.
///
/// A *bound* variable stands for the same state wherever it occurs in the transition. So every way
/// of giving states to those variables is tried in turn.
fn apply(table: &TransitionTable, transition: &Transition, cells: &[u8]) -> Option<u8> {
    let set = |index: u32| &table.sets[index as usize];
    let (centre, neighbours) = cells.split_first()?;
    if matches!(transition.inputs[0], TransitionField::OneOf(index) if !set(index).contains(centre))
    {
        return None;
    }
    // A variable can match only as a state that one of the cells has.
    let present = |&index: &u32| {
        Vec::from_iter(set(index).iter().copied().filter(|state| cells.contains(state)))
    };
    let choices = Vec::from_iter(transition.bound.iter().map(present));
    let assignments = choices.iter().map(Vec::len).product();
    (0..assignments).find_map(|number| {
        let values = assignment(&choices, number);
        let allowed = |field: &TransitionField| match *field {
            TransitionField::OneOf(index) => &set(index)[..],
            TransitionField::Bound(variable) => slice::from_ref(&values[usize::from(variable)]),
        };
        let fields = Vec::from_iter(transition.inputs.iter().map(allowed));
        let applies = fields[0].contains(centre)
            && neighbours_match(table.symmetry, &fields[1..], neighbours);
        applies.then(|| allowed(&transition.output)[0])
    })
}

/// One of the ways of picking a state from each variable's choices. As `number` counts up, the
/// first variable varies fastest.
fn assignment(choices: &[Vec<u8>], mut number: usize) -> Vec<u8> {
    let mut values = Vec::new();
    for states in choices {
        values.push(states[number % states.len()]);
        number /= states.len();
    }
    values
}

/// Whether each field allows its neighbour's state, in some order of the neighbours that the
/// symmetry permits.
fn neighbours_match(symmetry: TableSymmetry, fields: &[&[u8]], neighbours: &[u8]) -> bool {
    let TableSymmetry::Turns { turns, mirrored } = symmetry else {
        return match_in_any_order(fields, neighbours);
    };
    let matches_in_some_turn = |mut turned: Vec<u8>| {
        (0..turns).any(|_| {
            turned.rotate_left(neighbours.len() / turns);
            fields.iter().zip(&turned).all(|(allowed, state)| allowed.contains(state))
        })
    };
    let mut mirror_image = neighbours.to_vec();
    mirror_image[1..].reverse();
    matches_in_some_turn(neighbours.to_vec()) || (mirrored && matches_in_some_turn(mirror_image))
}

/// Whether each field can be given a neighbour of its own. By Hall's marriage theorem, it can if
/// every group of fields accepts, between them, at least as many neighbours as the group has
/// fields.
fn match_in_any_order(fields: &[&[u8]], neighbours: &[u8]) -> bool {
    // A set of neighbours, or a group of fields, is a bit for each.
    let neighbours_accepted = |allowed: &&[u8]| {
        neighbours.iter().fold(0u32, |set, state| 2 * set + u32::from(allowed.contains(state)))
    };
    let accepted_by_field = Vec::from_iter(fields.iter().map(neighbours_accepted));
    (1..1u32 << fields.len()).all(|group| {
        let members = (0..fields.len()).filter(|field| group >> field & 1 == 1);
        let accepted = members.fold(0, |set, field| set | accepted_by_field[field]);
        accepted.count_ones() >= group.count_ones()
    })
}
