//! Conway's rule in 16 two-input gates a cell or 8 three-input ones, for the shader and the CPU
//! engine alike.
//!
//! A *line* is three cells in a row or a column, and a configuration is three lines side by side. A
//! cell costs 4 gates for one line's [`sum`], half of the 4 in [`pair`], and the 10 in [`next`]. The
//! last two came out of a search by simulated annealing, so their inner signals have only a rough
//! meaning; the test below tries every configuration.

use super::circuit::Bits;

/// The number of live cells in a line: the low bit, then the high bit.
pub type Sum<T> = [T; 2];

/// Adds three bits. Two sums that begin with the same two bits share two of their five gates.
#[inline(always)]
pub fn sum<T: Bits>([a, b, c]: [T; 3]) -> Sum<T> {
    [a ^ b ^ c, (a & b) | ((a ^ b) & c)]
}

/// Signals computed from two neighbouring lines, shared by the cells of both.
#[derive(Clone, Copy)]
pub struct Pair<T> {
    first_low: T,
    lows_differ: T,
    highs_differ: T,
    both_high: T,
    skew: T,
}

#[inline(always)]
pub fn pair<T: Bits>(first: Sum<T>, second: Sum<T>) -> Pair<T> {
    let highs_differ = first[1] ^ second[1];
    Pair {
        first_low: first[0],
        lows_differ: first[0] ^ second[0],
        highs_differ,
        both_high: first[1] & second[1],
        skew: highs_differ ^ first[0],
    }
}

/// Whether a cell in either line of the pair lives, given the sum of the line on its other side.
#[inline(always)]
pub fn next<T: Bits>(pair: Pair<T>, [low, high]: Sum<T>, alive: T) -> T {
    let odd = pair.lows_differ ^ low;
    let lows_mixed = pair.lows_differ | (pair.first_low ^ low);
    // The configuration's total is 3 or 4, give or take a multiple of 4, unless this is set.
    let far = lows_mixed ^ (pair.highs_differ ^ high);
    let in_range = (lows_mixed | pair.skew) ^ pair.both_high;
    in_range & (alive | odd) & !far
}

/// A way to compute gates of three inputs.
pub trait ThreeInputs<T>: Copy {
    /// The function whose value is bit `4a + 2b + c` of `TABLE`.
    fn gate<const TABLE: i32>(self, inputs: [T; 3]) -> T;
}

/// Whether a cell in either of the first two lines lives. The four gates that read only those lines
/// are shared by two cells, so with a sum's two gates a cell takes eight. It was also found by
/// simulated annealing.
#[inline(always)]
pub fn next_by_three_inputs<T: Bits>(gates: impl ThreeInputs<T>, sums: [Sum<T>; 3], alive: T) -> T {
    let [[low_1, high_1], [low_2, high_2], [low_3, high_3]] = sums;
    let lows_agree = !(low_1 ^ low_2);
    let lean = gates.gate::<0x6a>([low_2, low_1, high_2]);
    let tilt = lean ^ high_1;
    let mixed = gates.gate::<0x7e>([high_1, high_2, tilt]);

    let by_highs = gates.gate::<0x2c>([mixed, high_3, tilt]);
    let by_lows = gates.gate::<0x34>([lows_agree, low_3, alive]);
    let by_self = gates.gate::<0x7b>([high_3, alive, tilt]);
    gates.gate::<0x18>([by_lows, by_highs, by_self])
}

/// [`next_by_three_inputs`] with fewer three-input gates, but one more gate for each two cells. An AMD
/// Zen 5 runs two-input gates twice as fast as the others, and so takes less time over this circuit.
#[inline(always)]
pub fn next_by_mixed_gates<T: Bits>(gates: impl ThreeInputs<T>, sums: [Sum<T>; 3], alive: T) -> T {
    let [[low_1, high_1], [low_2, high_2], [low_3, high_3]] = sums;
    let lows_differ = low_1 ^ low_2;
    let carry = low_1 & low_2;
    let highs_differ = high_1 ^ high_2;
    let tilt = highs_differ ^ carry;
    let mixed = gates.gate::<0xf6>([highs_differ, high_2, carry]);

    let by_lows = gates.gate::<0x43>([lows_differ, low_3, alive]);
    let by_self = gates.gate::<0x7b>([high_3, alive, tilt]);
    let by_highs = gates.gate::<0x2c>([mixed, high_3, tilt]);
    gates.gate::<0x18>([by_lows, by_highs, by_self])
}

/// The gates of [`next_by_three_inputs`], each in its fewest two-input ones. NVIDIA's compiler
/// fuses these expressions back into three-input gates; equivalent ones take up to 50% more
/// instructions. `examples/kernel_stats` shows the count.
#[derive(Clone, Copy)]
pub struct TwoInputGates;

impl<T: Bits> ThreeInputs<T> for TwoInputGates {
    fn gate<const TABLE: i32>(self, [a, b, c]: [T; 3]) -> T {
        match TABLE {
            0x6a => (a & b) ^ c,
            0x7e => !((a ^ !b) & (c ^ !b)),
            0x2c => (a ^ b) & (b | c),
            0x34 => (a ^ b) & !(b & c),
            0x7b => !b | (a ^ c),
            0x18 => (a ^ b) & (a ^ c),
            _ => unreachable!("the circuit has no other gate"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Clone, Copy)]
    struct ByTable;

    impl ThreeInputs<bool> for ByTable {
        fn gate<const TABLE: i32>(self, [a, b, c]: [bool; 3]) -> bool {
            TABLE >> (4 * i32::from(a) + 2 * i32::from(b) + i32::from(c)) & 1 == 1
        }
    }

    #[test]
    fn every_configuration_follows_conways_rule() {
        for configuration in 0..512u32 {
            let line = |row: u32| {
                sum([0, 1, 2].map(|column| configuration >> (3 * row + column) & 1 == 1))
            };
            let alive = configuration & 16 != 0;
            let neighbours = configuration.count_ones() - u32::from(alive);
            let lives = neighbours == 3 || (alive && neighbours == 2);
            assert_eq!(next(pair(line(0), line(1)), line(2), alive), lives);
            assert_eq!(next(pair(line(1), line(2)), line(0), alive), lives);
            assert_eq!(next_by_three_inputs(TwoInputGates, [0, 1, 2].map(line), alive), lives);
            assert_eq!(next_by_three_inputs(TwoInputGates, [1, 2, 0].map(line), alive), lives);
            assert_eq!(next_by_mixed_gates(ByTable, [0, 1, 2].map(line), alive), lives);
            assert_eq!(next_by_mixed_gates(ByTable, [1, 2, 0].map(line), alive), lives);
        }
    }
}
