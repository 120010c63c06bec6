//! The kernels that step one generation a pass: for lookups, for range rules, and for twisted edges.

use wgpu::{BindingResource, Buffer, BufferUsages};

use super::layout::Layout;
use super::preamble::preamble;
use super::range_plan::RangePlan;
use super::rule_function::{lookup_function, rule_function};
use crate::Result;
use crate::engine::GridSpec;
use crate::engine::ring::Ring;
use crate::gpu::Gpu;
use crate::gpu::shader::ShaderSource;
use crate::rule::circuit::View;
use crate::rule::lookup::Form;
use crate::rule::{Lookup, Method, Rule};
use crate::util::error::refuse;

/// Marks a cell of a slab's ring, which holds bits and not a place.
const NO_ROW: u32 = u32::MAX;
/// The most turns of all the loops of one invocation. Mesa's software adapters end every loop after
/// 65,535, and a GPU that takes much longer risks a reset.
const MAX_TURNS: usize = 60_000;

/// Whether a world needs one of these kernels, and not the one in `step.wgsl`.
pub fn is_needed(world: GridSpec) -> bool {
    world.edges.is_twisted() || !matches!(world.rule.method(), Method::Circuit)
}

/// About how many gates of a circuit would take as long as a generation of this rule.
pub fn cost_in_gates(rule: Rule) -> usize {
    match rule.method() {
        Method::Circuit => rule.circuit().gates(),
        Method::Lookup(Lookup { form: Form::Stages(stages), .. }) => 300 * (1 + stages.len()),
        Method::Lookup(Lookup { form: Form::Rows { words, .. }, .. }) => 1000 * words,
        Method::Range(rule) => {
            let [first, later] = RangePlan::new(rule).turns();
            100 + 10 * (later + first / 32)
        }
    }
}

/// The rows in a strip, given those that would suit a circuit.
pub fn strip_rows(rule: Rule, usual: u32) -> u32 {
    match rule.method() {
        Method::Lookup(Lookup { form: Form::Rows { .. }, .. }) => 1,
        Method::Circuit | Method::Lookup(_) => usual.min(16),
        Method::Range(rule) => {
            let [first, later] = RangePlan::new(rule).turns();
            // A strip may be half as tall again.
            let most = 2 * (MAX_TURNS.saturating_sub(first) / later) / 3;
            1 << (usual as usize).max(8 * first / later).min(most).max(1).ilog2()
        }
    }
}

/// Refuses a rule that would keep one invocation busy for too long.
pub fn check(rule: Rule) -> Result<()> {
    let Some(rule) = rule.range_rule() else { return Ok(()) };
    let [first, later] = RangePlan::new(rule).turns();
    if first + later > MAX_TURNS {
        refuse!(
            "the neighbourhood of this rule has too many separate pieces for the gpu engine; the cpu engine steps it"
        );
    }
    Ok(())
}

pub fn source(world: GridSpec, lanes: u32) -> ShaderSource {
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
    let no_circuit = "fn rule(lines: array<Line, 3>, layers: Layers) -> Layers { return layers; }";
    common
        .number("NO_ROW", NO_ROW)
        .flag("TWISTED", world.edges.is_twisted())
        .flag("BY_LOOKUP", lookup.is_some())
        .flag("BY_SUMS", circuit.as_ref().is_some_and(|circuit| circuit.view == View::Sums))
        .code(&circuit.as_ref().map_or(no_circuit.into(), rule_function))
        .code(&lookup_function(lookup))
        .code(include_str!("../../../shaders/neighbours.wgsl"))
}

/// What a world's kernel reads besides its cells and jobs.
pub struct Tables {
    entries: Option<Buffer>,
    ring: Option<Buffer>,
}

impl Tables {
    pub fn new(gpu: &Gpu, layout: &Layout) -> Result<Self> {
        let filled = |words: &[u32]| gpu.storage_of(words, BufferUsages::empty());
        let whole = GridSpec { size: layout.part.whole, ..layout.world };
        let entries = match whole.rule.method() {
            Method::Circuit => None,
            Method::Lookup(lookup) => Some(filled(&lookup.entries)?),
            Method::Range(rule) => {
                Some(filled(bytemuck::cast_slice(&RangePlan::new(rule).entries()))?)
            }
        };
        let ring = whole
            .edges
            .is_twisted()
            .then(|| filled(Ring::sources(whole.topology()).as_flattened()))
            .transpose()?;
        Ok(Self { entries, ring })
    }

    pub fn bindings(&self) -> impl Iterator<Item = (u32, BindingResource<'_>)> {
        let numbered = [(5, &self.entries), (6, &self.ring)].into_iter();
        numbered.filter_map(|(number, buffer)| Some((number, buffer.as_ref()?.as_entire_binding())))
    }

    pub fn set_ring(&self, gpu: &Gpu, ring: &Ring) {
        let cells = Vec::from_iter(ring.cells.iter().map(|&bits| [bits, NO_ROW]));
        if let Some(buffer) = &self.ring {
            gpu.write(buffer, bytemuck::cast_slice(&cells));
        }
    }
}
