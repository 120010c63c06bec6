//! A copy of a world's cells in the host's memory. It takes memory only where there are cells.

use std::mem;

use super::reader::CellReader;
use super::reader_ext::CellReaderExt;
use crate::grid::quadtree::Quadtree;
use crate::grid::{BigRect, Cells, Rect, Region};
use crate::util::{format, memory};
use crate::{Error, Result};

/// A grid's cells as pieces, or an unbounded world's cells as a tree.
#[derive(Debug, Default)]
pub struct Snapshot {
    /// Every cell outside it is dead. It is empty in an unbounded world.
    pub region: Region,
    /// The cells of each of the region's rectangles that is not blank, from the top down.
    pieces: Vec<Cells>,
    /// It is set exactly if the world is unbounded.
    pub tree: Option<Quadtree>,
}

impl Snapshot {
    /// The memory that it takes.
    pub fn bytes(&self) -> u64 {
        let pieces = self.pieces.iter().map(|piece| Cells::bytes_for(piece.rect(), piece.layers()));
        pieces.chain(self.tree.iter().map(|tree| tree.store.bytes())).sum()
    }

    /// The smallest rectangle around its cells.
    pub fn bounds(&self) -> Option<BigRect> {
        match &self.tree {
            Some(tree) => tree.bounds(),
            None => self.region.bounds().map(BigRect::from),
        }
    }

    pub fn pieces(&self) -> &[Cells] {
        &self.pieces
    }

    /// The cells of a rectangle, on a grid. The plane's cells are read from `tree`.
    pub fn read(&self, rect: Rect, layers: usize) -> Cells {
        let first = self.pieces.partition_point(|piece| piece.rect().bottom() <= rect.top);
        let end = self.pieces.partition_point(|piece| piece.rect().top < rect.bottom());
        Cells::gathered(rect, layers, &self.pieces[first..end])
    }

    /// Kills the cells outside a rectangle, and says whether there were any.
    pub fn crop(&mut self, rect: Rect) -> Result<bool> {
        let Some(bounds) = self.bounds() else { return Ok(false) };
        if BigRect::from(rect).contains(&bounds) {
            return Ok(false);
        }
        let Some(bounds) = bounds.near() else {
            return Err(Error::Limit(
                "the pattern lies past the limit of 2^60 from the centre of a grid".into(),
            ));
        };
        if let Some(tree) = &mut self.tree {
            bounds.without(rect).for_each(|outside| tree.erase(outside));
        }
        let kept = |piece: &Cells| Some(piece.cropped(piece.rect().intersection(rect)?));
        self.pieces = self.pieces.iter().filter_map(kept).collect();
        self.region = mem::take(&mut self.region).clipped(rect);
        Ok(true)
    }

    /// Whether a world has exactly these cells.
    pub fn matches(&self, cells: &mut dyn CellReader) -> Result<bool> {
        if let Some((own, other)) = self.tree.as_ref().zip(cells.tree()?) {
            return Ok(own.difference(other).is_none());
        }
        let occupied = cells.occupied()?;
        let layers = cells.world().rule.layers();
        if occupied.bounds() != self.region.bounds() {
            return Ok(false);
        }
        let in_either = occupied.rects().chain(self.region.rects());
        for rect in Region::covering(in_either, cells.world().space.rect()).rects() {
            if cells.read(rect)? != self.read(rect, layers) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// A snapshot that is being taken, a rectangle at a time. No cell may change until it is finished.
pub struct Capture {
    /// What has been read so far.
    snapshot: Snapshot,
    /// The rectangles still to read.
    unread: std::vec::IntoIter<Rect>,
    /// The most memory that the snapshot can come to take.
    pub most_bytes: u64,
}

impl Capture {
    /// Finds where the cells are. An unbounded world's tree is copied at once.
    pub fn new(cells: &mut (impl CellReader + ?Sized)) -> Result<Self> {
        let tree = cells.tree()?.cloned();
        let layers = cells.world().rule.layers();
        let region = if tree.is_some() { Region::default() } else { cells.occupied()? };
        let unread = Vec::from_iter(region.rects());
        let most_bytes = unread.iter().map(|&rect| Cells::bytes_for(rect, layers)).sum();
        Ok(Self {
            snapshot: Snapshot { region, pieces: Vec::new(), tree },
            unread: unread.into_iter(),
            most_bytes,
        })
    }

    /// Reads one more rectangle, and returns whether there was one.
    pub fn read_next(&mut self, cells: &mut (impl CellReader + ?Sized)) -> Result<bool> {
        let Some(rect) = self.unread.next() else { return Ok(false) };
        let piece = cells.read(rect)?;
        if !piece.is_blank() {
            self.snapshot.pieces.push(piece);
        }
        Ok(true)
    }

    /// Reads all the rectangles that are left. It refuses if the free memory might not hold the
    /// snapshot.
    pub fn finish(mut self, cells: &mut (impl CellReader + ?Sized)) -> Result<Snapshot> {
        if self.unread.len() > 0 && !memory::has_room_for(self.most_bytes) {
            let needed = format::bytes(self.most_bytes);
            return Err(Error::Limit(format!(
                "a copy of the world needs {needed}, which is more memory than is free"
            )));
        }
        while self.read_next(cells)? {}
        Ok(self.snapshot)
    }
}
