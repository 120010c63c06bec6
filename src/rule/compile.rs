//! Compiles a rule to a circuit: the logic of its truth table, and then the counter that holds a
//! cell's age or its dying state.

use std::cell::{Cell, RefCell};
use std::ops::Range;

use super::circuit::{Builder, Circuit, Node, View, Wire};
use super::synthesis::Goal;
use super::table_logic::{self, ByTotal};
use super::value::Rule;
use crate::util::threads::prelude::*;

/// The fewest and the most searches for a rule, each from its own seed.
const MIN_ATTEMPTS: u64 = 4;
const MAX_ATTEMPTS: u64 = 64;
/// Between those, a rule gets this many searches divided by the square of its gates, since a
/// search's time grows at least as fast as that square.
const SEARCH_EFFORT: u64 = 100_000;

thread_local! {
    /// Whether this thread is within [`with_hasty_circuits`].
    static IS_HASTY: Cell<bool> = const { Cell::new(false) };
}

/// Does some work that steps a rule for less time than finding its smallest circuit would take, which
/// is a tenth of a second for a rule with letters. A truth table that this thread compiles meanwhile
/// gets the first circuit that is found. That changes how fast cells are stepped, and nothing else.
pub fn with_hasty_circuits<T>(work: impl FnOnce() -> T) -> T {
    let was_hasty = IS_HASTY.replace(true);
    let result = work();
    IS_HASTY.set(was_hasty);
    result
}

impl Rule {
    /// A small circuit for the rule. The same rule always gives the same circuit, except within
    /// [`with_hasty_circuits`].
    pub(crate) fn circuit(&self) -> Circuit {
        if IS_HASTY.get() && self.has_truth_table() {
            return self.hasty_circuit();
        }
        // One world often gets several engines: a checker, or a new one after a reset.
        thread_local!(static LAST: RefCell<Option<(Rule, Circuit)>> = const { RefCell::new(None) });
        let circuit = match LAST.take() {
            Some((rule, circuit)) if rule == *self => circuit,
            _ => self.smallest_circuit(),
        };
        LAST.set(Some((*self, circuit.clone())));
        circuit
    }

    /// The circuit for a processor whose compiler fuses gates into three-input gates.
    pub(crate) fn three_input_circuit(&self) -> Circuit {
        if !self.has_conways_table() {
            return self.circuit();
        }
        let builder = Builder::default();
        let lives = table_logic::conway_for_three_inputs(&builder);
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

    /// Whether a dead and a live cell lives at each total of its configuration, or `None` if the
    /// rule depends on more than the total.
    pub(crate) fn by_total(&self) -> Option<ByTotal> {
        table_logic::by_total(self.table).filter(|_| self.has_truth_table())
    }

    /// Makes a few attempts, and then as many more as the size of the best so far affords.
    fn smallest_circuit(&self) -> Circuit {
        let state_rule = self.state_rule();
        let conditions = state_rule.as_ref().and_then(|rule| rule.conditions.as_ref());
        let by_total = self.by_total();
        let attempt = |seed| match conditions {
            Some(conditions) => conditions.circuit(self.neighbourhood, seed),
            None => self.attempt_from_table(by_total.as_ref(), seed),
        };
        let smallest =
            |seeds: Range<u64>| seeds.into_par_iter().map(attempt).min_by_key(Circuit::gates);
        let first = smallest(0..MIN_ATTEMPTS).expect("there is an attempt");
        let affordable = SEARCH_EFFORT / (first.gates() as u64 + 1).pow(2);
        match smallest(MIN_ATTEMPTS..affordable.min(MAX_ATTEMPTS)) {
            Some(later) if later.gates() < first.gates() => later,
            _ => first,
        }
    }

    fn hasty_circuit(&self) -> Circuit {
        if let Some(by_total) = self.by_total() {
            return self.attempt_from_table(Some(&by_total), 0);
        }
        let builder = Builder::default();
        let goal = Goal { on: self.table, off: !self.table };
        let lives = table_logic::hastily_from_cells(&builder, goal, self.neighbourhood);
        builder.finish(View::Cells, &self.next_layers(&builder, lives))
    }

    fn attempt_from_table(&self, by_total: Option<&ByTotal>, seed: u64) -> Circuit {
        let builder = Builder::default();
        let (view, lives) = match by_total {
            Some(_) if self.has_conways_table() => (View::Sums, table_logic::conway(&builder)),
            Some(by_total) => (View::Sums, table_logic::from_sums(&builder, by_total, seed)),
            None => {
                let goal = Goal { on: self.table, off: !self.table };
                (View::Cells, table_logic::from_cells(&builder, goal, self.neighbourhood, seed))
            }
        };
        builder.finish(view, &self.next_layers(&builder, lives))
    }

    /// Each layer's next value, given whether the table says that the cell lives.
    ///
    /// The counter always goes up by one, and is then cleared wherever it should not have.
    fn next_layers<'a>(&self, builder: &'a Builder, lives: Wire<'a>) -> Vec<Wire<'a>> {
        let alive = builder.wire(Node::Layer(0));
        let counter: Vec<_> =
            (1..self.layers()).map(|layer| builder.wire(Node::Layer(layer))).collect();
        let never = builder.wire(Node::Constant(false));
        let always = builder.wire(Node::Constant(true));
        // The counter never exceeds its limit, so it equals the limit once all the limit's bits are
        // set.
        let limit = self.counter_limit();
        let limits_bits = (0..).zip(&counter).filter(|(place, _)| limit >> place & 1 == 1);
        let at_limit = limits_bits.fold(always, |all, (_, &digit)| all & digit);

        let next = if self.max_age.is_some() {
            let is_too_old = if limit == 0 { alive } else { at_limit };
            let next_alive = lives & !is_too_old;
            let survives = alive & next_alive;
            NextCell {
                alive: next_alive,
                keeps_lowest_digit: survives,
                keeps_higher_digits: survives,
            }
        } else {
            let dying = counter.iter().fold(never, |any, &digit| any | digit);
            // With one dying state, no cell that is dying now is still dying next.
            let is_dying_next =
                if limit == 1 { alive & !lives } else { dying & !at_limit | alive & !lives };
            // Adding one to a counter of 0 sets only its lowest digit, so the higher ones need
            // clearing only at the limit.
            NextCell {
                alive: lives & !dying,
                keeps_lowest_digit: is_dying_next,
                keeps_higher_digits: !at_limit,
            }
        };

        let mut layers = vec![next.alive];
        let mut carry = always;
        for (place, &digit) in counter.iter().enumerate() {
            let keeps = if place == 0 { next.keeps_lowest_digit } else { next.keeps_higher_digits };
            layers.push((digit ^ carry) & keeps);
            carry = carry & digit;
        }
        layers
    }
}

/// What becomes of a cell.
struct NextCell<'a> {
    alive: Wire<'a>,
    /// Where the lowest digit of the increased counter is kept, and not cleared.
    keeps_lowest_digit: Wire<'a>,
    /// Where its other digits are kept.
    keeps_higher_digits: Wire<'a>,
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
