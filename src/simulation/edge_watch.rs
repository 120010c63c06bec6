//! Finds out whether a pattern comes to the edge of its default grid.
//!
//! Nothing moves further in a generation than the rule's range, so a pattern that is n ranges from the edge needs
//! no further look for n generations.

use std::collections::HashSet;

use crate::engine::CellReader;
use crate::engine::plane::Background;
use crate::grid::{Cell, DefaultGrid, Rect, Tally};
use crate::{Count, Result};

/// Looks are a multiple of one of these apart where they can be, so that the engines run whole passes.
const PASSES: [u64; 2] = [60, 6];
/// On a large grid, a pattern that is within `CLOSE` cells of the edge at so many looks counts as
/// having reached it. Following it further would take longer than stepping it.
const CLOSE: u64 = 32;
const MAX_CLOSE_LOOKS: u32 = 256;
const LARGE_AREA: u64 = 1 << 18;
/// The most looks that are remembered, to find that the world repeats.
const MAX_SEEN: usize = 1 << 16;

pub struct EdgeWatch {
    grid: DefaultGrid,
    /// The generations that can be stepped before the next look.
    safe_for: u64,
    close_looks: u32,
    /// The bounds at the last look, and the hashes at those looks at which they had not changed.
    bounds: Option<Rect>,
    seen: HashSet<[u32; 2]>,
}

impl EdgeWatch {
    pub fn new(grid: DefaultGrid) -> Self {
        Self { grid, safe_for: 0, close_looks: 0, bounds: None, seen: HashSet::new() }
    }

    /// Must be called when the cells change in any way but by stepping.
    pub fn cells_replaced(&mut self) {
        *self = Self::new(std::mem::take(&mut self.grid));
    }

    pub fn stepped(&mut self, generations: u64) {
        self.safe_for = self.safe_for.saturating_sub(generations);
    }

    /// The grid as of this generation, and the generations that may be stepped from it at once.
    pub fn look(
        &mut self,
        cells: &mut dyn CellReader,
        generation: &Count,
    ) -> Result<(&DefaultGrid, u64)> {
        if self.safe_for == 0 && !self.grid.reached_edge {
            self.safe_for = self.measure(cells, generation)?;
            self.grid.reached_edge = self.safe_for == 0;
        }
        Ok((&self.grid, if self.grid.reached_edge { u64::MAX } else { self.safe_for }))
    }

    fn measure(&mut self, cells: &mut dyn CellReader, generation: &Count) -> Result<u64> {
        let size = cells.world().size;
        if !cells.world().rule.can_be_on_the_plane() {
            return Ok(0);
        }
        let Some(bounds) = foreground_bounds(cells, generation)? else { return Ok(u64::MAX) };
        let grid = size.rect();
        let gaps = [
            bounds.left - grid.left,
            bounds.top - grid.top,
            grid.right() - bounds.right(),
            grid.bottom() - bounds.bottom(),
        ];
        let margin = gaps.into_iter().fold(i64::MAX, i64::min) as u64
            / u64::from(cells.world().rule.range());
        self.close_looks += u32::from(margin < CLOSE && size.area() > LARGE_AREA);
        if self.seen.len() == MAX_SEEN {
            self.seen.clear();
        }
        // A tally leaves out ages and the background, so it shows a repeat only without them.
        let rule = cells.world().rule;
        let repeats = self.bounds.replace(bounds) == Some(bounds)
            && rule.max_age().is_none()
            && !rule.births_on_zero()
            && !self.seen.insert(cells.tally()?.hashes);
        Ok(match margin {
            _ if repeats => u64::MAX,
            _ if self.close_looks > MAX_CLOSE_LOOKS => 0,
            _ => PASSES
                .into_iter()
                .find(|&pass| pass <= margin)
                .map_or(margin, |pass| margin - margin % pass),
        })
    }
}

/// The bounds of the cells that differ from the background.
fn foreground_bounds(cells: &mut dyn CellReader, generation: &Count) -> Result<Option<Rect>> {
    let (world, background) = (cells.world(), Background::at(cells.world().rule, generation));
    if background.cell(world.rule) == Cell::DEAD {
        return Ok(cells.bounds()?.and_then(|bounds| bounds.near()));
    }
    world.size.rect().bands().try_fold(None, |all, band| {
        let mut band = cells.read(band)?;
        background.exchange(world.rule, &mut band);
        Ok(Tally::of(&band, world.size).bounds.map(|bounds| bounds.including(all)).or(all))
    })
}
