//! Truth tables of up to nine inputs.

use std::array;
use std::ops::{BitAnd, BitOr, BitXor, Not};

/// A Boolean function's value on each of 512 rows. Row `r` is bit `r % 64` of word `r / 64`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct TruthTable([u64; 8]);

impl TruthTable {
    pub const ROWS: usize = 512;

    pub fn from_fn(value: impl Fn(usize) -> bool) -> Self {
        Self(array::from_fn(|word| {
            (0..64).fold(0, |bits, bit| bits | u64::from(value(64 * word + bit)) << bit)
        }))
    }

    pub fn get(&self, row: usize) -> bool {
        self.0[row / 64] >> (row % 64) & 1 == 1
    }

    pub fn is_zero(self) -> bool {
        self.0.iter().all(|&word| word == 0)
    }

    /// The number of rows on which it is true.
    pub fn count(self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    /// A short hash that is linear: `hash(a ^ b) == hash(a) ^ hash(b)`.
    pub fn fingerprint(self) -> u64 {
        // Between words the hash takes a step of a xorshift generator, which is linear too.
        self.0.iter().fold(0, |hash: u64, word| {
            let hash = hash ^ hash << 13;
            let hash = hash ^ hash >> 7;
            hash ^ hash << 17 ^ word
        })
    }
}

macro_rules! impl_bit_operators {
    ($($trait:ident $method:ident),*) => {$(
        impl $trait for TruthTable {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                Self(array::from_fn(|w| self.0[w].$method(other.0[w])))
            }
        }
    )*};
}
impl_bit_operators!(BitAnd bitand, BitOr bitor, BitXor bitxor);

impl Not for TruthTable {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0.map(Not::not))
    }
}
