//! The kernels that step one generation a pass: for lookups, for range rules, and for twisted edges.

use wgpu::{BindingResource, Buffer, BufferUsages};

use super::layout::Layout;
use super::preamble::preamble;
use super::shape::rule_function;
use crate::Result;
use crate::engine::WorldSpec;
use crate::engine::ring::Ring;
use crate::gpu::Gpu;
use crate::gpu::shader::ShaderSource;
use crate::grid::texel::CELLS;
use crate::rule::circuit::View;
use crate::rule::lookup::Form;
use crate::rule::{Lookup, Method, RangeRule, Rule, Term};
use crate::util::error::refuse;

/// Marks a cell of a slab's ring, which holds bits and not a place.
const NO_ROW: u32 = u32::MAX;
/// The most turns of all the loops of one invocation. Mesa's software adapters end every loop after
/// 65,535, and a GPU that takes much longer risks a reset.
const MAX_TURNS: usize = 60_000;

/// Whether a world needs one of these kernels, and not the one in `step.wgsl`.
pub fn is_needed(world: WorldSpec) -> bool {
    world.edges.is_twisted() || !matches!(world.rule.method(), Method::Circuit)
}

/// About how many gates of a circuit would take as long as a generation of this rule.
pub fn gates(rule: Rule) -> usize {
    match rule.method() {
        Method::Circuit => rule.circuit().gates(),
        Method::Lookup(Lookup { form: Form::Stages(stages), .. }) => 300 * (1 + stages.len()),
        Method::Lookup(Lookup { form: Form::Rows { words, .. }, .. }) => 1000 * words,
        Method::Range(rule) => {
            let plan = RangePlan::new(rule);
            100 + 10 * (plan.later_row_turns() + plan.first_row_turns() / 32)
        }
    }
}

/// The rows in a strip, given those that would suit a circuit.
pub fn strip_rows(rule: Rule, usual: u32) -> u32 {
    match rule.method() {
        Method::Lookup(Lookup { form: Form::Rows { .. }, .. }) => 1,
        Method::Circuit | Method::Lookup(_) => usual.min(16),
        Method::Range(rule) => {
            let plan = RangePlan::new(rule);
            let [first, later] = [plan.first_row_turns(), plan.later_row_turns()];
            // A strip may be half as tall again.
            let most = 2 * (1 + MAX_TURNS.saturating_sub(first) / later) / 3;
            1 << (usual as usize).max(first / later).min(most).max(1).ilog2()
        }
    }
}

/// Refuses a rule that would keep one invocation busy for too long.
pub fn check(rule: Rule) -> Result<()> {
    if rule.range_rule().is_some_and(|rule| RangePlan::new(rule).first_row_turns() > MAX_TURNS) {
        refuse!(
            "the neighbourhood of this rule has too many separate pieces for the gpu engine; the cpu engine steps it"
        );
    }
    Ok(())
}

pub fn source(world: WorldSpec, lanes: u32) -> ShaderSource {
    let common = preamble(world)
        .number("LANES", lanes)
        .code(include_str!("../../../shaders/generation.wgsl"));
    let (circuit, lookup) = match world.rule.method() {
        Method::Range(rule) => {
            return RangePlan::new(rule)
                .declare(common)
                .code(&rule_function(&world.rule.circuit_after_verdict()))
                .code(include_str!("../../../shaders/range.wgsl"));
        }
        Method::Lookup(lookup) => (None, Some(lookup)),
        Method::Circuit => (Some(world.rule.circuit()), None),
    };
    // WGSL needs both functions declared, though only one is called.
    let no_circuit = "fn rule(lines: array<Line, 3>, planes: Planes) -> Planes { return planes; }";
    common
        .number("NO_ROW", NO_ROW)
        .flag("TWISTED", world.edges.is_twisted())
        .flag("BY_LOOKUP", lookup.is_some())
        .flag("BY_SUMS", circuit.as_ref().is_some_and(|circuit| circuit.view == View::Sums))
        .code(&circuit.as_ref().map_or(no_circuit.into(), rule_function))
        .code(&lookup_function(lookup))
        .code(include_str!("../../../shaders/neighbours.wgsl"))
}

fn lookup_function(lookup: Option<&Lookup>) -> String {
    let body = lookup.map_or(String::new(), |Lookup { states, form, .. }| match form {
Form::Stages(stages) => String::from_iter(stages.iter().map(|cells| {
    let digits = cells.iter().fold("0u".into(), |sum: String, at| format!("({sum} * {states}u + around[{at}])"));
    format!("entry = entries[entry + {digits}];\n")
})),
Form::Rows { inputs, words } => {
    let bits = |(input, at)| format!("entries[({input}u * {states}u + around[{at}]) * {words}u + word]");
    let rows = Vec::from_iter(inputs.iter().enumerate().map(bits)).join(" & ");
    let outputs = inputs.len() * *states as usize * words;
    format!(
        "entry = around[4];
                for (var word = 0u; word < {words}u; word++) {{
                    let rows = {rows};
                    if rows != 0u {{ return entries[{outputs}u + 32u * word + firstTrailingBit(rows)]; }}
                }}\n"
    )
}
});
    format!("fn look_up(around: array<u32, 9>) -> u32 {{\nvar entry = 0u;\n{body}return entry;\n}}")
}

/// The `entries` of `range.wgsl`, and its constants.
struct RangePlan {
    range: u32,
    has_values: bool,
    totals: [i64; 2],
    across: Vec<[i32; 4]>,
    corners: Vec<[i32; 4]>,
    bounds: Vec<[i32; 4]>,
}

impl RangePlan {
    fn new(rule: &RangeRule) -> Self {
        let sum = rule.sum();
        let values = sum.values.as_deref().unwrap_or(&[0, 1]);
        let for_each_state = |terms: &[Term]| {
            let counted = (0..).zip(values).filter(|&(_, &value)| value != 0);
            counted
                .flat_map(|(state, value)| {
                    terms.iter().map(move |term| [term.x, term.y, term.factor * value, state])
                })
                .collect()
        };
        let [least, most] = sum.totals;
        let bounds =
            [(&sum.birth, !0), (&sum.survival, 0)].into_iter().flat_map(|(spans, mask)| {
                let ends = spans
                    .iter()
                    .flat_map(|&[low, high]| [low, high + 1])
                    .filter(move |&end| end <= most);
                ends.map(move |end| [(end - least) as i32, mask, 0, 0])
            });
        Self {
            range: sum.range,
            has_values: sum.values.is_some(),
            totals: sum.totals,
            across: for_each_state(&sum.across),
            corners: for_each_state(&sum.corners),
            bounds: bounds.collect(),
        }
    }

    fn turns(&self, terms: &[[i32; 4]]) -> usize {
        let texels = |x: i32| self.range.saturating_add_signed(x).div_ceil(CELLS) as usize;
        terms.iter().map(|term| 2 + texels(term[0])).sum::<usize>() + self.bounds.len() + 3
    }

    fn first_row_turns(&self) -> usize {
        self.turns(&self.across)
    }

    fn later_row_turns(&self) -> usize {
        self.turns(&self.corners)
    }

    fn declare(&self, source: ShaderSource) -> ShaderSource {
        let bits_of = |number: i64| number.max(1).ilog2() + 1;
        let bits = bits_of(self.totals[1] - self.totals[0]);
        // The positive factors add up to as much as the negative ones.
        let most =
            |terms: &[[i32; 4]]| terms.iter().map(|term| i64::from(term[2].max(0))).sum::<i64>();
        let term_bits = 1 + bits_of(most(&self.across).max(most(&self.corners)));
        let (across, corners) = (self.across.len() as u32, self.corners.len() as u32);
        source
            .number("RANGE", self.range)
            .number("BITS", bits)
            .number("TERM_BITS", term_bits.min(bits))
            .number("NO_NEIGHBOURS", -self.totals[0] as u32)
            .number("ACROSS_END", across)
            .number("CORNERS_END", across + corners)
            .number("BOUNDS_END", across + corners + self.bounds.len() as u32)
            .flag("HAS_VALUES", self.has_values)
    }
}

/// What a world's kernel reads besides its cells and jobs.
pub struct Tables {
    entries: Option<Buffer>,
    ring: Option<Buffer>,
}

impl Tables {
    pub fn new(gpu: &Gpu, layout: &Layout) -> Self {
        let filled = |words: &[u32]| {
            let buffer = gpu.storage::<u32>(words.len() as u64, BufferUsages::empty());
            gpu.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(words));
            buffer
        };
        let whole = WorldSpec { size: layout.part.whole, ..layout.world };
        let entries = match whole.rule.method() {
            Method::Circuit => None,
            Method::Lookup(lookup) => Some(filled(&lookup.entries)),
            Method::Range(rule) => {
                let RangePlan { across, corners, bounds, .. } = RangePlan::new(rule);
                // A binding cannot be empty.
                Some(filled(bytemuck::cast_slice(
                    &[across, corners, bounds, vec![[0; 4]]].concat(),
                )))
            }
        };
        let ring = whole
            .edges
            .is_twisted()
            .then(|| filled(Ring::sources(whole.topology()).as_flattened()));
        Self { entries, ring }
    }

    pub fn bindings(&self) -> impl Iterator<Item = (u32, BindingResource<'_>)> {
        let numbered = [(5, &self.entries), (6, &self.ring)].into_iter();
        numbered.filter_map(|(number, buffer)| Some((number, buffer.as_ref()?.as_entire_binding())))
    }

    pub fn set_ring(&self, gpu: &Gpu, ring: &Ring) {
        let cells = Vec::from_iter(ring.cells.iter().map(|&bits| [bits, NO_ROW]));
        self.ring
            .iter()
            .for_each(|buffer| gpu.queue.write_buffer(buffer, 0, bytemuck::cast_slice(&cells)));
    }
}
