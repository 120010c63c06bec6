//! The texel: 128 cells of a row, interleaved across four 32-bit words.
//!
//! Cell `x` is bit `x / 4` of word `x % 4`. A cell's east neighbour is therefore the same bit of
//! the next word, and only one word in four needs a shift to line up with it. Both engines keep
//! their cells in this order, and soups and digests are defined on it.

use std::array;

/// 128 cells, interleaved.
pub type Texel = [u32; 4];

/// `N` texels of a row, a word at a time: word `k` of texel `i` is `[k][i]`. A loop over such
/// texels becomes vector code.
pub type Texels<const N: usize> = [[u32; N]; 4];

/// Cells in a texel.
pub const CELLS: u32 = 128;

/// Exchanges of bits, each a mask and a distance, that take bit `4j + k` to bit `16k + j`.
const INTERLEAVE: [(u64, u32); 4] = [
    (0x0a0a_0a0a_0a0a_0a0a, 3),
    (0x00cc_00cc_00cc_00cc, 6),
    (0x0000_f0f0_0000_f0f0, 12),
    (0x0000_0000_ff00_ff00, 24),
];

/// Swaps each bit of the mask with the bit that is `distance` higher.
fn exchange(word: u64, (mask, distance): (u64, u32)) -> u64 {
    let differing = (word >> distance ^ word) & mask;
    word ^ differing ^ differing << distance
}

/// Interleaves half a texel: takes bit `4j + k` to bit `16k + j`. The result's four quarters are the
/// halves of the texel's four words.
#[inline(always)]
pub fn interleave(cells: u64) -> u64 {
    INTERLEAVE.into_iter().fold(cells, exchange)
}

/// Puts half a texel back in plain order: takes bit `16k + j` to bit `4j + k`.
#[inline(always)]
pub fn deinterleave(word: u64) -> u64 {
    INTERLEAVE.into_iter().rfold(word, exchange)
}

/// Interleaves 128 cells given in plain order, the leftmost in the lowest bit.
#[inline]
pub fn from_plain(cells: u128) -> Texel {
    let [low, high] = [cells as u64, (cells >> 64) as u64].map(interleave);
    array::from_fn(|k| u32::from((low >> (16 * k)) as u16) | ((high >> (16 * k)) as u32) << 16)
}

/// A texel's 128 cells in plain order, the leftmost in the lowest bit.
#[inline]
pub fn to_plain(texel: Texel) -> u128 {
    let [low, high] = [0, 16].map(|half| {
        let interleaved =
            (0..4).fold(0, |all, k| all | u64::from((texel[k] >> half) as u16) << (16 * k));
        deinterleave(interleaved)
    });
    u128::from(low) | u128::from(high) << 64
}

/// The cells of the texel at `column` that lie within a world of this `width`.
#[inline]
pub fn within(width: u32, column: u32) -> Texel {
    let cells = width.saturating_sub(column * CELLS).min(CELLS);
    array::from_fn(|k| {
        // Word k has the cells k, k + 4, k + 8 and so on.
        let cells_in_word = (cells + 3 - k as u32) / 4;
        ((1u64 << cells_in_word) - 1) as u32
    })
}

/// A hash of one word: Chris Wellons's public-domain `lowbias32`. `world.wgsl` has the same
/// function.
#[inline(always)]
pub fn mix(mut word: u32) -> u32 {
    word = (word ^ word >> 16).wrapping_mul(0x7feb_352d);
    word = (word ^ word >> 15).wrapping_mul(0x846c_a68b);
    word ^ word >> 16
}

/// Two hashes of a word's place under a key. `word` is its index in its row. No two places give the
/// same pair, since each line here can be undone.
#[inline(always)]
pub fn place_hash(key: [u32; 2], word: u32, row: u32) -> [u32; 2] {
    let first = mix(word ^ key[0]).wrapping_add(row);
    let second = mix(first ^ key[1]).wrapping_add(word);
    [mix(second).wrapping_add(first), second]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cell_x_is_bit_x_over_4_of_word_x_mod_4() {
        for x in 0..128 {
            let mut texel = [0; 4];
            texel[x % 4] = 1 << (x / 4);
            assert_eq!(from_plain(1 << x), texel);
            assert_eq!(to_plain(texel), 1 << x);
            assert_eq!(to_plain(within(128 + x as u32, 1)), (1 << x) - 1);
        }
    }
}
