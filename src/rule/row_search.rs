//! A table whose decision tree would be too large, as a list of rows that is searched at each cell.
//!
//! A row is a transition with its variables bound and its neighbours in one order. For each cell and
//! state there is a bit for each row that accepts it. The first row with all its bits set applies.

use std::collections::BTreeSet;

use super::file::transitions::{TableSymmetry, TransitionTable};
use super::lookup::{Form, Lookup, ROWS_IN_A_WORD};

/// The most rows. A shader's loops may not run much longer than a search of these takes.
pub const MAX_ROWS: usize = 1 << 13;

struct TableRow {
    /// For each input, the states that it may be in, as an index into [`TransitionTable::sets`].
    sets: Vec<u32>,
    new_state: u8,
}

/// `None` if the table has more than [`MAX_ROWS`].
pub fn lookup_of(table: &TransitionTable) -> Option<Lookup> {
    let rows = rows(table)?;
    let words = rows.len().div_ceil(ROWS_IN_A_WORD).max(1);
    let mut entries = vec![0; table.inputs.len() * table.states * words];
    for (number, row) in rows.iter().enumerate() {
        let (word, bit) = (number / ROWS_IN_A_WORD, number % ROWS_IN_A_WORD);
        for (input, &set) in row.sets.iter().enumerate() {
            for &state in &table.sets[set as usize] {
                entries[(input * table.states + usize::from(state)) * words + word] |= 1 << bit;
            }
        }
    }
    entries.extend(rows.iter().map(|row| u32::from(row.new_state)));
    Some(Lookup::new(table.states, Form::Rows { inputs: table.inputs, words }, entries))
}

fn rows(table: &TransitionTable) -> Option<Vec<TableRow>> {
    let mut rows = Vec::new();
    for transition in &table.transitions {
        for number in 0..table.assignments(transition) as usize {
            let values = table.assignment(transition, number);
            let sets: Vec<u32> = transition.inputs.iter().map(|field| field.set(&values)).collect();
            let (centre, neighbours) = sets.split_at(1);
            let new_state = table.sets[transition.output.set(&values) as usize][0];
            for neighbours in orders(neighbours, table.symmetry) {
                rows.push(TableRow { sets: [centre, &neighbours].concat(), new_state });
            }
            if rows.len() > MAX_ROWS {
                return None;
            }
        }
    }
    Some(rows)
}

/// The distinct orders of the neighbours that a symmetry gives.
fn orders(neighbours: &[u32], symmetry: TableSymmetry) -> BTreeSet<Vec<u32>> {
    match symmetry {
        TableSymmetry::Turns { turns, mirrored } => {
            TableSymmetry::turned_orders(neighbours.len(), turns, mirrored)
                .map(|order| order.map(|at| neighbours[at]).collect())
                .collect()
        }
        TableSymmetry::Permute => permutations(neighbours),
    }
}

/// Inserts each item in turn at every place in every order of those before it.
fn permutations(items: &[u32]) -> BTreeSet<Vec<u32>> {
    let mut orders = BTreeSet::from([Vec::new()]);
    for &item in items {
        let mut longer = BTreeSet::new();
        for order in &orders {
            longer
                .extend((0..=order.len()).map(|at| [&order[..at], &[item], &order[at..]].concat()));
        }
        orders = longer;
    }
    orders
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
            let rule = testing::table_rule(seed).state_rule().unwrap();
            let Definition::Table(table) = &rule.definition else { panic!("it is a table") };
            let Some(rows) = lookup_of(table) else { continue };
            let mut random = fastrand::Rng::with_seed(seed);
            for _ in 0..2000 {
                let states = [(); 9].map(|()| random.usize(..table.states.min(6)) as u8);
                assert_eq!(
                    rows.next(|at| states[at]),
                    rule.lookup.next(|at| states[at]),
                    "{seed}: {states:?}"
                );
            }
            searched += 1;
        }
        assert!(searched > 25);
    }
}
