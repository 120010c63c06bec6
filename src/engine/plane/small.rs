//! A small pattern on the plane, stepped on one thread with almost no cost for starting.
//!
//! A soup search runs millions of these. Only tiles that are beside a change are stepped, and no tile
//! is freed until the plane is cleared.

use bytemuck::Zeroable;
use rustc_hash::FxHashMap;

use super::LeafStepper;
use crate::engine::cpu::{TILE_DEPTH, TILE_SIDE, TileChange, TilePlane};
use crate::grid::{Cell, Point, Rect, ones};

/// (0, 0) is so many cells from the corner of its tile, which puts a 16x16 soup in the middle.
const OFFSET: i64 = 16;
/// The tile that stands for all that do not exist.
const EMPTY: u32 = 0;

/// The cells that differ from the background, under a rule that has a block table.
#[derive(Clone)]
pub struct SmallPlane {
    stepper: LeafStepper,
    planes: usize,
    /// The word of a plane that holds each row.
    rows: [usize; TILE_SIDE],
    /// Whether the background is alive. A pass has an even length, and so keeps it.
    is_full: bool,
    tiles: Vec<Tile>,
    /// Each tile's planes in turn.
    cells: Vec<TilePlane>,
    by_place: FxHashMap<Point, u32>,
    /// The tiles that the next pass steps.
    active: Vec<u32>,
    /// What a pass has made of those.
    changes: Vec<(u32, TileChange)>,
    next_cells: Vec<TilePlane>,
    population: u64,
    work: u64,
}

#[derive(Clone, Copy, Default)]
struct Tile {
    place: Point,
    /// The nine tiles that it is the middle of, in reading order.
    around: [u32; 9],
    population: u32,
    is_active: bool,
}

impl SmallPlane {
    /// The generations of a pass.
    pub const PASS: u64 = TILE_DEPTH as u64;

    pub fn new(stepper: LeafStepper) -> Self {
        let mut plane = Self {
            planes: stepper.rule.planes(),
            rows: stepper.patches().tile_rows(),
            stepper,
            is_full: false,
            tiles: Vec::new(),
            cells: Vec::new(),
            by_place: FxHashMap::default(),
            active: Vec::new(),
            changes: Vec::new(),
            next_cells: Vec::new(),
            population: 0,
            work: 0,
        };
        plane.load(false, []);
        plane
    }

    /// Replaces all its cells. None is given twice.
    pub fn load(&mut self, is_full: bool, cells: impl IntoIterator<Item = (Point, Cell)>) {
        (self.is_full, self.population, self.work) = (is_full, 0, 0);
        self.by_place.clear();
        self.active.clear();
        self.tiles.clear();
        self.tiles.push(Tile::default());
        self.cells.clear();
        self.cells.resize(self.planes, TilePlane::zeroed());
        let (mut tile, side) = (EMPTY, TILE_SIDE as i64);
        for (at, cell) in cells {
            let [x, y] = [at.x + OFFSET, at.y + OFFSET];
            let place = Point { x: x.div_euclid(side), y: y.div_euclid(side) };
            if tile == EMPTY || self.tiles[tile as usize].place != place {
                tile = self.by_place.get(&place).copied().unwrap_or_else(|| self.add(place));
            }
            let [column, row] = [x, y].map(|cells| cells.rem_euclid(side) as usize);
            for plane in (0..self.planes).filter(|&plane| cell.in_plane(plane)) {
                self.cells[tile as usize * self.planes + plane].0[self.rows[row]] |=
                    1 << (TILE_DEPTH + column);
            }
            self.tiles[tile as usize].population += 1;
            self.population += 1;
        }
        for tile in 1..self.tiles.len() {
            let rows = |rows: &[usize]| {
                let planes = &self.cells[tile * self.planes..][..self.planes];
                planes
                    .iter()
                    .flat_map(|plane| rows.iter().map(|&word| plane.0[word]))
                    .fold(0, |any, word| any | word)
            };
            let columns =
                [&self.rows[..TILE_DEPTH], &self.rows, &self.rows[TILE_SIDE - TILE_DEPTH..]];
            self.activate(tile as u32, TileChange::reach_of(columns.map(rows)));
        }
    }

    fn add(&mut self, place: Point) -> u32 {
        let new = self.tiles.len() as u32;
        self.by_place.insert(place, new);
        self.tiles.push(Tile { place, ..Tile::default() });
        self.cells.resize(self.tiles.len() * self.planes, TilePlane::zeroed());
        for side in 0..9 {
            if let Some(&other) = self.by_place.get(&beside(place, side)) {
                self.tiles[new as usize].around[side] = other;
                self.tiles[other as usize].around[8 - side] = new;
            }
        }
        new
    }

    /// Has the next pass step some of the nine tiles around one.
    fn activate(&mut self, middle: u32, sides: u32) {
        for side in ones(sides.into()).map(|side| side as usize) {
            let tile = match self.tiles[middle as usize].around[side] {
                EMPTY => self.add(beside(self.tiles[middle as usize].place, side)),
                tile => tile,
            };
            if !std::mem::replace(&mut self.tiles[tile as usize].is_active, true) {
                self.active.push(tile);
            }
        }
    }

    /// Steps [`Self::PASS`] generations.
    pub fn pass(&mut self) {
        let (planes, mut changes) = (self.planes, std::mem::take(&mut self.changes));
        if self.next_cells.len() < self.active.len() * planes {
            self.next_cells.resize(self.active.len() * planes, TilePlane::zeroed());
        }
        self.work += self.active.len() as u64;
        for (tile, next) in self.active.drain(..).zip(self.next_cells.chunks_exact_mut(planes)) {
            self.tiles[tile as usize].is_active = false;
            let around = &self.tiles[tile as usize].around;
            changes.push((
                tile,
                self.stepper.patches().step_tile(&self.cells, around, self.is_full, next),
            ));
        }
        for (index, (tile, change)) in changes.drain(..).enumerate() {
            if change.reach == 0 {
                continue;
            }
            self.cells[tile as usize * planes..][..planes]
                .copy_from_slice(&self.next_cells[index * planes..][..planes]);
            let before =
                std::mem::replace(&mut self.tiles[tile as usize].population, change.population);
            self.population = self.population - u64::from(before) + u64::from(change.population);
            self.activate(tile, change.reach);
        }
        self.changes = changes;
    }

    pub fn population(&self) -> u64 {
        self.population
    }

    /// Whether the last pass changed nothing.
    pub fn is_at_rest(&self) -> bool {
        self.active.is_empty()
    }

    /// How many times a tile has been stepped.
    pub fn work(&self) -> u64 {
        self.work
    }

    pub fn tile_count(&self) -> usize {
        self.tiles.len()
    }

    /// Its cells are at least this far apart, across or down.
    pub fn least_span(&self) -> i64 {
        let occupied = self.tiles.iter().filter(|tile| tile.population > 0);
        let bounds =
            occupied.fold(None, |bounds, tile| Some(Rect::new(tile.place, 1, 1).including(bounds)));
        bounds.map_or(0, |bounds| (bounds.width.max(bounds.height) - 2) * TILE_SIDE as i64)
    }

    /// Visits its cells, in reading order within each tile.
    pub fn for_each_cell(&self, mut visit: impl FnMut(Point, Cell)) {
        let tiles = self.tiles.iter().zip(self.cells.chunks_exact(self.planes));
        for (tile, planes) in tiles.filter(|(tile, _)| tile.population > 0) {
            let [left, top] =
                [tile.place.x, tile.place.y].map(|tiles| tiles * TILE_SIDE as i64 - OFFSET);
            for (y, &word) in (top..).zip(&self.rows) {
                let words = || planes.iter().map(|plane| plane.0[word]);
                for bit in ones(words().fold(0, |any, word| any | word)) {
                    visit(
                        Point { x: left + bit - TILE_DEPTH as i64, y },
                        Cell::in_words(words(), bit),
                    );
                }
            }
        }
    }
}

fn beside(place: Point, side: usize) -> Point {
    Point { x: place.x + side as i64 % 3 - 1, y: place.y + side as i64 / 3 - 1 }
}
