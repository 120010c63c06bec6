//! The sparse engine: a [`TileMap`] of 32x32 tiles that come and go, stepped up to 16 generations at a
//! time on all cores.
//!
//! Each tile is one leaf of a quadtree. The engine remembers which tiles have changed, so that only
//! those need to be put back into the tree when it is next read.
//!
//! A tile may rest only while each pass is of the same kind as the last. A pass of another length,
//! or from another background, wakes every tile.

use std::mem;

use foldhash::fast::RandomState;

use super::background::Background;
use super::leaf_stepper::{LeafPass, LeafStepper, join_around};
use super::tile_map::{MapTile, TileMap, TileNumber};
use crate::Count;
use crate::engine::cpu::PATCH_DEPTH;
use crate::grid::quadtree::{Id, LEAF_SIDE, LeafCanvas, LeafLayer, Quadtree, leaf_cells};
use crate::grid::{BigPoint, Cell, Point, Rect};
use crate::util::threads::{self, prelude::*};
use crate::util::time::Instant;

/// The tiles that one thread takes at a time.
const BATCH: usize = 16;
/// The fewest tiles that are worth sharing among threads.
const WORTH_SHARING: usize = 4 * BATCH;
/// The tiles that each thread steps between two checks of the deadline.
const TILES_BETWEEN_CHECKS: usize = 4096;
/// A flush is due once the dirty tiles are more than `DIRTY_ALLOWANCE`, plus `DIRTY_PER_AWAKE` for each
/// tile that is awake. Most of them are then at rest, and may be the empty trails of ships.
const DIRTY_ALLOWANCE: usize = 4096;
const DIRTY_PER_AWAKE: usize = 8;

/// What the sparse engine keeps for each tile.
#[derive(Clone, Copy, Default)]
struct SparseNote {
    /// Whether the tile has changed since the tree last got its cells. It is then in `Sparse::dirty`.
    is_dirty: bool,
}

pub struct Sparse {
    stepper: LeafStepper,
    /// The places come from files, so the hash has a random seed.
    tiles: TileMap<LeafLayer, SparseNote, RandomState>,
    /// The tiles whose cells the tree lacks. None of them is removed, even if it is empty.
    dirty: Vec<TileNumber>,
    /// The kind of pass under which the resting tiles do not change.
    pass: Option<LeafPass>,
    /// For each awake tile that the pass under way has stepped so far, the reach of its change.
    reaches: Vec<u16>,
    /// The new layers of the tiles in `reaches`, in the same order. It is never shortened.
    next_cells: Vec<LeafLayer>,
}

impl Sparse {
    /// About the memory that a tile takes, counting its cells before and after a pass.
    pub fn tile_bytes(layers: usize) -> usize {
        2 * (layers * size_of::<LeafLayer>() + size_of::<MapTile<SparseNote>>())
    }

    fn new(stepper: LeafStepper) -> Self {
        Self {
            tiles: TileMap::new(stepper.rule.layers()),
            stepper,
            dirty: Vec::new(),
            pass: None,
            reaches: Vec::new(),
            next_cells: Vec::new(),
        }
    }

    /// An engine with a tree's cells, given as its leaves.
    pub fn of_tree(stepper: LeafStepper, tree: &Quadtree, leaves: &[(Point, Id)]) -> Self {
        let mut sparse = Self::new(stepper);
        for &(place, leaf) in leaves {
            let tile = sparse.tiles.add(place);
            let cells = sparse.tiles.cells_mut(tile);
            cells.copy_from_slice(&tree.store.leaf(leaf)[..cells.len()]);
        }
        sparse
    }

    pub fn of_canvas(stepper: LeafStepper, canvas: &LeafCanvas) -> Self {
        let mut sparse = Self::new(stepper);
        for (place, layers) in canvas.leaves() {
            let tile = sparse.tiles.add(place);
            sparse.tiles.cells_mut(tile).copy_from_slice(layers);
        }
        sparse
    }

    pub fn tile_count(&self) -> usize {
        self.tiles.count()
    }

    /// The width and height of the bounds of its tiles, in cells.
    pub fn extent(&self) -> [i64; 2] {
        match Rect::around(self.tiles.in_use().map(|(place, _)| place)) {
            Some(places) => [places.width, places.height].map(|tiles| tiles * LEAF_SIDE as i64),
            None => [0, 0],
        }
    }

    /// Every cell that is not dead, in no order. Its places are in tree coordinates.
    pub fn occupied(&self) -> impl Iterator<Item = (Point, Cell)> {
        self.tiles.in_use().flat_map(|(place, tile)| leaf_cells(place, self.tiles.cells(tile)))
    }

    /// Puts the tiles that have changed into the tree that they came from.
    pub fn flush(&mut self, tree: &mut Quadtree) {
        let leaf_of = |&tile: &TileNumber| {
            (self.tiles[tile].place, tree.store.add_leaf(self.tiles.cells(tile)))
        };
        let leaves = self.dirty.iter().map(leaf_of).collect();
        tree.set_leaves(&BigPoint::ORIGIN, leaves);
        self.forget_changes();
    }

    /// Makes every tile clean, and removes those that have emptied.
    pub fn forget_changes(&mut self) {
        for tile in mem::take(&mut self.dirty) {
            self.tiles[tile].note.is_dirty = false;
            self.remove_if_idle(tile);
        }
    }

    /// The number of tiles whose cells the tree lacks.
    pub fn dirty_count(&self) -> usize {
        self.dirty.len()
    }

    /// Whether it is time to flush, since tiles that have emptied are kept until then.
    pub fn has_stale_tiles(&self) -> bool {
        self.dirty.len() > DIRTY_ALLOWANCE + DIRTY_PER_AWAKE * self.tiles.awake().len()
    }

    /// Works on one pass of at most `most` generations, and returns the generations that it completed.
    /// If the deadline comes first it returns 0, and the next call goes on with the same pass.
    pub fn advance(
        &mut self,
        most: &Count,
        background: Background,
        deadline: Option<Instant>,
    ) -> Count {
        let rule = self.stepper.rule;
        let length = most.saturating_u64().min(PATCH_DEPTH.into());
        let generations = Count::from(length);
        let next_background = background.after(rule, &generations);
        let pass = LeafPass::new(rule, length as u32, background, next_background);
        if self.pass != Some(pass) {
            self.pass = Some(pass);
            self.wake_all();
        }
        if self.tiles.awake().is_empty() && next_background == background {
            // No pass of this kind changes anything, so all those that fit are done at once.
            return Count(&most.0 - &most.0 % length);
        }
        while !self.is_pass_stepped() {
            self.step_some(pass);
            let is_late = || deadline.is_some_and(|deadline| Instant::now() > deadline);
            if !self.is_pass_stepped() && is_late() {
                return Count::ZERO;
            }
        }
        self.store_changes();
        generations
    }

    fn is_pass_stepped(&self) -> bool {
        self.reaches.len() >= self.tiles.awake().len()
    }

    /// Drops any pass that is under way, and wakes every tile that is within reach of a cell.
    fn wake_all(&mut self) {
        self.reaches.clear();
        for tile in Vec::from_iter(self.tiles.in_use().map(|(_, tile)| tile)) {
            let reach = reach_of(self.tiles.cells(tile).iter().copied());
            self.tiles.wake_around(tile, reach.into());
        }
    }

    /// Steps the next of the awake tiles, as many as go between two checks of the deadline.
    fn step_some(&mut self, pass: LeafPass) {
        let layers = self.tiles.layers();
        let start = self.reaches.len();
        let end = self.tiles.awake().len().min(start + TILES_BETWEEN_CHECKS * threads::count());
        // The results are moved out of `self` for now, so that the threads can share the rest of it.
        let mut all_cells = mem::take(&mut self.next_cells);
        let mut all_reaches = mem::take(&mut self.reaches);
        all_cells.resize(all_cells.len().max(end * layers), LeafLayer::default());
        all_reaches.resize(end, 0);

        let tiles = &self.tiles.awake()[start..end];
        let cells = &mut all_cells[start * layers..];
        let reaches = &mut all_reaches[start..];
        if tiles.len() < WORTH_SHARING {
            self.step_tiles(pass, tiles, cells, reaches);
        } else {
            let results = cells.par_chunks_mut(BATCH * layers).zip(reaches.par_chunks_mut(BATCH));
            let batches = tiles.par_chunks(BATCH).zip(results);
            batches
                .for_each(|(tiles, (cells, reaches))| self.step_tiles(pass, tiles, cells, reaches));
        }
        self.next_cells = all_cells;
        self.reaches = all_reaches;
    }

    /// Steps some tiles, and writes each one's new layers and the reach of its change.
    fn step_tiles(
        &self,
        pass: LeafPass,
        tiles: &[TileNumber],
        next_cells: &mut [LeafLayer],
        reaches: &mut [u16],
    ) {
        let layers = self.tiles.layers();
        let all_cells = self.tiles.all_cells();
        let mut patch = vec![[0; 2 * LEAF_SIDE]; layers];
        for ((&tile, next), reach) in tiles.iter().zip(next_cells.chunks_mut(layers)).zip(reaches) {
            let around = self.tiles[tile].around;
            for (layer, rows) in patch.iter_mut().enumerate() {
                join_around(around.map(|tile| &all_cells[tile as usize * layers + layer]), rows);
            }
            self.stepper.step(pass, &mut patch, next);
            let pairs = next.iter().zip(self.tiles.cells(tile));
            let changed =
                pairs.map(|(next, now)| std::array::from_fn(|word| next[word] ^ now[word]));
            *reach = reach_of(changed);
        }
    }

    /// Ends a pass: gives each tile that changed its new cells, and wakes the tiles that it reaches.
    fn store_changes(&mut self) {
        let layers = self.tiles.layers();
        let stepped = self.tiles.awake().to_vec();
        self.tiles.rest_all();
        for (index, (&tile, reach)) in stepped.iter().zip(self.reaches.drain(..)).enumerate() {
            if reach == 0 {
                continue;
            }
            let next = &self.next_cells[index * layers..][..layers];
            self.tiles.cells_mut(tile).copy_from_slice(next);
            if !self.tiles[tile].note.is_dirty {
                self.tiles[tile].note.is_dirty = true;
                self.dirty.push(tile);
            }
            self.tiles.wake_around(tile, reach.into());
        }
        for tile in stepped {
            self.remove_if_idle(tile);
        }
    }

    /// Removes a tile if it is empty, and neither the next pass nor the next flush needs it.
    fn remove_if_idle(&mut self, tile: TileNumber) {
        if self.tiles[tile].is_awake() || self.tiles[tile].note.is_dirty {
            return;
        }
        if self.tiles.cells(tile).as_flattened().iter().all(|&word| word == 0) {
            self.tiles.remove(tile);
        }
    }
}

/// The reach of the bits that are set in some layers of a tile: a bit for each of the nine tiles
/// around it that has a cell within 16 of them.
///
/// That distance is half a tile. So the western half reaches the western and middle columns of
/// tiles, and the other halves likewise.
#[inline(always)]
fn reach_of(layers: impl Iterator<Item = LeafLayer>) -> u16 {
    /// The western half of both rows of a word.
    const WESTERN_HALF: u64 = 0x0000_ffff_0000_ffff;
    const WEST_AND_MIDDLE: u16 = 0b011;
    const MIDDLE_AND_EAST: u16 = 0b110;

    // All the words of the northern half joined by `|`, and all those of the southern half.
    let mut halves = [0; 2];
    for layer in layers {
        for (half, words) in halves.iter_mut().zip(layer.chunks_exact(layer.len() / 2)) {
            *half = words.iter().fold(*half, |any, word| any | word);
        }
    }
    let columns_reached = |half: u64| {
        (WEST_AND_MIDDLE * u16::from(half & WESTERN_HALF != 0))
            | (MIDDLE_AND_EAST * u16::from(half & !WESTERN_HALF != 0))
    };
    let [north, south] = halves.map(columns_reached);
    north | (north | south) << 3 | south << 6
}
