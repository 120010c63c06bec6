//! The few vector operations that stepping needs, at whatever width the processor has.

use fearless_simd::Level;
use fearless_simd::prelude::*;

use super::tile::{Row, STREAM_WORDS};
use crate::rule::circuit::Bits;
use crate::rule::life::{self, Sum};

/// The truth table of the low bit of the sum of three bits.
pub const XOR_OF_THREE: u8 = 0x96;
/// The truth table of the high bit of the sum of three bits.
pub const MAJORITY: u8 = 0xe8;
/// The truth table that gives its second input where its first is set, and its third elsewhere.
const SELECT: u8 = 0xca;

/// The instruction sets that this processor can run, the best first.
pub fn levels() -> Vec<Level> {
    let best = Level::new();
    let mut levels = vec![best];
    #[cfg(target_arch = "x86_64")]
    levels.extend(
        [best.as_avx2().map(Level::Avx2), best.as_sse4_2().map(Level::Sse4_2)]
            .into_iter()
            .flatten(),
    );
    #[cfg(not(target_family = "wasm"))]
    levels.extend([Level::baseline(), Level::fallback()]);
    levels.dedup_by_key(|level| std::mem::discriminant(level));
    levels
}

/// The name of an instruction set, for the user.
pub fn describe(level: Level) -> &'static str {
    match level {
        #[cfg(target_arch = "x86_64")]
        Level::Avx512(_) => "AVX-512",
        #[cfg(target_arch = "x86_64")]
        Level::Avx2(_) => "AVX2",
        #[cfg(target_arch = "x86_64")]
        Level::Sse4_2(_) | Level::Sse2(_) => "SSE",
        #[cfg(target_arch = "aarch64")]
        Level::Neon(_) => "NEON",
        #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
        Level::WasmSimd128(_) => "wasm SIMD",
        _ => "portable",
    }
}

/// Whether any function of three inputs is one instruction.
#[inline(always)]
pub fn has_ternary<S: Simd>(simd: S) -> bool {
    match simd.level() {
        #[cfg(target_arch = "x86_64")]
        Level::Avx512(_) => true,
        _ => false,
    }
}

/// One vector of a row's words, from this word on.
#[inline(always)]
pub fn load<S: Simd>(simd: S, row: &Row, word: usize) -> S::u64s {
    S::u64s::from_slice(simd, &row.0[word..word + S::u64s::LEN])
}

#[inline(always)]
pub fn store<S: Simd>(row: &mut Row, word: usize, vector: S::u64s) {
    vector.store_slice(&mut row.0[word..word + S::u64s::LEN]);
}

/// Four cells side by side, a vector of each, from this word on. The middle two are those of
/// streams `2 * HALF` and `2 * HALF + 1`, and the others are their west and east neighbours.
///
/// Only two neighbours need a shift: west of stream 0 is the bit before in stream 3, and east of
/// stream 3 is the bit after in stream 0. What is shifted in at a stream's end is garbage, like
/// everything past the halo.
#[inline(always)]
pub fn four_cells<S: Simd, const HALF: usize>(simd: S, row: &Row, word: usize) -> [S::u64s; 4] {
    let own = load(simd, row, 2 * HALF * STREAM_WORDS + word);
    let next = load(simd, row, (2 * HALF + 1) * STREAM_WORDS + word);
    if HALF == 0 {
        let last = 3 * STREAM_WORDS + word;
        let west = (load(simd, row, last) << 1) | (load(simd, row, last - 1) >> 63);
        [west, own, next, load(simd, row, 2 * STREAM_WORDS + word)]
    } else {
        let east = (load(simd, row, word) >> 1) | (load(simd, row, word + 1) << 63);
        [load(simd, row, STREAM_WORDS + word), own, next, east]
    }
}

/// For each of the middle two of four cells, its sum with its west and east neighbours.
#[inline(always)]
pub fn two_sums<S: Simd>(simd: S, [west, a, b, east]: [S::u64s; 4]) -> [Sum<S::u64s>; 2] {
    if !has_ternary(simd) {
        return [life::sum([a, b, west]), life::sum([a, b, east])];
    }
    // Where the middle two differ, the third cell decides the high bit.
    let differ = a ^ b;
    let west_high = ternary::<S, { SELECT as i32 }>(simd, [differ, west, a]);
    let east_high = ternary::<S, { SELECT as i32 }>(simd, [differ, east, a]);
    [[differ ^ west, west_high], [differ ^ east, east_high]]
}

/// The sum of three bits, by whichever gates suit the instruction set.
#[inline(always)]
pub fn sum<S: Simd>(simd: S, bits: [S::u64s; 3]) -> Sum<S::u64s> {
    if has_ternary(simd) { ternary_sum(simd, bits) } else { life::sum(bits) }
}

/// The sum of three bits, by two three-input gates.
#[inline(always)]
pub fn ternary_sum<S: Simd>(simd: S, cells: [S::u64s; 3]) -> Sum<S::u64s> {
    [
        ternary::<S, { XOR_OF_THREE as i32 }>(simd, cells),
        ternary::<S, { MAJORITY as i32 }>(simd, cells),
    ]
}

/// The three-input gate whose value is bit `4a + 2b + c` of `TABLE`.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
pub fn ternary<S: Simd, const TABLE: i32>(simd: S, [a, b, c]: [S::u64s; 3]) -> S::u64s {
    #[cfg(target_arch = "x86_64")]
    if let Level::Avx512(avx512) = simd.level() {
        use fearless_simd::u64x8;
        let a = u64x8::from_slice(avx512, a.as_slice()).into();
        let b = u64x8::from_slice(avx512, b.as_slice()).into();
        let c = u64x8::from_slice(avx512, c.as_slice()).into();
        // SAFETY: the `Avx512` token exists only where the processor has AVX-512F.
        #[allow(unsafe_code)]
        let result = unsafe { std::arch::x86_64::_mm512_ternarylogic_epi64::<TABLE>(a, b, c) };
        return S::u64s::from_slice(simd, u64x8::simd_from(avx512, result).as_slice());
    }
    // Each half of the table is a two-input gate, and `a` selects between them. Where a half is
    // constant, that takes fewer gates.
    let without_a = binary(TABLE, b, c);
    let with_a = binary(TABLE >> 4, b, c);
    match (TABLE & 15, TABLE >> 4) {
        (0, _) => a & with_a,
        (15, _) => !a | with_a,
        (_, 0) => !a & without_a,
        (_, 15) => a | without_a,
        _ => without_a ^ (a & binary(TABLE ^ TABLE >> 4, b, c)),
    }
}

/// The two-input gate whose value is bit `2b + c` of `table`. The table is a constant, so the
/// compiler keeps only one arm.
#[inline(always)]
#[allow(clippy::eq_op)]
fn binary<T: Bits>(table: i32, b: T, c: T) -> T {
    // Eight of the 16 gates give 0 for two zeros. The other eight are their negations.
    let negated = table & 1 == 1;
    let plain_table = if negated { !table } else { table } & 15;
    let plain = match plain_table >> 1 {
        0 => b ^ b,
        1 => !b & c,
        2 => b & !c,
        3 => b ^ c,
        4 => b & c,
        5 => c,
        6 => b,
        _ => b | c,
    };
    if negated { !plain } else { plain }
}

#[cfg(test)]
mod tests {
    use fearless_simd::dispatch;

    use super::*;

    /// Each gate's output for the three columns of a truth table, which should be its own table.
    #[inline(always)]
    fn tables_found<S: Simd>(simd: S) -> Vec<u8> {
        let inputs = [0xf0, 0xcc, 0xaa].map(|column| S::u64s::splat(simd, column));
        seq_macro::seq!(TABLE in 0..256 { vec![#(ternary::<S, TABLE>(simd, inputs)[0] as u8,)*] })
    }

    #[test]
    fn each_ternary_function_has_its_table() {
        for level in levels() {
            assert!(dispatch!(level, simd => tables_found(simd)).into_iter().eq(0..=255));
        }
    }
}
