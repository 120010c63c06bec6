//! The step kernel's few parameters, and its source for a given world.

use std::fmt::{self, Write};
use std::str::FromStr;

use super::layout::preamble;
use crate::engine::World;
use crate::error::refuse;
use crate::gpu::shader::Source;
use crate::grid::texel::CELLS;
use crate::grid::{Edges, Size};
use crate::rule::Rule;
use crate::rule::circuit::{Circuit, Node, View};
use crate::{Error, Result, words};

/// The text of `step.wgsl`.
pub const STEP: &str = include_str!("../../../shaders/step.wgsl");

/// How the step kernel divides its work. No shape changes the result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// Generations in a pass, up to half the halo's cells.
    pub depth: u32,
    /// Texels across an invocation's strip.
    pub texels: u32,
    /// Rows in one turn of the loop. More cost fewer register moves, and more code.
    pub rows_a_turn: u32,
    /// Invocations in a workgroup.
    pub lanes: u32,
    /// Whether a strip's halo comes by subgroup shuffles. A workgroup must then fit a subgroup.
    pub shuffle: bool,
}

const fn shape(depth: u32, texels: u32, rows_a_turn: u32, lanes: u32, shuffle: bool) -> Shape {
    Shape { depth, texels, rows_a_turn, lanes, shuffle }
}

impl Shape {
    /// The candidates on a GPU. The first needs no subgroups, and is used before any tuning.
    pub const FOR_HARDWARE: [Self; 6] = [
        shape(8, 1, 2, 32, false),
        shape(4, 2, 2, 64, false),
        shape(8, 1, 2, 64, false),
        shape(8, 1, 2, 32, true),
        shape(16, 1, 2, 32, true),
        shape(8, 1, 2, 64, true),
    ];

    /// The candidates on a software adapter, where a store costs as much as a dozen generations.
    pub const FOR_SOFTWARE: [Self; 3] =
        [shape(16, 1, 2, 8, false), shape(16, 2, 2, 8, false), shape(64, 1, 2, 8, true)];

    /// This shape, chosen for Conway's rule, cut down to what a world can use. More gates need more
    /// code, and more planes more registers, which only hardware is short of.
    pub fn suited_to(self, world: World, circuit: &Circuit, software: bool) -> Self {
        let for_registers = if software { 1 } else { (world.rule.planes() + 1).div_ceil(2) };
        let heavier = for_registers.max(circuit.gates().div_ceil(32)) as u32;
        let texels = if world.size.width().div_ceil(CELLS) < self.texels { 1 } else { self.texels };
        Self { depth: (self.depth / heavier.next_power_of_two()).max(1), texels, ..self }
    }

    /// The cells in each half of the halo.
    fn halo(self) -> u32 {
        if self.shuffle { 64 } else { 16 }
    }

    /// Texels across a workgroup's tile.
    pub fn tile_columns(self) -> u32 {
        if self.shuffle { self.lanes - 1 } else { self.lanes * self.texels }
    }

    /// The passes, longest first, that any number of generations is made up of.
    pub fn lengths(self) -> impl Iterator<Item = u32> {
        [self.depth]
            .into_iter()
            .chain([16, 4, 1].into_iter().filter(move |&length| length < self.depth))
    }

    /// The whole shader, given the text of `step.wgsl`.
    pub fn source(self, world: World, circuit: &Circuit, step: &str) -> Source {
        preamble(world)
            .number("DEPTH", self.depth)
            .number("TEXELS", self.texels)
            .number("WORDS", 4 * self.texels + u32::from(!self.shuffle))
            .number("SEGMENTS", self.texels + u32::from(!self.shuffle))
            .number("HALO", self.halo())
            .number("ROWS_A_TURN", self.rows_a_turn)
            .number("LANES", self.lanes)
            .flag("SHUFFLE", self.shuffle)
            .flag("DEAD_EDGES", world.edges == Edges::Dead)
            .flag("BY_SUMS", circuit.view == View::Sums)
            .code(&rule_function(circuit))
            .code(step)
    }
}

/// Each candidate for GPUs: its name, its depth, the useful words that an invocation steps in a
/// turn, and its shader for Conway's rule at any depth.
pub fn hardware_kernels() -> impl Iterator<Item = (String, u32, f64, impl Fn(u32) -> String)> {
    let size = Size::new(16384, 16384).expect("a size");
    let world = World { size, edges: Edges::Torus, rule: Rule::default() };
    Shape::FOR_HARDWARE.into_iter().map(move |shape| {
        let words =
            f64::from(4 * shape.tile_columns() * shape.rows_a_turn) / f64::from(shape.lanes);
        let source = move |depth| {
            Shape { depth, ..shape }.source(world, &world.rule.circuit(), STEP).text().into()
        };
        (shape.to_string(), shape.depth, words, source)
    })
}

fn rule_function(circuit: &Circuit) -> String {
    let mut text = String::from("fn rule(lines: array<Line, 3>, planes: Planes) -> Planes {\n");
    for (index, node) in circuit.nodes.iter().enumerate() {
        let value = match node {
            Node::Constant(value) => format!("{}u", u32::MAX * u32::from(*value)),
            Node::Plane(plane) => format!("planes[{plane}]"),
            Node::Line { line, part } => format!("lines[{line}][{part}]"),
            Node::Not(a) => format!("~n{a}"),
            Node::And(a, b) => format!("n{a} & n{b}"),
            Node::Or(a, b) => format!("n{a} | n{b}"),
            Node::Xor(a, b) => format!("n{a} ^ n{b}"),
        };
        let _ = writeln!(text, "    let n{index} = {value};");
    }
    let outputs: Vec<_> = circuit.outputs.iter().map(|node| format!("n{node}")).collect();
    format!("{text}    return Planes({});\n}}", outputs.join(", "))
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { depth, texels, rows_a_turn, lanes, shuffle } = self;
        let halo = if *shuffle { "shuffle" } else { "halo" };
        write!(f, "d{depth}-t{texels}-r{rows_a_turn}-l{lanes}-{halo}")
    }
}

impl FromStr for Shape {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parse = || {
            let mut parts = text.split('-');
            let mut number = |letter, range: std::ops::RangeInclusive<u32>| {
                parts.next()?.strip_prefix(letter)?.parse().ok().filter(|n| range.contains(n))
            };
            let (depth, texels) = (number('d', 1..=64)?, number('t', 1..=8)?);
            let (rows_a_turn, lanes) = (number('r', 1..=8)?, number('l', 4..=256)?);
            let shape = shape(depth, texels, rows_a_turn, lanes, text.ends_with("shuffle"));
            (shape.to_string() == text && depth <= shape.halo() && (texels == 1 || !shape.shuffle))
                .then_some(shape)
        };
        match parse() {
            Some(shape) => Ok(shape),
            None => refuse!(
                "{} is not a kernel shape such as {}",
                words::quoted(text),
                Self::FOR_HARDWARE[0]
            ),
        }
    }
}
