//! A small pattern on the plane, stepped on one thread with almost no cost for starting.
//!
//! A soup search runs millions of these. Only tiles that are beside a change are stepped, and no tile
//! is freed until the plane is cleared. A small ship is taken out of the tiles for as long as it is
//! alone, which halves the work of a Life soup.

use bytemuck::Zeroable;
use rustc_hash::FxHashMap;

use super::LeafStepper;
use super::lone_ship::LoneShip;
use crate::engine::cpu::{TILE_DEPTH, TILE_SIDE, TileChange, TileLayer};
use crate::grid::{Cell, Point, Rect, ones};

/// (0, 0) is this many cells from the corner of its tile, which puts a 16x16 soup in the middle.
const OFFSET: i64 = 16;
/// The tile that stands for all that do not exist.
const EMPTY: u32 = 0;
const MAX_SHIPS: usize = 128;

/// The cells that differ from the background, under a rule that has a block table.
#[derive(Clone)]
pub struct SmallPlane {
    stepper: LeafStepper,
    layers: usize,
    /// The word of a plane that holds each row.
    rows: [usize; TILE_SIDE],
    /// Whether the background is alive. A pass has an even length, and so keeps it.
    is_full: bool,
    tiles: Vec<Tile>,
    /// Each tile's layers in turn.
    cells: Vec<TileLayer>,
    by_place: FxHashMap<Point, u32>,
    /// A rectangle of cells that covers all the tiles.
    extent: Rect,
    /// The tiles that the next pass steps.
    active: Vec<u32>,
    /// A pass's results for the active tiles: what changed, and their new layers.
    changes: Vec<(u32, TileChange)>,
    next_cells: Vec<TileLayer>,
    /// The ships that have been taken out of the tiles. They stay clear of one another.
    ships: Vec<LoneShip>,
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
            layers: stepper.rule.layers(),
            rows: stepper.patches().tile_rows(),
            stepper,
            is_full: false,
            tiles: Vec::new(),
            cells: Vec::new(),
            by_place: FxHashMap::default(),
            extent: Rect::centred(1, 1),
            active: Vec::new(),
            changes: Vec::new(),
            next_cells: Vec::new(),
            ships: Vec::new(),
            population: 0,
            work: 0,
        };
        plane.load(false, []);
        plane
    }

    /// Replaces all its cells. None is given twice.
    pub fn load(&mut self, is_full: bool, cells: impl IntoIterator<Item = (Point, Cell)>) {
        self.is_full = is_full;
        self.work = 0;
        self.extent = Rect::centred(1, 1);
        self.by_place.clear();
        self.active.clear();
        self.ships.clear();
        self.tiles.clear();
        self.tiles.push(Tile::default());
        self.cells.clear();
        self.cells.resize(self.layers, TileLayer::zeroed());
        self.toggle(cells, 1);
        self.population = self.tiles.iter().map(|tile| u64::from(tile.population)).sum();
    }

    /// Puts cells into the tiles if `gain` is 1, or takes them out if it is -1.
    fn toggle(&mut self, cells: impl IntoIterator<Item = (Point, Cell)>, gain: i32) {
        // The tile of the last cell, and the sides that its cells have activated.
        let mut tile = EMPTY;
        let mut activated = 0;
        for (at, cell) in cells {
            let place = place_of(at);
            if tile == EMPTY || self.tiles[tile as usize].place != place {
                tile = self.by_place.get(&place).copied().unwrap_or_else(|| self.add(place));
                activated = 0;
            }
            let Point { x, y } = at.plus(corner_of(place).negated());
            let (bit, row) = (1 << (TILE_DEPTH + x as usize), y as usize);
            for plane in (0..self.layers).filter(|&plane| cell.in_layer(plane)) {
                self.cells[tile as usize * self.layers + plane].0[self.rows[row]] ^= bit;
            }
            let population = &mut self.tiles[tile as usize].population;
            *population = population.wrapping_add_signed(gain);
            let (is_top, is_bottom) = (row < TILE_DEPTH, row >= TILE_SIDE - TILE_DEPTH);
            let reach =
                TileChange::reach_of([bit * u64::from(is_top), bit, bit * u64::from(is_bottom)]);
            self.activate(tile, reach & !activated);
            activated |= reach;
        }
    }

    fn add(&mut self, place: Point) -> u32 {
        let new = self.tiles.len() as u32;
        self.by_place.insert(place, new);
        self.extent = Rect::new(corner_of(place), TILE_SIDE as i64, TILE_SIDE as i64)
            .including(Some(self.extent));
        self.tiles.push(Tile { place, ..Tile::default() });
        self.cells.resize(self.tiles.len() * self.layers, TileLayer::zeroed());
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
        self.advance_ships();
        let layers = self.layers;
        let mut changes = std::mem::take(&mut self.changes);
        if self.next_cells.len() < self.active.len() * layers {
            self.next_cells.resize(self.active.len() * layers, TileLayer::zeroed());
        }
        self.work += self.active.len() as u64;
        for (tile, next) in self.active.drain(..).zip(self.next_cells.chunks_exact_mut(layers)) {
            self.tiles[tile as usize].is_active = false;
            let around = &self.tiles[tile as usize].around;
            changes.push((
                tile,
                self.stepper.patches().step_tile(&self.cells, around, self.is_full, next),
            ));
        }
        let new_ships = self.find_ships(&changes);
        for (index, (tile, change)) in
            changes.drain(..).enumerate().filter(|(_, (_, change))| change.reach != 0)
        {
            self.cells[tile as usize * layers..][..layers]
                .copy_from_slice(&self.next_cells[index * layers..][..layers]);
            let before =
                std::mem::replace(&mut self.tiles[tile as usize].population, change.population);
            self.population = self.population - u64::from(before) + u64::from(change.population);
            self.activate(tile, change.reach);
        }
        self.changes = changes;
        new_ships.into_iter().for_each(|(tile, ship)| self.take_out(tile, ship));
    }

    /// Puts back the ships that are no longer alone, and moves the rest.
    fn advance_ships(&mut self) {
        for index in (0..self.ships.len()).rev() {
            if self.is_clear(self.ships[index].surroundings(), EMPTY) {
                self.ships[index].advance();
            } else {
                let ship = self.ships.swap_remove(index);
                self.toggle(ship.cells(), 1);
            }
        }
    }

    /// The tiles that have just a lone ship, as they are before the changes are stored.
    fn find_ships(&self, changes: &[(u32, TileChange)]) -> Vec<(u32, LoneShip)> {
        let mut found = Vec::new();
        let layers = self.layers;
        for (index, &(tile, change)) in changes.iter().enumerate() {
            let Tile { place, population, .. } = self.tiles[tile as usize];
            if (change.reach != 0)
                & (change.population == population)
                & (population <= LoneShip::MAX_CELLS)
                && self.ships.len() < MAX_SHIPS
            {
                let [before, after] =
                    [&self.cells[tile as usize * layers..], &self.next_cells[index * layers..]]
                        .map(|cells| {
                            let mut list = Vec::with_capacity(population as usize);
                            self.visit_tile(place, &cells[..layers], |at, cell| {
                                list.push((at, cell))
                            });
                            list
                        });
                let ship = LoneShip::of(&before, &after)
                    .filter(|ship| self.is_clear(ship.surroundings(), tile));
                found.extend(ship.map(|ship| (tile, ship)));
            }
        }
        found
    }

    /// Takes a ship out of its tile, unless it has left cells in another.
    fn take_out(&mut self, tile: u32, mut ship: LoneShip) {
        let is_whole = self.is_clear(ship.surroundings(), tile);
        ship.advance();
        if is_whole && self.ships.iter().all(|other| ship.stays_clear_of(other)) {
            self.toggle(ship.cells(), -1);
            self.ships.push(ship);
        }
    }

    /// Whether all the tiles that meet a rectangle are empty, but for one.
    fn is_clear(&self, rect: Rect, except: u32) -> bool {
        let Some(rect) = rect.intersection(self.extent) else { return true };
        let [first, last] = [
            place_of(rect.corner()),
            place_of(Point { x: rect.right() - 1, y: rect.bottom() - 1 }),
        ];
        let is_clear = |place| {
            self.by_place
                .get(&place)
                .is_none_or(|&tile| tile == except || self.tiles[tile as usize].population == 0)
        };
        (first.y..last.y + 1).all(|y| (first.x..last.x + 1).all(|x| is_clear(Point { x, y })))
    }

    pub fn population(&self) -> u64 {
        self.population
    }

    /// Whether the last pass changed nothing.
    pub fn is_at_rest(&self) -> bool {
        self.active.is_empty() && self.ships.is_empty()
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
        let occupied = self.tiles.iter().filter(|tile| tile.population > 0).map(|tile| tile.place);
        let places = occupied.chain(self.ships.iter().map(|ship| place_of(ship.bounds.corner())));
        let bounds = Rect::around(places);
        bounds.map_or(0, |bounds| (bounds.width.max(bounds.height) - 2) * TILE_SIDE as i64)
    }

    /// Visits its cells, in no useful order.
    pub fn for_each_cell(&self, mut visit: impl FnMut(Point, Cell)) {
        for (tile, layers) in self.tiles.iter().zip(self.cells.chunks_exact(self.layers)) {
            if tile.population > 0 {
                self.visit_tile(tile.place, layers, &mut visit);
            }
        }
        self.ships.iter().flat_map(LoneShip::cells).for_each(|(at, cell)| visit(at, cell));
    }

    /// Visits a tile's cells in reading order.
    fn visit_tile(&self, place: Point, layers: &[TileLayer], mut visit: impl FnMut(Point, Cell)) {
        let corner = corner_of(place);
        let mut occupied_rows = 0;
        for plane in layers {
            for (y, &word) in self.rows.iter().enumerate() {
                occupied_rows |= u64::from(plane.0[word % plane.0.len()] != 0) << y;
            }
        }
        for y in ones(occupied_rows) {
            let words = || layers.iter().map(|plane| plane.0[self.rows[y as usize]]);
            for bit in ones(words().fold(0, |any, word| any | word)) {
                visit(
                    corner.plus(Point { x: bit - TILE_DEPTH as i64, y }),
                    Cell::in_words(words(), bit),
                );
            }
        }
    }
}

/// The place of the tile that has a cell.
fn place_of(at: Point) -> Point {
    let tiles = |cells: i64| (cells + OFFSET).div_euclid(TILE_SIDE as i64);
    Point { x: tiles(at.x), y: tiles(at.y) }
}

fn corner_of(place: Point) -> Point {
    Point { x: place.x * TILE_SIDE as i64 - OFFSET, y: place.y * TILE_SIDE as i64 - OFFSET }
}

fn beside(place: Point, side: usize) -> Point {
    Point { x: place.x + side as i64 % 3 - 1, y: place.y + side as i64 / 3 - 1 }
}
