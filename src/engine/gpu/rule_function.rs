//! A rule as a WGSL function: its circuit, or its lookup.

use std::fmt::Write;

use crate::rule::Lookup;
use crate::rule::circuit::{Circuit, Node};
use crate::rule::lookup::Form;

/// The shaders' `rule` function: one `let` for each node.
pub fn rule_function(circuit: &Circuit) -> String {
    let mut text = String::from("fn rule(lines: array<Line, 3>, layers: Layers) -> Layers {\n");
    for (index, node) in circuit.nodes.iter().enumerate() {
        let value = match node {
            Node::Constant(value) => format!("{}u", u32::MAX * u32::from(*value)),
            Node::Plane(plane) => format!("layers[{plane}]"),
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

/// The `look_up` function of `neighbours.wgsl`. With no lookup, it is a stub.
pub fn lookup_function(lookup: Option<&Lookup>) -> String {
    let body = match lookup {
        None => String::new(),
        Some(Lookup { states, form: Form::Stages(stages), .. }) => {
            stages.iter().map(|cells| stage(*states, cells)).collect()
        }
        Some(Lookup { states, form: Form::Rows { inputs, words }, .. }) => {
            row_search(*states, inputs, *words)
        }
    };
    format!("fn look_up(around: array<u32, 9>) -> u32 {{\nvar entry = 0u;\n{body}return entry;\n}}")
}

/// One of [`Form::Stages`]: some cells' states are the digits of the next index.
fn stage(states: u32, cells: &[usize]) -> String {
    let digit = |sum: String, at| format!("({sum} * {states}u + around[{at}])");
    format!("entry = entries[entry + {}];\n", cells.iter().fold("0u".into(), digit))
}

/// For [`Form::Rows`]: finds the first row of the table that every input matches.
fn row_search(states: u32, inputs: &[usize], words: usize) -> String {
    let bits =
        |(input, at)| format!("entries[({input}u * {states}u + around[{at}]) * {words}u + word]");
    let rows = Vec::from_iter(inputs.iter().enumerate().map(bits)).join(" & ");
    let outputs = inputs.len() * states as usize * words;
    format!(
        "entry = around[4];
        for (var word = 0u; word < {words}u; word++) {{
            let rows = {rows};
            if rows != 0u {{ return entries[{outputs}u + 32u * word + firstTrailingBit(rows)]; }}
        }}\n"
    )
}
