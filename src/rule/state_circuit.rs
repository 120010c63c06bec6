//! Compiles a small rule table to a circuit.
//!
//! This works where a neighbour matters only by being in state 1, as in WireWorld. For each state of
//! the centre, each bit of the next cell is then a *condition* on the live neighbours. The circuit
//! computes each distinct condition once, and the centre's state chooses among them.

use super::circuit::{Builder, Circuit, Node, View, Wire};
use super::compass::{CENTRE, bit_of, index};
use super::decision_tree::DecisionTree;
use super::lookup::Lookup;
use super::neighbourhood::Neighbourhood;
use super::synthesis::Goal;
use super::table_logic::{self, ByTotal};
use super::truth_table::TruthTable;
use crate::grid::Cell;

/// Past these limits a lookup is faster than a circuit.
const MAX_STATES: u32 = 16;
const MAX_CONDITIONS: usize = 8;

/// A rule table as conditions on the live cells of a configuration.
pub struct Conditions {
    /// The distinct conditions that are not constant. Each is false when no neighbour is alive.
    tables: Vec<TruthTable>,
    /// By the layer of the next cell, and then by the state of the centre.
    bits: Vec<Vec<NextBit>>,
}

/// One bit of the next cell, for one state of the centre.
struct NextBit {
    /// Its value when no neighbour is alive.
    when_alone: bool,
    /// The index of the condition under which it has the other value.
    flipped_by: Option<usize>,
}

impl Conditions {
    /// `None` if the rule is past the limits, or tells neighbours apart by more than being alive.
    /// `lookup` must be made from `tree`.
    pub fn of(tree: &DecisionTree, lookup: &Lookup) -> Option<Self> {
        if lookup.states > MAX_STATES || !sees_only_live_neighbours(tree) {
            return None;
        }
        let last_state = (lookup.states - 1) as u8;
        let highest_layer = (0..8).rfind(|&layer| Cell::from_state(last_state).in_layer(layer))?;
        let mut conditions = Self { tables: Vec::new(), bits: Vec::new() };
        for layer in 0..=highest_layer {
            let bits = (0..=last_state).map(|centre| conditions.add_bit(lookup, layer, centre));
            let bits = bits.collect();
            conditions.bits.push(bits);
        }
        (conditions.tables.len() <= MAX_CONDITIONS).then_some(conditions)
    }

    /// Works out one bit of the next cell, and adds its condition if that is new.
    fn add_bit(&mut self, lookup: &Lookup, layer: usize, centre: u8) -> NextBit {
        let next_bit = |configuration: usize| {
            let state_at = |at| match at {
                index::CENTRE => centre,
                _ => u8::from(configuration & bit_of(at) != 0),
            };
            Cell::from_state(lookup.next(state_at)).in_layer(layer)
        };
        let when_alone = next_bit(0);
        let flips = TruthTable::from_fn(|configuration| next_bit(configuration) != when_alone);
        if !flips.is_zero() && !self.tables.contains(&flips) {
            self.tables.push(flips);
        }
        NextBit { when_alone, flipped_by: self.tables.iter().position(|&known| known == flips) }
    }

    /// One attempt at a small circuit.
    pub fn circuit(&self, neighbourhood: Neighbourhood, seed: u64) -> Circuit {
        let builder = Builder::default();
        // A circuit has one view, so sums are of use only if they decide every condition.
        let by_totals: Option<Vec<ByTotal>> =
            self.tables.iter().map(|&table| table_logic::by_total(table)).collect();
        let wire_of = |condition: usize| match &by_totals {
            Some(by_totals) => {
                let by_total = self.where_used(condition, by_totals[condition]);
                table_logic::from_sums(&builder, &by_total, seed)
            }
            None => table_logic::from_cells(&builder, self.goal(condition), neighbourhood, seed),
        };
        let conditions: Vec<Wire> = (0..self.tables.len()).map(wire_of).collect();

        let constant = |value| builder.wire(Node::Constant(value));
        let mut outputs = Vec::new();
        for bits in &self.bits {
            let mut output = constant(false);
            for (state, next) in (0..).zip(bits) {
                let when_alone = constant(next.when_alone);
                let bit = when_alone ^ next.flipped_by.map_or(constant(false), |at| conditions[at]);
                output = output | self.is_in_state(&builder, state) & bit;
            }
            outputs.push(output);
        }
        builder.finish(if by_totals.is_some() { View::Sums } else { View::Cells }, &outputs)
    }

    /// Whether a condition is used by a centre in state 1, or by a centre in any other state. Most
    /// are used by only one of the two, and the search is then free to choose the other's rows.
    fn is_used(&self, condition: usize, centre_is_alive: bool) -> bool {
        let mut bits = self.bits.iter().flat_map(|bits| bits.iter().enumerate());
        bits.any(|(state, bit)| {
            (state == 1) == centre_is_alive && bit.flipped_by == Some(condition)
        })
    }

    /// A condition by totals, with no value for a centre that does not use it.
    fn where_used(&self, condition: usize, mut by_total: ByTotal) -> ByTotal {
        for centre_is_alive in [false, true] {
            if !self.is_used(condition, centre_is_alive) {
                by_total[usize::from(centre_is_alive)].fill(None);
            }
        }
        by_total
    }

    /// A condition as a goal, on only the configurations whose centre uses it.
    fn goal(&self, condition: usize) -> Goal {
        let used = TruthTable::from_fn(|configuration| {
            self.is_used(condition, configuration & CENTRE != 0)
        });
        Goal { on: self.tables[condition] & used, off: !self.tables[condition] & used }
    }

    /// Whether the centre is in this state. Only as many layers are tested as tell it from the
    /// rule's other states, and those in which it has a bit come first.
    fn is_in_state<'a>(&self, builder: &'a Builder, state: u8) -> Wire<'a> {
        let cell = Cell::from_state(state);
        let states = 0..self.bits[0].len() as u8;
        let mut still_possible: Vec<Cell> =
            states.filter(|&other| other != state).map(Cell::from_state).collect();
        let mut layers: Vec<usize> = (0..self.bits.len()).collect();
        layers.sort_by_key(|&layer| !cell.in_layer(layer));

        let mut matches = builder.wire(Node::Constant(true));
        for layer in layers {
            let possible_before = still_possible.len();
            still_possible.retain(|other| other.in_layer(layer) == cell.in_layer(layer));
            let bit = builder.wire(Node::Layer(layer));
            if still_possible.len() < possible_before {
                matches = matches & if cell.in_layer(layer) { bit } else { !bit };
            }
        }
        matches
    }
}

/// Whether the tree asks of a neighbour only whether it is in state 1.
fn sees_only_live_neighbours(tree: &DecisionTree) -> bool {
    let levels = tree.inputs.iter().zip(tree.levels());
    let mut neighbours_nodes =
        levels.filter(|&(&cell, _)| cell != index::CENTRE).flat_map(|(_, nodes)| nodes);
    neighbours_nodes.all(|node| {
        (2..tree.states).all(|state| tree.child(node, state as u8) == tree.child(node, 0))
    })
}
