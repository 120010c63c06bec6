//! Compiles a rule to x86-64 machine code, so that every rule keeps its temporaries in registers.
//!
//! `graph` unrolls the rule's circuit over a few rows, `registers` gives each value a register, and
//! `x86` encodes the instructions. The code is one straight line, with no branch and no stack.
//!
//! Two checks keep the code within the scratch buffer. The assembler asserts that each load and
//! store lies within the function's [`Reach`]. [`CompiledRule::step`] then asserts that this reach
//! lies within the buffer, wherever it calls the function.

mod graph;
mod registers;
mod x86;

use std::ops::Range;

use fearless_simd::Level;

use super::scratch::{ScratchOffsets, layer_start};
use super::tile::{Row, STREAM_WORDS};
use crate::rule::Rule;
use crate::rule::circuit::Circuit;
use crate::util::memory::MachineCode;
use graph::Graph;
use x86::{Assembler, Isa, Pointers, Reach};

/// The most gates for which a function's code fits in the processor's cache of decoded
/// instructions.
const MAX_GATES: usize = 2048;
/// The most rows that one function steps. More rows share more of their sums.
const MAX_ROWS: usize = 16;
/// The rows that the smaller functions step, for a batch that has fewer than the largest takes.
const FEWER_ROWS: [usize; 2] = [4, 1];

/// A rule's machine code.
pub struct CompiledRule {
    isa: Isa,
    layers: usize,
    /// A function for each of several numbers of rows, from the most down to one.
    functions: Vec<RowFunction>,
}

/// Steps one vector of each stream, in a fixed number of rows.
struct RowFunction {
    code: MachineCode,
    rows: usize,
    /// The scratch rows that it needs for spilled values.
    working_rows: usize,
}

impl RowFunction {
    /// `None` where the system forbids new code.
    fn new(circuit: &Circuit, isa: Isa, rows: usize) -> Option<Self> {
        let mut assembler = Assembler::new(isa, reach(circuit.outputs.len(), rows));
        registers::emit(&Graph::new(circuit, isa, rows), isa, &mut assembler);
        let working_rows = assembler.working_bytes().div_ceil(size_of::<Row>());
        Some(Self { code: MachineCode::new(&assembler.finish())?, rows, working_rows })
    }
}

/// The offsets that a function may use. It writes its rows of each layer, and reads one more row
/// above them and one below.
fn reach(layers: usize, rows: usize) -> Reach {
    let row_bytes = size_of::<Row>() as i64;
    // The function may be called for any vector of a stream, so each offset stands for a whole
    // stream.
    let stream_bytes = (STREAM_WORDS * size_of::<u64>()) as i64;
    let end = (layer_start(layers - 1) + rows) as i64 * row_bytes;
    Reach { from: -row_bytes..=end + row_bytes - stream_bytes, to: 0..=end - stream_bytes }
}

impl CompiledRule {
    /// `None` without AVX2, or where the system forbids new code.
    pub fn new(rule: Rule, level: Level) -> Option<Self> {
        let isa = Isa::of(level)?;
        let circuit = rule.circuit();
        // Each row has the circuit's gates once for each of its four streams.
        let rows_that_fit = MAX_GATES / (4 * circuit.gates().max(1));
        let most_rows = 1 << rows_that_fit.clamp(2, MAX_ROWS).ilog2();
        let fewer_rows = FEWER_ROWS.into_iter().filter(|&rows| rows < most_rows);
        let functions = [most_rows]
            .into_iter()
            .chain(fewer_rows)
            .map(|rows| RowFunction::new(&circuit, isa, rows))
            .collect::<Option<_>>()?;
        Some(Self { isa, layers: circuit.outputs.len(), functions })
    }

    /// The scratch rows that it needs after the layers.
    pub fn working_rows(&self) -> usize {
        self.functions.iter().map(|function| function.working_rows).fold(0, usize::max)
    }

    /// Steps the first `words` of each stream of `rows` by one generation.
    #[allow(unsafe_code)]
    pub fn step(
        &self,
        buffer: &mut [Row],
        ScratchOffsets { from, to, working }: ScratchOffsets,
        rows: Range<usize>,
        words: usize,
    ) {
        let Some(function) = self.functions.iter().find(|function| function.rows <= rows.len())
        else {
            return;
        };
        assert!(rows.start > 0 && words <= STREAM_WORDS);
        assert!(layer_start(self.layers - 1) + from.max(to) + rows.end < buffer.len());
        assert!(working + function.working_rows <= buffer.len());
        let buffer = buffer.as_mut_ptr();
        for row in rows.clone().step_by(function.rows) {
            // The last call repeats some rows, if their number is not a multiple of
            // `function.rows`.
            let row = row.min(rows.end - function.rows);
            for word in (0..words).step_by(self.isa.vector_bytes() / size_of::<u64>()) {
                // SAFETY: `Isa::of` has found the instructions on this processor. The assembler has
                // asserted that the code touches only its `reach` and its working rows, and the
                // assertions above put all of those within the slice.
                unsafe {
                    let pointers = Pointers {
                        from: buffer.add(from + row).cast::<u64>().add(word),
                        to: buffer.add(to + row).cast::<u64>().add(word),
                        working: buffer.add(working).cast(),
                    };
                    x86::call(function.code.start(), pointers);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rule::circuit::{Node, View};

    /// Only assembles, so this needs no particular processor.
    fn assemble(circuit: &Circuit, isa: Isa, rows: usize, reach: Reach) {
        registers::emit(&Graph::new(circuit, isa, rows), isa, &mut Assembler::new(isa, reach));
    }

    #[test]
    fn the_code_of_every_kind_of_circuit_stays_within_its_reach() {
        for rule in ["B36/S23", "B3/S2-i34q", "345/2/4"] {
            let circuit = rule.parse::<Rule>().unwrap().circuit();
            for isa in [Isa::Avx2, Isa::Avx512] {
                for rows in [1, 2, 4, MAX_ROWS] {
                    assemble(&circuit, isa, rows, reach(circuit.outputs.len(), rows));
                }
            }
        }
    }

    #[test]
    #[should_panic(expected = "outside the function's reach")]
    fn a_circuit_that_reads_a_layer_which_the_buffer_lacks_is_not_compiled() {
        let circuit = Circuit { view: View::Cells, nodes: vec![Node::Layer(1)], outputs: vec![0] };
        RowFunction::new(&circuit, Isa::Avx2, 1);
    }

    #[test]
    #[should_panic(expected = "outside the function's reach")]
    fn code_for_more_rows_than_are_checked_is_not_assembled() {
        assemble(&"B36/S23".parse::<Rule>().unwrap().circuit(), Isa::Avx2, 2, reach(1, 1));
    }
}
