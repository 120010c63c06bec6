//! Compiles a rule to x86-64 machine code, so that every rule keeps its temporaries in registers.
//!
//! `graph` unrolls the rule's circuit over a few rows, `registers` gives each value a register, and
//! `x86` encodes the instructions. The code is one straight line, with no branch and no stack.

mod graph;
mod registers;
mod x86;

use std::ops::Range;

use fearless_simd::Level;

use super::scratch;
use super::tile::Row;
use crate::rule::Rule;
use crate::rule::circuit::Circuit;
use crate::util::memory::MachineCode;
use graph::Graph;
use x86::Isa;

/// The most gates for which a function's code fits in the processor's cache of decoded
/// instructions.
const MAX_GATES: usize = 2048;
/// More rows in a function share more of their sums.
const MAX_ROWS: usize = 16;

/// A rule's code.
pub struct Compiled {
    isa: Isa,
    layers: usize,
    /// A function for each of several numbers of rows, down to one.
    functions: Vec<Function>,
}

/// Steps one vector of each stream, in a fixed number of rows.
struct Function {
    code: MachineCode,
    rows: usize,
    /// The scratch rows that it needs for spilled values.
    working_rows: usize,
}

impl Function {
    fn new(circuit: &Circuit, isa: Isa, rows: usize) -> Option<Self> {
        let (instructions, spill_bytes) = registers::allocate(&Graph::new(circuit, isa, rows), isa);
        let working_rows = spill_bytes.div_ceil(size_of::<Row>());
        Some(Self { code: MachineCode::new(&instructions)?, rows, working_rows })
    }
}

impl Compiled {
    /// `None` without AVX2, or where the system forbids new code.
    pub fn new(rule: Rule, level: Level) -> Option<Self> {
        let isa = Isa::of(level)?;
        let circuit = rule.circuit();
        let rows = 1 << (MAX_GATES / (4 * circuit.gates().max(1))).clamp(2, MAX_ROWS).ilog2();
        let counts = [rows].into_iter().chain([4, 1].into_iter().filter(|&fewer| fewer < rows));
        let functions =
            counts.map(|rows| Function::new(&circuit, isa, rows)).collect::<Option<_>>()?;
        Some(Self { isa, layers: circuit.outputs.len(), functions })
    }

    pub fn working_rows(&self) -> usize {
        self.functions.iter().map(|function| function.working_rows).fold(0, usize::max)
    }

    /// Steps the first `words` of each stream of `rows`, from the layers at `from` into those at
    /// `to`, using the rows from `working` on.
    #[allow(unsafe_code)]
    pub fn step(
        &self,
        buffer: &mut [Row],
        [from, to, working]: [usize; 3],
        rows: Range<usize>,
        words: usize,
    ) {
        let Some(function) = self.functions.iter().find(|function| function.rows <= rows.len())
        else {
            return;
        };
        assert!(rows.start > 0 && words <= super::tile::STREAM);
        assert!(scratch::plane(self.layers - 1) + from.max(to) + rows.end < buffer.len());
        assert!(working + function.working_rows <= buffer.len());
        let buffer = buffer.as_mut_ptr();
        for row in rows.clone().step_by(function.rows) {
            // The last call repeats some rows, if their number is not a multiple of
            // `function.rows`.
            let row = row.min(rows.end - function.rows);
            for word in (0..words).step_by(self.isa.vector_bytes() / size_of::<u64>()) {
                // SAFETY: `Isa::of` has found the instructions on this processor. The code touches
                // only its rows of each plane, a row more at each end, and its working rows, all of
                // which the assertions put within the slice.
                unsafe {
                    let [from, to] =
                        [from, to].map(|sheet| buffer.add(sheet + row).cast::<u64>().add(word));
                    x86::call(function.code.start(), from, to, buffer.add(working).cast());
                }
            }
        }
    }
}
