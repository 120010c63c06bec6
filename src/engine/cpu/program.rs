//! Interprets a circuit on a block of rows, where `jit` cannot compile it.
//!
//! The circuit is covered with three-input gates, and each gate is one tight loop over a few rows
//! in the first-level cache, so the cost of interpreting is spread over thousands of cells. There
//! is a loop for each of the 80 such gates that differ by more than the order of their inputs.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::scratch::{self, BLOCK};
use super::tile::{Row, STREAM};
use super::vector::{four_cells, load, store, ternary, ternary_sum};
use crate::rule::circuit::{Circuit, Node, View};
use crate::rule::cover::{Cover, reordered};

/// Rows that each gate does at a time.
const SLICE: usize = 8;
/// Rows of the scratch area for the west neighbours, and as many for the east ones.
const LINES: usize = BLOCK + 2;

/// Where a signal is kept: an offset in rows from the start of a section.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Place {
    section: Section,
    offset: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Section {
    /// The layers of this generation, from the row above.
    From,
    To,
    /// Each row's [`line_parts`], from the row above; or the kernel's result for each
    /// row.
    Lines,
    Temporary,
}

#[derive(Clone, Copy, Debug)]
struct Gate {
    table: u8,
    inputs: [Place; 3],
    output: Place,
}

/// A circuit as three-input gates in order.
#[derive(Clone, Debug)]
pub struct Program {
    view: View,
    gates: Vec<Gate>,
    temporaries: usize,
}

impl Program {
    pub fn new(circuit: &Circuit) -> Self {
        let mut emitter = GateEmitter::new(circuit);
        for (plane, &node) in circuit.outputs.iter().enumerate() {
            emitter.emit(node, Place { section: Section::To, offset: scratch::plane(plane) });
        }
        let mut gates = emitter.gates;
        let temporaries = share_temporaries(&mut gates);
        Self { view: circuit.view, gates, temporaries }
    }

    /// The scratch rows that it needs for neighbours and temporaries.
    pub fn working_rows(&self) -> usize {
        2 * LINES + self.temporaries * SLICE
    }

    /// Steps `rows` from the layers at `from` into those at `to`, using the rows from `working` on.
    /// If the circuit takes a kernel's result as input, that must already be at `working`.
    #[inline(always)]
    pub fn step<S: Simd>(
        &self,
        simd: S,
        buffer: &mut [Row],
        [from, to, working]: [usize; 3],
        rows: Range<usize>,
    ) {
        if self.view != View::Verdict {
            let (layers, lines) = buffer.split_at_mut(working);
            let (wests, easts) = lines.split_at_mut(LINES);
            for (row, sides) in layers[from + rows.start - 1..=from + rows.end]
                .iter()
                .zip(wests.iter_mut().zip(easts))
            {
                (*sides.0, *sides.1) = line_parts(simd, self.view, row);
            }
        }
        for row in rows.clone().step_by(SLICE) {
            let starts =
                [from + row - 1, to + row, working + row - rows.start, working + 2 * LINES];
            let at = |place: Place| starts[place.section as usize] + place.offset;
            let count = SLICE.min(rows.end - row);
            for gate in &self.gates {
                let (inputs, output) = (gate.inputs.map(at), at(gate.output));
                run_gate(simd, gate.table, buffer, inputs, output, count);
            }
        }
    }
}

/// Each cell's west neighbour and its east one, or else the low and the high bit of the sum of all three.
#[inline(always)]
fn line_parts<S: Simd>(simd: S, view: View, row: &Row) -> (Row, Row) {
    let (mut firsts, mut seconds) = (Row::default(), Row::default());
    for word in (0..STREAM).step_by(S::u64s::LEN) {
        let [west, first, second, _] = four_cells::<S, 0>(simd, row, word);
        let [_, third, fourth, east] = four_cells::<S, 1>(simd, row, word);
        let cells = [west, first, second, third, fourth, east];
        for stream in 0..4 {
            let three = [cells[stream], cells[stream + 1], cells[stream + 2]];
            let parts = match view {
                View::Sums => ternary_sum(simd, three),
                _ => [three[0], three[2]],
            };
            store::<S>(&mut firsts, stream * STREAM + word, parts[0]);
            store::<S>(&mut seconds, stream * STREAM + word, parts[1]);
        }
    }
    (firsts, seconds)
}

/// Calls the loop for a truth table, which must be one that [`least_order`] gives.
#[inline(always)]
#[rustfmt::skip]
fn run_gate<S: Simd>(
    simd: S,
    table: u8,
    buffer: &mut [Row],
    inputs: [usize; 3],
    output: usize,
    rows: usize,
) {
    seq_macro::seq!(TABLE in 0..=255 {
        match table {
            #(TABLE => if const { least_order(TABLE).0 == TABLE } {
                run::<S, TABLE>(simd, buffer, inputs, output, rows)
            },)*
        }
    });
}

#[inline(always)]
fn run<S: Simd, const TABLE: i32>(
    simd: S,
    buffer: &mut [Row],
    [a, b, c]: [usize; 3],
    output: usize,
    rows: usize,
) {
    for row in 0..rows {
        // All of a row's loads go before its stores, which a processor might otherwise wait for.
        let (a, b, c, mut result) =
            (&buffer[a + row], &buffer[b + row], &buffer[c + row], Row::default());
        for word in (0..4 * STREAM / S::u64s::LEN).map(|vector| vector * S::u64s::LEN) {
            let inputs = [load(simd, a, word), load(simd, b, word), load(simd, c, word)];
            store::<S>(&mut result, word, ternary::<S, TABLE>(simd, inputs));
        }
        buffer[output + row] = result;
    }
}

/// Puts a circuit's three-input gates in order.
struct GateEmitter {
    cover: Cover,
    places: Vec<Option<Place>>,
    gates: Vec<Gate>,
}

impl GateEmitter {
    fn new(circuit: &Circuit) -> Self {
        let places = circuit.nodes.iter().map(|&node| input_place(circuit.view, node)).collect();
        Self { cover: Cover::new(circuit), places, gates: Vec::new() }
    }

    /// Adds the gate that computes a node into `output`, after any gates that it needs.
    fn emit(&mut self, node: usize, output: Place) {
        let (table, leaves) = self.cover.gate(node);
        let mut inputs = [Place { section: Section::From, offset: 1 }; 3];
        for (input, &leaf) in inputs.iter_mut().zip(&leaves) {
            *input = self.places[leaf].unwrap_or_else(|| {
                let temporary = Place { section: Section::Temporary, offset: leaf };
                self.emit(leaf, temporary);
                temporary
            });
        }
        let (table, order) = least_order(table);
        self.gates.push(Gate { table, inputs: order.map(|input| inputs[input]), output });
        self.places[node].get_or_insert(output);
    }
}

/// The least table that a gate has with its inputs in any order, and that order.
const fn least_order(table: u8) -> (u8, [usize; 3]) {
    const ORDERS: [[usize; 3]; 6] =
        [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];
    let mut least = (table, ORDERS[0]);
    let mut index = 0;
    while index < ORDERS.len() {
        if reordered(table, ORDERS[index]) < least.0 {
            least = (reordered(table, ORDERS[index]), ORDERS[index]);
        }
        index += 1;
    }
    least
}

fn input_place(view: View, node: Node) -> Option<Place> {
    let (section, offset) = match (node, view) {
        (Node::Plane(plane), _) => (Section::From, scratch::plane(plane) + 1),
        (Node::Line { line, part: 1 }, View::Cells) => (Section::From, line),
        (Node::Line { line, part }, _) => (Section::Lines, part.min(1) * LINES + line),
        _ => return None,
    };
    Some(Place { section, offset })
}

/// Renumbers temporaries so that each is used again once its last reader has run, which keeps
/// them in the cache. Returns how many there then are.
fn share_temporaries(gates: &mut [Gate]) -> usize {
    // Going backwards, a slot is taken at its last read and freed where it is written.
    let mut slots: Vec<Option<usize>> = Vec::new();
    for gate in gates.iter_mut().rev() {
        let places = [&mut gate.output].into_iter().chain(&mut gate.inputs);
        for (position, place) in
            places.enumerate().filter(|(_, place)| place.section == Section::Temporary)
        {
            let holding = |wanted| slots.iter().position(|&held| held == wanted);
            let slot = holding(Some(place.offset)).or(holding(None)).unwrap_or(slots.len());
            slots.resize(slots.len().max(slot + 1), None);
            slots[slot] = (position > 0).then_some(place.offset);
            place.offset = slot * SLICE;
        }
    }
    slots.len()
}
