//! Interprets a circuit on a batch of rows, where `jit` cannot compile it.
//!
//! The circuit is covered with three-input gates, and each gate is one tight loop over a few rows
//! in the first-level cache, so the cost of interpreting is spread over thousands of cells. There
//! is a loop for each of the 80 such gates that differ by more than the order of their inputs.
//!
//! The working rows hold the first of each row's [`line_parts`], then the second of each, and then
//! the gates' temporaries.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::scratch::{BATCH_ROWS, ScratchOffsets, layer_start};
use super::tile::{Row, STREAM_WORDS, STREAMS};
use super::vector::{four_cells, load, store, ternary, ternary_sum};
use crate::rule::circuit::{Circuit, Node, View};
use crate::rule::cover::{Cover, reordered};

/// The rows that each gate does at a time, and so the rows that a temporary takes.
const GATE_ROWS: usize = 8;
/// The working rows for each of the two [`line_parts`]: a batch, and a row above it and below.
const PART_ROWS: usize = BATCH_ROWS + 2;

/// Where a gate's input or output is kept: an offset in rows from the start of a section.
#[derive(Clone, Copy, Debug, PartialEq)]
struct GateOperand {
    section: ScratchSection,
    offset: usize,
}

/// A part of the scratch buffer. [`GateProgram::step`] lists where each begins, in this order.
#[derive(Clone, Copy, Debug, PartialEq)]
enum ScratchSection {
    /// The layers of this generation, from the row above the one that is stepped.
    From,
    /// The layers of the next generation.
    To,
    /// The [`line_parts`], from the row above the one that is stepped. For a circuit that takes a
    /// verdict, it has the verdicts instead.
    Lines,
    Temporary,
}

#[derive(Clone, Copy, Debug)]
struct TernaryGate {
    /// Its truth table, which is one that [`least_order`] gives.
    table: u8,
    inputs: [GateOperand; 3],
    output: GateOperand,
}

/// A circuit as three-input gates, in the order in which they are to run.
#[derive(Clone, Debug)]
pub struct GateProgram {
    view: View,
    gates: Vec<TernaryGate>,
    /// The most temporaries that are in use at once.
    temporaries: usize,
}

impl GateProgram {
    pub fn new(circuit: &Circuit) -> Self {
        let mut emitter = GateEmitter::new(circuit);
        for (layer, &node) in circuit.outputs.iter().enumerate() {
            let output = GateOperand { section: ScratchSection::To, offset: layer_start(layer) };
            emitter.emit(node, output);
        }
        let mut gates = emitter.gates;
        let temporaries = share_temporaries(&mut gates);
        Self { view: circuit.view, gates, temporaries }
    }

    /// The scratch rows that it needs after the layers.
    pub fn working_rows(&self) -> usize {
        2 * PART_ROWS + self.temporaries * GATE_ROWS
    }

    /// Steps `rows` by one generation. If the circuit takes a verdict, each row's verdict must
    /// already be in the working rows, from the first on.
    #[inline(always)]
    pub fn step<S: Simd>(
        &self,
        simd: S,
        buffer: &mut [Row],
        ScratchOffsets { from, to, working }: ScratchOffsets,
        rows: Range<usize>,
    ) {
        if self.view != View::Verdict {
            let (layers, parts) = buffer.split_at_mut(working);
            let (firsts, seconds) = parts.split_at_mut(PART_ROWS);
            let alive = &layers[from + rows.start - 1..=from + rows.end];
            for (row, (first, second)) in alive.iter().zip(firsts.iter_mut().zip(seconds)) {
                (*first, *second) = line_parts(simd, self.view, row);
            }
        }
        for row in rows.clone().step_by(GATE_ROWS) {
            let section_starts =
                [from + row - 1, to + row, working + row - rows.start, working + 2 * PART_ROWS];
            let locate =
                |operand: GateOperand| section_starts[operand.section as usize] + operand.offset;
            let count = GATE_ROWS.min(rows.end - row);
            for gate in &self.gates {
                let inputs = gate.inputs.map(locate);
                run_gate(simd, gate.table, buffer, inputs, locate(gate.output), count);
            }
        }
    }
}

/// The two inputs that a circuit needs from a row of live cells, besides the row itself. For
/// [`View::Cells`] they are each cell's west neighbour and its east neighbour. For [`View::Sums`]
/// they are the low and the high bit of the sum of the cell and those neighbours.
#[inline(always)]
fn line_parts<S: Simd>(simd: S, view: View, row: &Row) -> (Row, Row) {
    let mut firsts = Row::default();
    let mut seconds = Row::default();
    for word in (0..STREAM_WORDS).step_by(S::u64s::LEN) {
        let [west, first, second, _] = four_cells::<S, 0>(simd, row, word);
        let [_, third, fourth, east] = four_cells::<S, 1>(simd, row, word);
        let cells = [west, first, second, third, fourth, east];
        for stream in 0..STREAMS {
            let three = [cells[stream], cells[stream + 1], cells[stream + 2]];
            let parts = match view {
                View::Sums => ternary_sum(simd, three),
                View::Cells | View::Verdict => [three[0], three[2]],
            };
            store::<S>(&mut firsts, stream * STREAM_WORDS + word, parts[0]);
            store::<S>(&mut seconds, stream * STREAM_WORDS + word, parts[1]);
        }
    }
    (firsts, seconds)
}

/// Calls the loop for a truth table, which must be one that [`least_order`] gives. No loop is
/// compiled for any other table.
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
                gate_loop::<S, TABLE>(simd, buffer, inputs, output, rows)
            },)*
        }
    });
}

/// Applies one gate to this many rows. Its inputs and its output are given by their first rows.
#[inline(always)]
fn gate_loop<S: Simd, const TABLE: i32>(
    simd: S,
    buffer: &mut [Row],
    [a, b, c]: [usize; 3],
    output: usize,
    rows: usize,
) {
    for row in 0..rows {
        let (a, b, c) = (&buffer[a + row], &buffer[b + row], &buffer[c + row]);
        // All of a row's loads go before its stores, which a processor might otherwise wait for.
        let mut result = Row::default();
        let vectors = STREAMS * STREAM_WORDS / S::u64s::LEN;
        for word in (0..vectors).map(|vector| vector * S::u64s::LEN) {
            let inputs = [load(simd, a, word), load(simd, b, word), load(simd, c, word)];
            store::<S>(&mut result, word, ternary::<S, TABLE>(simd, inputs));
        }
        buffer[output + row] = result;
    }
}

/// Puts a circuit's three-input gates in order.
struct GateEmitter {
    cover: Cover,
    /// Where each of the circuit's nodes is, if it is an input or has been computed.
    operands: Vec<Option<GateOperand>>,
    gates: Vec<TernaryGate>,
}

impl GateEmitter {
    fn new(circuit: &Circuit) -> Self {
        let operands =
            circuit.nodes.iter().map(|&node| input_operand(circuit.view, node)).collect();
        Self { cover: Cover::new(circuit), operands, gates: Vec::new() }
    }

    /// Adds the gate that computes a node into `output`, after any gates that it needs.
    fn emit(&mut self, node: usize, output: GateOperand) {
        let (table, leaves) = self.cover.gate(node);
        // The table ignores the inputs that the gate lacks, so the cell's own row stands in for
        // them.
        let mut inputs = [GateOperand { section: ScratchSection::From, offset: 1 }; 3];
        for (input, &leaf) in inputs.iter_mut().zip(&leaves) {
            *input = self.operands[leaf].unwrap_or_else(|| {
                // A temporary is named by its node until `share_temporaries` gives it rows.
                let temporary = GateOperand { section: ScratchSection::Temporary, offset: leaf };
                self.emit(leaf, temporary);
                temporary
            });
        }
        let (table, order) = least_order(table);
        self.gates.push(TernaryGate { table, inputs: order.map(|input| inputs[input]), output });
        self.operands[node].get_or_insert(output);
    }
}

/// The least truth table that a gate has with its inputs in any order, and that order.
const fn least_order(table: u8) -> (u8, [usize; 3]) {
    const ORDERS: [[usize; 3]; 6] =
        [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];
    let mut least_table = table;
    let mut best_order = ORDERS[0];
    let mut index = 0;
    while index < ORDERS.len() {
        let other_table = reordered(table, ORDERS[index]);
        if other_table < least_table {
            least_table = other_table;
            best_order = ORDERS[index];
        }
        index += 1;
    }
    (least_table, best_order)
}

/// Where a node is found, if it is one of the circuit's inputs.
fn input_operand(view: View, node: Node) -> Option<GateOperand> {
    let (section, offset) = match (node, view) {
        (Node::Layer(layer), _) => (ScratchSection::From, layer_start(layer) + 1),
        // A line's middle cell is the row itself. Its west and east cells are parts 0 and 2.
        (Node::Line { line, part: 1 }, View::Cells) => (ScratchSection::From, line),
        (Node::Line { line, part: 0 }, _) => (ScratchSection::Lines, line),
        (Node::Line { line, .. }, _) => (ScratchSection::Lines, PART_ROWS + line),
        _ => return None,
    };
    Some(GateOperand { section, offset })
}

/// Gives each temporary a slot of rows, and returns how many slots there are. A slot is used again
/// once its last reader has run, which keeps the temporaries in the cache.
fn share_temporaries(gates: &mut [TernaryGate]) -> usize {
    // The node that each slot holds. Going backwards, a slot is taken at the last read of its node,
    // and freed where that node is written.
    let mut slots: Vec<Option<usize>> = Vec::new();
    for gate in gates.iter_mut().rev() {
        if let Some(slot) = assign_slot(&mut slots, &mut gate.output) {
            slots[slot] = None;
        }
        for input in &mut gate.inputs {
            assign_slot(&mut slots, input);
        }
    }
    slots.len()
}

/// If an operand is a temporary, points it at the slot that holds its node, or else at a free slot,
/// and returns that slot.
fn assign_slot(slots: &mut Vec<Option<usize>>, operand: &mut GateOperand) -> Option<usize> {
    if operand.section != ScratchSection::Temporary {
        return None;
    }
    let node = Some(operand.offset);
    let holding = |wanted| slots.iter().position(|&held| held == wanted);
    let slot = holding(node).or(holding(None)).unwrap_or(slots.len());
    if slot == slots.len() {
        slots.push(None);
    }
    slots[slot] = node;
    operand.offset = slot * GATE_ROWS;
    Some(slot)
}
