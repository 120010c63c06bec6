//! The assemblers. The engine's own tests run the code for this processor.

#[cfg(target_os = "linux")]
mod qemu;

use super::*;
use crate::engine::cpu::tile::STREAMS;
use crate::rule::RuleFinder;
use crate::rule::circuit::{Node, View};

const ALL_SETS: [Isa; 4] = [Isa::Avx2, Isa::Avx512, Isa::Neon, Isa::NeonSha3];

fn rule(name: &str) -> Rule {
    RuleFinder::stored(name, None).unwrap()
}

#[test]
fn the_code_of_every_kind_of_circuit_stays_within_its_reach() {
    for name in ["B36/S23", "B3/S2-i34q", "345/2/4"] {
        let circuit = rule(name).circuit();
        for isa in ALL_SETS {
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
    assemble(&rule("B36/S23").circuit(), Isa::Neon, 2, reach(1, 1));
}

/// The counts are for each vector of cells, and include loads and stores. The manual gives them.
#[test]
fn aarch64_code_has_no_more_instructions_than_the_manual_says() {
    const ROWS: usize = 8;
    let most_instructions = [
        ("B36/S23", 25),
        ("B1358/S02467", 24),
        ("/2/3", 26),
        ("WireWorld", 29),
        ("B3/S2-i34q", 49),
    ];
    for (name, most) in most_instructions {
        let circuit = rule(name).circuit();
        for isa in [Isa::Neon, Isa::NeonSha3] {
            let code = assemble(&circuit, isa, ROWS, reach(circuit.outputs.len(), ROWS)).code;
            let vectors = ROWS * STREAMS;
            let instructions = code.len() / size_of::<u32>();
            assert!(instructions <= most * vectors, "{name} on {isa:?}: {instructions}");
        }
    }
}
