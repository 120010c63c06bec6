//! Conway's rule in 16 gates a cell, for the shader and the CPU engine alike.
//!
//! A line's sum takes 4 gates, [`pair`] 4 between two cells, and [`next`] 10. The last two came out
//! of a search by simulated annealing, so their inner signals have only a rough meaning; the test
//! below tries every block.

use super::circuit::Bits;

/// The number of live cells in a line: the low bit, then the high bit.
pub type Sum<T> = [T; 2];

/// Adds three bits. Two sums that begin with the same two bits share two of their five gates.
#[inline(always)]
pub fn sum<T: Bits>([a, b, c]: [T; 3]) -> Sum<T> {
    [a ^ b ^ c, (a & b) | ((a ^ b) & c)]
}

/// What two neighbouring lines give to the cells of both.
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
    // The block's total is 3 or 4, give or take a multiple of 4, unless this is set.
    let far = lows_mixed ^ (pair.highs_differ ^ high);
    let in_range = (lows_mixed | pair.skew) ^ pair.both_high;
    in_range & (alive | odd) & !far
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_block_follows_conways_rule() {
        for block in 0..512u32 {
            let line = |row: u32| sum([0, 1, 2].map(|column| block >> (3 * row + column) & 1 == 1));
            let alive = block & 16 != 0;
            let neighbours = block.count_ones() - u32::from(alive);
            let lives = neighbours == 3 || (alive && neighbours == 2);
            assert_eq!(next(pair(line(0), line(1)), line(2), alive), lives);
            assert_eq!(next(pair(line(1), line(2)), line(0), alive), lives);
        }
    }
}
