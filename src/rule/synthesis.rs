//! Finds a small circuit for a truth table, by a randomised greedy search.
//!
//! A wanted signal is first sought among those that exist, then one gate away, then two. Failing
//! that, the rows are split by the signal that tells most about it, and each side is solved in
//! turn, with the other side's rows as don't-cares.

use std::collections::HashMap;

use super::circuit::Wire;
use super::truth_table::TruthTable;

/// The most noise that an attempt may have. See [`CircuitSearch::noise`].
const MAX_NOISE: f64 = 0.3;

/// What a splitter is charged, in bits of entropy, if neither half is constant. Joining such halves
/// takes a gate more.
const EXTRA_GATE_COST: f64 = 4.0;

/// A correction is always preferred to a fresh start if its entropy is at most this share of the
/// fresh goal's. Chance raises the share by up to 1.
const CORRECTION_SHARE: f64 = 0.9;

/// A wire, and its value on each row of the table.
#[derive(Clone, Copy)]
pub struct Signal<'a> {
    pub wire: Wire<'a>,
    pub table: TruthTable,
}

macro_rules! impl_bit_operators {
    ($($trait:ident $method:ident),*) => {$(
        impl std::ops::$trait for Signal<'_> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                Self { wire: self.wire.$method(other.wire), table: self.table.$method(other.table) }
            }
        }
    )*};
}
impl_bit_operators!(BitAnd bitand, BitOr bitor, BitXor bitxor);

impl std::ops::Not for Signal<'_> {
    type Output = Self;

    fn not(self) -> Self {
        Self { wire: !self.wire, table: !self.table }
    }
}

/// The rows on which a signal must be true, and those on which it must be false.
#[derive(Clone, Copy)]
pub struct Goal {
    pub on: TruthTable,
    pub off: TruthTable,
}

impl Goal {
    /// The rows that matter.
    fn rows(self) -> TruthTable {
        self.on | self.off
    }

    fn only_where(self, rows: TruthTable) -> Self {
        Self { on: self.on & rows, off: self.off & rows }
    }

    /// What must be xored with `table` to meet the goal.
    fn after(self, table: TruthTable) -> Self {
        let on = (self.on ^ table) & self.rows();
        Self { on, off: self.rows() & !on }
    }

    fn negated(self) -> Self {
        Self { on: self.off, off: self.on }
    }

    /// The bits needed to encode the goal's rows: an estimate of its difficulty.
    fn entropy(self) -> f64 {
        let bits = |count: u32| f64::from(count) * f64::from(count.max(1)).log2();
        bits(self.rows().count()) - bits(self.on.count()) - bits(self.off.count())
    }
}

/// One attempt at a circuit.
pub struct CircuitSearch<'a> {
    /// Every signal so far, each followed by its negation.
    known: Vec<Signal<'a>>,
    random: fastrand::Rng,
    /// The most by which chance may raise a splitter's score, as a share of it.
    noise: f64,
    /// Whether it looks for a signal two gates away, which takes most of its time.
    tries_two_gates: bool,
}

impl<'a> CircuitSearch<'a> {
    /// A search from these signals, which must tell any two rows apart, and include a constant.
    pub fn new(given: impl IntoIterator<Item = Signal<'a>>, seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let noise = MAX_NOISE * random.f64().powi(2);
        let known = given.into_iter().flat_map(|s| [s, !s]).collect();
        Self { known, random, noise, tries_two_gates: true }
    }

    /// Makes the search far quicker, and its circuit somewhat larger.
    pub fn hasty(self) -> Self {
        Self { noise: 0.0, tries_two_gates: false, ..self }
    }

    /// A signal that meets the goal.
    pub fn solve(&mut self, goal: Goal) -> Signal<'a> {
        if let Some(signal) = self.existing(goal) {
            return signal;
        }
        let mut nearby = self.one_gate(goal);
        if nearby.is_none() && self.tries_two_gates {
            nearby = self.two_gates(goal);
        }
        let signal = nearby.unwrap_or_else(|| self.split(goal));
        self.remember(signal)
    }

    /// Makes a signal available to the rest of the search.
    fn remember(&mut self, signal: Signal<'a>) -> Signal<'a> {
        self.known.extend([signal, !signal]);
        signal
    }

    fn existing(&self, goal: Goal) -> Option<Signal<'a>> {
        self.covers(goal).find(|signal| (signal.table & goal.off).is_zero())
    }

    /// The signals that are true wherever the goal is, and so could feed its AND gate.
    fn covers(&self, goal: Goal) -> impl Iterator<Item = Signal<'a>> {
        self.known.iter().copied().filter(move |signal| (goal.on & !signal.table).is_zero())
    }

    fn one_gate(&self, goal: Goal) -> Option<Signal<'a>> {
        self.and_or(goal).or_else(|| self.xor(goal))
    }

    /// The AND or the OR of two known signals. An OR is the negated AND of their negations.
    fn and_or(&self, goal: Goal) -> Option<Signal<'a>> {
        if let Some((a, b)) = self.pair_for_and(goal) {
            return Some(a & b);
        }
        self.pair_for_and(goal.negated()).map(|(a, b)| !a | !b)
    }

    /// Two signals that both cover the goal, and are never both true where it must be false.
    fn pair_for_and(&self, goal: Goal) -> Option<(Signal<'a>, Signal<'a>)> {
        let covers: Vec<_> = self.covers(goal).collect();
        covers.iter().enumerate().find_map(|(index, &a)| {
            let wrong_rows = a.table & goal.off;
            let &b = covers[..index].iter().find(|b| (b.table & wrong_rows).is_zero())?;
            Some((a, b))
        })
    }

    /// The XOR of two known signals. Fingerprints are linear, so each signal's partner is looked up
    /// by the fingerprint that it must have, and is then checked.
    fn xor(&self, goal: Goal) -> Option<Signal<'a>> {
        let fingerprints: Vec<u64> =
            self.known.iter().map(|signal| (signal.table & goal.rows()).fingerprint()).collect();
        // In reverse, so that the earliest signal with each fingerprint is the one that stays.
        let earliest_with: HashMap<u64, usize> =
            fingerprints.iter().copied().zip(0..fingerprints.len()).rev().collect();
        let wanted = goal.on.fingerprint();
        let mut unnegated = self.known.iter().zip(&fingerprints).step_by(2);
        unnegated.find_map(|(&a, fingerprint)| {
            let b = self.known[*earliest_with.get(&(fingerprint ^ wanted))?];
            goal.after(a.table ^ b.table).on.is_zero().then(|| a ^ b)
        })
    }

    /// The AND, OR or XOR of a known signal with one new gate.
    fn two_gates(&mut self, goal: Goal) -> Option<Signal<'a>> {
        if let Some((a, inner)) = self.cover_and_gate(goal) {
            return Some(a & self.remember(inner));
        }
        if let Some((a, inner)) = self.cover_and_gate(goal.negated()) {
            return Some(!a | !self.remember(inner));
        }
        let mut unnegated = self.known.iter().step_by(2);
        let (a, inner) = unnegated.find_map(|&a| Some((a, self.and_or(goal.after(a.table))?)))?;
        Some(a ^ self.remember(inner))
    }

    /// A signal that covers the goal, and a new gate that meets the goal wherever that signal is true.
    fn cover_and_gate(&self, goal: Goal) -> Option<(Signal<'a>, Signal<'a>)> {
        let rules_out_a_row = |cover: &Signal| !(goal.off & !cover.table).is_zero();
        let mut useful = self.covers(goal).filter(rules_out_a_row);
        useful.find_map(|cover| Some((cover, self.one_gate(goal.only_where(cover.table))?)))
    }

    /// Meets the goal on each side of one signal, and joins the two results.
    fn split(&mut self, goal: Goal) -> Signal<'a> {
        let by = self.best_splitter(goal);
        let (inside, outside) = (goal.only_where(by.table), goal.only_where(!by.table));
        if outside.on.is_zero() {
            return by & self.solve(inside);
        }
        if outside.off.is_zero() {
            return !by | self.solve(inside);
        }
        let elsewhere = self.solve(outside);
        // Correcting the other side's signal takes two gates; starting afresh takes three.
        let correction = inside.after(elsewhere.table);
        let tolerated = inside.entropy() * (CORRECTION_SHARE + self.random.f64());
        let correction = if correction.entropy() <= tolerated {
            self.solve(correction)
        } else {
            let afresh = self.solve(inside);
            self.remember(afresh ^ elsewhere)
        };
        elsewhere ^ self.remember(by & correction)
    }

    /// The signal that leaves the easiest two halves, negated if needed so that it is false on the
    /// easier half.
    fn best_splitter(&mut self, goal: Goal) -> Signal<'a> {
        let scored = self.known.iter().step_by(2).filter_map(|&by| {
            let halves = [by.table, !by.table].map(|side| goal.only_where(side));
            if halves.iter().any(|half| half.rows().is_zero()) {
                return None;
            }
            let [inside, outside] = halves.map(Goal::entropy);
            let extra_gate = if inside.min(outside) > 0.0 { EXTRA_GATE_COST } else { 0.0 };
            let score = (inside + outside + extra_gate) * (1.0 + self.noise * self.random.f64());
            Some((score, if inside < outside { !by } else { by }))
        });
        let best = scored.min_by(|(a, _), (b, _)| a.total_cmp(b));
        let (_, splitter) = best.expect("some signal tells two rows apart");
        splitter
    }
}
