//! Steps a batch of scratch rows by one generation, in the fastest way that the rule allows.
//!
//! A *verdict* is a row that says which cells their neighbours let be born or survive. Some
//! steppers find it first, and then run a circuit that turns it into each layer's next value.

use std::ops::Range;
use std::sync::Arc;

use fearless_simd::Level;
use fearless_simd::prelude::*;

use super::jit::CompiledRule;
use super::lookup;
use super::program::GateProgram;
use super::range::SummedAreaPlan;
use super::scratch::{ScratchOffsets, sheet_start};
use super::tile::Row;
use super::totalistic::{TotalisticStepper, WideLayout};
use crate::rule::{Lookup, Method, Rule};

pub enum Stepper {
    /// A two-state rule that only counts neighbours.
    Totalistic(TotalisticStepper),
    /// Any circuit, as machine code.
    Compiled(CompiledRule),
    /// Any circuit, where it cannot be compiled. If the rule only counts neighbours, the totalistic
    /// stepper finds the verdict, and the program does only the rest.
    Interpreted(Option<TotalisticStepper>, GateProgram),
    /// A rule of many states, a cell at a time.
    Lookup(Arc<Lookup>),
    /// A range rule. Before each step, the caller puts the verdict in the first working row.
    Range(SummedAreaPlan, GateProgram),
}

impl Stepper {
    pub fn new(rule: Rule, level: Level) -> Self {
        match rule.method() {
            Method::Circuit => Self::for_circuit(rule, level),
            Method::Lookup(lookup) => Self::Lookup(lookup),
            Method::Range(range) => Self::Range(
                SummedAreaPlan::new(range.sum()),
                GateProgram::new(&rule.circuit_after_verdict()),
            ),
        }
    }

    fn for_circuit(rule: Rule, level: Level) -> Self {
        // Life has a loop of its own, so it is never compiled.
        let is_life = rule == Rule::default();
        let compiled = if is_life { None } else { CompiledRule::new(rule, level) };
        if let Some(compiled) = compiled {
            return Self::Compiled(compiled);
        }
        match TotalisticStepper::for_rule(rule) {
            Some(totalistic) if rule.is_plain() => Self::Totalistic(totalistic),
            Some(totalistic) => {
                Self::Interpreted(Some(totalistic), GateProgram::new(&rule.circuit_after_verdict()))
            }
            None => Self::Interpreted(None, GateProgram::new(&rule.circuit())),
        }
    }

    /// The scratch rows that it needs after the layers.
    pub fn working_rows(&self) -> usize {
        match self {
            Self::Totalistic(_) | Self::Lookup(_) => 0,
            Self::Range(plan, program) => program.working_rows() + plan.working_rows(),
            Self::Compiled(compiled) => compiled.working_rows(),
            Self::Interpreted(_, program) => program.working_rows(),
        }
    }

    /// Makes some rows of a generation from the generation before. Only the first `words` of each
    /// stream matter, and the working rows begin at `working`.
    #[inline(always)]
    pub fn step<S: Simd>(
        &self,
        simd: S,
        buffer: &mut [Row],
        working: usize,
        generation: usize,
        rows: Range<usize>,
        words: usize,
    ) {
        let from = sheet_start(generation - 1);
        let to = sheet_start(generation);
        let offsets = ScratchOffsets { from, to, working };
        // Under a two-state rule, the verdict is the next generation. Otherwise it is the program's
        // input. The arms share the calls below, so that each loop is inlined only once.
        let (totalistic, verdict_start) = match self {
            Self::Totalistic(totalistic) => (Some(totalistic), to + rows.start),
            Self::Interpreted(totalistic, _) => (totalistic.as_ref(), working),
            Self::Range(..) => (None, working),
            Self::Lookup(lookup) => {
                return simd.vectorize(
                    #[inline(always)]
                    || lookup::step(lookup, buffer, offsets, rows, words),
                );
            }
            Self::Compiled(compiled) => return compiled.step(buffer, offsets, rows, words),
        };
        if let Some(totalistic) = totalistic {
            let input = from + rows.start - 1..from + rows.end + 1;
            let output = verdict_start..verdict_start + rows.len();
            let [input, output] =
                buffer.get_disjoint_mut([input, output]).expect("the sheets are apart");
            totalistic.step(simd, WideLayout, input, output, words);
        }
        if let Self::Interpreted(_, program) | Self::Range(_, program) = self {
            simd.vectorize(
                #[inline(always)]
                || program.step(simd, buffer, offsets, rows),
            );
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::cpu::vector::{describe, levels};

    /// The engine's other tests would not notice a fallback to the interpreter.
    #[test]
    fn rules_are_compiled_wherever_there_is_avx2_or_neon() {
        for level in levels() {
            let stepper = Stepper::new("B3/S2-i34q".parse().unwrap(), level);
            assert_eq!(
                matches!(stepper, Stepper::Compiled(_)),
                ["AVX-512", "AVX2", "NEON"].contains(&describe(level)),
                "{level:?}"
            );
        }
    }
}
