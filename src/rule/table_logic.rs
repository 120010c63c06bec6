//! The part of a circuit that computes a truth table: which signals the search starts from, for
//! each [view](super::circuit::View) of a configuration.

use std::array;

use super::circuit::{Bits, Builder, Node, Wire};
use super::compass::{self, CENTRE, bit_of};
use super::life::{self, Sum};
use super::neighbourhood::Neighbourhood;
use super::synthesis::{CircuitSearch, Goal, Signal};
use super::truth_table::TruthTable;

/// Whether a cell lives, indexed by whether it is alive now, and then by the *total* of its
/// configuration, which counts the cell too. `None` is a pair that cannot occur, or does not matter.
pub type ByTotal = [[Option<bool>; 10]; 2];

/// A table by the centre and the total, unless it depends on more.
pub fn by_total(table: TruthTable) -> Option<ByTotal> {
    let mut by_total = ByTotal::default();
    for configuration in 0..TruthTable::ROWS {
        let is_alive = configuration & CENTRE != 0;
        let total = configuration.count_ones() as usize;
        let lives = table.get(configuration);
        if *by_total[usize::from(is_alive)][total].get_or_insert(lives) != lives {
            return None;
        }
    }
    Some(by_total)
}

/// Searches from the nine cells. A row of the goal is a configuration.
pub fn from_cells(
    builder: &Builder,
    goal: Goal,
    neighbourhood: Neighbourhood,
    seed: u64,
) -> Wire<'_> {
    search_from_cells(builder, neighbourhood, seed).solve(goal).wire
}

/// Makes one [hasty](CircuitSearch::hasty) search from the nine cells, and all the counts of them.
pub fn hastily_from_cells(builder: &Builder, goal: Goal, neighbourhood: Neighbourhood) -> Wire<'_> {
    const WITH_ALL_COUNTS: u64 = 0b11;
    search_from_cells(builder, neighbourhood, WITH_ALL_COUNTS).hasty().solve(goal).wire
}

/// Counts of neighbours help some rules and hinder others, so the seed's two lowest bits choose
/// which counts the search is given beside the cells.
fn search_from_cells(
    builder: &Builder,
    neighbourhood: Neighbourhood,
    seed: u64,
) -> CircuitSearch<'_> {
    use compass::{E, N, NE, NW, S, SE, SW, W};
    let cell = |at: usize| input(builder, Node::Line { line: at / 3, part: at % 3 }, bit_of(at));
    let cells = |mask: usize| Vec::from_iter((0..9).filter(|&at| mask & bit_of(at) != 0).map(cell));
    let count_of_sides = count(cells(N | W | E | S));
    let count_of_corners = count(cells(NW | NE | SW | SE));
    let count_of_neighbours = count(cells(neighbourhood.mask()));

    let mut given = vec![zero(builder)];
    given.extend((0..9).map(cell));
    if seed & 1 != 0 {
        given.extend(count_of_neighbours);
    }
    if seed & 2 != 0 && neighbourhood == Neighbourhood::Moore {
        given.extend(count_of_sides);
        given.extend(count_of_corners);
    }
    CircuitSearch::new(given, seed)
}

/// In a search from sums, a row has two bits for the sum of each line, and then this one for the
/// centre. No higher row is used.
const CENTRE_AFTER_SUMS: usize = 1 << 6;

/// Searches from the three lines' sums.
///
/// The search is given the first two adders of the total. The seed chooses how many of the three
/// gates that would finish the total it is also given.
pub fn from_sums<'a>(builder: &'a Builder, by_total: &ByTotal, seed: u64) -> Wire<'a> {
    let sums = sum_signals(builder);
    let [ones, twos] = life::sum(sums.map(|[low, _]| low));
    let [more_twos, fours] = life::sum(sums.map(|[_, high]| high));
    let carry = twos & more_twos;
    let mut given = vec![zero(builder), input(builder, Node::Layer(0), CENTRE_AFTER_SUMS)];
    given.extend([ones, twos, more_twos, fours]);
    let finishing = [twos ^ more_twos, carry, carry ^ fours];
    given.extend(&finishing[..seed as usize % (finishing.len() + 1)]);

    let verdict = |row: usize| {
        let total: usize = (0..3).map(|line| row >> (2 * line) & 0b11).sum();
        by_total.get(row / CENTRE_AFTER_SUMS)?[total]
    };
    let goal = Goal {
        on: TruthTable::from_fn(|row| verdict(row) == Some(true)),
        off: TruthTable::from_fn(|row| verdict(row) == Some(false)),
    };
    CircuitSearch::new(given, seed).solve(goal).wire
}

/// Conway's rule in two-input gates, by the fixed circuit in [`life`].
pub fn conway(builder: &Builder) -> Wire<'_> {
    let [first, second, third] = sum_wires(builder);
    life::next(life::pair(first, second), third, builder.wire(Node::Layer(0)))
}

/// Conway's rule in gates that a compiler can fuse into few three-input ones.
pub fn conway_for_three_inputs(builder: &Builder) -> Wire<'_> {
    let sums = sum_wires(builder);
    life::next_by_three_inputs(life::TwoInputGates, sums, builder.wire(Node::Layer(0)))
}

/// The inputs of a circuit that views sums: the low and the high bit of each line's sum.
fn sum_signals(builder: &Builder) -> [Sum<Signal<'_>>; 3] {
    array::from_fn(|line| {
        array::from_fn(|part| input(builder, Node::Line { line, part }, 1 << (2 * line + part)))
    })
}

fn sum_wires(builder: &Builder) -> [Sum<Wire<'_>>; 3] {
    sum_signals(builder).map(|sum| sum.map(|bit| bit.wire))
}

/// An input that is true on the rows whose number has this bit.
fn input(builder: &Builder, node: Node, bit: usize) -> Signal<'_> {
    Signal { wire: builder.wire(node), table: TruthTable::from_fn(|row| row & bit != 0) }
}

fn zero(builder: &Builder) -> Signal<'_> {
    input(builder, Node::Constant(false), 0)
}

/// The binary digits, lowest first, of how many of the bits are set. A chain of adders sums the
/// bits of one weight, and its carries are the bits of the next weight.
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
