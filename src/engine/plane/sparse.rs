//! The sparse engine: tiles of 32x32 cells that come and go, stepped 16 generations at a time.
//!
//! A tile's next state depends on the cells within 16 of it. If none of those changed in the last
//! pass, and this pass is of the same kind, the tile will not change either, and is left at rest.

use std::mem;

use foldhash::HashMap;

use super::background::Background;
use super::leaf_stepper::{LeafStepper, Pass, join_around};
use crate::Count;
use crate::engine::cpu::PATCH_DEPTH;
use crate::grid::quadtree::{Id, LEAF_SIDE, LeafCanvas, LeafLayer, Quadtree, leaf_cells};
use crate::grid::{BigPoint, Cell, Point, Rect, ones};
use crate::util::threads::{self, prelude::*};
use crate::util::time::Instant;

/// Tiles that one thread steps at a time, and the fewest that are worth sharing among threads.
const BATCH: usize = 16;
const WORTH_SHARING: usize = 4 * BATCH;
/// Tiles that each thread steps between two checks of the deadline.
const SLICE: usize = 4096;
/// The number of a tile that is always dead, and stands for every missing one.
const MISSING: u32 = 0;

#[derive(Clone, Default)]
struct Tile {
    place: Point,
    /// The nine tiles around it and including it, in reading order.
    around: [u32; 9],
    is_awake: bool,
    /// Whether the tree lacks its cells.
    is_dirty: bool,
}

pub struct Sparse {
    stepper: LeafStepper,
    layers: usize,
    tiles: Vec<Tile>,
    /// Each tile's layers in turn.
    cells: Vec<LeafLayer>,
    numbers: HashMap<Point, u32>,
    free: Vec<u32>,
    /// The tiles that the next pass steps, and those that are dirty.
    awake: Vec<u32>,
    dirty: Vec<u32>,
    /// The kind of pass for which the other tiles are at rest.
    pass: Option<Pass>,
    /// The results of the pass that is under way, for the first so many tiles that are awake: their
    /// cells, and a bit for each tile around that their change reaches.
    next_cells: Vec<LeafLayer>,
    reached: Vec<u16>,
}

impl Sparse {
    /// The memory that a tile takes.
    pub fn tile_bytes(layers: usize) -> usize {
        2 * (layers * size_of::<LeafLayer>() + size_of::<Tile>())
    }

    fn new(stepper: LeafStepper) -> Self {
        let layers = stepper.rule.layers();
        Self {
            stepper,
            layers,
            tiles: vec![Tile::default()],
            cells: vec![LeafLayer::default(); layers],
            numbers: HashMap::default(),
            free: Vec::new(),
            awake: Vec::new(),
            dirty: Vec::new(),
            pass: None,
            next_cells: Vec::new(),
            reached: Vec::new(),
        }
    }

    /// An engine with a tree's cells, given as its leaves.
    pub fn of_tree(stepper: LeafStepper, tree: &Quadtree, leaves: &[(Point, Id)]) -> Self {
        let mut sparse = Self::new(stepper);
        for &(place, leaf) in leaves {
            for (plane, own) in sparse.add_cells(place).iter_mut().enumerate() {
                *own = tree.store.leaf_layer(leaf, plane);
            }
        }
        sparse
    }

    pub fn of_canvas(stepper: LeafStepper, canvas: &LeafCanvas) -> Self {
        let mut sparse = Self::new(stepper);
        canvas.leaves().for_each(|(place, layers)| sparse.add_cells(place).copy_from_slice(layers));
        sparse
    }

    /// Adds a tile, and lends its cells.
    fn add_cells(&mut self, place: Point) -> &mut [LeafLayer] {
        let start = self.add_tile(place) as usize * self.layers;
        &mut self.cells[start..][..self.layers]
    }

    pub fn tile_count(&self) -> usize {
        self.numbers.len()
    }

    /// The width and height of the bounds of its tiles, in cells.
    pub fn extent(&self) -> [i64; 2] {
        let bounds = Rect::around(self.numbers.keys().copied());
        bounds
            .map_or([0; 2], |tiles| [tiles.width, tiles.height].map(|side| side * LEAF_SIDE as i64))
    }

    fn cells_of(&self, tile: u32) -> &[LeafLayer] {
        &self.cells[tile as usize * self.layers..][..self.layers]
    }

    /// Every cell that is not dead, in no order. Its places are in tree coordinates.
    pub fn occupied(&self) -> impl Iterator<Item = (Point, Cell)> {
        self.numbers.iter().flat_map(|(&place, &tile)| leaf_cells(place, self.cells_of(tile)))
    }

    /// Puts the tiles that have changed into the tree that they came from.
    pub fn flush(&mut self, tree: &mut Quadtree) {
        let leaf = |&tile: &u32| {
            (self.tiles[tile as usize].place, tree.store.add_leaf(self.cells_of(tile)))
        };
        let leaves = self.dirty.iter().map(leaf).collect();
        tree.set_leaves(&BigPoint::ORIGIN, leaves);
        self.forget_changes();
    }

    /// Makes every tile clean, and drops those that have emptied.
    pub fn forget_changes(&mut self) {
        for tile in mem::take(&mut self.dirty) {
            self.tiles[tile as usize].is_dirty = false;
            self.remove_if_idle(tile);
        }
    }

    /// The tiles that the tree lacks.
    pub fn dirty_count(&self) -> usize {
        self.dirty.len()
    }

    /// Whether it is time to flush, since tiles that have emptied are kept until then.
    pub fn has_stale_tiles(&self) -> bool {
        self.dirty.len() > 4096 + 8 * self.awake.len()
    }

    /// Works on one pass towards at most so many generations, and returns those that it completed.
    /// If the deadline comes first that is none, and the next call goes on with the same pass.
    pub fn advance(
        &mut self,
        most: &Count,
        background: Background,
        deadline: Option<Instant>,
    ) -> Count {
        let rule = self.stepper.rule;
        let length = most.saturating_u64().min(PATCH_DEPTH.into());
        let after =
            if rule.births_on_zero() { background.after(rule, &length.into()) } else { background };
        let pass = Pass::new(rule, length as u32, [background, after]);
        if self.pass.replace(pass) != Some(pass) {
            self.wake_all();
        }
        if self.awake.is_empty() && after == background {
            return Count(&most.0 - &most.0 % length);
        }
        while self.reached.len() < self.awake.len() {
            self.step_some(pass);
            let is_late = || deadline.is_some_and(|deadline| Instant::now() > deadline);
            if self.reached.len() < self.awake.len() && is_late() {
                return Count::ZERO;
            }
        }
        self.commit();
        length.into()
    }

    fn wake_all(&mut self) {
        self.reached.clear();
        for tile in Vec::from_iter(self.numbers.values().copied()) {
            let reached = reach(self.cells_of(tile).iter().copied());
            self.wake_around(tile, reached);
        }
    }

    fn step_some(&mut self, pass: Pass) {
        let done = self.reached.len();
        let end = self.awake.len().min(done + SLICE * threads::count());
        let mut next_cells = mem::take(&mut self.next_cells);
        let mut reached = mem::take(&mut self.reached);
        next_cells.resize(next_cells.len().max(end * self.layers), LeafLayer::default());
        reached.resize(end, 0);
        let tiles = &self.awake[done..end];
        let cells = &mut next_cells[done * self.layers..];
        if tiles.len() < WORTH_SHARING {
            self.step_tiles(pass, tiles, cells, &mut reached[done..]);
        } else {
            let results = cells
                .par_chunks_mut(BATCH * self.layers)
                .zip(reached[done..].par_chunks_mut(BATCH));
            tiles
                .par_chunks(BATCH)
                .zip(results)
                .for_each(|(tiles, (cells, reached))| self.step_tiles(pass, tiles, cells, reached));
        }
        self.next_cells = next_cells;
        self.reached = reached;
    }

    fn step_tiles(&self, pass: Pass, tiles: &[u32], cells: &mut [LeafLayer], reached: &mut [u16]) {
        let mut patch = vec![[0; 2 * LEAF_SIDE]; self.layers];
        for ((&tile, next), reached) in tiles.iter().zip(cells.chunks_mut(self.layers)).zip(reached)
        {
            let around = self.tiles[tile as usize].around;
            for (plane, patch) in patch.iter_mut().enumerate() {
                join_around(
                    around.map(|tile| &self.cells[tile as usize * self.layers + plane]),
                    patch,
                );
            }
            self.stepper.step(pass, &mut patch, next);
            let layers = next.iter().zip(self.cells_of(tile));
            *reached =
                reach(layers.map(|(next, now)| std::array::from_fn(|word| next[word] ^ now[word])));
        }
    }

    fn commit(&mut self) {
        let stepped = mem::take(&mut self.awake);
        let reached = mem::take(&mut self.reached);
        stepped.iter().for_each(|&tile| self.tiles[tile as usize].is_awake = false);
        for (index, (&tile, &reached)) in stepped.iter().zip(&reached).enumerate() {
            if reached != 0 {
                let next = &self.next_cells[index * self.layers..][..self.layers];
                self.cells[tile as usize * self.layers..][..self.layers].copy_from_slice(next);
                if !mem::replace(&mut self.tiles[tile as usize].is_dirty, true) {
                    self.dirty.push(tile);
                }
                self.wake_around(tile, reached);
            }
        }
        stepped.into_iter().for_each(|tile| self.remove_if_idle(tile));
    }

    fn wake_around(&mut self, tile: u32, which: u16) {
        for direction in ones(which.into()) {
            let Tile { place, around, .. } = &self.tiles[tile as usize];
            let other = match around[direction as usize] {
                MISSING => self.add_tile(neighbour(*place, direction)),
                other => other,
            };
            if !mem::replace(&mut self.tiles[other as usize].is_awake, true) {
                self.awake.push(other);
            }
        }
    }

    fn add_tile(&mut self, place: Point) -> u32 {
        let tile = self.free.pop().unwrap_or_else(|| {
            self.tiles.push(Tile::default());
            self.cells.resize(self.tiles.len() * self.layers, LeafLayer::default());
            self.tiles.len() as u32 - 1
        });
        self.numbers.insert(place, tile);
        let number =
            |direction: usize| self.numbers.get(&neighbour(place, direction as i64)).copied();
        let around = std::array::from_fn(|direction| number(direction).unwrap_or(MISSING));
        self.tiles[tile as usize] = Tile { place, around, ..Tile::default() };
        self.link(around, tile);
        tile
    }

    /// Tells the tiles around a place which tile is there.
    fn link(&mut self, around: [u32; 9], tile: u32) {
        for (direction, other) in
            around.into_iter().enumerate().filter(|&(_, other)| other != MISSING)
        {
            self.tiles[other as usize].around[8 - direction] = tile;
        }
    }

    fn remove_if_idle(&mut self, tile: u32) {
        let Tile { place, around, is_awake, is_dirty } = self.tiles[tile as usize];
        if !is_awake
            && !is_dirty
            && self.cells_of(tile).as_flattened().iter().all(|&word| word == 0)
        {
            self.numbers.remove(&place);
            self.link(around, MISSING);
            self.free.push(tile);
        }
    }
}

fn neighbour(place: Point, direction: i64) -> Point {
    Point { x: place.x + direction % 3 - 1, y: place.y + direction / 3 - 1 }
}

/// A bit for each of the nine tiles that are within 16 cells of any bit that is set in some layers.
#[inline(always)]
fn reach(layers: impl Iterator<Item = LeafLayer>) -> u16 {
    const WEST: u64 = 0x0000_ffff_0000_ffff;
    let mut halves = [0; 2];
    for plane in layers {
        for (half, words) in halves.iter_mut().zip(plane.chunks_exact(plane.len() / 2)) {
            *half = words.iter().fold(*half, |any, word| any | word);
        }
    }
    let columns =
        |half: u64| (0b011 * u16::from(half & WEST != 0)) | (0b110 * u16::from(half & !WEST != 0));
    let [north, south] = halves.map(columns);
    north | (north | south) << 3 | south << 6
}
