//! The new state under a rule table, a rule tree, or a History, Super or Investigator rule, from its
//! definition.

use crate::rule::file::{RuleTree, TableSymmetry, Transition, TransitionField, TransitionTable};
use crate::rule::{Definition, Rule};

/// The states of 3x3 cells in reading order.
pub type Block = [u8; 9];

pub fn next(definition: &Definition, block: Block) -> u8 {
    match definition {
        Definition::Table(table) => {
            let cells = Vec::from_iter(table.inputs.iter().map(|&at| block[at]));
            let mut outputs =
                table.transitions.iter().filter_map(|line| output(table, line, &cells));
            outputs.next().unwrap_or(block[4])
        }
        Definition::Tree(tree) => descend(tree, block),
        Definition::History(base) => Marked::new(base, block).next_in_history(),
        Definition::Super(base) => Marked::new(base, block).next_in_super(),
        Definition::Investigator(base) => next_in_investigator(base, block),
    }
}

fn descend(tree: &RuleTree, block: Block) -> u8 {
    let child = |node: usize, &at: &usize| {
        tree.entries[node * tree.states + usize::from(block[at])] as usize
    };
    tree.inputs.iter().fold(tree.levels.len() - 1, child) as u8
}

/// The new state, if this transition applies to a centre and its neighbours.
fn output(table: &TransitionTable, transition: &Transition, cells: &[u8]) -> Option<u8> {
    let set = |index: u32| &table.sets[index as usize];
    if matches!(transition.inputs[0], TransitionField::OneOf(index) if !set(index).contains(&cells[0]))
    {
        return None;
    }
    let choices = transition.bound.iter().map(|&index| {
        Vec::from_iter(set(index).iter().copied().filter(|state| cells.contains(state)))
    });
    let choices: Vec<_> = choices.collect();
    (0..choices.iter().map(Vec::len).product()).find_map(|mut assignment: usize| {
        let mut values = Vec::new();
        for states in &choices {
            values.push(states[assignment % states.len()]);
            assignment /= states.len();
        }
        let allowed = |field: &TransitionField| match *field {
            TransitionField::OneOf(index) => &set(index)[..],
            TransitionField::Bound(variable) => {
                std::slice::from_ref(&values[usize::from(variable)])
            }
        };
        let wanted = Vec::from_iter(transition.inputs.iter().map(allowed));
        let matches = wanted[0].contains(&cells[0])
            && neighbours_match(table.symmetry, &wanted[1..], &cells[1..]);
        matches.then(|| allowed(&transition.output)[0])
    })
}

fn neighbours_match(symmetry: TableSymmetry, wanted: &[&[u8]], neighbours: &[u8]) -> bool {
    let TableSymmetry::Turns { turns, mirrored } = symmetry else {
        return match_in_any_order(wanted, neighbours);
    };
    let matches_turned = |mut list: Vec<u8>| {
        (0..turns).any(|_| {
            list.rotate_left(neighbours.len() / turns);
            wanted.iter().zip(&list).all(|(states, state)| states.contains(state))
        })
    };
    let mut mirror_image = neighbours.to_vec();
    mirror_image[1..].reverse();
    matches_turned(neighbours.to_vec()) || mirrored && matches_turned(mirror_image)
}

/// By Hall's theorem, each field can have a neighbour of its own if every group of fields accepts at
/// least as many neighbours as it has fields.
fn match_in_any_order(wanted: &[&[u8]], neighbours: &[u8]) -> bool {
    let accepted = |states: &&[u8]| {
        neighbours.iter().fold(0u32, |bits, state| 2 * bits + u32::from(states.contains(state)))
    };
    let accepted = Vec::from_iter(wanted.iter().map(accepted));
    (1..1u32 << wanted.len()).all(|group| {
        let members = (0..wanted.len()).filter(|field| group >> field & 1 == 1);
        members.fold(0, |bits, field| bits | accepted[field]).count_ones() >= group.count_ones()
    })
}

/// The states of the cells that are neighbours under a two-state rule.
fn neighbours(base: &Rule, block: Block) -> Vec<u8> {
    (0..9).filter(|at| base.neighbours(256 >> at) == 1).map(|at| block[at]).collect()
}

/// Only states 0 and 1 evolve. The others stay or blink, and act on those.
fn next_in_investigator(base: &Rule, block: Block) -> u8 {
    let neighbours = neighbours(base, block);
    let is_beside = |states: &[u8]| neighbours.iter().any(|state| states.contains(state));
    let counts_as_alive = |state: u8| match state {
        1 | 2 | 4 | 6 | 8 | 10 | 12 | 15 | 16 => true,
        17 | 19 => block[4] == 0,
        18 | 20 => block[4] == 1,
        _ => false,
    };
    match block[4] {
        1 if is_beside(&[2, 3, 6, 7, 14, 16]) => 0,
        0 if is_beside(&[8, 9, 12, 13, 14]) => 1,
        0 if is_beside(&[15, 16]) && !is_beside(&[1]) => 0,
        0 | 1 => {
            let alive =
                block.iter().fold(0, |bits, &state| 2 * bits + usize::from(counts_as_alive(state)));
            base.lives(alive).into()
        }
        state @ (6 | 10 | 12 | 19) => state + 1,
        state @ (7 | 11 | 13 | 20) => state - 1,
        state => state,
    }
}

/// A cell of a History or Super rule, in which the odd states are alive.
struct Marked {
    state: u8,
    /// Whether the two-state rule has it alive next.
    lives: bool,
    neighbours: Vec<u8>,
}

impl Marked {
    fn new(base: &Rule, block: Block) -> Self {
        let alive = block.iter().fold(0, |bits, state| 2 * bits + usize::from(state % 2));
        Self { state: block[4], lives: base.lives(alive), neighbours: neighbours(base, block) }
    }

    fn is_beside(&self, state: u8) -> bool {
        self.neighbours.contains(&state)
    }

    /// Golly's states: 1 is alive and 2 has been; 3 and 5 are marked and alive, and 4 is marked and
    /// dead; 6 is a boundary, which kills its neighbours.
    fn next_in_history(&self) -> u8 {
        let survives = self.lives && !self.is_beside(6);
        match self.state {
            1 if !survives => 2,
            3 | 5 if !survives => 4,
            0 | 2 if self.lives => 1,
            4 if self.lives => 3,
            state => state,
        }
    }

    fn next_in_super(&self) -> u8 {
        let mut alive =
            Vec::from_iter(self.neighbours.iter().copied().filter(|state| state % 2 == 1));
        alive.sort_unstable();
        alive.dedup();
        let is_dying = self.state % 2 == 1 && (!self.lives || self.is_beside(6));
        match self.state {
            7 | 8 | 13.. if self.is_beside(6) => 0,
            13.. if is_dying => 0,
            5 if is_dying => 4,
            state if is_dying => state + 1,
            state if state == 6 || state % 2 == 1 => state,
            4 | 8 if self.lives => self.state - 1,
            _ if self.lives => match alive[..] {
                [state @ 9..=25] | [3, state @ 13..=25] | [7, state @ (9 | 11)] => state,
                [_, ..] if alive.iter().all(|&state| state == 7 || state >= 13) => 13,
                _ => 1,
            },
            14 => 0,
            16 if !alive.is_empty() || self.is_beside(14) => 14,
            18 if self.is_beside(22) => 22,
            20 if self.is_beside(18) => 18,
            22 if self.is_beside(20) => 20,
            24 if !alive.is_empty() || self.is_beside(14) || self.is_beside(18) => 18,
            state => state,
        }
    }
}
