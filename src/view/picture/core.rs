//! Finds a pattern's *core*: the part that has most of its cells. A picture of the core is not shrunk
//! by a few ships that have escaped.
//!
//! The pattern is weighed in coarse blocks. Its *bulk* is the rectangle that leaves out a little of the
//! weight on each side, and the core is every occupied block near the bulk. That is repeated on the
//! core, with finer blocks, for as long as it makes the pattern much smaller.

use std::ops::Range;

use crate::Result;
use crate::engine::CellReader;
use crate::grid::quadtree::Squares;
use crate::grid::{BigPoint, BigRect, Blocks, Point, Rect};
use crate::view::sampler::shares_of_squares;

/// The share of the cells that the bulk leaves out on each side.
const LEFT_OUT: f32 = 0.075;
/// A pattern is weighed in up to 2 to this power blocks a side.
const DETAIL: u32 = 8;
/// A pattern of up to this side is large enough in a picture as it is.
const SMALL_SIDE: u32 = 256;
/// Cells are left out only if that makes the pattern more than this many times shorter.
const LEAST_SHRINKING: u32 = 3;

/// A block that has cells.
struct WeighedBlock {
    /// Its column and row.
    place: Point,
    /// In proportion to its cells.
    weight: f32,
}

/// `None` if the whole pattern should be shown.
pub fn core_of(cells: &mut dyn CellReader) -> Result<Option<BigRect>> {
    let Some(mut bounds) = cells.bounds()? else { return Ok(None) };
    let mut core = None;
    while bounds.longer_side() > SMALL_SIDE.into() {
        let Some(trimmed) = trimmed(cells, &bounds)? else { break };
        if trimmed.longer_side() * LEAST_SHRINKING >= bounds.longer_side() {
            break;
        }
        bounds = trimmed.clone();
        core = Some(trimmed);
    }
    Ok(core)
}

/// The bounds of the occupied blocks in a rectangle that lie near its bulk.
fn trimmed(cells: &mut dyn CellReader, rect: &BigRect) -> Result<Option<BigRect>> {
    let level = (rect.longer_side().bits() as u32).saturating_sub(DETAIL).max(1);
    let (origin, occupied) = weigh(cells, rect, level)?;
    let columns = bulk_along(&occupied, |place| place.x);
    let rows = bulk_along(&occupied, |place| place.y);
    let bulk = Rect::spanning(columns, rows);
    let near_the_bulk = bulk.grown(bulk.width.max(bulk.height) / 2 + 1);
    let places = occupied.iter().map(|block| block.place);
    let Some(kept) = Rect::around(places.filter(|&place| near_the_bulk.contains(place))) else {
        return Ok(None);
    };
    let BigRect { corner, end } = kept.into();
    let in_cells = |place: BigPoint| place.map(|at| at << level).plus(&origin);
    Ok(Some(BigRect { corner: in_cells(corner), end: in_cells(end) }))
}

/// Covers a rectangle with blocks of side 2^`level`. Returns the first block's top-left cell, and the
/// blocks that have cells.
fn weigh(
    cells: &mut dyn CellReader,
    rect: &BigRect,
    level: u32,
) -> Result<(BigPoint, Vec<WeighedBlock>)> {
    match rect.near() {
        Some(near) if !cells.world().is_unbounded() => {
            let blocks = Blocks::over(near, 1 << level);
            let counts = cells.count_blocks(blocks)?.into_iter().map(|count| count as f32);
            Ok((rect.corner.clone(), occupied_blocks(counts, blocks.across)))
        }
        _ => {
            let squares = Squares::over(rect, level);
            let shares = shares_of_squares(cells, &squares)?;
            Ok((squares.rect().corner, occupied_blocks(shares, squares.across)))
        }
    }
}

/// `weights` are in reading order, in rows of `across`.
fn occupied_blocks(weights: impl IntoIterator<Item = f32>, across: u32) -> Vec<WeighedBlock> {
    let across = i64::from(across);
    let blocks = (0..).zip(weights).map(|(index, weight)| WeighedBlock {
        place: Point { x: index % across, y: index / across },
        weight,
    });
    blocks.filter(|block| block.weight > 0.0).collect()
}

/// The columns, or the rows, that have all the weight but [`LEFT_OUT`] at each end.
fn bulk_along(blocks: &[WeighedBlock], coordinate: fn(Point) -> i64) -> Range<i64> {
    let mut in_order = Vec::from_iter(blocks);
    in_order.sort_by_key(|block| coordinate(block.place));
    let total: f32 = in_order.iter().map(|block| block.weight).sum();
    let quantile = |share: f32| {
        let mut weight_so_far = 0.0;
        for block in &in_order {
            weight_so_far += block.weight;
            if weight_so_far >= share * total {
                return coordinate(block.place);
            }
        }
        0
    };
    quantile(LEFT_OUT)..quantile(1.0 - LEFT_OUT) + 1
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grid::Edges;
    use crate::simulation::Setup;

    #[test]
    fn an_acorns_core_is_its_ash_and_a_guns_stream_is_kept() {
        let core = |setup: Setup, generations| {
            let mut life = setup.build().unwrap();
            life.step(generations).unwrap();
            let rect = core_of(life.reader()).unwrap()?.near().unwrap();
            let population = life.reader().read(rect).unwrap().alive().count();
            let is_small = rect.width.max(rect.height) < 400;
            Some((population, is_small))
        };
        let acorn = Setup::new().pattern("acorn");
        // Of the 633 cells, 13 gliders have 65.
        let ash = Some((633 - 65, true));
        assert_eq!(core(acorn.clone().edges(Edges::Torus), 6000), ash);
        assert_eq!(core(acorn, 1 << 40), ash);
        assert_eq!(core(Setup::new().pattern("gosper-gun"), 6000), None);
    }
}
