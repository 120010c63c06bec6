//! Decides what each of the CPU engine's passes steps, does that a time slice at a time, and then
//! puts the results in place.
//!
//! A pass first chooses the bands that it must step. [`Schedule::work`] then steps those into each
//! tile's spare, over as many calls as it takes, while the grid still shows the earlier generation.
//! [`Schedule::commit`] swaps them in. `engine::tiling` explains which cells may be skipped.

use std::mem;
use std::time::Duration;

use fearless_simd::Level;

use super::activity::{BandMarks, TileActivity, all_bands, bands_near, bands_of, runs};
use super::pass::PassContext;
use super::pass_counts::{PassCounts, TileCounts};
use super::scratch::MAX_PASS_LENGTH;
use super::stepper::Stepper;
use super::tile::CpuTile;
use super::tile_grid::TileGrid;
use crate::engine::tiling::Wake;
use crate::engine::{Counting, GenerationCounts};
use crate::rule::Method;
use crate::util::threads::prelude::*;
use crate::util::time::Instant;

/// Still lifes, blinkers and pulsars all repeat after this many generations. So a pass whose length
/// is a multiple of it leaves most ash as it was, and the next pass can skip that.
const ASH_PERIOD: u32 = 6;

/// The length of the usual pass under a circuit: the longest that can skip ash.
const CIRCUIT_PASS_LENGTH: u32 = MAX_PASS_LENGTH / ASH_PERIOD * ASH_PERIOD;

/// The fewest tiles whose bands are worth a task of their own when they are swapped in.
const SWAPS_PER_TASK: usize = 4;

/// What the schedule keeps for a tile.
pub struct TileState {
    pub activity: TileActivity,
    /// The buffer for the tile's next state. After a pass, the stepped bands hold their previous
    /// state.
    pub spare: CpuTile,
    /// The bands that the latest pass steps. A commit sets it to 0 if none of them has changed.
    pub stepped: u64,
    /// What that pass has found in those bands; `None` until it has stepped them.
    found: Option<TileActivity>,
    /// It is `Some` while the generations are counted.
    counts: Option<TileCounts>,
}

impl TileState {
    /// Whether the pass that is under way has yet to step this tile.
    fn is_due(&self) -> bool {
        self.stepped != 0 && self.found.is_none()
    }
}

pub struct Schedule {
    /// One for each of the grid's tiles.
    pub tiles: Vec<TileState>,
    /// The generations in the usual pass.
    pub usual_length: u32,
    /// The generations in the longest pass.
    longest_length: u32,
    /// What is counted in each generation, if anything is.
    pub counting: Option<Counting>,
    /// Whether bands that cannot change are skipped.
    pub skips: bool,
    /// The generations over which [`TileActivity::changed`] records changes. `None` before any
    /// pass.
    period: Option<u32>,
    /// The length of the last pass that was committed, or 0.
    last_length: u32,
    /// Whether the last pass that looked for changes found one near every band.
    is_all_busy: bool,
    /// The length of the pass that is under way, if there is one.
    current_length: Option<u32>,
}

impl Schedule {
    /// A schedule that skips, for a grid that is empty.
    pub fn new(grid: &TileGrid) -> Self {
        let new_state = |tile: &CpuTile| TileState {
            activity: TileActivity::default(),
            spare: tile.clone(),
            stepped: 0,
            found: None,
            counts: None,
        };
        let (usual_length, longest_length) = match grid.world.rule.method() {
            Method::Range(_) => (1, 1),
            // Lookups take far longer than copying, so a deep halo would be wasted.
            Method::Lookup(_) => (ASH_PERIOD, ASH_PERIOD),
            Method::Circuit => (CIRCUIT_PASS_LENGTH, MAX_PASS_LENGTH),
        };
        let border_depth = grid.world.border_depth().unwrap_or(u32::MAX);
        Self {
            tiles: grid.tiles.iter().map(new_state).collect(),
            usual_length: usual_length.min(border_depth),
            longest_length: longest_length.min(border_depth),
            counting: None,
            skips: true,
            period: None,
            last_length: 0,
            is_all_busy: true,
            current_length: None,
        }
    }

    /// Records that some bands of a tile were changed from outside. That abandons any pass that is
    /// under way.
    pub fn mark(&mut self, tile: usize, bands: u64) {
        let TileActivity { occupied, changed } = &mut self.tiles[tile].activity;
        occupied.add(BandMarks::across(bands));
        changed.add(BandMarks::across(bands));
        self.current_length = None;
    }

    /// Has every later pass count its generations.
    pub fn start_counting(&mut self, counting: Counting) {
        self.counting = Some(counting);
        self.tiles.iter_mut().for_each(|tile| tile.counts = Some(TileCounts::new(counting)));
        // A band can be skipped only once it has been counted.
        self.period = None;
        self.current_length = None;
    }

    /// The counts of each generation of the last pass that was committed, if they were counted.
    pub fn last_counts(&self) -> impl Iterator<Item = GenerationCounts> + use<> {
        let mut total = PassCounts::default();
        let length = if self.counting.is_some() { self.last_length } else { 0 };
        self.tiles
            .iter()
            .flat_map(|tile| &tile.counts)
            .for_each(|counts| counts.add_to(&mut total));
        total.into_iter().take(length as usize)
    }

    /// Records that every cell was replaced.
    pub fn mark_all(&mut self, grid: &TileGrid) {
        (0..self.tiles.len()).for_each(|tile| self.mark(tile, all_bands(grid, tile)));
        self.is_all_busy = true;
    }

    /// The length of the next pass towards `generations`. While there is nothing to skip, the
    /// longest possible pass is used in place of the usual one, if that saves a pass.
    pub fn length_for(&self, generations: u64) -> u32 {
        let passes_of = |length: u32| generations.div_ceil(length.into());
        let saves_a_pass = passes_of(self.longest_length) < passes_of(self.usual_length);
        let longest =
            if self.is_all_busy && saves_a_pass { self.longest_length } else { self.usual_length };
        generations.min(longest.into()) as u32
    }

    /// Whether a pass of this length is sure to change nothing.
    pub fn is_at_rest(&self, length: u32) -> bool {
        self.skips
            && self.period == Some(length)
            && self.tiles.iter().all(|tile| tile.activity.changed.anywhere == 0)
    }

    /// For each tile, the bands that a pass of this length must step.
    fn woken_bands(&self, grid: &TileGrid, wake: Wake, length: u32) -> Vec<u64> {
        let reach = length * grid.world.rule.range();
        let activities = self.tiles.iter().map(|tile| tile.activity);
        match wake {
            Wake::NearChanges => bands_near(grid, activities.map(|tile| tile.changed), reach),
            Wake::NearCells => bands_near(grid, activities.map(|tile| tile.occupied), reach),
            Wake::Everywhere => (0..self.tiles.len()).map(|tile| all_bands(grid, tile)).collect(),
        }
    }

    /// Steps the tiles of a pass until the budget is spent, and at least one tile. It goes on with
    /// the pass that is under way if that has the same length, and otherwise begins a new one.
    pub fn work(
        &mut self,
        grid: &TileGrid,
        stepper: &Stepper,
        level: Level,
        length: u32,
        budget: Duration,
    ) {
        let start = Instant::now();
        if self.current_length != Some(length) {
            self.begin_pass(grid, length);
        }
        let due: Vec<_> =
            self.tiles.iter_mut().enumerate().filter(|(_, tile)| tile.is_due()).collect();
        let context = PassContext { grid, stepper, level, length };
        due.into_par_iter().enumerate().with_max_len(1).for_each(|(turn, (index, tile))| {
            if turn == 0 || start.elapsed() < budget {
                tile.found =
                    Some(context.step(index, tile.stepped, &mut tile.spare, tile.counts.as_mut()));
            }
        });
    }

    /// Whether a pass of this length is under way, and has stepped all its tiles.
    pub fn has_finished(&self, length: u32) -> bool {
        self.current_length == Some(length) && !self.tiles.iter().any(TileState::is_due)
    }

    /// Chooses the bands that a new pass steps.
    fn begin_pass(&mut self, grid: &TileGrid, length: u32) {
        // A pass that was abandoned has spoilt the counts of some bands.
        let are_counts_valid =
            self.counting.is_none() || self.tiles.iter().all(|tile| tile.found.is_none());
        self.current_length = Some(length);
        let knows_changes = self.period == Some(length) && are_counts_valid;
        let wake = if self.skips { Wake::of(grid.world, knows_changes) } else { Wake::Everywhere };
        let woken = self.woken_bands(grid, wake, length);
        if wake == Wake::NearChanges {
            self.is_all_busy = woken == self.woken_bands(grid, Wake::Everywhere, length);
        }
        for (tile, bands) in self.tiles.iter_mut().zip(woken) {
            tile.stepped = bands;
            tile.found = None;
            if let Some(counts) = tile.counts.as_mut().filter(|_| wake != Wake::NearChanges) {
                counts.counted_bands = 0;
            }
        }
    }

    /// Puts a finished pass's rows in place, and records what it found.
    pub fn commit(&mut self, grid: &mut TileGrid) {
        let length = self.current_length.take().expect("a pass has finished");
        // A single short pass between long ones keeps the long ones' period: cells that repeated
        // with that period still do, unless a change could reach them during the short pass.
        // But their counts would then be for other phases.
        let keeps_period = self.period.is_some_and(|period| period != length)
            && length < self.usual_length
            && length != self.last_length
            && self.counting.is_none();
        let reached = keeps_period.then(|| self.woken_bands(grid, Wake::NearChanges, length));
        for (index, tile) in self.tiles.iter_mut().enumerate() {
            let found = tile.found.take().unwrap_or_default();
            tile.activity.occupied.replace(tile.stepped, found.occupied);
            tile.activity.changed = match &reached {
                Some(bands) => BandMarks::across(bands[index]),
                None => found.changed,
            };
            // A tile that is as it was has nothing to swap in, and no births or deaths to count.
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
        let mut partial_swaps = Vec::new();
        for (index, (tile, state)) in grid.tiles.iter_mut().zip(&mut self.tiles).enumerate() {
            if state.stepped == 0 {
                if state.activity.occupied.anywhere == 0 {
                    tile.release();
                    state.spare.release();
                }
                continue;
            }
            let height = grid.tiling.rows(index).len();
            let skipped = bands_of(0..height as u32) & !state.stepped;
            tile.allocate();
            // If most bands were stepped, it is quicker to swap the two buffers whole, and then
            // swap the skipped bands back.
            let bands = if skipped.count_ones() < state.stepped.count_ones() {
                mem::swap(tile, &mut state.spare);
                skipped
            } else {
                state.stepped
            };
            if bands != 0 {
                partial_swaps.push((tile, &mut state.spare, bands, height));
            }
        }
        let layers = grid.layers;
        let swaps = partial_swaps.into_par_iter().with_min_len(SWAPS_PER_TASK);
        swaps.for_each(|(tile, spare, bands, height)| {
            for rows in runs(bands, height) {
                tile.swap_lines(spare, rows.start as usize * layers..rows.end as usize * layers);
            }
        });
    }
}
