//! Compiles a rule to a circuit: the inputs, the search for the table's logic, and the counter.

use std::array;
use std::cell::RefCell;
use std::ops::Range;

use super::circuit::{Bits, Builder, Circuit, Node, View, Wire};
use super::compass::*;
use super::synthesis::{Goal, Search, Signal};
use super::{Neighbourhood, Rule, TruthTable, life};
use crate::util::threads::prelude::*;

/// The fewest and the most searches for a rule, each from its own seed. Large circuits get the
/// fewest: a search's time grows faster than the square of its gates.
const MIN_ATTEMPTS: u64 = 4;
const MAX_ATTEMPTS: u64 = 64;

impl Rule {
    /// A small circuit for the rule. The same rule always gives the same circuit.
    pub(crate) fn circuit(&self) -> Circuit {
        // One world often gets several engines: a checker, or a new one after a reset.
        thread_local!(static LAST: RefCell<Option<(Rule, Circuit)>> = const { RefCell::new(None) });
        let known = LAST.take().filter(|(rule, _)| rule == self);
        let circuit = known.map_or_else(|| self.compile(), |(_, circuit)| circuit);
        LAST.set(Some((*self, circuit.clone())));
        circuit
    }

    /// The circuit for a processor whose compiler fuses gates into three-input gates.
    pub(crate) fn three_input_circuit(&self) -> Circuit {
        if !self.has_conways_table() {
            return self.circuit();
        }
        let builder = Builder::default();
        let sums = sums(&builder).map(|sum| sum.map(|bit| bit.wire));
        let lives =
            life::next_by_three_inputs(life::TwoInputGates, sums, builder.wire(Node::Plane(0)));
        builder.finish(View::Sums, &self.next_layers(&builder, lives))
    }

    /// The part of the circuit after the table lookup, for an engine that does the lookup itself.
    pub(crate) fn circuit_after_verdict(&self) -> Circuit {
        let builder = Builder::default();
        let lives = builder.wire(Node::Line { line: 0, part: 0 });
        builder.finish(View::Verdict, &self.next_layers(&builder, lives))
    }

    pub(crate) fn has_conways_table(&self) -> bool {
        self.table == Self::default().table
    }

    fn compile(&self) -> Circuit {
        let by_total = self.by_total();
        let conditions = self.state_rule().and_then(|rule| rule.conditions.as_ref());
        let attempt = |seed| {
            if let Some(conditions) = conditions {
                return conditions.circuit(self.neighbourhood, seed);
            }
            let builder = Builder::default();
            let (view, lives) = match &by_total {
                Some(_) if self.has_conways_table() => (View::Sums, conway(&builder)),
                Some(by_total) => (View::Sums, from_sums(&builder, by_total, seed)),
                None => {
                    let goal = Goal { on: self.table, off: !self.table };
                    (View::Cells, from_cells(&builder, goal, self.neighbourhood, seed))
                }
            };
            builder.finish(view, &self.next_layers(&builder, lives))
        };
        let smallest =
            |seeds: Range<u64>| seeds.into_par_iter().map(attempt).min_by_key(Circuit::gates);
        let first = smallest(0..MIN_ATTEMPTS).expect("there is an attempt");
        let affordable = (100_000 / (first.gates() as u64 + 1).pow(2)).min(MAX_ATTEMPTS);
        smallest(MIN_ATTEMPTS..affordable)
            .filter(|other| other.gates() < first.gates())
            .unwrap_or(first)
    }

    /// Whether a dead and a live cell lives at each total of its block, or `None` if the rule
    /// depends on more than the total.
    pub(crate) fn by_total(&self) -> Option<ByTotal> {
        by_total(self.table).filter(|_| self.has_block_table())
    }

    /// Each plane's next value, given whether the table says that the cell lives.
    fn next_layers<'a>(&self, builder: &'a Builder, lives: Wire<'a>) -> Vec<Wire<'a>> {
        let alive = builder.wire(Node::Plane(0));
        let counter: Vec<_> =
            (1..self.layers()).map(|plane| builder.wire(Node::Plane(plane))).collect();
        let [never, always] = [false, true].map(|value| builder.wire(Node::Constant(value)));
        // The counter never exceeds its limit, so it equals the limit once all the limit's bits are
        // set.
        let limit = self.counter_limit();
        let ones = (0..).zip(&counter).filter(|(digit, _)| limit >> digit & 1 == 1);
        let at_limit = ones.fold(always, |all, (_, &digit)| all & digit);

        // The counter goes up by one, and is then masked: its lowest digit by `keeps_lowest`, and
        // the others by `keeps_higher`. A cell that starts to die sets only the lowest.
        let (next_alive, keeps_higher, keeps_lowest) = if self.max_age.is_some() {
            let next_alive = lives & !if limit == 0 { alive } else { at_limit };
            (next_alive, alive & next_alive, alive & next_alive)
        } else {
            let dying = counter.iter().fold(never, |any, &digit| any | digit);
            let fades =
                if limit == 1 { alive & !lives } else { dying & !at_limit | alive & !lives };
            (lives & !dying, !at_limit, fades)
        };
        let mut layers = vec![next_alive];
        let mut carry = always;
        for (place, &digit) in counter.iter().enumerate() {
            layers.push((digit ^ carry) & if place == 0 { keeps_lowest } else { keeps_higher });
            carry = carry & digit;
        }
        layers
    }
}

/// Whether a cell lives, indexed by the centre, then by the block's total. `None` is a pair that
/// cannot occur.
pub type ByTotal = [[Option<bool>; 10]; 2];

/// The table by the centre and the total, unless it depends on more.
pub(super) fn by_total(table: TruthTable) -> Option<ByTotal> {
    let mut by_total = [[None; 10]; 2];
    let agrees = (0..TruthTable::ROWS).all(|block| {
        let slot = &mut by_total[usize::from(block & CENTRE != 0)][block.count_ones() as usize];
        *slot.get_or_insert(table.get(block)) == table.get(block)
    });
    agrees.then_some(by_total)
}

/// Searches from the nine cells. The seed chooses which neighbour counts are also given as inputs.
pub(super) fn from_cells(
    builder: &Builder,
    goal: Goal,
    neighbourhood: Neighbourhood,
    seed: u64,
) -> Wire<'_> {
    let cells = |mask: usize| -> Vec<_> {
        let cell = |at: usize| input(builder, Node::Line { line: at / 3, part: at % 3 }, NW >> at);
        (0..9).filter(|at| mask & NW >> at != 0).map(cell).collect()
    };
    let [sides, corners] = [N | W | E | S, NW | NE | SW | SE].map(|mask| count(cells(mask)));
    let all = count(cells(neighbourhood.mask()));
    let mut given = [vec![zero(builder)], cells(!0)].concat();
    if seed & 1 == 1 {
        given.extend(all);
    }
    if seed & 2 == 2 && neighbourhood == Neighbourhood::Moore {
        given.extend([sides, corners].concat());
    }
    Search::new(given, seed).solve(goal).wire
}

/// Conway's rule by the fixed circuit in [`life`], which needs no search.
fn conway(builder: &Builder) -> Wire<'_> {
    let [first, second, third] = sums(builder).map(|sum| sum.map(|bit| bit.wire));
    life::next(life::pair(first, second), third, builder.wire(Node::Plane(0)))
}

/// Searches from the lines' sums. A row of the table holds the three sums, then the centre.
pub(super) fn from_sums<'a>(builder: &'a Builder, by_total: &ByTotal, seed: u64) -> Wire<'a> {
    let sums = sums(builder);
    let [[ones, twos], [more_twos, fours]] = [0, 1].map(|bit| life::sum(sums.map(|sum| sum[bit])));
    let carry = twos & more_twos;
    let mut given =
        vec![zero(builder), input(builder, Node::Plane(0), 64), ones, twos, more_twos, fours];
    given.extend([twos ^ more_twos, carry, carry ^ fours].into_iter().take(seed as usize % 4));
    let rows_that = |live: bool| {
        let total = |row: usize| (0..3).map(|line| row >> (2 * line) & 3).sum::<usize>();
        TruthTable::from_fn(|row| row < 128 && by_total[row >> 6][total(row)] == Some(live))
    };
    Search::new(given, seed).solve(Goal { on: rows_that(true), off: rows_that(false) }).wire
}

/// The inputs of [`View::Sums`]: the low and the high bit of each line's sum.
fn sums(builder: &Builder) -> [[Signal<'_>; 2]; 3] {
    array::from_fn(|line| {
        array::from_fn(|part| input(builder, Node::Line { line, part }, 1 << (2 * line + part)))
    })
}

/// An input that is true on the rows whose number has this bit.
fn input(builder: &Builder, node: Node, bit: usize) -> Signal<'_> {
    Signal { wire: builder.wire(node), table: TruthTable::from_fn(|row| row & bit != 0) }
}

fn zero(builder: &Builder) -> Signal<'_> {
    input(builder, Node::Constant(false), 0)
}

/// The binary digits, lowest first, of how many of the bits are set.
fn count<T: Bits>(mut bits: Vec<T>) -> Vec<T> {
    let mut digits = Vec::new();
    while let Some(mut digit) = bits.pop() {
        let mut carries = Vec::new();
        for group in bits.chunks(2) {
            let [sum, carry] = match *group {
                [a, b] => life::sum([a, b, digit]),
                _ => [group[0] ^ digit, group[0] & digit],
            };
            digit = sum;
            carries.push(carry);
        }
        digits.push(digit);
        bits = carries;
    }
    digits
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The engines' tests show that circuits are right. This one guards their size.
    #[test]
    fn circuits_are_small() {
        for (rule, most_gates) in [
            ("B3/S23", 14),
            ("B36/S23", 18),
            ("B3678/S34678", 21),
            ("345/2/4", 26),
            ("B2/S34H", 24),
            ("B2/S013V", 12),
            ("B2-a/S12", 45),
            ("B3/S2-i34q", 50),
            ("B2ci3ai4c8/S02ae3eijkq4iz5ar6i7e", 120),
        ] {
            let gates = rule.parse::<Rule>().unwrap().circuit().gates();
            assert!(gates <= most_gates, "{rule} takes {gates} gates");
        }
    }
}
