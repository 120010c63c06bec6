//! Finds the part of a pattern that has most of its cells, so that escaped ships do not set a picture's scale.

use crate::Result;
use crate::engine::CellReader;
use crate::grid::quadtree::Squares;
use crate::grid::{BigPoint, BigRect, Blocks, Point, Rect};
use crate::view::plane_cells;

/// The share of the cells that may be left out on each side.
const LEFT_OUT: f32 = 0.075;

/// A pattern is measured in up to 2 to this power squares a side.
const DETAIL: u32 = 8;

/// A pattern of up to this side is large enough in a picture as it is.
const SMALL: u32 = 256;

/// `None` unless leaving out a few cells makes the pattern less than a third as long.
pub fn core_of(cells: &mut dyn CellReader) -> Result<Option<BigRect>> {
    let Some(mut bounds) = cells.bounds()? else { return Ok(None) };
    let mut core = None;
    while bounds.longer_side() > SMALL.into()
        && let Some(smaller) =
            trimmed(cells, &bounds)?.filter(|own| own.longer_side() * 3 < bounds.longer_side())
    {
        bounds = smaller.clone();
        core = Some(smaller);
    }
    Ok(core)
}

/// The bounds of the squares with cells that lie near the bulk of those in a rectangle.
fn trimmed(cells: &mut dyn CellReader, rect: &BigRect) -> Result<Option<BigRect>> {
    let level = (rect.longer_side().bits() as u32).saturating_sub(DETAIL).max(1);
    let (origin, across, weights) = match (cells.world().space.grid(), rect.near()) {
        (None, _) => {
            let squares = Squares::over(rect, level);
            (squares.rect().corner, squares.across, plane_cells::densities(cells, &squares)?)
        }
        (Some(_), Some(near)) => {
            let blocks = Blocks::over(near, 1 << level);
            let counts = cells.count_blocks(blocks)?.into_iter().map(|count| count as f32);
            (rect.corner.clone(), blocks.across, counts.collect())
        }
        (Some(_), None) => return Ok(None),
    };
    let square = |index: i64| Point { x: index % i64::from(across), y: index / i64::from(across) };
    let occupied =
        Vec::from_iter((0..).map(square).zip(weights).filter(|&(_, weight)| weight > 0.0));
    let [columns, rows] = [|at: Point| at.x, |at: Point| at.y]
        .map(|coordinate| bulk(occupied.iter().map(|&(at, weight)| (coordinate(at), weight))));
    let bulk = Rect::spanning(columns, rows);
    let near = bulk.grown(bulk.width.max(bulk.height) / 2 + 1);
    let kept = occupied.iter().filter(|(at, _)| near.contains(*at));
    let kept = Rect::around(kept.map(|&(at, _)| at)).map(BigRect::from);
    let in_cells = |square: BigPoint| square.map(|at| at << level).plus(&origin);
    Ok(kept.map(|BigRect { corner, end }| BigRect { corner: in_cells(corner), end: in_cells(end) }))
}

/// The coordinates that have all the weight but [`LEFT_OUT`] at each end.
fn bulk(weights: impl Iterator<Item = (i64, f32)>) -> std::ops::Range<i64> {
    let mut weights = Vec::from_iter(weights);
    weights.sort_by_key(|&(at, _)| at);
    let total: f32 = weights.iter().map(|&(_, weight)| weight).sum();
    let [first, last] = [LEFT_OUT, 1.0 - LEFT_OUT].map(|share| {
        let mut sum = 0.0;
        let reaches = weights.iter().find(|(_, weight)| {
            sum += weight;
            sum >= share * total
        });
        reaches.map_or(0, |&(at, _)| at)
    });
    first..last + 1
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
            let rect = core_of(life.cells()).unwrap()?.near().unwrap();
            Some((
                life.cells().read(rect).unwrap().alive().count(),
                rect.width.max(rect.height) < 400,
            ))
        };
        // Of the 633 cells, 13 gliders have 65.
        let (acorn, ash) = (Setup::new().pattern("acorn"), Some((633 - 65, true)));
        assert_eq!(core(acorn.clone().edges(Edges::Torus), 6000), ash);
        assert_eq!(core(acorn, 1 << 40), ash);
        assert_eq!(core(Setup::new().pattern("gosper-gun"), 6000), None);
    }
}
