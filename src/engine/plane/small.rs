//! A small pattern on the plane, stepped on one thread with almost no cost for starting.
//!
//! A soup search runs millions of these. The cells are in a [`TileMap`] of 48x48 tiles, which are
//! stepped 8 generations at a time. No tile is freed until the next pattern is loaded. A small ship is
//! taken out of the tiles for as long as it is alone, which halves the work of a Life soup.

use bytemuck::Zeroable;
use rustc_hash::FxBuildHasher;

use super::leaf_stepper::LeafStepper;
use super::lone_ship::LoneShip;
use super::tile_map::{MISSING, TileMap, TileNumber};
use crate::engine::cpu::{TILE_DEPTH, TILE_SIDE, TileChange, TileLayer};
use crate::grid::{Cell, Point, Rect, ones};

/// (0, 0) is this many cells from the corner of its tile, which puts a 16x16 soup in the middle.
const OFFSET: i64 = 16;
/// The most ships that are kept out of the tiles. Each new one is checked against all the others.
const MAX_SHIPS: usize = 128;

/// What the small plane keeps for each tile.
#[derive(Clone, Copy, Default)]
struct SmallNote {
    population: u32,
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
            work: 0,
        }
    }

    /// Replaces all its cells. No cell may be given twice.
    pub fn load(&mut self, is_full: bool, cells: impl IntoIterator<Item = (Point, Cell)>) {
        self.is_full = is_full;
        self.work = 0;
        self.ships.clear();
        self.tiles.clear();
        self.toggle(cells, ToggleWay::IntoTiles);
        self.population = self.tiles.all().map(|(tile, _)| u64::from(tile.note.population)).sum();
    }

    /// Puts cells into the tiles where those are dead, or takes out cells that the tiles have. Every
    /// tile that could see the change is woken.
    fn toggle(&mut self, cells: impl IntoIterator<Item = (Point, Cell)>, way: ToggleWay) {
        let gain = match way {
            ToggleWay::IntoTiles => 1,
            ToggleWay::OutOfTiles => -1,
        };
        // Most cells are in the same tile as the cell before, so that tile is remembered, along with
        // the directions from it that have been woken.
        let mut tile = MISSING;
        let mut woken = 0;
        for (at, cell) in cells {
            let place = place_of(at);
            if tile == MISSING || self.tiles[tile].place != place {
                tile = self.tiles.find(place).unwrap_or_else(|| self.tiles.add(place));
                woken = 0;
            }
            let within = at.minus(corner_of(place));
            let row = within.y as usize;
            let bit = 1 << (TILE_DEPTH + within.x as usize);
            for (layer, words) in self.tiles.cells_mut(tile).iter_mut().enumerate() {
                if cell.in_layer(layer) {
                    words.0[self.word_of_row[row]] ^= bit;
                }
            }
            let population = &mut self.tiles[tile].note.population;
            *population = population.wrapping_add_signed(gain);

            let near_the_top = bit * u64::from(row < TILE_DEPTH);
            let near_the_bottom = bit * u64::from(row >= TILE_SIDE - TILE_DEPTH);
            let reach = TileChange::reach_of([near_the_top, bit, near_the_bottom]);
            self.tiles.wake_around(tile, reach & !woken);
            woken |= reach;
        }
    }

    /// Steps [`Self::PASS`] generations.
    pub fn pass(&mut self) {
        self.advance_ships();
        self.step_awake_tiles();
        // A ship is recognised by comparing a tile's old cells with its new ones, so this comes
        // before the old ones are overwritten.
        let new_ships = self.find_ships();
        self.store_changes();
        for (tile, ship) in new_ships {
            self.take_out(tile, ship);
        }
    }

    /// Fills `changes` and `next_cells`, and puts every tile to rest.
    #[inline]
    fn step_awake_tiles(&mut self) {
        let layers = self.tiles.layers();
        let awake = self.tiles.awake();
        if self.next_cells.len() < awake.len() * layers {
            self.next_cells.resize(awake.len() * layers, TileLayer::zeroed());
        }
        self.work += awake.len() as u64;
        let stepper = self.stepper.patches();
        for (&tile, next) in awake.iter().zip(self.next_cells.chunks_exact_mut(layers)) {
            let around = &self.tiles[tile].around;
            let change = stepper.step_tile(self.tiles.all_cells(), around, self.is_full, next);
            self.changes.push((tile, change));
        }
        self.tiles.rest_all();
    }

    /// Gives each tile that changed its new cells, and wakes the tiles that the change reaches.
    #[inline]
    fn store_changes(&mut self) {
        let layers = self.tiles.layers();
        for (index, (tile, change)) in self.changes.drain(..).enumerate() {
            if change.reach == 0 {
                continue;
            }
            let next = &self.next_cells[index * layers..][..layers];
            self.tiles.cells_mut(tile).copy_from_slice(next);
            let population = &mut self.tiles[tile].note.population;
            self.population -= u64::from(*population);
            self.population += u64::from(change.population);
            *population = change.population;
            self.tiles.wake_around(tile, change.reach);
        }
    }

    /// Puts back the ships that are no longer alone, and moves the rest by one pass.
    fn advance_ships(&mut self) {
        for index in (0..self.ships.len()).rev() {
            if self.is_clear(self.ships[index].surroundings(), MISSING) {
                self.ships[index].advance();
            } else {
                let ship = self.ships.swap_remove(index);
                self.toggle(ship.cells(), ToggleWay::IntoTiles);
            }
        }
    }

    /// Each tile in `changes` that holds a lone ship and nothing else. The ships are given as they
    /// were before the pass.
    fn find_ships(&self) -> Vec<(TileNumber, LoneShip)> {
        let mut found = Vec::new();
        if self.ships.len() >= MAX_SHIPS {
            return found;
        }
        let layers = self.tiles.layers();
        for (index, &(tile, change)) in self.changes.iter().enumerate() {
            let population = self.tiles[tile].note.population;
            // `&` makes this one branch, which is seldom taken.
            let may_be_a_ship = (change.reach != 0)
                & (change.population == population)
                & (population <= LoneShip::MAX_CELLS);
            if !may_be_a_ship {
                continue;
            }
            let list_cells = |layers: &[TileLayer]| {
                let mut list = Vec::with_capacity(population as usize);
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

    /// Whether every tile that meets a rectangle of cells is empty, apart from the tile `except`.
    fn is_clear(&self, rect: Rect, except: TileNumber) -> bool {
        let Some(rect) = rect.intersection(cells_of(self.tiles.hull())) else { return true };
        let first = place_of(rect.corner());
        let last = place_of(Point { x: rect.right() - 1, y: rect.bottom() - 1 });
        let is_clear = |place| {
            let tile = self.tiles.find(place);
            tile.is_none_or(|tile| tile == except || self.tiles[tile].note.population == 0)
        };
        (first.y..last.y + 1).all(|y| (first.x..last.x + 1).all(|x| is_clear(Point { x, y })))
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

/// The place of the tile that has a cell.
fn place_of(at: Point) -> Point {
    let tiles = |cells: i64| (cells + OFFSET).div_euclid(TILE_SIDE as i64);
    Point { x: tiles(at.x), y: tiles(at.y) }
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
