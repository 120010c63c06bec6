//! Steps a range rule on the plane: in a cpu engine whose grid has room around the pattern, and which is
//! replaced by a larger one before any cell can reach its edges.

use std::time::Duration;

use crate::engine::cpu::CpuEngine;
use crate::engine::{CellReader, Engine, WorldSpec};
use crate::grid::quadtree::{Quadtree, Root};
use crate::grid::{BigPoint, BigRect, Edges, Rect, Size};
use crate::rule::Rule;
use crate::util::format;
use crate::{Error, Result};

/// The longest side of a pattern.
const MAX_SIDE: i64 = 1 << 17;

pub struct GrowingGrid {
    engine: CpuEngine,
    /// The place on the plane of the grid's cell (0, 0).
    origin: BigPoint,
    /// The generations in which no cell can get past an edge.
    safe_generations: u64,
    /// Whether the tree lacks its latest changes.
    pub is_dirty: bool,
}

impl GrowingGrid {
    /// A grid around a tree's cells, which have these bounds. It may take `budget` bytes.
    pub fn new(rule: Rule, tree: &Quadtree, bounds: &BigRect, budget: u64) -> Result<Self> {
        let origin = bounds.middle();
        let own = bounds.counted_from(&origin).filter(|own| own.width.max(own.height) <= MAX_SIDE);
        let own = own.ok_or_else(|| {
            Error::Limit(format!(
                "under a range rule, a pattern on the plane can be at most {MAX_SIDE} cells across"
            ))
        })?;
        let side = |side: i64| (side + 2 * (side / 8 + 64 + 8 * i64::from(rule.range()))) as u32;
        let size = Size::new(side(own.width), side(own.height))?;
        if CpuEngine::bytes_needed(size, rule) > budget {
            return Err(Error::Limit(format!(
                "the pattern has outgrown its {} of memory",
                format::bytes(budget)
            )));
        }
        let mut engine = CpuEngine::new(WorldSpec::new(size, Edges::Dead, rule))?;
        let (region, region_origin) = tree.region()?;
        let offset = region_origin.minus(&origin);
        let rects = region.rects().filter_map(|rect| BigRect::from(rect).shifted(&offset).near());
        for band in rects.filter_map(|rect| rect.intersection(size.rect())).flat_map(Rect::bands) {
            engine.write(&tree.read(&origin, band))?;
        }
        Ok(Self { engine, origin, safe_generations: 0, is_dirty: false })
    }

    /// Whether it can step at least one more generation.
    pub fn has_room(&mut self) -> Result<bool> {
        if self.safe_generations == 0 {
            let WorldSpec { size, rule, .. } = self.engine.world();
            let Some(cells) = self.engine.bounds()?.and_then(|bounds| bounds.near()) else {
                return Ok(false);
            };
            let grid = size.rect();
            let gaps = [
                cells.left - grid.left,
                cells.top - grid.top,
                grid.right() - cells.right(),
                grid.bottom() - cells.bottom(),
            ];
            self.safe_generations =
                gaps.into_iter().fold(i64::MAX, i64::min) as u64 / u64::from(rule.range());
        }
        Ok(self.safe_generations > 0)
    }

    pub fn advance(&mut self, most: u64, budget: Duration) -> Result<u64> {
        let done = self.engine.advance(most.min(self.safe_generations), budget)?;
        self.safe_generations -= done;
        self.is_dirty |= done > 0;
        Ok(done)
    }

    /// Replaces a tree's cells with its own.
    pub fn flush(&mut self, tree: &mut Quadtree) -> Result<()> {
        tree.set_root(Root::EMPTY);
        for band in self.engine.occupied_rects()?.into_iter().flat_map(Rect::bands) {
            tree.write(&self.origin, &self.engine.read(band)?);
        }
        self.is_dirty = false;
        Ok(())
    }
}
