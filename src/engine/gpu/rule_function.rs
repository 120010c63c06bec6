//! A rule's circuit as a WGSL function.

use std::fmt::Write;

use crate::rule::circuit::{Circuit, Node};

pub fn rule_function(circuit: &Circuit) -> String {
    let mut text = String::from("fn rule(lines: array<Line, 3>, planes: Planes) -> Planes {\n");
    for (index, node) in circuit.nodes.iter().enumerate() {
        let value = match node {
            Node::Constant(value) => format!("{}u", u32::MAX * u32::from(*value)),
            Node::Plane(plane) => format!("planes[{plane}]"),
            Node::Line { line, part } => format!("lines[{line}][{part}]"),
            Node::Not(a) => format!("~n{a}"),
            Node::And(a, b) => format!("n{a} & n{b}"),
            Node::Or(a, b) => format!("n{a} | n{b}"),
            Node::Xor(a, b) => format!("n{a} ^ n{b}"),
        };
        let _ = writeln!(text, "    let n{index} = {value};");
    }
    let outputs: Vec<_> = circuit.outputs.iter().map(|node| format!("n{node}")).collect();
    format!("{text}    return Planes({});\n}}", outputs.join(", "))
}
