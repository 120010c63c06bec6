//! Steps a patch of states by 16 generations, from remembered results for squares of 16x16 cells.
//!
//! A lookup costs as much for one cell as a circuit does for hundreds, and the machines that are built
//! in rule tables have few distinct parts of this size. So a patch is cut into 8x8 *blocks*, equal blocks
//! get the same number, and each four numbers give that of their middle block, four generations on.

use rustc_hash::FxHashMap;

use super::lookup::{Indices, PIECE};
use super::patch::SIDE;
use crate::rule::Lookup;

const BLOCK: usize = 8;
const ACROSS: usize = SIDE / BLOCK;

/// The results that are kept before all are forgotten. With their blocks they take up to 60 MB.
const MAX_RESULTS: usize = 7 << 16;

/// Finding a result costs about this many times what it does to step as many cells of a whole patch.
const MISS_COST: i32 = 2;

/// When misses have cost this much more than hits have saved, the cache is bypassed.
const MAX_DEBT: i32 = 1 << 17;
/// The patches for which it is then bypassed.
const BYPASS_PATCHES: u32 = 4096;

/// The states of each row, as the bytes of a word.
type Block = [u64; BLOCK];

#[derive(Default)]
pub struct BlockCache {
    /// The address of the lookup that the results are for.
    owner: usize,
    blocks: Vec<Block>,
    numbers: FxHashMap<Block, u32>,
    results: FxHashMap<[u32; 4], u32>,
    /// What misses have cost beyond what hits have saved.
    debt: i32,
    /// The patches for which the cache is still to be bypassed.
    bypass_left: u32,
}

impl BlockCache {
    /// Steps a patch's middle, unless results have lately been found too seldom. Says whether it did.
    #[inline(always)]
    pub fn step(&mut self, lookup: &'static Lookup, patch: &mut [[u64; ACROSS]; SIDE]) -> bool {
        let owner = std::ptr::from_ref(lookup).addr();
        if self.owner != owner {
            *self = Self { owner, ..Self::default() };
        }
        if self.debt > MAX_DEBT {
            self.debt = MAX_DEBT - MAX_DEBT / 16;
            self.bypass_left = BYPASS_PATCHES;
        }
        if self.bypass_left > 0 {
            self.bypass_left -= 1;
            return false;
        }
        if self.results.len().max(self.blocks.len()) + SIDE * SIDE > MAX_RESULTS {
            *self = Self { owner, debt: self.debt, ..Self::default() };
        }
        let mut numbers = [[0; ACROSS]; ACROSS];
        for (rows, numbers) in patch.chunks(BLOCK).zip(&mut numbers) {
            for (column, number) in numbers.iter_mut().enumerate() {
                *number = self.number(std::array::from_fn(|row| rows[row][column]));
            }
        }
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
        for (y, row) in patch[SIDE / 4..][..SIDE / 2].iter_mut().enumerate() {
            for (word, &number) in
                row[ACROSS / 4..][..ACROSS / 2].iter_mut().zip(&numbers[y / BLOCK])
            {
                *word = self.blocks[number as usize][y % BLOCK];
            }
        }
        true
    }

    /// The number of a block, which is given one if it is new. The empty block is 0.
    #[inline(always)]
    fn number(&mut self, block: Block) -> u32 {
        if block == [0; BLOCK] && !self.blocks.is_empty() {
            return 0;
        }
        if self.blocks.is_empty() {
            self.blocks.push([0; BLOCK]);
            self.numbers.insert([0; BLOCK], 0);
        }
        *self.numbers.entry(block).or_insert_with(|| {
            self.blocks.push(block);
            self.blocks.len() as u32 - 1
        })
    }

    /// The number of the middle of four blocks, four generations on.
    #[inline(always)]
    fn result(&mut self, lookup: &Lookup, four: [u32; 4]) -> u32 {
        if four == [0; 4] {
            return 0;
        }
        self.debt = (self.debt - 1).max(0);
        if let Some(&known) = self.results.get(&four) {
            return known;
        }
        let middle = middle_after_four(lookup, four.map(|number| &self.blocks[number as usize]));
        let number = self.number(middle);
        self.results.insert(four, number);
        self.debt += MISS_COST;
        number
    }
}

/// Computes the middle of four blocks, four generations on.
#[inline(always)]
fn middle_after_four(lookup: &Lookup, quarters: [&Block; 4]) -> Block {
    // There is a spare row before the square and after it.
    let mut rows = [[0u8; PIECE]; PIECE + 2];
    let mut next = [[0; PIECE]; PIECE];
    let mut indices = Indices::<PIECE>::new();
    for (y, row) in rows[1..=PIECE].iter_mut().enumerate() {
        *row = bytemuck::cast([
            quarters[y / BLOCK * 2][y % BLOCK],
            quarters[y / BLOCK * 2 + 1][y % BLOCK],
        ]);
    }
    let starts: [u16; PIECE] = std::array::from_fn(|row| (row * PIECE) as u16);
    for margin in 1..=BLOCK / 2 {
        let block =
            std::array::from_fn(|at| &rows.as_flattened()[PIECE - 1 + at / 3 * PIECE + at % 3..]);
        let count = PIECE - 2 * margin;
        indices.next_states(lookup, &block, &starts[margin - 1..][..count], &mut next);
        rows[1 + margin..][..count].copy_from_slice(&next[..count]);
    }
    std::array::from_fn(|y| {
        (u128::from_le_bytes(rows[1 + BLOCK / 2 + y]) >> (8 * BLOCK / 2)) as u64
    })
}
