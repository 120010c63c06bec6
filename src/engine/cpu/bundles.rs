//! Steps [bundles](Bundle) of small worlds, each bundle on one core.
//!
//! A bundle is copied onto a *sheet*, which has a margin of one cell all round. The sheet is then
//! stepped as one long row, in which a cell's neighbours are at fixed distances from it. That
//! spoils the margin, which is filled again before each generation.

use std::mem;
use std::ops::Range;

use fearless_simd::{Level, dispatch};

use crate::engine::GridSpec;
use crate::engine::bundle::Bundle;
use crate::rule::circuit::{Circuit, Node, View};
use crate::rule::{Rule, life};
use crate::util::threads::prelude::*;

/// The words that go through one gate before the next gate begins. They are enough to hide the cost
/// of interpreting the gate, and few enough for the first-level cache.
const SPAN_WORDS: usize = 256;

type WordSpan = [u32; SPAN_WORDS];

/// A gate's value over one span. It is aligned so that no vector lies across two lines of the cache.
#[derive(Clone)]
#[repr(align(64))]
struct GateValue(WordSpan);

pub struct CpuBundleStepper {
    world: GridSpec,
    circuit: Circuit,
    level: Level,
}

impl CpuBundleStepper {
    /// The world's rule must have a truth table, and its edges must not be twisted.
    pub fn new(world: GridSpec, level: Level) -> Self {
        Self { world, circuit: world.rule.circuit(), level }
    }

    pub fn step(&self, bundles: &mut [Bundle], generations: u64) {
        bundles.par_iter_mut().for_each(|bundle| {
            let mut sheets = Sheets::new(self.world, &self.circuit);
            sheets.load(bundle);
            for _ in 0..generations {
                dispatch!(self.level, _ => sheets.step());
            }
            sheets.store(bundle);
        });
    }
}

/// The memory in which one thread steps a bundle.
struct Sheets<'a> {
    world: GridSpec,
    circuit: &'a Circuit,
    /// Whether the rule is Conway's, which has a loop of its own.
    is_life: bool,
    /// The words in a row of a sheet.
    stride: usize,
    /// A sheet for each layer of this generation.
    layers: Vec<Vec<u32>>,
    /// A sheet for each layer of the next generation.
    next_layers: Vec<Vec<u32>>,
    /// The low and the high bit of the sum of each cell and its west and east neighbours.
    sums: [Vec<u32>; 2],
    /// The value of each gate, by the index of its node.
    gates: Vec<GateValue>,
}

impl<'a> Sheets<'a> {
    fn new(world: GridSpec, circuit: &'a Circuit) -> Self {
        let stride = world.size.width() as usize + 2;
        // The last span may run on past the last row.
        let sheet = vec![0; stride * (world.size.height() as usize + 2) + SPAN_WORDS];
        Self {
            world,
            circuit,
            is_life: world.rule == Rule::default(),
            stride,
            layers: vec![sheet.clone(); world.rule.layers()],
            next_layers: vec![sheet.clone(); world.rule.layers()],
            sums: [sheet.clone(), sheet],
            gates: vec![GateValue([0; SPAN_WORDS]); circuit.nodes.len()],
        }
    }

    /// The words of a sheet from its first cell to its last.
    fn cells(&self) -> Range<usize> {
        let height = self.world.size.height() as usize;
        self.stride + 1..self.stride * (height + 1) - 1
    }

    /// The rows of every layer in turn, without their margins.
    fn rows(&mut self) -> impl Iterator<Item = &mut [u32]> {
        let cells = self.cells();
        let stride = self.stride;
        let rows =
            self.layers.iter_mut().flat_map(move |sheet| sheet[cells.clone()].chunks_mut(stride));
        rows.map(move |row| &mut row[..stride - 2])
    }

    fn load(&mut self, bundle: &Bundle) {
        let width = self.world.size.width() as usize;
        for (row, words) in self.rows().zip(bundle.words.chunks(width)) {
            row.copy_from_slice(words);
        }
    }

    fn store(&mut self, bundle: &mut Bundle) {
        let width = self.world.size.width() as usize;
        for (row, words) in self.rows().zip(bundle.words.chunks_mut(width)) {
            words.copy_from_slice(row);
        }
    }

    #[inline(always)]
    fn step(&mut self) {
        self.fill_margin();
        if self.circuit.view == View::Sums {
            self.sum_lines();
        }
        for start in self.cells().step_by(SPAN_WORDS) {
            if self.is_life {
                self.step_life(start);
            } else {
                self.run_circuit(start);
            }
        }
        mem::swap(&mut self.layers, &mut self.next_layers);
    }

    /// Only the live cells are their neighbours' concern, so only layer 0 needs its margin.
    #[inline(always)]
    fn fill_margin(&mut self) {
        let stride = self.stride;
        let height = self.world.size.height() as usize;
        let wraps = self.world.edges.repeats();
        let (above, rest) = self.layers[0].split_at_mut(stride);
        let (rows, rest) = rest.split_at_mut(stride * height);
        let below = &mut rest[..stride];
        for row in rows.chunks_exact_mut(stride) {
            row[0] = if wraps { row[stride - 2] } else { 0 };
            row[stride - 1] = if wraps { row[1] } else { 0 };
        }
        if wraps {
            above.copy_from_slice(&rows[stride * (height - 1)..]);
            below.copy_from_slice(&rows[..stride]);
        } else {
            above.fill(0);
            below.fill(0);
        }
    }

    #[inline(always)]
    fn sum_lines(&mut self) {
        let end = self.cells().end + self.stride;
        let [low, high] = &mut self.sums;
        let alive = &self.layers[0];
        let lines = alive.iter().zip(&alive[1..]).zip(&alive[2..]);
        let sums = low[1..end].iter_mut().zip(&mut high[1..end]);
        for ((low, high), ((&west, &own), &east)) in sums.zip(lines) {
            [*low, *high] = life::sum([west, own, east]);
        }
    }

    /// Steps the span that begins at `start` under Conway's rule.
    #[inline(always)]
    fn step_life(&mut self, start: usize) {
        let [low, high] = &self.sums;
        let line_at = |start| [span(low, start), span(high, start)];
        let north = line_at(start - self.stride);
        let own = line_at(start);
        let south = line_at(start + self.stride);
        let alive = span(&self.layers[0], start);
        let next = &mut self.next_layers[0][start..start + SPAN_WORDS];
        for (index, next) in next.iter_mut().enumerate() {
            let sum = |[low, high]: [&WordSpan; 2]| [low[index], high[index]];
            *next = life::next(life::pair(sum(north), sum(own)), sum(south), alive[index]);
        }
    }

    /// Steps the span that begins at `start` under any rule, a gate at a time.
    #[inline(always)]
    fn run_circuit(&mut self, start: usize) {
        let Self { circuit, stride, layers, next_layers, sums, gates, .. } = self;
        let inputs = SpanInputs { circuit, layers, sums, stride: *stride, start };
        for (index, &node) in circuit.nodes.iter().enumerate() {
            let (earlier, rest) = gates.split_at_mut(index);
            let output = &mut rest[0].0;
            let value = |node| inputs.value(node, earlier);
            match node {
                Node::Layer(_) | Node::Line { .. } => {}
                Node::Constant(is_set) => output.fill(if is_set { u32::MAX } else { 0 }),
                Node::Not(a) => apply(output, value(a), value(a), |a, _| !a),
                Node::And(a, b) => apply(output, value(a), value(b), |a, b| a & b),
                Node::Or(a, b) => apply(output, value(a), value(b), |a, b| a | b),
                Node::Xor(a, b) => apply(output, value(a), value(b), |a, b| a ^ b),
            }
        }
        for (sheet, &node) in next_layers.iter_mut().zip(&circuit.outputs) {
            sheet[start..start + SPAN_WORDS].copy_from_slice(inputs.value(node, gates));
        }
    }
}

/// Finds a circuit's inputs for one span. They are read from the sheets, with no copy.
struct SpanInputs<'a> {
    circuit: &'a Circuit,
    layers: &'a [Vec<u32>],
    sums: &'a [Vec<u32>; 2],
    stride: usize,
    /// The span's first word.
    start: usize,
}

impl<'a> SpanInputs<'a> {
    /// The value of a node, which is an input or one of these `gates`.
    #[inline(always)]
    fn value(&self, node: usize, gates: &'a [GateValue]) -> &'a WordSpan {
        match self.circuit.nodes[node] {
            Node::Layer(layer) => span(&self.layers[layer], self.start),
            Node::Line { line, part } => {
                let in_line = self.start + line * self.stride - self.stride;
                if self.circuit.view == View::Sums {
                    span(&self.sums[part], in_line)
                } else {
                    span(&self.layers[0], in_line + part - 1)
                }
            }
            _ => &gates[node].0,
        }
    }
}

#[inline(always)]
fn span(sheet: &[u32], start: usize) -> &WordSpan {
    sheet[start..].first_chunk().expect("a sheet has room for its last span")
}

#[inline(always)]
fn apply(output: &mut WordSpan, a: &WordSpan, b: &WordSpan, gate: impl Fn(u32, u32) -> u32) {
    for (output, (&a, &b)) in output.iter_mut().zip(a.iter().zip(b)) {
        *output = gate(a, b);
    }
}
