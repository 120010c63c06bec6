//! Replaces two or three of a graph's gates by one of NEON's gates of three inputs.

use super::graph::{Value, VectorStep};
use super::isa::{Isa, Op};

/// The columns of a truth table of three inputs.
const COLUMNS: [u8; 3] = [0xf0, 0xcc, 0xaa];
/// The orders that three inputs can have.
const ORDERS: [[usize; 3]; 6] = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];

/// Fuses gates wherever that leaves fewer. The steps that are then not needed stay, but
/// have no [readers](count_readers).
pub fn fuse(steps: &mut [VectorStep], isa: Isa) {
    let fused_ops: &[Op] = match isa {
        Isa::Avx2 | Isa::Avx512 => return,
        Isa::Neon => &[Op::Select],
        Isa::NeonSha3 => &[Op::Select, Op::XorOfThree, Op::XorWithAndNot],
    };
    let mut readers = count_readers(steps);
    for value in (0..steps.len()).rev() {
        if readers[value] == 0 || two_input_gate(steps, value).is_none() {
            continue;
        }
        let saved_by = |inputs: &[Value; 3]| gates_only_for(steps, &readers, value, inputs);
        let mut cuts = cuts_of(steps, value);
        cuts.retain(|inputs| saved_by(inputs) > 0);
        cuts.sort_by_key(|inputs| std::cmp::Reverse(saved_by(inputs)));
        if let Some(fused) =
            cuts.into_iter().find_map(|inputs| as_one_gate(steps, value, inputs, fused_ops))
        {
            fused.inputs().iter().for_each(|&input| readers[input] += 1);
            let replaced = std::mem::replace(&mut steps[value], fused);
            forget_reads_of(&replaced, steps, &mut readers);
        }
    }
}

/// Takes a step that is no longer needed out of the count of readers, and any that only it needed.
fn forget_reads_of(step: &VectorStep, steps: &[VectorStep], readers: &mut [u32]) {
    for &input in step.inputs() {
        readers[input] -= 1;
        if readers[input] == 0 {
            forget_reads_of(&steps[input], steps, readers);
        }
    }
}

/// For each value, the number of needed steps that read it. Stores are needed, and so is all that they
/// depend on.
pub fn count_readers(steps: &[VectorStep]) -> Vec<u32> {
    let mut readers = vec![0; steps.len()];
    for (value, step) in steps.iter().enumerate().rev() {
        if readers[value] > 0 || matches!(step, VectorStep::Store { .. }) {
            step.inputs().iter().for_each(|&input| readers[input] += 1);
        }
    }
    readers
}

fn two_input_gate(steps: &[VectorStep], value: Value) -> Option<(Op, [Value; 2])> {
    match steps[value] {
        VectorStep::Compute { op: op @ (Op::And | Op::AndNot | Op::Or | Op::Xor), ref inputs } => {
            Some((op, [inputs[0], inputs[1]]))
        }
        _ => None,
    }
}

/// Sets of three values that decide a gate's value, through at most two gates before it.
fn cuts_of(steps: &[VectorStep], gate: Value) -> Vec<[Value; 3]> {
    let mut cuts = vec![vec![gate]];
    let mut found = Vec::new();
    for _ in 0..3 {
        let mut deeper_cuts = Vec::new();
        for cut in &cuts {
            for (index, &value) in cut.iter().enumerate() {
                let Some((_, inputs)) = two_input_gate(steps, value) else { continue };
                let mut deeper = [&cut[..index], &cut[index + 1..], &inputs].concat();
                deeper.sort_unstable();
                deeper.dedup();
                found.extend(<[Value; 3]>::try_from(&deeper[..]));
                deeper_cuts.push(deeper);
            }
        }
        cuts = deeper_cuts;
    }
    found
}

/// How many of the gates between `inputs` and a gate have no reader but on the way to it.
fn gates_only_for(
    steps: &[VectorStep],
    readers: &[u32],
    gate: Value,
    inputs: &[Value; 3],
) -> usize {
    let Some((_, own_inputs)) = two_input_gate(steps, gate) else { return 0 };
    let only_for_it =
        own_inputs.into_iter().filter(|input| !inputs.contains(input) && readers[*input] == 1);
    only_for_it.map(|input| 1 + gates_only_for(steps, readers, input, inputs)).sum()
}

/// One of `ops` that computes a gate's value from three inputs, if any does.
fn as_one_gate(
    steps: &[VectorStep],
    gate: Value,
    inputs: [Value; 3],
    ops: &[Op],
) -> Option<VectorStep> {
    let table = truth_table(steps, gate, inputs);
    for &op in ops {
        for order in ORDERS {
            if apply(op, order.map(|input| COLUMNS[input])) == table {
                return Some(VectorStep::Compute {
                    op,
                    inputs: order.map(|input| inputs[input]).into(),
                });
            }
        }
    }
    None
}

fn truth_table(steps: &[VectorStep], value: Value, inputs: [Value; 3]) -> u8 {
    if let Some(input) = inputs.iter().position(|&input| input == value) {
        return COLUMNS[input];
    }
    let (op, own_inputs) = two_input_gate(steps, value).expect("the inputs decide the value");
    let [a, b] = own_inputs.map(|input| truth_table(steps, input, inputs));
    apply(op, [a, b, 0])
}

fn apply(op: Op, [a, b, c]: [u8; 3]) -> u8 {
    match op {
        Op::And => a & b,
        Op::AndNot => !a & b,
        Op::Or => a | b,
        Op::Xor => a ^ b,
        Op::Select => a & b | !a & c,
        Op::XorOfThree => a ^ b ^ c,
        Op::XorWithAndNot => a ^ (b & !c),
        _ => unreachable!("{op:?} is not a gate"),
    }
}
