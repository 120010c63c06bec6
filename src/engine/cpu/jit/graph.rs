//! A rule's circuit, unrolled over the four streams of some rows, as vector operations.

use std::collections::HashMap;

use super::isa::{Isa, Op};
use crate::engine::cpu::scratch::layer_start;
use crate::engine::cpu::tile::{Row, STREAM_WORDS, STREAMS};
use crate::engine::cpu::vector::{MAJORITY, XOR_OF_THREE};
use crate::rule::circuit::{Circuit, Node, View};
use crate::rule::cover::Cover;

/// A vector, named by the index of the step that makes it.
pub type Value = usize;

/// One operation of a function. An offset is in bytes, from the function's first row of layer 0.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum VectorStep {
    /// Loads a vector of this generation.
    Load {
        offset: i64,
    },
    Compute {
        op: Op,
        inputs: Vec<Value>,
    },
    /// Stores a vector of the next generation.
    Store {
        offset: i64,
        value: Value,
    },
}

impl VectorStep {
    pub fn inputs(&self) -> &[Value] {
        match self {
            Self::Load { .. } => &[],
            Self::Compute { inputs, .. } => inputs,
            Self::Store { value, .. } => std::slice::from_ref(value),
        }
    }
}

/// A value, or its negation. Two-input gates defer negation, which then mostly needs no
/// instruction.
#[derive(Clone, Copy)]
struct MaybeNegated {
    value: Value,
    negated: bool,
}

impl From<Value> for MaybeNegated {
    fn from(value: Value) -> Self {
        Self { value, negated: false }
    }
}

impl std::ops::Not for MaybeNegated {
    type Output = Self;

    fn not(self) -> Self {
        Self { negated: !self.negated, ..self }
    }
}

/// Which vector of cells a value is for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct VectorPlace {
    /// Counted from the function's first row, so the row above that is -1.
    row: i64,
    /// From 0 to 3. For live cells, it may also be -1 or 4: see [`Graph::live`].
    stream: i64,
}

impl VectorPlace {
    /// The byte offset of this vector in a layer.
    fn offset_in(self, layer: usize) -> i64 {
        let row = layer_start(layer) as i64 + self.row;
        row * size_of::<Row>() as i64 + self.stream * STREAM_WORDS as i64 * WORD_BYTES
    }
}

const WORD_BYTES: i64 = size_of::<u64>() as i64;

/// Steps in the order in which they are to run. No step is made twice, so neighbouring cells share
/// whatever they have in common.
pub struct Graph<'a> {
    pub steps: Vec<VectorStep>,
    circuit: &'a Circuit,
    isa: Isa,
    /// The circuit as three-input gates. It is set only with AVX-512, where each is one
    /// instruction.
    cover: Option<Cover>,
    /// The index of each of `steps`.
    known_steps: HashMap<VectorStep, Value>,
    /// The result of each node of the circuit, at each place where it has been computed.
    known_nodes: HashMap<(usize, VectorPlace), MaybeNegated>,
}

impl<'a> Graph<'a> {
    pub fn new(circuit: &'a Circuit, isa: Isa, rows: usize) -> Self {
        let mut graph = Self {
            steps: Vec::new(),
            circuit,
            isa,
            cover: (isa == Isa::Avx512).then(|| Cover::new(circuit)),
            known_steps: HashMap::new(),
            known_nodes: HashMap::new(),
        };
        // Going down two streams at a time keeps few sums in registers.
        for streams in [[0, 1], [2, 3]] {
            for row in 0..rows as i64 {
                for stream in streams {
                    graph.store_outputs(VectorPlace { row, stream });
                }
            }
        }
        graph
    }

    /// Computes and stores every layer's next value at one place.
    fn store_outputs(&mut self, at: VectorPlace) {
        for (layer, &node) in self.circuit.outputs.iter().enumerate() {
            let output = self.node(node, at);
            let value = self.apply_negation(output);
            self.add(VectorStep::Store { offset: at.offset_in(layer), value });
        }
    }

    /// Adds a step, unless the graph has it already, and returns its value.
    fn add(&mut self, step: VectorStep) -> Value {
        *self.known_steps.entry(step).or_insert_with_key(|step| {
            self.steps.push(step.clone());
            self.steps.len() - 1
        })
    }

    fn load(&mut self, offset: i64) -> Value {
        self.add(VectorStep::Load { offset })
    }

    fn compute(&mut self, op: Op, inputs: &[Value]) -> Value {
        self.add(VectorStep::Compute { op, inputs: inputs.to_vec() })
    }

    /// The result of one of the circuit's nodes at a place, after any steps that it needs.
    fn node(&mut self, node: usize, at: VectorPlace) -> MaybeNegated {
        if let Some(&known) = self.known_nodes.get(&(node, at)) {
            return known;
        }
        let result = match (self.circuit.nodes[node], &self.cover) {
            (Node::Layer(layer), _) => self.load(at.offset_in(layer)).into(),
            (Node::Line { line, part }, _) => self.line(line, part, at),
            (_, Some(cover)) => {
                let (table, leaves) = cover.gate(node);
                // With a cover, no result is negated.
                let mut inputs: Vec<_> =
                    leaves.into_iter().map(|leaf| self.node(leaf, at).value).collect();
                // The table ignores the inputs that the gate lacks, so any value will do for those.
                let filler = inputs.first().copied().unwrap_or_else(|| self.live(at));
                inputs.resize(3, filler);
                self.compute(Op::Ternary(table), &inputs).into()
            }
            (Node::Constant(value), None) => {
                let any = self.live(at);
                MaybeNegated { value: self.ones(any), negated: !value }
            }
            (Node::Not(a), None) => !self.node(a, at),
            (Node::And(a, b), None) => {
                let [a, b] = [a, b].map(|input| self.node(input, at));
                self.and(a, b)
            }
            (Node::Or(a, b), None) => {
                let [a, b] = [a, b].map(|input| self.node(input, at));
                self.or(a, b)
            }
            (Node::Xor(a, b), None) => {
                let [a, b] = [a, b].map(|input| self.node(input, at));
                self.xor(a, b)
            }
        };
        self.known_nodes.insert((node, at), result);
        result
    }

    /// The value of a [`Node::Line`]: one of the line's cells, or one bit of their sum.
    fn line(&mut self, line: usize, part: usize, at: VectorPlace) -> MaybeNegated {
        if self.circuit.view == View::Cells {
            let row = at.row + line as i64 - 1;
            let stream = at.stream + part as i64 - 1;
            return self.live(VectorPlace { row, stream }).into();
        }
        let row = pair_first(at.row)[line];
        let [a, b, c] = pair_first(at.stream).map(|stream| self.live(VectorPlace { row, stream }));
        // Both bits of the sum are made now, so that the cells need not be kept.
        let sum: [MaybeNegated; 2] = if self.cover.is_some() {
            [XOR_OF_THREE, MAJORITY]
                .map(|table| self.compute(Op::Ternary(table), &[a, b, c]).into())
        } else if self.isa.is_neon() {
            // Where the first two cells differ, the third decides the carry.
            let differ = self.compute(Op::Xor, &in_order(a, b));
            [self.xor(differ.into(), c.into()), self.compute(Op::Select, &[differ, c, a]).into()]
        } else {
            let differ = self.xor(a.into(), b.into());
            let both = self.and(a.into(), b.into());
            let carried = self.and(differ, c.into());
            [self.xor(differ, c.into()), self.or(both, carried)]
        };
        sum[part]
    }

    /// The live cells at a place. Stream -1 is the west neighbours of stream 0, which are stream 3
    /// shifted by a bit. Stream 4 is the east neighbours of stream 3, which are stream 0 shifted
    /// the other way.
    fn live(&mut self, at: VectorPlace) -> Value {
        let stored = VectorPlace { stream: at.stream.rem_euclid(STREAMS as i64), ..at };
        let own = self.load(stored.offset_in(0));
        if at == stored {
            return own;
        }
        // The bit that is shifted into each word comes from the word beside it.
        let is_west = at.stream < 0;
        let beside =
            self.load(stored.offset_in(0) + if is_west { -WORD_BYTES } else { WORD_BYTES });
        if self.cover.is_some() {
            let funnel = if is_west { Op::FunnelLeft } else { Op::FunnelRight };
            return self.compute(funnel, &[own, beside]);
        }
        let (high, low, distance) = if is_west { (own, beside, 1) } else { (beside, own, 63) };
        let high = self.compute(Op::ShiftLeft(distance), &[high]);
        if self.isa.is_neon() {
            return self.compute(Op::AddShiftedRight(64 - distance), &[high, low]);
        }
        let low = self.compute(Op::ShiftRight(64 - distance), &[low]);
        self.compute(Op::Or, &[high, low])
    }

    fn and(&mut self, a: MaybeNegated, b: MaybeNegated) -> MaybeNegated {
        let both = in_order(a.value, b.value);
        match (a.negated, b.negated) {
            (false, false) => self.compute(Op::And, &both).into(),
            (true, false) => self.compute(Op::AndNot, &[a.value, b.value]).into(),
            (false, true) => self.compute(Op::AndNot, &[b.value, a.value]).into(),
            (true, true) => !MaybeNegated::from(self.compute(Op::Or, &both)),
        }
    }

    fn or(&mut self, a: MaybeNegated, b: MaybeNegated) -> MaybeNegated {
        !self.and(!a, !b)
    }

    fn xor(&mut self, a: MaybeNegated, b: MaybeNegated) -> MaybeNegated {
        let value = self.compute(Op::Xor, &in_order(a.value, b.value));
        MaybeNegated { value, negated: a.negated != b.negated }
    }

    /// A vector of ones, which is made by comparing any value with itself.
    fn ones(&mut self, any: Value) -> Value {
        self.compute(Op::Equal, &[any, any])
    }

    /// A result's value, with any deferred negation applied.
    fn apply_negation(&mut self, result: MaybeNegated) -> Value {
        if !result.negated {
            return result.value;
        }
        let ones = self.ones(result.value);
        self.compute(Op::Xor, &[result.value, ones])
    }
}

/// A row or a stream and its two neighbours, in an order that lets gates be shared.
///
/// Rows go in pairs, 0 with 1 and 2 with 3, and so do streams. The pair comes first, and then the
/// neighbour outside it. Both members of a pair thus have the same first two, and the gates that
/// read only those are made once.
fn pair_first(index: i64) -> [i64; 3] {
    let outside = if index % 2 == 0 { index - 1 } else { index + 1 };
    [index & !1, index | 1, outside]
}

/// The inputs of a commutative operation, in the one order in which the graph looks it up.
fn in_order(a: Value, b: Value) -> [Value; 2] {
    [a.min(b), a.max(b)]
}
