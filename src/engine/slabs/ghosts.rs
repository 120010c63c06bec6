//! How many ghost rows a slab has, and how they are filled from its neighbours.
//!
//! Only the columns in which the neighbour has cells are copied. Any cells that the ghost rows have
//! in other columns are out of date, and are killed.

use std::mem;
use std::ops::Range;
use std::sync::Arc;

use super::share::{GhostMessage, RankShare};
use super::slab::{Slab, ask_each, read_across};
use crate::Result;
use crate::engine::border::GridSides;
use crate::engine::store::Area;
use crate::engine::tiling::overlap;
use crate::engine::{GhostRows, GridSpec};
use crate::grid::merged;
use crate::grid::texel::Texel;

/// Enough ghost rows for the longest pass of any engine.
const DEEPEST_GHOSTS: u64 = 64;

/// The most bits in the ghost rows on one side of a slab, which is 64 MiB.
const MAX_GHOST_BITS: u64 = 1 << 29;

/// The most ghost rows on each side of a slab: enough for the longest pass, or fewer if rows are
/// very long, and always enough for one generation.
pub fn most_ghost_rows(world: GridSpec) -> u32 {
    let useful = world.border_depth().map_or(DEEPEST_GHOSTS, u64::from);
    let row_bits = u64::from(world.size.width()) * world.rule.layers() as u64;
    let affordable = MAX_GHOST_BITS / row_bits;
    (affordable.min(useful) as u32).max(world.rule.range())
}

/// The ghost rows of the slab that has these rows of a world. It has none beside an edge that does
/// not wrap, and never more on one side than it has rows of its own.
pub fn ghost_rows_for(world: GridSpec, rows: &Range<u32>) -> GhostRows {
    let height = world.size.height();
    // A slab that is the whole of a torus wraps around by itself.
    let wraps_to_another = world.edges.repeats() && rows.len() < height as usize;
    let count = most_ghost_rows(world).min(rows.len() as u32);
    GhostRows {
        above: if rows.start > 0 || wraps_to_another { count } else { 0 },
        below: if rows.end < height || wraps_to_another { count } else { 0 },
    }
}

#[derive(Clone, Copy)]
enum SlabSide {
    Above,
    Below,
}

impl SlabSide {
    fn opposite(self) -> Self {
        match self {
            Self::Above => Self::Below,
            Self::Below => Self::Above,
        }
    }
}

/// What has the rows on one side of a slab.
enum SlabNeighbour {
    /// The slab of this index, in this process.
    Slab(usize),
    Rank(usize),
}

/// What the ranks above and below this process's share have sent it.
#[derive(Default)]
struct ReceivedRows {
    above: Vec<Texel>,
    below: Vec<Texel>,
}

impl ReceivedRows {
    fn on(&mut self, side: SlabSide) -> &mut Vec<Texel> {
        match side {
            SlabSide::Above => &mut self.above,
            SlabSide::Below => &mut self.below,
        }
    }
}

/// One update of the ghost rows of all of a process's slabs.
pub struct GhostExchange<'a> {
    pub world: GridSpec,
    pub share: RankShare,
    pub slabs: &'a mut [Slab],
    /// How many ghost rows are updated on each side: those nearest to the slab's own rows.
    pub rows: u32,
}

impl GhostExchange<'_> {
    /// Updates the ghost rows, and any border. All ranks must call this together.
    pub fn run(mut self) -> Result<()> {
        if self.world.edges.is_twisted() {
            self.share_the_sides()?;
        }
        let occupied = ask_each(self.slabs, |slab| slab.engine.occupied_areas())?;
        let mut received = self.swap_with_ranks(&occupied)?;
        for index in 0..self.slabs.len() {
            for side in [SlabSide::Above, SlabSide::Below] {
                let Some(neighbour) = self.neighbour(index, side) else { continue };
                let ghosts = self.ghost_rows(index, side);
                let fresh_columns = match neighbour {
                    SlabNeighbour::Rank(_) => {
                        unpack(&mem::take(received.on(side)), &mut self.slabs[index], &ghosts)?
                    }
                    SlabNeighbour::Slab(other) => {
                        let edge = self.edge_rows(other, side.opposite());
                        self.copy(other, occupied_in(&occupied[other], edge), index, ghosts.start)?
                    }
                };
                for stale in occupied_in(&occupied[index], ghosts) {
                    kill_except(&mut self.slabs[index], stale, &fresh_columns)?;
                }
            }
        }
        Ok(())
    }

    /// `None` if the slab has no ghost rows on that side.
    fn neighbour(&self, index: usize, side: SlabSide) -> Option<SlabNeighbour> {
        let RankShare { rank, ranks, .. } = self.share;
        let last = self.slabs.len() - 1;
        let ghost_rows = self.slabs[index].engine.part().ghost_rows;
        Some(match side {
            SlabSide::Above if ghost_rows.above == 0 => return None,
            SlabSide::Above if index > 0 => SlabNeighbour::Slab(index - 1),
            SlabSide::Above if ranks == 1 => SlabNeighbour::Slab(last),
            SlabSide::Above => SlabNeighbour::Rank((rank + ranks - 1) % ranks),
            SlabSide::Below if ghost_rows.below == 0 => return None,
            SlabSide::Below if index < last => SlabNeighbour::Slab(index + 1),
            SlabSide::Below if ranks == 1 => SlabNeighbour::Slab(0),
            SlabSide::Below => SlabNeighbour::Rank((rank + 1) % ranks),
        })
    }

    /// The outermost of a slab's own rows on one side, which its neighbour needs, as stored rows.
    fn edge_rows(&self, index: usize, side: SlabSide) -> Range<u32> {
        let slab = &self.slabs[index];
        let top = slab.engine.part().ghost_rows.above;
        let bottom = top + slab.rect.height as u32;
        match side {
            SlabSide::Above => top..top + self.rows,
            SlabSide::Below => bottom - self.rows..bottom,
        }
    }

    /// The ghost rows that are updated on one side of a slab, as stored rows.
    fn ghost_rows(&self, index: usize, side: SlabSide) -> Range<u32> {
        let edge = self.edge_rows(index, side);
        match side {
            SlabSide::Above => edge.start - self.rows..edge.start,
            SlabSide::Below => edge.end..edge.end + self.rows,
        }
    }

    /// Copies areas of the slab `from` to the slab `to`, from its stored row `top` on, and returns
    /// their columns.
    fn copy(
        &mut self,
        from: usize,
        areas: Vec<Area>,
        to: usize,
        top: u32,
    ) -> Result<Vec<Range<u32>>> {
        let [source, target] = self.slabs.get_disjoint_mut([from, to]).expect("two slabs");
        for area in &areas {
            if source.device == target.device {
                target.engine.copy_from(&mut *source.engine, area, top)?;
            } else {
                let texels = source.engine.load(area)?;
                target.engine.save(&area.moved_to(top), &texels)?;
            }
        }
        Ok(areas.into_iter().map(|area| area.columns).collect())
    }

    /// Gives every slab the cells that lie across twisted edges.
    fn share_the_sides(&mut self) -> Result<()> {
        let layers = self.world.rule.layers();
        let sides =
            GridSides::read(self.world, self.rows, |side| read_across(self.slabs, side, layers))?;
        let sides = Arc::new(sides);
        self.slabs.iter_mut().for_each(|slab| slab.engine.set_sides(&sides));
        Ok(())
    }

    /// Sends this share's first and last rows to any ranks beside it, and receives theirs.
    /// `occupied` has each slab's occupied areas.
    fn swap_with_ranks(&mut self, occupied: &[Vec<Area>]) -> Result<ReceivedRows> {
        let mut outgoing = Vec::new();
        let mut sides = Vec::new();
        for (index, side) in [(0, SlabSide::Above), (self.slabs.len() - 1, SlabSide::Below)] {
            if let Some(SlabNeighbour::Rank(to_rank)) = self.neighbour(index, side) {
                let areas = occupied_in(&occupied[index], self.edge_rows(index, side));
                let texels = pack(areas, &mut self.slabs[index])?;
                outgoing.push(GhostMessage { to_rank, texels });
                sides.push(side);
            }
        }
        let mut received = ReceivedRows::default();
        for (side, texels) in sides.into_iter().zip((self.share.swap)(&outgoing)) {
            *received.on(side) = texels;
        }
        Ok(received)
    }
}

/// The parts of some rows that the occupied areas reach, disjoint and sorted from west to east.
fn occupied_in(occupied: &[Area], rows: Range<u32>) -> Vec<Area> {
    let reaching = occupied.iter().filter(|area| !overlap(&area.rows, &rows).is_empty());
    let runs = merged(reaching.map(|area| area.columns.clone()));
    runs.into_iter().map(|columns| Area { columns, rows: rows.clone() }).collect()
}

/// Kills the cells of an area, apart from those in the `kept` columns. These are disjoint, and
/// sorted from west to east.
fn kill_except(slab: &mut Slab, area: Area, kept: &[Range<u32>]) -> Result<()> {
    let layers = slab.engine.world().rule.layers();
    let Range { mut start, end } = area.columns;
    // Each turn kills the gap before a kept range. An empty range at the end closes the last gap.
    for kept in kept.iter().chain([&(end..end)]) {
        let gap = Area { columns: start..kept.start.min(end), rows: area.rows.clone() };
        if !gap.columns.is_empty() {
            slab.engine.save(&gap, &vec![Texel::default(); gap.texel_count(layers)])?;
        }
        start = start.max(kept.end);
    }
    Ok(())
}

/// Some areas of a slab, as a message for another rank. For each area, it has a texel whose first
/// two words are the area's range of columns, and then the area's texels.
fn pack(areas: Vec<Area>, slab: &mut Slab) -> Result<Vec<Texel>> {
    let mut message = Vec::new();
    for area in areas {
        message.push([area.columns.start, area.columns.end, 0, 0]);
        message.extend(slab.engine.load(&area)?);
    }
    Ok(message)
}

/// Saves the areas of a message from [`pack`] in these rows, and returns their columns.
fn unpack(mut message: &[Texel], slab: &mut Slab, rows: &Range<u32>) -> Result<Vec<Range<u32>>> {
    let mut saved = Vec::new();
    let layers = slab.engine.world().rule.layers();
    while let [[start, end, ..], rest @ ..] = message {
        let area = Area { columns: *start..*end, rows: rows.clone() };
        let (texels, later_areas) = rest.split_at(area.texel_count(layers));
        slab.engine.save(&area, texels)?;
        saved.push(area.columns);
        message = later_areas;
    }
    Ok(saved)
}
