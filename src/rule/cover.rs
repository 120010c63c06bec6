//! Covers a circuit with gates of three inputs.
//!
//! A *cut* of a node is a set of earlier nodes from which it can be computed. Any cut of up to three
//! nodes is one three-input gate, however many two-input gates lie between. Each node takes the cut
//! of least *area flow*, which is an estimate of the gates that it needs: one for itself, and a share
//! of those behind each node of the cut, which are divided equally among that node's users.

use super::circuit::{Circuit, Node};

/// Indices of nodes, in rising order.
type Cut = Vec<usize>;

/// The inputs of a gate.
const MAX_CUT: usize = 3;

/// For each node of a circuit, the three-input gate that best computes it.
pub struct Cover {
    nodes: Vec<Node>,
    /// The best cut of each node. An input of the circuit is computed from itself.
    cuts: Vec<Cut>,
}

impl Cover {
    pub fn new(circuit: &Circuit) -> Self {
        let mut users = vec![0u32; circuit.nodes.len()];
        for operand in circuit.nodes.iter().flat_map(|node| node.operands()) {
            users[operand] += 1;
        }
        // For each node so far: all its cuts, its best one, and each user's share of its flow.
        let mut all_cuts: Vec<Vec<Cut>> = Vec::new();
        let mut best_cuts = Vec::new();
        let mut shares: Vec<f64> = Vec::new();
        for (index, &node) in circuit.nodes.iter().enumerate() {
            let mut cuts = cuts_of(node, &all_cuts);
            let flow = |cut: &Cut| 1.0 + cut.iter().map(|&leaf| shares[leaf]).sum::<f64>();
            let best = cuts.iter().min_by(|a, b| flow(a).total_cmp(&flow(b))).cloned();
            shares.push(best.as_ref().map_or(0.0, flow) / f64::from(users[index].max(1)));
            best_cuts.push(best.unwrap_or(vec![index]));
            // A later node may also read this one as it is.
            cuts.push(vec![index]);
            all_cuts.push(cuts);
        }
        Self { nodes: circuit.nodes.clone(), cuts: best_cuts }
    }

    /// A node's truth table, and the up to three nodes a, b and c that it reads. Its value is bit
    /// `4a + 2b + c` of the table.
    pub fn gate(&self, node: usize) -> (u8, Vec<usize>) {
        (self.table(node, &self.cuts[node]), self.cuts[node].clone())
    }

    /// The truth table of a node as a function of a cut.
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
            Node::Constant(false) | Node::Layer(_) | Node::Line { .. } => 0,
        }
    }
}

/// The cuts that are made of one cut of each of a node's operands. An input of the circuit has none.
fn cuts_of(node: Node, earlier_cuts: &[Vec<Cut>]) -> Vec<Cut> {
    if matches!(node, Node::Layer(_) | Node::Line { .. }) {
        return Vec::new();
    }
    let mut cuts = vec![Cut::new()];
    for operand in node.operands() {
        let joined =
            cuts.iter().flat_map(|a| earlier_cuts[operand].iter().map(move |b| union(a, b)));
        cuts = joined.filter(|cut| cut.len() <= MAX_CUT).collect();
    }
    cuts.sort();
    cuts.dedup();
    cuts
}

/// The tables of a gate's three inputs.
const INPUT_TABLES: [u8; 3] = [0xf0, 0xcc, 0xaa];

/// The table of the same gate, when its inputs are given in this order.
pub const fn reordered(table: u8, [a, b, c]: [usize; 3]) -> u8 {
    let mut reordered = 0;
    let mut row = 0;
    while row < 8 {
        // Input `i` is bit `2 - i` of a row's number.
        let [first, second, third] = [row >> 2 & 1, row >> 1 & 1, row & 1];
        let original = first << (2 - a) | second << (2 - b) | third << (2 - c);
        reordered |= (table >> original & 1) << row;
        row += 1;
    }
    reordered
}

fn union(a: &[usize], b: &[usize]) -> Cut {
    let mut both = [a, b].concat();
    both.sort_unstable();
    both.dedup();
    both
}
