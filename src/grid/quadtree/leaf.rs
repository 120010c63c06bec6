//! The cells of a leaf, as layers of bits and as a byte for each cell.

use std::array;

pub const LEAF_LEVEL: u32 = 5;
pub const LEAF_SIDE: usize = 1 << LEAF_LEVEL;
/// The most layers that a cell has.
pub const MAX_LAYERS: usize = 9;

pub(super) const LAYER_WORDS: usize = LEAF_SIDE / 2;

/// One layer of a leaf: 32 rows of 32 bits, two to a word. The leftmost cell is the lowest bit.
pub type LeafLayer = [u64; LAYER_WORDS];

pub const SMALL_LEAF_LEVEL: u32 = 2;
pub const SMALL_LEAF_SIDE: usize = 1 << SMALL_LEAF_LEVEL;

/// The states of 4x4 cells, row by row.
pub type SmallLeaf = [[u8; SMALL_LEAF_SIDE]; SMALL_LEAF_SIDE];

/// The states of a row of a leaf.
pub type RowOfStates = [u8; LEAF_SIDE];

/// The state of a cell that has this bit in layer 0, and this counter in the other layers. State 1
/// is layer 0 alone, and any higher state is one more than its counter.
#[inline(always)]
pub fn state(alive: u8, counter: u8) -> u8 {
    counter + (alive | u8::from(counter != 0))
}

/// For each byte, its eight bits as the lowest bits of eight bytes.
static BITS_AS_BYTES: [u64; 256] = {
    let mut table = [0; 256];
    let mut byte = 0;
    while byte < 256 {
        table[byte] = table[byte / 2] << 8 | (byte & 1) as u64;
        byte += 1;
    }
    table
};

/// The lowest bit of each of a word's eight bytes, as one byte. It undoes [`BITS_AS_BYTES`].
#[inline(always)]
fn bytes_as_bits(word: u64) -> u8 {
    const LOW_BITS: u64 = 0x0101_0101_0101_0101;
    /// Multiplying by this moves the lowest bit of byte `n` to bit `56 + n`.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    ((word & LOW_BITS).wrapping_mul(GATHER) >> 56) as u8
}

/// The states of 32 cells in a row, given their bits in each of so many layers.
#[inline(always)]
pub fn states_of_row(layers: usize, bits_in: impl Fn(usize) -> u32) -> RowOfStates {
    let bytes_in = |layer: usize| -> [u64; 4] {
        let bits = bits_in(layer).to_le_bytes();
        array::from_fn(|index| BITS_AS_BYTES[usize::from(bits[index])])
    };
    let mut counters = [0u64; 4];
    for layer in (1..layers).rev() {
        for (counter, bytes) in counters.iter_mut().zip(bytes_in(layer)) {
            *counter = *counter << 1 | bytes;
        }
    }
    let alive: RowOfStates = bytemuck::cast(bytes_in(0));
    let counters: RowOfStates = bytemuck::cast(counters);
    array::from_fn(|x| state(alive[x], counters[x]))
}

/// The bits that 32 cells in a row have in one layer.
#[inline(always)]
pub fn bits_of_row(states: &RowOfStates, layer: usize) -> u32 {
    let bytes: RowOfStates = match layer {
        0 => array::from_fn(|x| u8::from(states[x] == 1)),
        _ => array::from_fn(|x| states[x].saturating_sub(1)),
    };
    let words: [u64; 4] = bytemuck::cast(bytes);
    let bit = layer.saturating_sub(1);
    u32::from_le_bytes(array::from_fn(|index| bytes_as_bits(words[index] >> bit)))
}
