//! Chooses the part of an unbounded world that a growing grid covers.

use num_bigint::BigInt;

use crate::engine::WorldSpec;
use crate::engine::cpu::TILE_WIDTH;
use crate::grid::quadtree::{LEAF_SIDE, Squares};
use crate::grid::{BigPoint, BigRect};

/// The least margin, in cells. A new grid costs far more on a GPU, so it must last longer there.
const CPU_MARGIN: i64 = 128;
const GPU_MARGIN: i64 = 1024;
/// The margin is also at least this many times the rule's range.
const MARGIN_IN_RANGES: i64 = 8;
/// A roomy margin is at least the pattern's side divided by this. Each grid of a pattern that grows
/// both ways then has over twice the area of the one before, so all together are less than twice the
/// area of the last.
const SIDE_OVER_MARGIN: i64 = 4;
/// The grid is made of whole nodes of this level. Leaves are then copied without shifting, and the
/// shader's distant views sum the same blocks of cells as the tree's do.
const CPU_ALIGNMENT_LEVEL: u32 = 7;
const GPU_ALIGNMENT_LEVEL: u32 = 9;

/// How much room the pattern gets.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Margin {
    Roomy,
    /// For when the memory is short.
    Least,
}

/// The part of the world for a grid that has a margin around a pattern's bounds. Along a strip's
/// bounded side, it is exactly the strip.
pub fn placement(world: WorldSpec, bounds: &BigRect, margin: Margin, on_gpu: bool) -> BigRect {
    let for_the_engine = if on_gpu { GPU_MARGIN } else { CPU_MARGIN };
    let for_the_rule = MARGIN_IN_RANGES * i64::from(world.rule.range());
    let least = BigInt::from(for_the_engine.max(for_the_rule));
    let margins = BigPoint::from(bounds.sides().map(|side| match margin {
        Margin::Roomy => least.clone().max(side / SIDE_OVER_MARGIN),
        Margin::Least => least.clone(),
    }));
    let grown = BigRect { corner: bounds.corner.minus(&margins), end: bounds.end.plus(&margins) };
    let level = if on_gpu { GPU_ALIGNMENT_LEVEL } else { CPU_ALIGNMENT_LEVEL };
    let mut place = Squares::over(&grown, level).rect();
    if !on_gpu && margin == Margin::Roomy {
        place.corner.x -= padding_for_tiles(bounds, &place).unwrap_or(0);
    }

    let whole = BigRect::from(world.space.rect());
    let [width, height] = world.space.sides();
    if width.is_some() {
        place.corner.x = whole.corner.x;
        place.end.x = whole.end.x;
    }
    if height.is_some() {
        place.corner.y = whole.corner.y;
        place.end.y = whole.end.y;
    }
    place
}

/// The columns to add in the west, so that the pattern lies in the middle of as few columns of the
/// cpu engine's tiles as can hold it. A tile's row costs as much with one glider as when it is full.
/// `None` if the grid is one tile wide, or too wide to be made.
fn padding_for_tiles(bounds: &BigRect, place: &BigRect) -> Option<i64> {
    let tile = i64::from(TILE_WIDTH);
    let columns_between =
        |west: &BigInt, east: &BigInt| i32::try_from(east - west).ok().map(i64::from);
    if columns_between(&place.corner.x, &place.end.x)? <= tile {
        return None;
    }
    let width = columns_between(&bounds.corner.x, &bounds.end.x)?;
    let west_margin = columns_between(&place.corner.x, &bounds.corner.x)?;
    let tiles_needed = (width + 2 * CPU_MARGIN + tile - 1) / tile;
    // The pattern is in the middle of those tiles if it starts this far into the first of them.
    let wanted_offset = (tiles_needed * tile - width) / 2;
    let padding = (wanted_offset - west_margin).rem_euclid(tile);
    // The grid must still start at the edge of a leaf.
    Some(padding - padding % LEAF_SIDE as i64)
}
