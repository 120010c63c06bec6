//! The layout of a *patch*: the square of 64x64 cells that the plane's engines step at once.

use std::ops::Range;

/// The cells across a patch, and down it.
pub const PATCH_SIDE: usize = 64;

/// The most generations that a patch is stepped by. Nothing is known of the cells outside it, so
/// each generation spoils one more ring of its cells, from the outside in.
pub const PATCH_DEPTH: u32 = 16;

/// The rows, and the columns, that are still right after [`PATCH_DEPTH`] generations.
pub const MIDDLE: Range<usize> = PATCH_DEPTH as usize..PATCH_SIDE - PATCH_DEPTH as usize;

/// One layer of a patch: a word for each row, with the leftmost cell in its lowest bit.
pub type PatchLayer = [u64; PATCH_SIDE];

/// The rows, or the columns, whose cells can affect some others within this many generations.
#[inline(always)]
pub fn reaching(wanted: Range<usize>, generations: usize) -> Range<usize> {
    wanted.start - generations..wanted.end + generations
}

/// A word with a bit set for each of these rows or columns, of which there is at least one.
#[inline(always)]
pub fn mask_of(range: &Range<usize>) -> u64 {
    u64::MAX << range.start & u64::MAX >> (PATCH_SIDE - range.end)
}
