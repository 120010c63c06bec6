//! Fills each slab's ghost rows from its neighbours. Only the columns that have cells are copied.

use std::ops::Range;

use super::{Slab, Slabs};
use crate::Result;
use crate::engine::CellReader;
use crate::engine::ring::Ring;
use crate::engine::store::Area;
use crate::engine::tiling::overlap;
use crate::grid::texel::Texel;
use crate::grid::{Edges, Point, Rect, merged};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Above,
    Below,
}

impl Side {
    fn opposite(self) -> Self {
        if self == Self::Above { Self::Below } else { Self::Above }
    }
}

enum Neighbour {
    Slab(usize),
    Rank(usize),
}

impl Slab {
    /// The outermost `rows` of its own rows on one side, as stored rows.
    fn edge_rows(&self, side: Side, rows: u32) -> Range<u32> {
        let top = self.engine.part().ghost_rows[0];
        let own = top..top + self.rect.height as u32;
        if side == Side::Above { own.start..own.start + rows } else { own.end - rows..own.end }
    }

    /// The ghost rows next to those.
    fn ghost_rows(&self, side: Side, rows: u32) -> Range<u32> {
        let edge = self.edge_rows(side, rows);
        if side == Side::Above { edge.start - rows..edge.start } else { edge.end..edge.end + rows }
    }

    /// Kills the cells of these rows in the `stale` columns, apart from the `fresh` ones.
    fn clear(&mut self, rows: Range<u32>, stale: &[Area], fresh: &[Range<u32>]) -> Result<()> {
        let layers = self.engine.world().rule.layers();
        for Area { columns: Range { mut start, end }, .. } in stale.iter().cloned() {
            for kept in fresh.iter().chain([&(end..end)]) {
                let area = Area { columns: start..kept.start.min(end), rows: rows.clone() };
                if !area.columns.is_empty() {
                    self.engine
                        .save(&area, &vec![[0; 4]; layers * rows.len() * area.columns.len()])?;
                }
                start = start.max(kept.end);
            }
        }
        Ok(())
    }
}

/// The parts of some rows that the occupied areas reach, disjoint and sorted from west to east.
fn occupied_in(occupied: &[Area], rows: Range<u32>) -> Vec<Area> {
    let reaching = occupied.iter().filter(|area| !overlap(&area.rows, &rows).is_empty());
    let runs = merged(reaching.map(|area| area.columns.clone()));
    runs.into_iter().map(|columns| Area { columns, rows: rows.clone() }).collect()
}

impl Slabs {
    fn neighbour(&self, index: usize, side: Side) -> Option<Neighbour> {
        let rank = self.share.rank;
        let ranks = self.share.ranks;
        let last = self.slabs.len() - 1;
        if self.slabs[index].engine.part().ghost_rows[side as usize] == 0 {
            return None;
        }
        Some(match side {
            Side::Above if index > 0 => Neighbour::Slab(index - 1),
            Side::Below if index < last => Neighbour::Slab(index + 1),
            _ if ranks == 1 => Neighbour::Slab(last - index),
            Side::Above => Neighbour::Rank((rank + ranks - 1) % ranks),
            Side::Below => Neighbour::Rank((rank + 1) % ranks),
        })
    }

    /// Updates the nearest `rows` ghost rows of every slab. All ranks must call this together.
    pub(super) fn exchange(&mut self, rows: u32) -> Result<()> {
        if self.world.edges.is_twisted() {
            self.fill_ring()?;
        }
        let occupied = self.map_slabs(|slab| slab.engine.occupied_areas())?;
        let mut messages = self.exchange_with_ranks(&occupied, rows)?;
        for (index, side) in
            (0..self.slabs.len()).flat_map(|index| [(index, Side::Above), (index, Side::Below)])
        {
            let Some(neighbour) = self.neighbour(index, side) else { continue };
            let ghosts = self.slabs[index].ghost_rows(side, rows);
            let fresh = match neighbour {
                Neighbour::Rank(_) => {
                    let message = std::mem::take(&mut messages[side as usize]);
                    unpack(&message, &mut self.slabs[index], ghosts.clone())?
                }
                Neighbour::Slab(other) => {
                    let [slab, source] =
                        self.slabs.get_disjoint_mut([index, other]).expect("two slabs");
                    let areas =
                        occupied_in(&occupied[other], source.edge_rows(side.opposite(), rows));
                    for area in &areas {
                        if slab.device == source.device {
                            slab.engine.copy_from(&mut *source.engine, area, ghosts.start)?;
                        } else {
                            slab.engine
                                .save(&area.moved_to(ghosts.start), &source.engine.load(area)?)?;
                        }
                    }
                    areas.into_iter().map(|area| area.columns).collect()
                }
            };
            self.slabs[index].clear(
                ghosts.clone(),
                &occupied_in(&occupied[index], ghosts),
                &fresh,
            )?;
        }
        Ok(())
    }

    /// Gives every slab the cells that lie across twisted edges.
    fn fill_ring(&mut self) -> Result<()> {
        let grid = self.world.size.rect();
        let rows = [grid.top, grid.bottom() - 1].map(|top| Rect { top, height: 1, ..grid });
        let columns = [grid.left, grid.right() - 1].map(|left| Rect { left, width: 1, ..grid });
        let sides = rows
            .into_iter()
            .chain(columns)
            .map(|side| self.read(side))
            .collect::<Result<Vec<_>>>()?;
        let shown = Ring::sources(self.world.topology()).into_iter().filter_map(|[x, y]| {
            let at = Point { x: grid.left + i64::from(x), y: grid.top + i64::from(y) };
            Some(u32::from(sides.iter().find(|side| side.rect().contains(at))?.get(at).bits()))
        });
        let ring = Ring::new(self.world.size, shown.collect());
        self.slabs.iter_mut().for_each(|slab| slab.engine.set_ring(&ring));
        Ok(())
    }

    /// Sends this share's first and last rows, and returns the messages from above and from below.
    fn exchange_with_ranks(
        &mut self,
        occupied: &[Vec<Area>],
        rows: u32,
    ) -> Result<[Vec<Texel>; 2]> {
        let mut outgoing = Vec::new();
        let mut sides = Vec::new();
        for (index, side) in [(0, Side::Above), (self.slabs.len() - 1, Side::Below)] {
            if let Some(Neighbour::Rank(rank)) = self.neighbour(index, side) {
                let slab = &mut self.slabs[index];
                outgoing.push((
                    rank,
                    pack(occupied_in(&occupied[index], slab.edge_rows(side, rows)), slab)?,
                ));
                sides.push(side);
            }
        }
        let mut messages = [Vec::new(), Vec::new()];
        for (side, message) in sides.into_iter().zip((self.share.swap)(&outgoing)) {
            messages[side as usize] = message;
        }
        Ok(messages)
    }
}

/// A message is, for each area, a texel that has its range of columns, and then its texels.
fn pack(areas: Vec<Area>, slab: &mut Slab) -> Result<Vec<Texel>> {
    let mut message = Vec::new();
    for area in areas {
        message.push([area.columns.start, area.columns.end, 0, 0]);
        message.extend(slab.engine.load(&area)?);
    }
    Ok(message)
}

/// Saves a message's areas in these rows, and returns their columns.
fn unpack(mut message: &[Texel], slab: &mut Slab, rows: Range<u32>) -> Result<Vec<Range<u32>>> {
    let mut saved = Vec::new();
    let layers = slab.engine.world().rule.layers();
    while let [[start, end, ..], rest @ ..] = message {
        let area = Area { columns: *start..*end, rows: rows.clone() };
        let (texels, later) = rest.split_at(layers * rows.len() * area.columns.len());
        message = later;
        slab.engine.save(&area, texels)?;
        saved.push(area.columns);
    }
    Ok(saved)
}

/// The ghost rows above and below these rows of a world, given the most that there may be.
pub fn rows_for(rows: Range<u32>, height: u32, edges: Edges, most: u32) -> [u32; 2] {
    let wraps = edges.repeats() && rows.len() < height as usize;
    [rows.start > 0, rows.end < height]
        .map(|has_neighbour| if has_neighbour || wraps { most.min(rows.len() as u32) } else { 0 })
}
