//! Compiles a small rule table to a circuit.
//!
//! This works where a neighbour matters only by being in state 1, as in WireWorld. Each bit of the
//! next cell is then, for each state of the centre, a condition on the live neighbours.

use super::circuit::{Builder, Circuit, Node, View, Wire};
use super::compass::{CENTRE, NW};
use super::compile::{self, ByTotal};
use super::synthesis::Goal;
use super::{Lookup, Neighbourhood, TruthTable, lookup};
use crate::grid::Cell;

/// Past these limits a lookup is the faster.
const MAX_STATES: u32 = 16;
const MAX_CONDITIONS: usize = 8;

/// A rule table as conditions on the live cells of the 3x3 block.
pub(super) struct Conditions {
    /// The distinct conditions that are not constant. Each is false in an empty block.
    tables: Vec<TruthTable>,
    /// By the plane of the next cell, and then by the state of the centre.
    bits: Vec<Vec<NextBit>>,
}

/// One bit of the next cell, for one state of the centre.
struct NextBit {
    /// Its value when no neighbour is alive.
    in_empty_block: bool,
    /// The index of the condition under which it has the other value.
    flipped_by: Option<usize>,
}

impl Conditions {
    /// `None` if the rule is past the limits.
    pub fn of(lookup: &Lookup) -> Option<Self> {
        if lookup.states > MAX_STATES {
            return None;
        }
        let last = Cell::from_state((lookup.states - 1) as u8);
        let layers = (0..8).rfind(|&plane| last.in_layer(plane))? + 1;
        let mut tables = Vec::new();
        let mut bit = |plane: usize, centre: u8| {
            let next = |block: usize| {
                let state_at =
                    |at| if at == lookup::CENTRE { centre } else { (block & NW >> at != 0).into() };
                Cell::from_state(lookup.next(state_at)).in_layer(plane)
            };
            let table = TruthTable::from_fn(|block| next(block) != next(0));
            if !table.is_zero() && !tables.contains(&table) {
                tables.push(table);
            }
            let flipped_by = tables.iter().position(|&known| known == table);
            NextBit { in_empty_block: next(0), flipped_by }
        };
        let bits = (0..layers)
            .map(|plane| (0..lookup.states).map(|centre| bit(plane, centre as u8)).collect())
            .collect();
        (tables.len() <= MAX_CONDITIONS).then_some(Self { tables, bits })
    }

    /// One attempt at a small circuit.
    pub fn circuit(&self, neighbourhood: Neighbourhood, seed: u64) -> Circuit {
        let builder = Builder::default();
        let by_totals: Option<Vec<ByTotal>> =
            self.tables.iter().map(|&table| compile::by_total(table)).collect();
        let condition = |index: usize| match &by_totals {
            Some(by_totals) => {
                let mut by_total = by_totals[index];
                // Most conditions matter only to a live centre, or only to the others.
                for alive in [false, true].into_iter().filter(|&alive| !self.concerns(index, alive))
                {
                    by_total[usize::from(alive)] = [None; 10];
                }
                compile::from_sums(&builder, &by_total, seed)
            }
            None => {
                let rows = TruthTable::from_fn(|block| self.concerns(index, block & CENTRE != 0));
                let goal = Goal { on: self.tables[index] & rows, off: !self.tables[index] & rows };
                compile::from_cells(&builder, goal, neighbourhood, seed)
            }
        };
        let conditions: Vec<Wire> = (0..self.tables.len()).map(condition).collect();
        let constant = |value| builder.wire(Node::Constant(value));
        let plane = |bits: &Vec<NextBit>| {
            (0..).zip(bits).fold(constant(false), |any, (state, next)| {
                let bit = constant(next.in_empty_block)
                    ^ next.flipped_by.map_or(constant(false), |at| conditions[at]);
                any | self.is_in_state(&builder, state) & bit
            })
        };
        let outputs: Vec<Wire> = self.bits.iter().map(plane).collect();
        builder.finish(if by_totals.is_some() { View::Sums } else { View::Cells }, &outputs)
    }

    /// Whether a condition is used by the live state, or by any of the others.
    fn concerns(&self, condition: usize, alive: bool) -> bool {
        let mut uses = self.bits.iter().flat_map(|bits| bits.iter().enumerate());
        uses.any(|(state, bit)| (state == 1) == alive && bit.flipped_by == Some(condition))
    }

    /// Tests only as many layers as tell the state from the rule's others.
    fn is_in_state<'a>(&self, builder: &'a Builder, state: u8) -> Wire<'a> {
        let cell = Cell::from_state(state);
        let mut others: Vec<Cell> = (0..self.bits[0].len() as u8).map(Cell::from_state).collect();
        others.retain(|&other| other != cell);
        let mut layers: Vec<usize> = (0..self.bits.len()).collect();
        layers.sort_by_key(|&plane| !cell.in_layer(plane));
        layers.into_iter().fold(builder.wire(Node::Constant(true)), |all, plane| {
            let before = others.len();
            others.retain(|other| other.in_layer(plane) == cell.in_layer(plane));
            let wire = builder.wire(Node::Plane(plane));
            match (others.len() < before, cell.in_layer(plane)) {
                (false, _) => all,
                (true, true) => all & wire,
                (true, false) => all & !wire,
            }
        })
    }
}
