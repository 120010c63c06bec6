//! A rule's circuit, unrolled over the four streams of some rows, as vector operations.

use std::collections::HashMap;

use super::super::scratch;
use super::super::tile::{Row, STREAM};
use super::x86::{Isa, Op};
use crate::rule::circuit::{Circuit, Node, View};
use crate::rule::cover::Cover;

/// The index of the step that makes a value.
pub type Value = usize;

/// Addresses are byte offsets from a function's first row.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    /// Loads a vector of this generation.
    Load(i32),
    Compute(Op, Vec<Value>),
    /// Stores a vector of the next generation.
    Store(i32, Value),
}

impl Step {
    pub fn inputs(&self) -> &[Value] {
        match self {
            Self::Load(_) => &[],
            Self::Compute(_, inputs) => inputs,
            Self::Store(_, value) => std::slice::from_ref(value),
        }
    }
}

/// A value, or its negation. Two-input gates defer negation, which then mostly needs no
/// instruction.
#[derive(Clone, Copy)]
struct Signal {
    value: Value,
    negated: bool,
}

impl From<Value> for Signal {
    fn from(value: Value) -> Self {
        Self { value, negated: false }
    }
}

impl std::ops::Not for Signal {
    type Output = Self;

    fn not(self) -> Self {
        Self { negated: !self.negated, ..self }
    }
}

/// Which vector of cells a value is for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Position {
    row: i32,
    stream: i32,
}

/// Steps in the order in which they are to run. No step is made twice.
pub struct Graph<'a> {
    pub steps: Vec<Step>,
    circuit: &'a Circuit,
    /// Only with AVX-512, where any gate of three inputs is one instruction.
    cover: Option<Cover>,
    known_steps: HashMap<Step, Value>,
    known_nodes: HashMap<(usize, Position), Signal>,
}

impl<'a> Graph<'a> {
    pub fn new(circuit: &'a Circuit, isa: Isa, rows: usize) -> Self {
        let mut graph = Self {
            steps: Vec::new(),
            circuit,
            cover: (isa == Isa::Avx512).then(|| Cover::new(circuit)),
            known_steps: HashMap::new(),
            known_nodes: HashMap::new(),
        };
        // Going down two streams at a time keeps few sums in registers.
        for streams in [0..2, 2..4] {
            for row in 0..rows as i32 {
                for at in streams.clone().map(|stream| Position { row, stream }) {
                    for (plane, &node) in circuit.outputs.iter().enumerate() {
                        let signal = graph.node(node, at);
                        let value = graph.plain(signal);
                        graph.add(Step::Store(byte_offset(plane, at, 0), value));
                    }
                }
            }
        }
        graph
    }

    fn add(&mut self, step: Step) -> Value {
        *self.known_steps.entry(step).or_insert_with_key(|step| {
            self.steps.push(step.clone());
            self.steps.len() - 1
        })
    }

    fn compute(&mut self, op: Op, inputs: &[Value]) -> Value {
        self.add(Step::Compute(op, inputs.to_vec()))
    }

    fn node(&mut self, node: usize, at: Position) -> Signal {
        if let Some(&signal) = self.known_nodes.get(&(node, at)) {
            return signal;
        }
        let signal = match (self.circuit.nodes[node], &self.cover) {
            (Node::Plane(plane), _) => self.add(Step::Load(byte_offset(plane, at, 0))).into(),
            (Node::Line { line, part }, _) => self.line(line, part, at),
            (_, Some(cover)) => {
                let (table, leaves) = cover.gate(node);
                let mut inputs: Vec<_> =
                    leaves.into_iter().map(|leaf| self.node(leaf, at).value).collect();
                inputs.resize(3, inputs.first().copied().unwrap_or_else(|| self.live(at)));
                self.compute(Op::Ternary(table), &inputs).into()
            }
            (Node::Constant(value), _) => Signal { value: self.ones(at), negated: !value },
            (Node::Not(a), _) => !self.node(a, at),
            (gate @ (Node::And(a, b) | Node::Or(a, b) | Node::Xor(a, b)), _) => {
                let (a, b) = (self.node(a, at), self.node(b, at));
                match gate {
                    Node::And(..) => self.and(a, b),
                    Node::Or(..) => !self.and(!a, !b),
                    _ => self.xor(a, b),
                }
            }
        };
        self.known_nodes.insert((node, at), signal);
        signal
    }

    /// The value of a [`Node::Line`]: one of the line's cells, or one bit of their sum.
    fn line(&mut self, line: usize, part: usize, Position { row, stream }: Position) -> Signal {
        if self.circuit.view == View::Cells {
            return self
                .live(Position { row: row + line as i32 - 1, stream: stream + part as i32 - 1 })
                .into();
        }
        // Rows 0 and 1 are given the same first two lines, so the gates on those run once.
        let rows = [row & !1, row | 1, if row % 2 == 0 { row - 1 } else { row + 1 }];
        // Likewise streams 0 and 1 have the same first two cells in their sums.
        let streams =
            [stream & !1, stream | 1, if stream % 2 == 0 { stream - 1 } else { stream + 1 }];
        let [a, b, c] = streams.map(|stream| self.live(Position { row: rows[line], stream }));
        if self.cover.is_some() {
            // The tables are XOR and majority: the sum's low and high bit. Both are made now, so
            // that the cells need not be kept.
            return [0x96, 0xe8].map(|table| self.compute(Op::Ternary(table), &[a, b, c]))[part]
                .into();
        }
        let differ = self.xor(a.into(), b.into());
        let both = self.and(a.into(), b.into());
        let carried = self.and(differ, c.into());
        [self.xor(differ, c.into()), !self.and(!both, !carried)][part]
    }

    /// The live cells of a stream. Stream -1 is stream 3 one cell west, and 4 is 0 one cell east.
    fn live(&mut self, at: Position) -> Value {
        let within = Position { stream: at.stream.rem_euclid(4), ..at };
        let own = self.add(Step::Load(byte_offset(0, within, 0)));
        if at == within {
            return own;
        }
        let is_west = at.stream < 0;
        let next = self.add(Step::Load(byte_offset(0, within, if is_west { -1 } else { 1 })));
        if self.cover.is_some() {
            return self
                .compute(if is_west { Op::FunnelLeft } else { Op::FunnelRight }, &[own, next]);
        }
        let (left, right, distance) = if is_west { (own, next, 1) } else { (next, own, 63) };
        let left = self.compute(Op::ShiftLeft(distance), &[left]);
        let right = self.compute(Op::ShiftRight(64 - distance), &[right]);
        self.compute(Op::Or, &[left, right])
    }

    fn and(&mut self, a: Signal, b: Signal) -> Signal {
        let both = [a.value.min(b.value), a.value.max(b.value)];
        match (a.negated, b.negated) {
            (false, false) => self.compute(Op::And, &both).into(),
            (true, false) => self.compute(Op::AndNot, &[a.value, b.value]).into(),
            (false, true) => self.compute(Op::AndNot, &[b.value, a.value]).into(),
            (true, true) => !Signal::from(self.compute(Op::Or, &both)),
        }
    }

    fn xor(&mut self, a: Signal, b: Signal) -> Signal {
        let value = self.compute(Op::Xor, &[a.value.min(b.value), a.value.max(b.value)]);
        Signal { value, negated: a.negated != b.negated }
    }

    fn ones(&mut self, at: Position) -> Value {
        let any = self.live(at);
        self.compute(Op::Equal, &[any, any])
    }

    /// A signal's value, with any deferred negation applied.
    fn plain(&mut self, signal: Signal) -> Value {
        if !signal.negated {
            return signal.value;
        }
        let ones = self.compute(Op::Equal, &[signal.value; 2]);
        self.compute(Op::Xor, &[signal.value, ones])
    }
}

/// The byte offset of a vector, moved by `words` words.
fn byte_offset(plane: usize, Position { row, stream }: Position, words: i32) -> i32 {
    (scratch::plane(plane) as i32 + row) * size_of::<Row>() as i32
        + (stream * STREAM as i32 + words) * size_of::<u64>() as i32
}
