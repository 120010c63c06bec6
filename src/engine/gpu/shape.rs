//! The step kernel's few parameters, and its source for a given world.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use super::one_generation;
use super::preamble::step_preamble;
use super::rule_function::rule_function;
use crate::engine::{Counting, GridSpec};
use crate::gpu::shader::ShaderSource;
use crate::grid::Edges;
use crate::grid::texel::CELLS;
use crate::rule::circuit::View;
use crate::util::error::refuse;
use crate::util::format;
use crate::{Error, Result};

/// The text of `step.wgsl`.
pub const STEP: &str = include_str!("../../../shaders/step.wgsl");

/// The lengths of the passes that finish a run, if its generations are not a multiple of the depth.
pub const SHORT_PASSES: [u32; 3] = [12, 4, 1];

/// A depth that is a multiple of this lets blinkers and pulsars be skipped.
const COMMON_PERIOD: u32 = 6;
/// The candidates' depths are for circuits of up to this many gates.
const USUAL_GATES: usize = 32;

/// How the step kernel divides its work. No shape changes the result.
///
/// Its name, such as `d6-t1-r2-l32-shuffle-ternary-warmup-prefetch-h64`, gives the fields in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KernelShape {
    /// Generations in a pass. They are no more than the cells in each half of the halo.
    pub depth: u32,
    /// Texels across an invocation's strip. With `shuffle`, it is 1.
    pub texels: u32,
    /// Rows in one iteration of the loop. More rows mean fewer register moves, but more code.
    pub rows_a_turn: u32,
    /// Invocations in a workgroup.
    pub lanes: u32,
    /// Whether a strip's halo comes by subgroup shuffles. A workgroup must then fit a subgroup.
    pub shuffle: bool,
    /// Whether the circuit is the one for gates of three inputs.
    pub ternary: bool,
    /// Whether a strip's first rows have a loop of their own, which skips the stages that have no
    /// valid input yet. A software adapter gains nothing, since it runs both sides of a branch.
    pub warm_up: bool,
    /// Whether each row is read a turn before it is needed. That hides the wait for memory, and
    /// takes more registers.
    pub prefetch: bool,
    /// The usual rows in a strip: a power of two. If `None`, it depends on the world's size.
    pub height: Option<u32>,
}

impl KernelShape {
    /// The candidates on a GPU. The first needs no subgroups, and is used before any tuning.
    const FOR_HARDWARE: [&str; 12] = [
        "d6-t1-r2-l32-halo-warmup",
        "d6-t1-r2-l64-halo-warmup",
        "d6-t1-r2-l32-halo-ternary-warmup",
        "d6-t2-r2-l64-halo-warmup",
        "d6-t1-r2-l16-shuffle-ternary-warmup",
        "d6-t1-r2-l32-shuffle-warmup",
        "d6-t1-r2-l32-shuffle-warmup-prefetch",
        "d6-t1-r2-l32-shuffle-ternary-warmup-prefetch",
        "d6-t1-r4-l32-shuffle-ternary-warmup-prefetch",
        "d12-t1-r2-l32-shuffle-warmup",
        "d12-t1-r2-l32-shuffle-ternary-warmup",
        "d6-t1-r2-l64-shuffle-warmup",
    ];

    /// The candidates on a software adapter, where a store costs as much as a dozen generations.
    const FOR_SOFTWARE: [&str; 3] =
        ["d12-t1-r2-l8-halo", "d12-t2-r2-l8-halo", "d60-t1-r2-l8-shuffle"];

    /// Every candidate for one kind of adapter.
    pub fn all(software: bool) -> impl Iterator<Item = Self> {
        let names: &[&str] = if software { &Self::FOR_SOFTWARE } else { &Self::FOR_HARDWARE };
        names.iter().map(|name| name.parse().expect("a candidate's name is valid"))
    }

    /// This shape, which was chosen for Conway's rule, cut down to what a world can use.
    pub fn suited_to(self, world: GridSpec, gates: usize, software: bool) -> Self {
        if one_generation::is_needed(world) {
            return Self { depth: 1, texels: 1, shuffle: false, ..self };
        }
        // Each stage is a copy of the circuit, so more gates need more code. A stage keeps a row of
        // each layer and one row more, so more layers need more registers, which only hardware is
        // short of.
        let times_the_code = gates.div_ceil(USUAL_GATES);
        let times_the_registers = if software { 1 } else { (world.rule.layers() + 1).div_ceil(2) };
        let divisor = times_the_code.max(times_the_registers) as u32;

        let mut depth = (self.depth / divisor).max(1);
        if divisor > 1 && depth >= COMMON_PERIOD {
            depth -= depth % COMMON_PERIOD;
        }
        depth = depth.min(world.border_depth().unwrap_or(depth));
        let columns = world.size.width().div_ceil(CELLS);
        let texels = if columns < self.texels { 1 } else { self.texels };
        Self { depth, texels, ..self }
    }

    /// This shape with a halo word in place of shuffles, if a word is wide enough for its depth.
    /// That shape can do any job that was cut for this one.
    pub fn without_shuffles(self) -> Option<Self> {
        Some(Self { shuffle: false, ..self }).filter(|shape| shape.depth <= shape.halo())
    }

    /// The cells in each half of the halo, which is a whole texel with shuffles and otherwise a
    /// word.
    fn halo(self) -> u32 {
        if self.shuffle { CELLS / 2 } else { u32::BITS / 2 }
    }

    /// Texels across a workgroup's tile. With shuffles, one invocation is the halo.
    pub fn tile_columns(self) -> u32 {
        if self.shuffle { self.lanes - 1 } else { self.lanes * self.texels }
    }

    /// The lengths of pass, longest first, that any number of generations is made up of.
    pub fn lengths(self) -> impl Iterator<Item = u32> {
        let shorter = SHORT_PASSES.into_iter().filter(move |&length| length < self.depth);
        [self.depth].into_iter().chain(shorter)
    }

    /// The whole shader, given the text of `step.wgsl`. Only that kernel can count.
    pub fn source(
        self,
        world: GridSpec,
        counting: Option<Counting>,
        step_text: &str,
    ) -> ShaderSource {
        if one_generation::is_needed(world) {
            return one_generation::source(world, self.lanes);
        }
        let circuit =
            if self.ternary { world.rule.three_input_circuit() } else { world.rule.circuit() };
        let lane = if self.shuffle { "subgroup_invocation_id" } else { "local_invocation_index" };
        let halo_words = u32::from(!self.shuffle);
        let has_warm_up_loop = self.warm_up && self.depth >= self.rows_a_turn;
        let counts = match counting {
            None => 0,
            Some(Counting::Population) => 1,
            Some(Counting::PopulationAndTurnover) => 3,
        };
        let mut source = step_preamble(world).number("DEPTH", self.depth).number("COUNTS", counts);
        if counting.is_some() {
            source = source.code(include_str!("../../../shaders/log.wgsl"));
        }
        source
            .flag("COUNTED", counting.is_some())
            .flag("FENCED", world.edges == Edges::Dead)
            .number("TEXELS", self.texels)
            .number("WORDS", 4 * self.texels + halo_words)
            .number("SEGMENTS", self.texels + halo_words)
            .number("HALO", self.halo())
            .number("ROWS_A_TURN", self.rows_a_turn)
            .number("LANES", self.lanes)
            .number("LOOPS", 1 + u32::from(has_warm_up_loop))
            .flag("SHUFFLE", self.shuffle)
            .flag("PREFETCH", self.prefetch)
            .flag("BY_SUMS", circuit.view == View::Sums)
            .flag("KEEPS_CHANGE", circuit.view == View::Sums && !self.ternary)
            .code(&rule_function(&circuit))
            .code(&step_text.replace("@builtin(LANE_BUILTIN)", &format!("@builtin({lane})")))
    }
}

impl fmt::Display for KernelShape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { depth, texels, rows_a_turn, lanes, .. } = *self;
        let halo = if self.shuffle { "shuffle" } else { "halo" };
        write!(f, "d{depth}-t{texels}-r{rows_a_turn}-l{lanes}-{halo}")?;
        if self.ternary {
            f.write_str("-ternary")?;
        }
        if self.warm_up {
            f.write_str("-warmup")?;
        }
        if self.prefetch {
            f.write_str("-prefetch")?;
        }
        if let Some(rows) = self.height {
            write!(f, "-h{rows}")?;
        }
        Ok(())
    }
}

impl FromStr for KernelShape {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let has = |word| text.split('-').any(|part| part == word);
        // The number that follows a letter, as in `d6`, if it is in the range.
        let number = |letter, range: RangeInclusive<u32>| {
            let mut numbers =
                text.split('-').filter_map(|part| part.strip_prefix(letter)?.parse().ok());
            numbers.find(|number| range.contains(number))
        };
        let parse = || {
            Some(Self {
                depth: number('d', 1..=64)?,
                texels: number('t', 1..=8)?,
                rows_a_turn: number('r', 1..=8)?,
                lanes: number('l', 4..=256)?,
                shuffle: has("shuffle"),
                ternary: has("ternary"),
                warm_up: has("warmup"),
                prefetch: has("prefetch"),
                height: number('h', 4..=4096).filter(|rows| rows.is_power_of_two()),
            })
        };
        // Comparing the text refuses unknown words, repeated ones and any other order.
        let is_valid = |shape: &Self| {
            shape.to_string() == text
                && shape.depth <= shape.halo()
                && (shape.texels == 1 || !shape.shuffle)
        };
        match parse().filter(is_valid) {
            Some(shape) => Ok(shape),
            None => refuse!(
                ListKernels => "{} is not a kernel shape such as {}",
                format::quoted(text),
                Self::FOR_HARDWARE[0]
            ),
        }
    }
}
