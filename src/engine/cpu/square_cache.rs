//! Steps a patch of states by 16 generations, from remembered results for 16x16 cells.
//!
//! A lookup costs as much for one cell as a circuit does for hundreds, and the machines that are
//! built in rule tables have few distinct parts of this size. So a patch is cut into *squares* of
//! 8x8 cells, and equal squares get the same number. The *result* of 2x2 squares is the number of
//! the square in their middle, four generations on.
//!
//! The patch's 8x8 squares thus give 7x7 results, which are squares again. Those give 6x6, then
//! 5x5, and then the 4x4 squares of the patch's middle, 16 generations on.

use std::array;

use rustc_hash::FxHashMap;

use super::lookup::{LookupIndices, PIECE_CELLS};
use super::patch_layout::{MIDDLE, PATCH_SIDE};
use crate::rule::Lookup;

const SQUARE_SIDE: usize = 8;
/// The squares across a patch.
const ACROSS: usize = PATCH_SIDE / SQUARE_SIDE;

/// The results that are kept before all are forgotten. With their squares they take up to 60 MB.
const MAX_RESULTS: usize = 7 << 16;

/// Computing a result costs about this many times as much as stepping as many cells without the
/// cache. Asking for a result saves that stepping, which counts 1.
const MISS_COST: i32 = 2;

/// When misses have cost this much more than the cache has saved, it is bypassed.
const MAX_DEBT: i32 = 1 << 17;
/// The patches for which the cache is then bypassed.
const BYPASS_PATCHES: u32 = 4096;
/// The debt with which the cache is tried again. It is bypassed again soon, unless it now does
/// better.
const DEBT_AFTER_BYPASS: i32 = MAX_DEBT - MAX_DEBT / 16;

/// The states of each of a square's rows, as the bytes of a word.
type Square = [u64; SQUARE_SIDE];

const EMPTY: Square = [0; SQUARE_SIDE];
const EMPTY_NUMBER: u32 = 0;

/// One thread's remembered squares and results, for one rule.
#[derive(Default)]
pub struct SquareCache {
    /// The [`Lookup::id`] that the results are for.
    owner: u64,
    /// Each square, by its number. If there are any, the first is the empty square.
    squares: Vec<Square>,
    /// The number of each of `squares`.
    numbers: FxHashMap<Square, u32>,
    /// The result for the numbers of 2x2 squares, in reading order.
    results: FxHashMap<[u32; 4], u32>,
    /// What misses have cost beyond what the cache has saved. It is never negative.
    debt: i32,
    /// The patches for which the cache is still to be bypassed.
    bypass_left: u32,
}

impl SquareCache {
    /// Steps a patch's middle by 16 generations, and returns true. While the cache is bypassed, it
    /// does nothing and returns false.
    #[inline(always)]
    pub fn try_step(&mut self, lookup: &Lookup, patch: &mut [[u64; ACROSS]; PATCH_SIDE]) -> bool {
        let owner = lookup.id;
        if self.owner != owner {
            *self = Self { owner, ..Self::default() };
        }
        if self.debt > MAX_DEBT {
            self.debt = DEBT_AFTER_BYPASS;
            self.bypass_left = BYPASS_PATCHES;
        }
        if self.bypass_left > 0 {
            self.bypass_left -= 1;
            return false;
        }
        // A patch adds fewer squares and results than it has cells.
        let may_overflow =
            self.results.len().max(self.squares.len()) + PATCH_SIDE * PATCH_SIDE > MAX_RESULTS;
        if may_overflow {
            *self = Self { owner, debt: self.debt, ..Self::default() };
        }

        let mut numbers = [[0; ACROSS]; ACROSS];
        for (rows, numbers) in patch.chunks(SQUARE_SIDE).zip(&mut numbers) {
            for (column, number) in numbers.iter_mut().enumerate() {
                *number = self.number(array::from_fn(|row| rows[row][column]));
            }
        }
        // Each result replaces the north-west one of its four squares, which no later result needs.
        for across in (ACROSS / 2..ACROSS).rev() {
            for y in 0..across {
                for x in 0..across {
                    let four = [
                        numbers[y][x],
                        numbers[y][x + 1],
                        numbers[y + 1][x],
                        numbers[y + 1][x + 1],
                    ];
                    numbers[y][x] = self.result(lookup, four);
                }
            }
        }
        for (y, row) in patch[MIDDLE].iter_mut().enumerate() {
            let middle = &mut row[MIDDLE.start / SQUARE_SIDE..MIDDLE.end / SQUARE_SIDE];
            for (word, &number) in middle.iter_mut().zip(&numbers[y / SQUARE_SIDE]) {
                *word = self.squares[number as usize][y % SQUARE_SIDE];
            }
        }
        true
    }

    /// The number of a square. A square that is new gets the next number.
    #[inline(always)]
    fn number(&mut self, square: Square) -> u32 {
        if square == EMPTY && !self.squares.is_empty() {
            return EMPTY_NUMBER;
        }
        if self.squares.is_empty() {
            self.squares.push(EMPTY);
            self.numbers.insert(EMPTY, EMPTY_NUMBER);
        }
        *self.numbers.entry(square).or_insert_with(|| {
            self.squares.push(square);
            self.squares.len() as u32 - 1
        })
    }

    /// The number of the middle of 2x2 squares, four generations on.
    #[inline(always)]
    fn result(&mut self, lookup: &Lookup, four: [u32; 4]) -> u32 {
        if four == [EMPTY_NUMBER; 4] {
            return EMPTY_NUMBER;
        }
        self.debt = (self.debt - 1).max(0);
        if let Some(&known) = self.results.get(&four) {
            return known;
        }
        let middle = middle_after_four(lookup, four.map(|number| &self.squares[number as usize]));
        let number = self.number(middle);
        self.results.insert(four, number);
        self.debt += MISS_COST;
        number
    }
}

/// Computes the middle of 2x2 squares, four generations on. The squares are in reading order.
#[inline(always)]
fn middle_after_four(lookup: &Lookup, quarters: [&Square; 4]) -> Square {
    /// The cells across two squares, which are one piece.
    const SIDE: usize = PIECE_CELLS;
    const GENERATIONS: usize = SQUARE_SIDE / 2;

    // There is a spare row before the cells and one after them.
    let mut rows = [[0u8; SIDE]; SIDE + 2];
    let mut next = [[0; SIDE]; SIDE];
    let mut indices = LookupIndices::<SIDE>::new();
    for (y, row) in rows[1..=SIDE].iter_mut().enumerate() {
        let west = y / SQUARE_SIDE * 2;
        *row =
            bytemuck::cast([quarters[west][y % SQUARE_SIDE], quarters[west + 1][y % SQUARE_SIDE]]);
    }
    let starts: [u16; SIDE] = array::from_fn(|row| (row * SIDE) as u16);
    // Each generation leaves out one more row at the top and at the bottom.
    for margin in 1..=GENERATIONS {
        let configuration =
            array::from_fn(|at| &rows.as_flattened()[SIDE - 1 + at / 3 * SIDE + at % 3..]);
        let count = SIDE - 2 * margin;
        indices.next_states(lookup, &configuration, &starts[margin - 1..][..count], &mut next);
        rows[1 + margin..][..count].copy_from_slice(&next[..count]);
    }
    array::from_fn(|y| {
        let row = u128::from_le_bytes(rows[1 + GENERATIONS + y]);
        (row >> (8 * GENERATIONS)) as u64
    })
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::rule::{Method, RuleAccess, RuleBudget};

    /// The lookup of a table under which every cell of state 2 goes to `next`, and stays there.
    fn lookup(next: u8) -> Lookup {
        let text = format!(
            "@RULE Turn\n@TABLE\nn_states:5\nneighborhood:oneDimensional\nsymmetries:none\n2,2,2,{next}\n"
        );
        let finder = RuleAccess::visitor(&RuleBudget::new(0)).finder();
        let method = finder.stored_rule("Turn", Some(text)).unwrap().method();
        let Method::Lookup(lookup) = method else { panic!("the table has become a circuit") };
        drop(finder);
        Arc::into_inner(lookup).expect("the rule has been freed")
    }

    #[test]
    fn a_rule_that_takes_a_freed_rules_address_gets_none_of_its_results() {
        let eight_cells = |state: u8| u64::from_le_bytes([state; SQUARE_SIDE]);
        let mut cache = SquareCache::default();
        let mut place = Box::new(lookup(0));
        for next in [3, 4] {
            *place = lookup(next);
            let mut patch = [[eight_cells(2); ACROSS]; PATCH_SIDE];
            assert!(cache.try_step(&place, &mut patch));
            assert_eq!(patch[PATCH_SIDE / 2][ACROSS / 2], eight_cells(next));
        }
    }
}
