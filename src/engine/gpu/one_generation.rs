//! The kernels that step one generation a pass: `neighbours.wgsl` for lookups, and
//! `range.wgsl` for range rules.

use super::preamble::step_preamble;
use super::range_plan::RangePlan;
use super::rule_function::{lookup_function, rule_function};
use crate::Result;
use crate::engine::GridSpec;
use crate::gpu::shader::ShaderSource;
use crate::rule::lookup::Form;
use crate::rule::{Method, Rule};
use crate::util::error::refuse;

/// The most turns of all the loops of one invocation. Mesa's software adapters end every loop after
/// 65,535, and a GPU that takes much longer risks a reset.
const MAX_TURNS: usize = 60_000;

/// The tallest strip of `neighbours.wgsl`. It reads only two rows besides its own, so a taller
/// strip would save little.
const MAX_NEIGHBOURS_ROWS: u32 = 16;
/// A strip of `range.wgsl` is tall enough that its own rows take this many times the turns of the
/// row above it, unless that would pass [`MAX_TURNS`].
const OWN_TURNS_FACTOR: usize = 8;

/// Rough costs, in the gates of a circuit that would take as long. They only size the submissions.
mod gates {
    /// A stage of a lookup. Turning the layers into states and back costs as much as one more.
    pub const LOOKUP_STAGE: usize = 300;
    /// A search through 32 rows of a rule table.
    pub const TABLE_WORD: usize = 1000;
    /// A turn of the loops in `range.wgsl`, and all else that it does for a row.
    pub const RANGE_TURN: usize = 10;
    pub const RANGE_ROW: usize = 100;
    /// The turns for the row above a strip are taken to be shared by this many rows.
    pub const RANGE_STRIP_ROWS: usize = 32;
}

/// Whether a world needs one of these kernels, and not the one in `step.wgsl`.
pub fn is_needed(world: GridSpec) -> bool {
    !matches!(world.rule.method(), Method::Circuit)
}

/// About how many gates of a circuit would take as long as a generation of this rule.
pub fn cost_in_gates(rule: Rule) -> usize {
    match rule.method() {
        Method::Circuit => rule.circuit().gates(),
        Method::Lookup(lookup) => match &lookup.form {
            Form::Stages(stages) => gates::LOOKUP_STAGE * (1 + stages.len()),
            Form::Rows { words, .. } => gates::TABLE_WORD * words,
        },
        Method::Range(rule) => {
            let turns = RangePlan::new(&rule).turns();
            let turns_a_row = turns.each_row + turns.row_above / gates::RANGE_STRIP_ROWS;
            gates::RANGE_ROW + gates::RANGE_TURN * turns_a_row
        }
    }
}

/// The rows in a strip, given the `usual` rows that would suit `step.wgsl`. A strip is made
/// taller than that only up to `rows_for_every_processor`.
pub fn strip_rows(rule: Rule, usual: u32, rows_for_every_processor: u64) -> u32 {
    match rule.method() {
        // Searching a table takes many turns for each cell.
        Method::Lookup(lookup) if matches!(lookup.form, Form::Rows { .. }) => 1,
        Method::Circuit | Method::Lookup(_) => usual.min(MAX_NEIGHBOURS_ROWS),
        Method::Range(rule) => {
            let turns = RangePlan::new(&rule).turns();
            let efficient = OWN_TURNS_FACTOR * turns.row_above / turns.each_row;
            let within_limit = MAX_TURNS.saturating_sub(turns.row_above) / turns.each_row;
            // A job is cut into a whole number of strips, so one may be half as tall again.
            let most = 2 * within_limit / 3;
            let affordable = rows_for_every_processor.min(efficient as u64) as usize;
            let rows = (usual as usize).max(affordable).min(most).max(1);
            1 << rows.ilog2()
        }
    }
}

/// Refuses a rule that would keep one invocation busy for too long, even in a strip of one row.
pub fn check(rule: Rule) -> Result<()> {
    let Some(rule) = rule.range_rule() else { return Ok(()) };
    let turns = RangePlan::new(&rule).turns();
    if turns.row_above + turns.each_row > MAX_TURNS {
        refuse!(
            "the neighbourhood of this rule has too many separate pieces for the gpu engine; the cpu engine steps it"
        );
    }
    Ok(())
}

/// The whole shader, for workgroups of this many invocations.
pub fn source(world: GridSpec, lanes: u32) -> ShaderSource {
    let common = step_preamble(world)
        .number("LANES", lanes)
        .code(include_str!("../../../shaders/generation.wgsl"));
    match world.rule.method() {
        Method::Range(rule) => RangePlan::new(&rule)
            .declare(common)
            .code(&rule_function(&world.rule.circuit_after_verdict()))
            .code(include_str!("../../../shaders/range.wgsl")),
        Method::Lookup(lookup) => common
            .code(&lookup_function(&lookup))
            .code(include_str!("../../../shaders/neighbours.wgsl")),
        Method::Circuit => unreachable!("`step.wgsl` steps every circuit"),
    }
}
