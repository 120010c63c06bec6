//! Covers a circuit with gates of three inputs.

use super::circuit::{Circuit, Node};

/// For each node of a circuit, the three-input gate that best computes it.
pub struct Cover {
    nodes: Vec<Node>,
    /// The nodes that each is computed from. An input is computed from itself.
    cuts: Vec<Vec<usize>>,
}

impl Cover {
    /// Gives each node the cut of least "area flow": a node's gates are charged in equal shares to
    /// those that use it.
    pub fn new(circuit: &Circuit) -> Self {
        let mut users = vec![0.0f64; circuit.nodes.len()];
        let operands = circuit.nodes.iter().flat_map(|node| node.operands());
        operands.for_each(|operand| users[operand] += 1.0);
        let mut all_cuts: Vec<Vec<Vec<usize>>> = Vec::new();
        let (mut cuts, mut flows) = (Vec::new(), Vec::<f64>::new());
        for (index, &node) in circuit.nodes.iter().enumerate() {
            let mut options = vec![Vec::new()];
            for operand in node.operands() {
                let joined =
                    options.iter().flat_map(|a| all_cuts[operand].iter().map(move |b| union(a, b)));
                options = joined.filter(|cut| cut.len() <= 3).collect();
            }
            options.sort();
            options.dedup();
            if matches!(node, Node::Plane(_) | Node::Line { .. }) {
                options.clear();
            }
            let flow = |cut: &Vec<usize>| 1.0 + cut.iter().map(|&leaf| flows[leaf]).sum::<f64>();
            let best = options.iter().min_by(|a, b| flow(a).total_cmp(&flow(b))).cloned();
            flows.push(best.as_ref().map_or(0.0, flow) / users[index].max(1.0));
            cuts.push(best.unwrap_or(vec![index]));
            options.push(vec![index]);
            all_cuts.push(options);
        }
        Self { nodes: circuit.nodes.clone(), cuts }
    }

    /// A node's truth table, and the up to three nodes a, b and c that it reads. Its value is bit
    /// `4a + 2b + c` of the table.
    pub fn gate(&self, node: usize) -> (u8, Vec<usize>) {
        (self.table(node, &self.cuts[node]), self.cuts[node].clone())
    }

    fn table(&self, node: usize, leaves: &[usize]) -> u8 {
        if let Some(input) = leaves.iter().position(|&leaf| leaf == node) {
            return INPUT_TABLES[input];
        }
        let of = |operand| self.table(operand, leaves);
        match self.nodes[node] {
            Node::Constant(true) => 0xff,
            Node::Not(a) => !of(a),
            Node::And(a, b) => of(a) & of(b),
            Node::Or(a, b) => of(a) | of(b),
            Node::Xor(a, b) => of(a) ^ of(b),
            Node::Constant(false) | Node::Plane(_) | Node::Line { .. } => 0,
        }
    }
}

/// The tables of a gate's three inputs.
const INPUT_TABLES: [u8; 3] = [0xf0, 0xcc, 0xaa];

/// The table of the same gate, when its inputs are given in this order.
pub const fn reordered(table: u8, [a, b, c]: [usize; 3]) -> u8 {
    let (mut reordered, mut row) = (0, 0);
    while row < 8 {
        let original = (row >> 2 & 1) << (2 - a) | (row >> 1 & 1) << (2 - b) | (row & 1) << (2 - c);
        reordered |= (table >> original & 1) << row;
        row += 1;
    }
    reordered
}

fn union(a: &[usize], b: &[usize]) -> Vec<usize> {
    let mut both = [a, b].concat();
    both.sort_unstable();
    both.dedup();
    both
}
