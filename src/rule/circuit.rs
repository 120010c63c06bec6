//! A Boolean circuit that steps one cell. Run on whole words, it steps a cell in every bit.
//!
//! A circuit sees the 3x3 block as three parallel lines of three cells. Each line is also part of
//! the next two blocks along, so whatever is worked out for a line is used three times.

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
    /// The cell's own bit in this plane.
    Plane(usize),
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
    pub nodes: Vec<Node>,
    /// The node that gives each plane's next value.
    pub outputs: Vec<usize>,
}

impl Circuit {
    /// Its two-input gates. Negations are not counted: most processors fold them in.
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
        let mut needed = vec![false; all.len()];
        for output in outputs {
            needed[output.index] = true;
        }
        for index in (0..all.len()).rev() {
            if needed[index] {
                for operand in all[index].operands() {
                    needed[operand] = true;
                }
            }
        }
        let mut renumbered = vec![0; all.len()];
        let mut nodes = Vec::new();
        for (index, mut node) in all.iter().copied().enumerate().filter(|&(index, _)| needed[index])
        {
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

impl Wire<'_> {
    fn node(self) -> Node {
        self.builder.0.borrow()[self.index]
    }

    /// Adds a symmetric gate, or, if an operand is a constant, simplifies it with `fold`. That
    /// takes the other operand and the constant, and gives `None` if the result is the constant.
    fn gate(
        self,
        other: Self,
        gate: fn(usize, usize) -> Node,
        fold: fn(Self, bool) -> Option<Self>,
    ) -> Self {
        match (self.node(), other.node()) {
            (Node::Constant(value), _) => fold(other, value).unwrap_or(self),
            (_, Node::Constant(value)) => fold(self, value).unwrap_or(other),
            _ => self.builder.wire(gate(self.index.min(other.index), self.index.max(other.index))),
        }
    }
}

impl BitAnd for Wire<'_> {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        self.gate(other, Node::And, |wire, constant| constant.then_some(wire))
    }
}

impl BitOr for Wire<'_> {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.gate(other, Node::Or, |wire, constant| (!constant).then_some(wire))
    }
}

impl BitXor for Wire<'_> {
    type Output = Self;

    fn bitxor(self, other: Self) -> Self {
        self.gate(other, Node::Xor, |wire, constant| Some(if constant { !wire } else { wire }))
    }
}

impl Not for Wire<'_> {
    type Output = Self;

    fn not(self) -> Self {
        match self.node() {
            Node::Constant(value) => self.builder.wire(Node::Constant(!value)),
            Node::Not(index) => Self { index, ..self },
            _ => self.builder.wire(Node::Not(self.index)),
        }
    }
}
