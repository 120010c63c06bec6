//! Writes a rule as a WGSL function: its circuit, or its lookup.

use std::fmt::Write;

use crate::rule::Lookup;
use crate::rule::circuit::{Circuit, Node};
use crate::rule::lookup::Form;

/// The shaders' `rule` function, which steps a cell in each bit of a word. It has one `let` for
/// each node of the circuit.
pub fn rule_function(circuit: &Circuit) -> String {
    let mut text = String::from("fn rule(lines: array<Line, 3>, layers: Layers) -> Layers {\n");
    for (index, node) in circuit.nodes.iter().enumerate() {
        let value = match node {
            Node::Constant(value) => format!("{}u", u32::MAX * u32::from(*value)),
            Node::Layer(layer) => format!("layers[{layer}]"),
            Node::Line { line, part } => format!("lines[{line}][{part}]"),
            Node::Not(a) => format!("~n{a}"),
            Node::And(a, b) => format!("n{a} & n{b}"),
            Node::Or(a, b) => format!("n{a} | n{b}"),
            Node::Xor(a, b) => format!("n{a} ^ n{b}"),
        };
        let _ = writeln!(text, "    let n{index} = {value};");
    }
    let outputs: Vec<_> = circuit.outputs.iter().map(|node| format!("n{node}")).collect();
    format!("{text}    return Layers({});\n}}", outputs.join(", "))
}

/// The `look_up` function of `neighbours.wgsl`. It takes the states of a configuration, in reading
/// order, and gives the centre's next state.
pub fn lookup_function(lookup: &Lookup) -> String {
    let body = match &lookup.form {
        Form::Stages(stages) => stages.iter().map(|cells| stage(lookup.states, cells)).collect(),
        Form::Rows { inputs, words } => row_search(lookup.states, inputs, *words),
    };
    format!("fn look_up(around: array<u32, 9>) -> u32 {{\nvar entry = 0u;\n{body}return entry;\n}}")
}

/// The statement for one of [`Form::Stages`]. The states of its cells are the digits of a number,
/// which is added to the previous stage's entry to give the index of the next.
fn stage(states: u32, cells: &[usize]) -> String {
    let mut number = String::from("0u");
    for cell in cells {
        number = format!("({number} * {states}u + around[{cell}])");
    }
    format!("entry = entries[entry + {number}];\n")
}

/// The statements for [`Form::Rows`]. They find the first row of the table that accepts every
/// input, 32 rows at a time. If there is none, the centre keeps its state.
fn row_search(states: u32, inputs: &[usize], words: usize) -> String {
    let rows_accepting = |(input, cell)| {
        format!("entries[({input}u * {states}u + around[{cell}]) * {words}u + word]")
    };
    let rows = Vec::from_iter(inputs.iter().enumerate().map(rows_accepting)).join(" & ");
    let first_output = inputs.len() * states as usize * words;
    format!(
        "entry = around[4];
        for (var word = 0u; word < {words}u; word++) {{
            let rows = {rows};
            if rows != 0u {{ return entries[{first_output}u + 32u * word + firstTrailingBit(rows)]; }}
        }}\n"
    )
}
