//! A Boolean circuit that steps one cell. Run on whole words, it steps a cell in every bit.
//!
//! A circuit sees a configuration as three parallel lines of three cells. Each line is also part of
//! the next two configurations along, so whatever is worked out for a line is used three times.

use std::cell::RefCell;
use std::ops::{BitAnd, BitOr, BitXor, Not};

/// Any type with bitwise operators: machine words, vectors, truth tables and wires.
pub trait Bits:
    Copy + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self> + Not<Output = Self>
{
}

impl<T> Bits for T where
    T: Copy + BitAnd<Output = T> + BitOr<Output = T> + BitXor<Output = T> + Not<Output = T>
{
}

/// The inputs that a circuit gets for each line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum View {
    /// Its number of live cells, as a low and a high bit. The lines may run either way and come in
    /// any order, so long as the cell's own is the first or the second.
    Sums,
    /// Its three cells. The lines are the rows from north to south, each from west to east.
    Cells,
    /// Only the result of the table lookup, whether the cell lives, as part 0 of line 0.
    Verdict,
}

/// One signal of a circuit. Gates name earlier nodes by their index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Node {
    Constant(bool),
    /// The cell's own bit in this layer.
    Layer(usize),
    /// An input from one of the three lines. The circuit's [`View`] says what a `part` is.
    Line {
        line: usize,
        part: usize,
    },
    Not(usize),
    And(usize, usize),
    Or(usize, usize),
    Xor(usize, usize),
}

impl Node {
    /// The nodes that it reads.
    pub fn operands(mut self) -> Vec<usize> {
        self.operands_mut().into_iter().map(|operand| *operand).collect()
    }

    fn operands_mut(&mut self) -> Vec<&mut usize> {
        match self {
            Self::Not(a) => vec![a],
            Self::And(a, b) | Self::Or(a, b) | Self::Xor(a, b) => vec![a, b],
            _ => Vec::new(),
        }
    }
}

/// A rule, compiled.
#[derive(Clone, Debug)]
pub struct Circuit {
    pub view: View,
    /// Each comes after the nodes that it reads, and some output needs it.
    pub nodes: Vec<Node>,
    /// The node that gives each layer's next value.
    pub outputs: Vec<usize>,
}

impl Circuit {
    /// The number of its two-input gates. Negations are not counted: most processors fold them in.
    pub fn gates(&self) -> usize {
        self.nodes.iter().filter(|node| node.operands().len() == 2).count()
    }
}

/// A circuit under construction.
#[derive(Default)]
pub struct Builder(RefCell<Vec<Node>>);

/// A node of a [`Builder`]. Logic on wires adds gates.
#[derive(Clone, Copy)]
pub struct Wire<'a> {
    builder: &'a Builder,
    index: usize,
}

impl Builder {
    /// The wire of this node, which is added unless the circuit has it already.
    pub fn wire(&self, node: Node) -> Wire<'_> {
        let mut nodes = self.0.borrow_mut();
        let index = nodes.iter().position(|&known| known == node).unwrap_or_else(|| {
            nodes.push(node);
            nodes.len() - 1
        });
        Wire { builder: self, index }
    }

    /// The circuit of these outputs, without the nodes that they do not need.
    pub fn finish(&self, view: View, outputs: &[Wire<'_>]) -> Circuit {
        let all = self.0.borrow();
        let needed = needed_by(outputs, &all);
        let mut renumbered = vec![0; all.len()];
        let mut nodes = Vec::new();
        for index in (0..all.len()).filter(|&index| needed[index]) {
            let mut node = all[index];
            for operand in node.operands_mut() {
                *operand = renumbered[*operand];
            }
            renumbered[index] = nodes.len();
            nodes.push(node);
        }
        Circuit {
            view,
            nodes,
            outputs: outputs.iter().map(|wire| renumbered[wire.index]).collect(),
        }
    }
}

/// For each node, whether any of the outputs depends on it.
fn needed_by(outputs: &[Wire<'_>], nodes: &[Node]) -> Vec<bool> {
    let mut needed = vec![false; nodes.len()];
    for output in outputs {
        needed[output.index] = true;
    }
    // A node reads only earlier ones, so one pass backwards finds them all.
    for (index, node) in nodes.iter().enumerate().rev() {
        if needed[index] {
            for operand in node.operands() {
                needed[operand] = true;
            }
        }
    }
    needed
}

impl Wire<'_> {
    fn node(self) -> Node {
        self.builder.0.borrow()[self.index]
    }

    /// Adds a symmetric gate. If an operand is a constant, no gate is needed: `with_constant` takes
    /// the other operand and the constant's value, and gives the result.
    fn gate(
        self,
        other: Self,
        gate: fn(usize, usize) -> Node,
        with_constant: fn(Self, bool) -> Self,
    ) -> Self {
        match (self.node(), other.node()) {
            (Node::Constant(value), _) => with_constant(other, value),
            (_, Node::Constant(value)) => with_constant(self, value),
            _ => self.builder.wire(gate(self.index.min(other.index), self.index.max(other.index))),
        }
    }

    /// A constant in the same circuit.
    fn constant(self, value: bool) -> Self {
        self.builder.wire(Node::Constant(value))
    }
}

impl BitAnd for Wire<'_> {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        self.gate(other, Node::And, |wire, value| if value { wire } else { wire.constant(false) })
    }
}

impl BitOr for Wire<'_> {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.gate(other, Node::Or, |wire, value| if value { wire.constant(true) } else { wire })
    }
}

impl BitXor for Wire<'_> {
    type Output = Self;

    fn bitxor(self, other: Self) -> Self {
        self.gate(other, Node::Xor, |wire, value| if value { !wire } else { wire })
    }
}

impl Not for Wire<'_> {
    type Output = Self;

    fn not(self) -> Self {
        match self.node() {
            Node::Constant(value) => self.constant(!value),
            Node::Not(index) => Self { index, ..self },
            _ => self.builder.wire(Node::Not(self.index)),
        }
    }
}
