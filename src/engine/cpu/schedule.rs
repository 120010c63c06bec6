//! Decides what each of the CPU engine's passes steps, does that a time slice at a time, and then
//! puts the results in place.

use std::mem;
use std::time::Duration;

use fearless_simd::Level;

use super::activity::{Activity, Marks, bands_of, near, runs};
use super::pass::PassContext;
use super::scratch::DEPTH;
use super::stepper::Stepper;
use super::tile::Tile;
use super::tile_grid::TileGrid;
use crate::engine::tiling::Wake;
use crate::rule::Method;
use crate::util::threads::prelude::*;
use crate::util::time::Instant;

/// The generations in the usual pass: the most that are a multiple of 6.
const PASS: u32 = DEPTH / 6 * 6;

/// What the schedule keeps for a tile.
pub struct TileState {
    pub activity: Activity,
    /// The buffer for its next state. After a pass, the stepped bands hold their previous state.
    pub spare: Tile,
    /// The bands that the latest pass steps.
    pub stepped: u64,
    /// What that pass has found in them; `None` until it has stepped them.
    found: Option<Activity>,
}

impl TileState {
    fn is_due(&self) -> bool {
        self.stepped != 0 && self.found.is_none()
    }
}

pub struct Schedule {
    pub tiles: Vec<TileState>,
    /// The generations in the usual pass.
    pub usual_length: u32,
    /// Whether rows that cannot change are skipped.
    pub skips: bool,
    /// The generations over which [`Activity::changed`] records changes.
    period: Option<u32>,
    /// The length of the last pass that was committed.
    last_length: u32,
    /// Whether the last pass that looked for changes found one near every band.
    is_all_busy: bool,
    /// The length of the pass that is under way.
    length: Option<u32>,
}

impl Schedule {
    pub fn new(grid: &TileGrid, skips: bool) -> Self {
        let state = |tile: &Tile| TileState {
            activity: Activity::default(),
            spare: tile.clone(),
            stepped: 0,
            found: None,
        };
        let tiles = grid.tiles.iter().map(state).collect();
        let usual_length = match grid.world.rule.method() {
            _ if grid.world.edges.is_twisted() => 1,
            Method::Range(_) => 1,
            // Lookups take far longer than copying, so a deep halo would be wasted.
            Method::Lookup(_) => 6,
            Method::Circuit => PASS,
        };
        Self {
            tiles,
            usual_length,
            skips,
            period: None,
            last_length: 0,
            is_all_busy: true,
            length: None,
        }
    }

    /// Records that some bands of a tile were changed from outside.
    pub fn mark(&mut self, tile: usize, bands: u64) {
        let Activity { occupied, changed } = &mut self.tiles[tile].activity;
        occupied.add(Marks::across(bands));
        changed.add(Marks::across(bands));
        self.length = None;
    }

    /// Records that every cell was replaced.
    pub fn mark_all(&mut self, grid: &TileGrid) {
        (0..self.tiles.len()).for_each(|tile| self.mark(tile, all_bands(grid, tile)));
        self.is_all_busy = true;
    }

    /// The length of the next pass towards `generations`. While there is nothing to skip, the
    /// deepest pass is used if that saves a pass.
    pub fn length_for(&self, generations: u64) -> u32 {
        let saves_a_pass = generations.div_ceil(DEPTH.into()) < generations.div_ceil(PASS.into());
        let is_deep = self.usual_length == PASS && self.is_all_busy && saves_a_pass;
        let longest = if is_deep { DEPTH } else { self.usual_length };
        generations.min(longest.into()) as u32
    }

    /// Whether a pass of this length is sure to change nothing.
    pub fn is_at_rest(&self, length: u32) -> bool {
        self.skips
            && self.period == Some(length)
            && self.tiles.iter().all(|tile| tile.activity.changed.anywhere == 0)
    }

    /// For each tile, the bands that a pass of this length must step.
    fn near(&self, grid: &TileGrid, wake: Wake, length: u32) -> Vec<u64> {
        let reach = length * grid.world.rule.range();
        let activities = self.tiles.iter().map(|tile| tile.activity);
        match wake {
            Wake::NearChanges => near(grid, activities.map(|tile| tile.changed), reach),
            Wake::NearCells => near(grid, activities.map(|tile| tile.occupied), reach),
            Wake::Everywhere => (0..self.tiles.len()).map(|tile| all_bands(grid, tile)).collect(),
        }
    }

    /// Steps the tiles of a pass until the budget is spent, and at least one.
    pub fn work(
        &mut self,
        grid: &TileGrid,
        stepper: &Stepper,
        level: Level,
        length: u32,
        budget: Duration,
    ) {
        let start = Instant::now();
        if self.length.replace(length) != Some(length) {
            self.choose_bands(grid, length);
        }
        let due: Vec<_> =
            self.tiles.iter_mut().enumerate().filter(|(_, tile)| tile.is_due()).collect();
        let context = PassContext { grid, stepper, level, length };
        due.into_par_iter().enumerate().with_max_len(1).for_each(|(turn, (index, tile))| {
            if turn == 0 || start.elapsed() < budget {
                tile.found = Some(context.step(index, tile.stepped, &mut tile.spare));
            }
        });
    }

    pub fn has_finished(&self, length: u32) -> bool {
        self.length == Some(length) && !self.tiles.iter().any(TileState::is_due)
    }

    /// Chooses the bands that a pass steps.
    fn choose_bands(&mut self, grid: &TileGrid, length: u32) {
        let wake = if self.skips {
            Wake::of(grid.world, self.period == Some(length))
        } else {
            Wake::Everywhere
        };
        let woken = self.near(grid, wake, length);
        if wake == Wake::NearChanges {
            self.is_all_busy = woken == self.near(grid, Wake::Everywhere, length);
        }
        for (tile, bands) in self.tiles.iter_mut().zip(woken) {
            tile.stepped = bands;
            tile.found = None;
        }
    }

    /// Puts a finished pass's rows in place.
    pub fn commit(&mut self, grid: &mut TileGrid) {
        let length = self.length.take().expect("a pass has finished");
        // A short pass between long ones keeps the long ones' period: cells that repeated with that
        // period still do, unless a change could reach them during the short pass.
        let keeps_period = self.period.is_some_and(|period| period != length)
            && length < self.usual_length
            && length != self.last_length;
        let reached = keeps_period.then(|| self.near(grid, Wake::NearChanges, length));
        for (index, tile) in self.tiles.iter_mut().enumerate() {
            let found = tile.found.unwrap_or_default();
            tile.activity.occupied.replace(tile.stepped, found.occupied);
            tile.activity.changed =
                reached.as_ref().map_or(found.changed, |bands| Marks::across(bands[index]));
            // Births and deaths are counted only where there are any.
            if found.changed.anywhere == 0 {
                tile.stepped = 0;
            }
        }
        if !keeps_period {
            self.period = Some(length);
        }
        self.last_length = length;
        self.swap_in_stepped_bands(grid);
    }

    /// Exchanges each tile's stepped bands with its spare's, and frees the tiles that are empty.
    fn swap_in_stepped_bands(&mut self, grid: &mut TileGrid) {
        let (tiling, layers) = (grid.tiling, grid.layers);
        let pairs = grid.tiles.iter_mut().zip(&mut self.tiles).enumerate();
        let mut partial_swaps = Vec::new();
        for (index, (tile, state)) in pairs {
            if state.stepped == 0 {
                if state.activity.occupied.anywhere == 0 {
                    tile.release();
                    state.spare.release();
                }
                continue;
            }
            // Swap whichever bands are fewer: those that were stepped, or the others.
            let height = tiling.extent(index).1.len();
            let mut moved = state.stepped;
            let others = bands_of(0..height as u32) & !state.stepped;
            tile.allocate();
            if others.count_ones() < moved.count_ones() {
                mem::swap(tile, &mut state.spare);
                moved = others;
            }
            if moved != 0 {
                partial_swaps.push((tile, &mut state.spare, moved, height));
            }
        }
        partial_swaps.into_par_iter().with_min_len(4).for_each(|(tile, spare, bands, height)| {
            for rows in runs(bands, height) {
                tile.swap_lines(spare, rows.start as usize * layers..rows.end as usize * layers);
            }
        });
    }
}

pub fn all_bands(grid: &TileGrid, tile: usize) -> u64 {
    bands_of(0..grid.tiling.extent(tile).1.len() as u32)
}
