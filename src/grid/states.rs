//! Cells as an array with a byte for each state, in reading order.

use super::{Cell, Cells, Point, Rect};

/// The lowest bit of each byte.
const LOW_BITS: u64 = 0x0101_0101_0101_0101;

/// Eight bytes of 0 or 1 as the bits of one byte, the first byte lowest.
fn pack(bytes: [u8; 8]) -> u8 {
    /// Multiplying by this moves the lowest bit of byte n to bit n of the top byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    (u64::from_le_bytes(bytes).wrapping_mul(GATHER) >> 56) as u8
}

/// Eight bits as bytes of 0 or 1, the lowest bit first.
fn unpack(bits: u8) -> [u8; 8] {
    /// Bit n of each byte n.
    const DIAGONAL: u64 = 0x8040_2010_0804_0201;
    let one_bit_in_each_byte = (u64::from(bits) * LOW_BITS) & DIAGONAL;
    // Adding 127 sets a byte's top bit exactly when the byte is not zero.
    let top_bits = one_bit_in_each_byte + 0x7f * LOW_BITS;
    (top_bits >> 7 & LOW_BITS).to_le_bytes()
}

/// With one layer, cells are converted eight at a time. The rest of such a row, and all cells with more
/// layers, are converted one by one.
impl Cells {
    /// The cells that have these states. Each state must fit in the layers.
    pub fn from_states(rect: Rect, layers: usize, states: &[u8]) -> Self {
        let mut cells = Self::new(rect, layers);
        for (y, row) in (rect.top..).zip(states.chunks(rect.width as usize)) {
            let (eights, rest) = if layers == 1 { row.as_chunks() } else { (&[][..], row) };
            for (bits, &eight) in cells.bytes_mut(y..y + 1).iter_mut().zip(eights) {
                *bits = pack(eight);
            }
            for (x, &state) in (rect.right() - rest.len() as i64..).zip(rest) {
                if state != 0 {
                    cells.set(Point { x, y }, Cell::from_state(state));
                }
            }
        }
        cells
    }

    /// Writes each cell's state. `states` must have a byte for each cell.
    pub fn copy_states_to(&self, states: &mut [u8]) {
        let rect = self.rect();
        for (y, row) in (rect.top..).zip(states.chunks_mut(rect.width as usize)) {
            let (eights, rest) =
                if self.layers() == 1 { row.as_chunks_mut() } else { (&mut [][..], row) };
            for (eight, &bits) in eights.iter_mut().zip(self.bytes(y..y + 1)) {
                *eight = unpack(bits);
            }
            for (x, state) in (rect.right() - rest.len() as i64..).zip(rest) {
                *state = self.get(Point { x, y }).state();
            }
        }
    }
}
