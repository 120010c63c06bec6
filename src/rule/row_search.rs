//! A table whose decision tree would be too large, as a list of rows that is searched at each cell.
//!
//! A row is a transition with its variables bound and its neighbours in one order. For each cell and
//! state there is a bit for each row that accepts it. The first row with all its bits set applies.

use std::collections::BTreeSet;

use super::file::{Symmetry, TransitionTable};
use super::lookup::{Form, Lookup};

/// The most rows. A shader's loops may not run much longer than a search of these takes.
pub const MAX_ROWS: usize = 1 << 13;

/// The set of states that each cell must be in, and the new state.
type Row = (Vec<u32>, u8);

impl Lookup {
    /// `None` if the table has more than [`MAX_ROWS`].
    pub(super) fn of_rows(table: &TransitionTable) -> Option<Self> {
        let rows = rows(table)?;
        let words = rows.len().div_ceil(32).max(1);
        let mut entries = vec![0; table.inputs.len() * table.states * words];
        for (row, (sets, _)) in rows.iter().enumerate() {
            for (input, &set) in sets.iter().enumerate() {
                for &state in &table.sets[set as usize] {
                    entries[(input * table.states + usize::from(state)) * words + row / 32] |=
                        1 << (row % 32);
                }
            }
        }
        entries.extend(rows.iter().map(|&(_, state)| u32::from(state)));
        Some(Self {
            states: table.states as u32,
            form: Form::Rows { inputs: table.inputs, words },
            entries,
        })
    }

    pub(super) fn search(&self, inputs: &[usize], words: usize, block: [u8; 9]) -> u8 {
        let states = self.states as usize;
        let bits = |input: usize, word| {
            self.entries[(input * states + usize::from(block[inputs[input]])) * words + word]
        };
        let first = (0..words).filter(|&word| bits(0, word) != 0).find_map(|word| {
            let rows = (0..inputs.len()).fold(!0, |rows, input| rows & bits(input, word));
            (rows != 0).then(|| 32 * word + rows.trailing_zeros() as usize)
        });
        first
            .map_or(block[inputs[0]], |row| self.entries[inputs.len() * states * words + row] as u8)
    }
}

fn rows(table: &TransitionTable) -> Option<Vec<Row>> {
    let mut rows = Vec::new();
    for transition in &table.transitions {
        for number in 0..table.assignments(transition) as usize {
            let values = table.assignment(transition, number);
            let sets: Vec<u32> = transition.inputs.iter().map(|field| field.set(&values)).collect();
            let output = table.sets[transition.output.set(&values) as usize][0];
            for neighbours in orders(&sets[1..], table.symmetry) {
                rows.push(([&sets[..1], &neighbours].concat(), output));
            }
            if rows.len() > MAX_ROWS {
                return None;
            }
        }
    }
    Some(rows)
}

/// The distinct orders of the neighbours that a symmetry gives.
fn orders(neighbours: &[u32], symmetry: Symmetry) -> BTreeSet<Vec<u32>> {
    let count = neighbours.len();
    match symmetry {
        Symmetry::Turns { turns, mirrored } => {
            let directions = [1, count - 1].into_iter().take(1 + usize::from(mirrored));
            let turned = |direction: usize, turn| {
                (0..count).map(|at| neighbours[(direction * at + turn) % count]).collect()
            };
            directions
                .flat_map(|direction| {
                    (0..count).step_by(count / turns).map(move |turn| turned(direction, turn))
                })
                .collect()
        }
        Symmetry::Permute => {
            neighbours.iter().fold(BTreeSet::from([Vec::new()]), |shorter, &set| {
                let inserted = |order: &Vec<u32>, at| [&order[..at], &[set], &order[at..]].concat();
                shorter
                    .iter()
                    .flat_map(|order| (0..=order.len()).map(move |at| inserted(order, at)))
                    .collect()
            })
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rule::Definition;
    use crate::testing;

    #[test]
    fn a_search_gives_what_the_tree_gives() {
        let mut searched = 0;
        for seed in 0..40 {
            let (rule, mut random) =
                (testing::table_rule(seed).state_rule().unwrap(), fastrand::Rng::with_seed(seed));
            let Definition::Table(table) = &rule.definition else { panic!("it is a table") };
            let Some(rows) = Lookup::of_rows(table) else { continue };
            for _ in 0..2000 {
                let block = [(); 9].map(|()| random.usize(..table.states.min(6)) as u8);
                assert_eq!(
                    rows.next(|at| block[at]),
                    rule.lookup.next(|at| block[at]),
                    "{seed}: {block:?}"
                );
            }
            searched += 1;
        }
        assert!(searched > 25);
    }
}
