//! Compiles a rule to machine code, so that every rule keeps its temporaries in registers.
//!
//! `graph` unrolls the rule's circuit over a few rows, as the operations of an instruction set in `isa`.
//! `fusion` joins some of those, and `registers` gives each value a register. `x86` and `aarch64` encode
//! the instructions. The code is one straight line, with no branch.
//!
//! Two checks keep the code within the scratch buffer. The assembler asserts that each load and
//! store lies within the function's [`Reach`]. [`CompiledRule::step`] then asserts that this reach
//! lies within the buffer, wherever it calls the function.

mod aarch64;
mod fusion;
mod graph;
mod isa;
mod registers;
mod x86;

#[cfg(test)]
mod tests;

use std::ops::Range;

use fearless_simd::Level;

use super::scratch::{ScratchOffsets, layer_start};
use super::tile::{Row, STREAM_WORDS};
use crate::rule::Rule;
use crate::rule::circuit::Circuit;
use crate::util::memory::MachineCode;
use aarch64::Aarch64Assembler;
use graph::Graph;
use isa::{Assembler, Isa, Pointers, Reach};
use x86::X86Assembler;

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
        let Assembled { code, working_rows } =
            assemble(circuit, isa, rows, reach(circuit.outputs.len(), rows));
        Some(Self { code: MachineCode::new(&code)?, rows, working_rows })
    }
}

/// The instructions of a function, and the scratch rows that they need for spilled values.
struct Assembled {
    code: Vec<u8>,
    working_rows: usize,
}

/// Only assembles, so this needs no particular processor.
fn assemble(circuit: &Circuit, isa: Isa, rows: usize, reach: Reach) -> Assembled {
    let mut assembler: Box<dyn Assembler> = if isa.is_neon() {
        Box::new(Aarch64Assembler::new(isa, reach))
    } else {
        Box::new(X86Assembler::new(isa, reach))
    };
    let mut steps = Graph::new(circuit, isa, rows).steps;
    fusion::fuse(&mut steps, isa);
    let working_bytes = registers::emit(&steps, isa, &mut *assembler);
    Assembled { code: assembler.finish(), working_rows: working_bytes.div_ceil(size_of::<Row>()) }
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
    /// `None` without AVX2 or NEON, or where the system forbids new code.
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
                    isa::call(function.code.start(), pointers);
                }
            }
        }
    }
}
