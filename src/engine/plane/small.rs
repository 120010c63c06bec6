//! A small pattern on the plane, stepped on one thread with almost no cost for starting.
//!
//! A soup search runs millions of these. The cells are in a [`TileMap`] of 48x48 tiles, which are
//! stepped 8 generations at a time. No tile is freed until the next pattern is loaded. A small ship is
//! taken out of the tiles for as long as it is alone, which halves the work of a Life soup.
//!
//! A pass first steps the tiles that have changed. Any other tile will do just as it did in the last
//! pass, unless the cells next to it do something new. So it is stepped only if it is within reach of
//! a change, and a tile that has been stepped [touches](TileChange::touches) it in this pass or did in
//! the last.

use std::mem;

use bytemuck::Zeroable;
use rustc_hash::FxBuildHasher;

use super::leaf_stepper::LeafStepper;
use super::lone_ship::{LoneShip, ShipCells};
use super::tile_map::{MISSING, TileMap, TileNumber, way_back};
use crate::engine::cpu::{TILE_DEPTH, TILE_SIDE, TileChange, TileLayer, mask_of};
use crate::grid::{Cell, Point, Rect, ones};

/// (0, 0) is this many cells from the corner of its tile, which puts a 16x16 soup in the middle.
const OFFSET: i64 = 16;
/// The most ships that are kept out of the tiles. Each new one is checked against all the others.
const MAX_SHIPS: usize = 128;
/// Most tiles that might hold a lone ship do not, so only one pass in this many looks for them.
const PASSES_PER_SHIP_SEARCH: u64 = 4;

/// What the small plane keeps for each tile.
#[derive(Clone, Copy, Default)]
struct SmallNote {
    population: u32,
    /// The [reach](TileChange::reach) of its changes in the last pass, and since.
    reach: u32,
    /// The tiles that it touched in the last pass.
    touches: u32,
}

/// Which way [`SmallPlane::toggle`] moves cells.
#[derive(Clone, Copy)]
enum ToggleWay {
    IntoTiles,
    OutOfTiles,
}

/// The cells that differ from the background, under a rule that has a truth table.
#[derive(Clone)]
pub struct SmallPlane {
    stepper: LeafStepper,
    /// For each row of a tile, the word of a [`TileLayer`] that holds it.
    word_of_row: [usize; TILE_SIDE],
    /// Whether the background is alive. A pass has an even length, so it never changes this.
    is_full: bool,
    tiles: TileMap<TileLayer, SmallNote, FxBuildHasher>,
    /// Each tile that the present pass has stepped, and what changed. It is empty between passes.
    changes: Vec<(TileNumber, TileChange)>,
    /// The new layers of the tiles in `changes`, in the same order. It is never shortened.
    next_cells: Vec<TileLayer>,
    /// The ships that have been taken out of the tiles. They stay clear of one another.
    ships: Vec<LoneShip>,
    /// The cells of the tiles and of the ships together.
    population: u64,
    passes: u64,
    work: u64,
}

impl SmallPlane {
    /// The generations of a pass.
    pub const PASS: u64 = TILE_DEPTH as u64;

    /// An empty plane.
    pub fn new(stepper: LeafStepper) -> Self {
        Self {
            word_of_row: stepper.patches().tile_rows(),
            tiles: TileMap::new(stepper.rule.layers()),
            stepper,
            is_full: false,
            changes: Vec::new(),
            next_cells: Vec::new(),
            ships: Vec::new(),
            population: 0,
            passes: 0,
            work: 0,
        }
    }

    /// Replaces all its cells. No cell may be given twice.
    pub fn load(&mut self, is_full: bool, cells: impl IntoIterator<Item = (Point, Cell)>) {
        self.is_full = is_full;
        self.passes = 0;
        self.work = 0;
        self.ships.clear();
        self.tiles.clear();
        self.toggle(cells, ToggleWay::IntoTiles);
        self.population = self.tiles.all().map(|(tile, _)| u64::from(tile.note.population)).sum();
    }

    /// Puts cells into the tiles where those are dead, or takes out cells that the tiles have. Each
    /// tile that changes is woken.
    fn toggle(&mut self, cells: impl IntoIterator<Item = (Point, Cell)>, way: ToggleWay) {
        let gain = match way {
            ToggleWay::IntoTiles => 1,
            ToggleWay::OutOfTiles => -1,
        };
        // Most cells are in the same tile as the cell before, so that tile is remembered.
        let mut tile = MISSING;
        let mut corner = Point::default();
        for (at, cell) in cells {
            let own_cells = Rect::new(corner, TILE_SIDE as i64, TILE_SIDE as i64);
            if tile == MISSING || !own_cells.contains(at) {
                let place = place_of(at);
                tile = self.tiles.find(place).unwrap_or_else(|| self.tiles.add(place));
                corner = corner_of(place);
                self.tiles.wake(tile);
                forget_clear_areas(&mut self.ships, place);
            }
            let within = at.minus(corner);
            let row = within.y as usize;
            let bit = 1 << (TILE_DEPTH + within.x as usize);
            for (layer, words) in self.tiles.cells_mut(tile).iter_mut().enumerate() {
                if cell.in_layer(layer) {
                    words.0[self.word_of_row[row]] ^= bit;
                }
            }
            let near_the_top = bit * u64::from(row < TILE_DEPTH);
            let near_the_bottom = bit * u64::from(row >= TILE_SIDE - TILE_DEPTH);
            let note = &mut self.tiles[tile].note;
            note.population = note.population.wrapping_add_signed(gain);
            note.reach |= TileChange::reach_of([near_the_top, bit, near_the_bottom]);
        }
    }

    /// Steps [`Self::PASS`] generations.
    pub fn pass(&mut self) {
        self.passes += 1;
        self.advance_ships();
        while self.changes.len() < self.tiles.awake().len() {
            let first = self.changes.len();
            self.step_awake_tiles();
            self.wake_touched_tiles(first);
        }
        self.tiles.rest_all();
        // A ship is recognised by comparing a tile's old cells with its new ones, so this comes
        // before the old ones are overwritten.
        let new_ships = self.find_ships();
        self.store_changes();
        for (tile, ship) in new_ships {
            self.take_out(tile, ship);
        }
    }

    /// Steps the tiles that are awake and not yet in `changes`, and adds them to that and `next_cells`.
    #[inline]
    fn step_awake_tiles(&mut self) {
        let layers = self.tiles.layers();
        let awake = self.tiles.awake();
        if self.next_cells.len() < awake.len() * layers {
            self.next_cells.resize(awake.len() * layers, TileLayer::zeroed());
        }
        let stepper = self.stepper.patches();
        for (index, &tile) in awake.iter().enumerate().skip(self.changes.len()) {
            let around = &self.tiles[tile].around;
            let next = &mut self.next_cells[index * layers..][..layers];
            let change = stepper.step_tile(self.tiles.all_cells(), around, self.is_full, next);
            self.changes.push((tile, change));
        }
    }

    /// Wakes the tiles that have to be stepped because of those in `changes`, from index `first` on.
    #[inline]
    fn wake_touched_tiles(&mut self, first: usize) {
        for index in first..self.changes.len() {
            let (tile, change) = self.changes[index];
            let touches = change.touches | self.tiles[tile].note.touches;
            // Most touched tiles are awake already. Leaving them out at once saves a branch for each.
            for direction in ones((touches & !self.tiles.awake_around(tile)).into()) {
                let touched = self.tiles.tile_beside(tile, direction as usize);
                if self.is_within_reach_of_a_change(touched) {
                    self.tiles.wake(touched);
                }
            }
        }
    }

    #[inline]
    fn is_within_reach_of_a_change(&self, tile: TileNumber) -> bool {
        let mut reaches = 0;
        for (direction, near) in self.tiles[tile].around.into_iter().enumerate() {
            reaches |= self.tiles[near].note.reach >> way_back(direction);
        }
        reaches & 1 == 1
    }

    /// Gives each tile that changed its new cells, and wakes it.
    #[inline]
    fn store_changes(&mut self) {
        let layers = self.tiles.layers();
        self.work += self.changes.len() as u64;
        for (index, (tile, change)) in self.changes.drain(..).enumerate() {
            let TileChange { population, reach, touches } = change;
            let before =
                mem::replace(&mut self.tiles[tile].note, SmallNote { population, reach, touches });
            if reach == 0 {
                continue;
            }
            if before.population == 0 {
                forget_clear_areas(&mut self.ships, self.tiles[tile].place);
            }
            self.population =
                self.population - u64::from(before.population) + u64::from(population);
            let next = &self.next_cells[index * layers..][..layers];
            self.tiles.cells_mut(tile).copy_from_slice(next);
            self.tiles.wake(tile);
        }
    }

    /// Puts back the ships that are no longer alone, and moves the rest by one pass.
    fn advance_ships(&mut self) {
        for index in (0..self.ships.len()).rev() {
            if self.is_still_alone(index) {
                self.ships[index].advance();
            } else {
                let ship = self.ships.swap_remove(index);
                self.toggle(ship.cells(), ToggleWay::IntoTiles);
            }
        }
    }

    fn is_still_alone(&mut self, ship: usize) -> bool {
        if self.ships[ship].is_within_its_clear_area() {
            return true;
        }
        let surroundings = self.ships[ship].surroundings();
        if self.occupied_tiles_under(surroundings).next().is_none() {
            self.ships[ship].clear_area = Some(cells_of(places_under(surroundings)));
            return true;
        }
        self.is_clear(surroundings, MISSING)
    }

    /// Each tile in `changes` that holds a lone ship and nothing else. The ships are given as they
    /// were before the pass.
    fn find_ships(&self) -> Vec<(TileNumber, LoneShip)> {
        let mut found = Vec::new();
        if self.ships.len() >= MAX_SHIPS || !self.passes.is_multiple_of(PASSES_PER_SHIP_SEARCH) {
            return found;
        }
        let layers = self.tiles.layers();
        for (index, &(tile, change)) in self.changes.iter().enumerate() {
            let population = self.tiles[tile].note.population;
            // `&` makes this one branch, which is seldom taken.
            let may_be_a_ship = (change.reach != 0)
                & (change.population == population)
                & (population <= LoneShip::MAX_CELLS as u32);
            if !may_be_a_ship {
                continue;
            }
            let list_cells = |layers: &[TileLayer]| {
                let mut list = ShipCells::new();
                self.visit_tile(self.tiles[tile].place, layers, |at, cell| list.push((at, cell)));
                list
            };
            let before = list_cells(self.tiles.cells(tile));
            let after = list_cells(&self.next_cells[index * layers..][..layers]);
            let Some(ship) = LoneShip::of(&before, &after) else { continue };
            if self.is_clear(ship.surroundings(), tile) {
                found.push((tile, ship));
            }
        }
        found
    }

    /// Takes a ship that [`Self::find_ships`] gave out of its tile. It stays there if the pass has put
    /// cells in a neighbouring tile, or if it could meet a ship that is already out.
    fn take_out(&mut self, tile: TileNumber, mut ship: LoneShip) {
        let is_whole = self.is_clear(ship.surroundings(), tile);
        ship.advance();
        if is_whole && self.ships.iter().all(|other| ship.stays_clear_of(other)) {
            self.toggle(ship.cells(), ToggleWay::OutOfTiles);
            self.ships.push(ship);
        }
    }

    /// Whether a rectangle has no cells, apart from those of the tile `except`.
    fn is_clear(&self, rect: Rect, except: TileNumber) -> bool {
        self.occupied_tiles_under(rect).all(|tile| tile == except || !self.has_cells_in(tile, rect))
    }

    fn occupied_tiles_under(&self, rect: Rect) -> impl Iterator<Item = TileNumber> {
        let places = places_under(rect).intersection(self.tiles.hull());
        let tiles =
            places.into_iter().flat_map(Rect::points).filter_map(|place| self.tiles.find(place));
        tiles.filter(|&tile| self.tiles[tile].note.population > 0)
    }

    fn has_cells_in(&self, tile: TileNumber, rect: Rect) -> bool {
        let own_cells = cells_of(Rect::new(self.tiles[tile].place, 1, 1));
        let Some(part) = rect.intersection(own_cells) else { return false };
        let part = part.shifted(own_cells.corner().negated());
        let mut columns = 0;
        for layer in self.tiles.cells(tile) {
            for &word in &self.word_of_row[part.top as usize..part.bottom() as usize] {
                columns |= layer.0[word] >> TILE_DEPTH;
            }
        }
        columns & mask_of(&(part.left as usize..part.right() as usize)) != 0
    }

    pub fn population(&self) -> u64 {
        self.population
    }

    /// Whether the last pass changed nothing.
    pub fn is_at_rest(&self) -> bool {
        self.tiles.awake().is_empty() && self.ships.is_empty()
    }

    /// How many times a tile has been stepped since the pattern was loaded.
    pub fn work(&self) -> u64 {
        self.work
    }

    /// The tiles that it has in memory, including the one that stands for all missing tiles.
    pub fn tile_count(&self) -> usize {
        self.tiles.count() + 1
    }

    /// A quick lower bound on the longer side of the pattern's bounds.
    pub fn least_span(&self) -> i64 {
        let occupied = self.tiles.all().filter(|(tile, _)| tile.note.population > 0);
        let tile_places = occupied.map(|(tile, _)| tile.place);
        let ship_places = self.ships.iter().map(|ship| place_of(ship.bounds.corner()));
        let Some(places) = Rect::around(tile_places.chain(ship_places)) else { return 0 };
        // The tile at each end may have cells only at its inner edge.
        let inner_tiles = places.width.max(places.height) - 2;
        inner_tiles * TILE_SIDE as i64
    }

    /// Visits its cells, in no useful order.
    pub fn for_each_cell(&self, mut visit: impl FnMut(Point, Cell)) {
        for (tile, layers) in self.tiles.all() {
            if tile.note.population > 0 {
                self.visit_tile(tile.place, layers, &mut visit);
            }
        }
        self.ships.iter().flat_map(LoneShip::cells).for_each(|(at, cell)| visit(at, cell));
    }

    /// Visits a tile's cells in reading order.
    fn visit_tile(&self, place: Point, layers: &[TileLayer], mut visit: impl FnMut(Point, Cell)) {
        let corner = corner_of(place);
        let mut occupied_rows = 0;
        for layer in layers {
            for (y, &word) in self.word_of_row.iter().enumerate() {
                // `word` is always in range. The remainder only spares the loop a bounds check.
                occupied_rows |= u64::from(layer.0[word % layer.0.len()] != 0) << y;
            }
        }
        for y in ones(occupied_rows) {
            let words = || layers.iter().map(|layer| layer.0[self.word_of_row[y as usize]]);
            for bit in ones(words().fold(0, |any, word| any | word)) {
                let within = Point { x: bit - TILE_DEPTH as i64, y };
                visit(corner.plus(within), Cell::in_words(words(), bit));
            }
        }
    }
}

/// Must be called when the tile at a place may have gained its first cells.
fn forget_clear_areas(ships: &mut [LoneShip], place: Point) {
    for ship in ships {
        ship.clear_area.take_if(|area| area.contains(corner_of(place)));
    }
}

/// The place of the tile that has a cell.
fn place_of(at: Point) -> Point {
    let tiles = |cells: i64| (cells + OFFSET).div_euclid(TILE_SIDE as i64);
    Point { x: tiles(at.x), y: tiles(at.y) }
}

/// The places of the tiles that have any of some cells.
fn places_under(cells: Rect) -> Rect {
    let last = Point { x: cells.right() - 1, y: cells.bottom() - 1 };
    Rect::between(place_of(cells.corner()), place_of(last))
}

/// The top-left cell of the tile at a place.
fn corner_of(place: Point) -> Point {
    Point { x: place.x * TILE_SIDE as i64 - OFFSET, y: place.y * TILE_SIDE as i64 - OFFSET }
}

/// The cells of the tiles at a rectangle of places.
fn cells_of(places: Rect) -> Rect {
    let side = TILE_SIDE as i64;
    Rect::new(corner_of(places.corner()), places.width * side, places.height * side)
}
