//! Steps a block of scratch rows by one generation, in the fastest way that the rule allows.

use std::ops::Range;

use fearless_simd::Level;
use fearless_simd::prelude::*;

use super::jit::Compiled;
use super::program::Program;
use super::range::RangeSums;
use super::tile::Row;
use super::totalistic::{Kernel, Polynomial, Wide};
use super::{lookup, scratch};
use crate::rule::{Lookup, Method, Rule};

pub enum Stepper {
    /// A two-state rule that only counts neighbours.
    Kernel(Kernel),
    /// Any rule, as machine code.
    Compiled(Compiled),
    /// Any rule, as a program. If the rule only counts neighbours, a kernel says which cells live,
    /// and the program does the counter.
    Interpreted(Option<Kernel>, Program),
    /// A rule of many states, a cell at a time.
    Lookup(&'static Lookup),
    /// A range rule. Before each step, the sums put in the working rows which cells live.
    Range(RangeSums, Program),
}

/// The kernel for a rule's table, if it only counts neighbours.
pub fn kernel_for(rule: Rule) -> Option<Kernel> {
    if rule.has_conways_table() {
        return Some(Kernel::Conway);
    }
    rule.by_total().map(|by_total| Kernel::Other(Polynomial::new(&by_total)))
}

impl Stepper {
    pub fn new(rule: Rule, level: Level) -> Self {
        match rule.method() {
            Method::Lookup(lookup) => return Self::Lookup(lookup),
            Method::Range(range) => {
                return Self::Range(
                    RangeSums::new(range.sum()),
                    Program::new(&rule.circuit_after_verdict()),
                );
            }
            Method::Circuit => {}
        }
        if rule != Rule::default()
            && let Some(compiled) = Compiled::new(rule, level)
        {
            return Self::Compiled(compiled);
        }
        match kernel_for(rule) {
            Some(kernel) if rule.is_plain() => Self::Kernel(kernel),
            None => Self::Interpreted(None, Program::new(&rule.circuit())),
            kernel => Self::Interpreted(kernel, Program::new(&rule.circuit_after_verdict())),
        }
    }

    /// The scratch rows that it needs after the layers.
    pub fn working_rows(&self) -> usize {
        match self {
            Self::Kernel(_) | Self::Lookup(_) => 0,
            Self::Range(sums, program) => program.working_rows() + sums.working_rows(),
            Self::Compiled(compiled) => compiled.working_rows(),
            Self::Interpreted(_, program) => program.working_rows(),
        }
    }

    /// Makes some rows of a generation from the one before. Only the first `words` of each stream
    /// matter, and the working rows begin at `working`.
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
        let (from, to) = (scratch::sheet(generation - 1), scratch::sheet(generation));
        let (kernel, first) = match self {
            Self::Kernel(kernel) => (Some(kernel), to + rows.start),
            Self::Interpreted(kernel, _) => (kernel.as_ref(), working),
            Self::Range(..) => (None, working),
            Self::Lookup(lookup) => {
                return simd.vectorize(
                    #[inline(always)]
                    || lookup::step(lookup, buffer, [from, to], rows, words),
                );
            }
            Self::Compiled(compiled) => {
                return compiled.step(buffer, [from, to, working], rows, words);
            }
        };
        if let Some(kernel) = kernel {
            let sheets = [from + rows.start - 1..from + rows.end + 1, first..first + rows.len()];
            let [from, to] = buffer.get_disjoint_mut(sheets).expect("the sheets are apart");
            kernel.step(simd, Wide, from, to, words);
        }
        if let Self::Interpreted(_, program) | Self::Range(_, program) = self {
            simd.vectorize(
                #[inline(always)]
                || program.step(simd, buffer, [from, to, working], rows),
            );
        }
    }
}

#[cfg(all(test, target_arch = "x86_64"))]
mod tests {
    use super::super::levels;
    use super::*;

    /// The engine's other tests would not notice a fallback to the interpreter.
    #[test]
    fn rules_are_compiled_wherever_there_is_avx2() {
        for level in levels() {
            let stepper = Stepper::new("B3/S2-i34q".parse().unwrap(), level);
            assert_eq!(
                matches!(stepper, Stepper::Compiled(_)),
                level.as_avx2().is_some(),
                "{level:?}"
            );
        }
    }
}
