//! The CPU engine as its callers see it: how one is made, and the engines' traits.

use std::mem;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use fearless_simd::{Level, dispatch};

use super::activity::{MAX_TILE_ROWS, all_bands, bands_of, runs};
use super::narrow::NarrowLayout;
use super::schedule::{Schedule, TileState};
use super::scratch::MAX_PASS_LENGTH;
use super::stepper::Stepper;
use super::tile::{CpuTile, TILE_WIDTH};
use super::tile_grid::TileGrid;
use super::totalistic::TotalisticStepper;
use super::vector;
use crate::Result;
use crate::engine::border::GridSides;
use crate::engine::reader::count_by_reading;
use crate::engine::slab_engine::SlabEngine;
use crate::engine::store::{self, Area, TexelStore};
use crate::engine::tiling::PASSES_AT_REST;
use crate::engine::{
    CellReader, Counting, Engine, GenerationCounts, GridSpec, Partition, SlabPart, WorldSpec,
};
use crate::grid::texel::{CELLS, Texel};
use crate::grid::{BigRect, Blocks, Cells, Rect, Size, Soup, Tally, Turnover, capacity};
use crate::rule::Rule;
use crate::util::memory;
use crate::util::threads::{self, prelude::*};

/// A world of up to this many cells is not worth sharing among threads.
const ONE_THREAD_AREA: u64 = 1 << 18;

/// A larger world is cut into at least this many tiles for each thread, so that all stay busy.
const TILES_PER_THREAD: u32 = 2;

/// The least height of a tile. A pass also steps a halo above and below, as deep as it is long.
const MIN_TILE_ROWS: u32 = 4 * MAX_PASS_LENGTH;

/// A grid, or one slab of a grid, in the host's memory.
pub struct CpuEngine {
    /// Its size is that of the engine's own rows, without any ghost rows.
    world: GridSpec,
    grid: TileGrid,
    schedule: Schedule,
    /// The last tally, until a cell may have changed.
    tally: Option<Tally>,
    /// Made when it is first needed: many worlds are only loaded and saved.
    stepper: OnceLock<Stepper>,
    /// Set if the world is narrow and its rule only counts neighbours. `advance` then uses this in
    /// place of passes.
    narrow: Option<(NarrowLayout, TotalisticStepper)>,
    /// The counts of the generations that have been stepped, until they are taken.
    counts: Vec<GenerationCounts>,
    /// The vector instructions that it uses.
    level: Level,
}

impl CpuEngine {
    /// An engine for a whole grid, on the best vector instructions that this processor has.
    pub fn new(world: GridSpec) -> Result<Self> {
        Self::slab(world, SlabPart::all_of(world.size))
    }

    /// An engine for one slab. The size of `world` is that of the slab's own rows.
    pub fn slab(world: GridSpec, part: SlabPart) -> Result<Self> {
        let stored = GridSpec { size: part.stored(world.size), ..world };
        Self::check_fit(stored, |size| size)?;
        Ok(Self::build(world, part, tile_rows_for(stored), Level::new()))
    }

    /// An engine with tiles of this many rows, up to 1024, on these instructions.
    pub fn shaped(world: GridSpec, tile_rows: u32, level: Level) -> Self {
        Self::build(world, SlabPart::all_of(world.size), tile_rows, level)
    }

    fn build(world: GridSpec, part: SlabPart, tile_rows: u32, level: Level) -> Self {
        let grid = TileGrid::new(world, part, tile_rows);
        let narrow = NarrowLayout::of(&grid)
            .and_then(|layout| Some((layout, TotalisticStepper::for_rule(world.rule)?)));
        let schedule = Schedule::new(&grid);
        Self {
            world,
            grid,
            schedule,
            counts: Vec::new(),
            tally: None,
            stepper: OnceLock::new(),
            narrow,
            level,
        }
    }

    /// The instructions and threads that an engine gets on this machine, in a few words.
    pub fn describe() -> String {
        let instructions = vector::describe(Level::new());
        let threads = threads::count();
        let plural = if threads == 1 { "" } else { "s" };
        format!("{instructions}, {threads} thread{plural}")
    }

    /// The bytes that a world needs, or an error if they are not available. `stored` adds any ghost
    /// rows to a size.
    pub fn check_fit(world: GridSpec, stored: impl Fn(Size) -> Size) -> Result<u64> {
        let needs = |size| Self::bytes_needed(stored(size), world.rule);
        if needs(world.size) > memory::ALWAYS_FREE {
            capacity::check(world.size, needs, memory::available(), "memory")?;
        }
        Ok(needs(world.size))
    }

    /// The memory that a world takes when no tile of it is empty.
    pub fn bytes_needed(size: Size, rule: Rule) -> u64 {
        let tiles_before_the_last = (size.width() - 1) / TILE_WIDTH;
        let last_width = size.width() - tiles_before_the_last * TILE_WIDTH;
        let line_bytes = u64::from(tiles_before_the_last) * CpuTile::line_bytes(TILE_WIDTH)
            + CpuTile::line_bytes(last_width);
        let lines = u64::from(size.height()) * rule.layers() as u64;
        // Each tile has a spare, for its next state.
        2 * line_bytes * lines
    }

    /// Each tile that may have cells, with the bands of it that may have them.
    fn occupied_bands(&self) -> impl Iterator<Item = (usize, u64)> {
        let bands = self.schedule.tiles.iter().map(|tile| tile.activity.occupied.anywhere);
        bands.enumerate().filter(|&(_, bands)| bands != 0)
    }

    /// Steps a narrow world, and returns the generations done. `None` for any other world.
    fn step_narrow(&mut self, generations: u64) -> Option<u64> {
        let (layout, stepper) = self.narrow.as_ref()?;
        let length = generations.min(NarrowLayout::MAX_GENERATIONS);
        let bands = all_bands(&self.grid, 0);
        let tile = &mut self.grid.tiles[0];
        let state = &mut self.schedule.tiles[0];
        dispatch!(self.level, simd => layout.run(simd, stepper, length, tile, &mut state.spare));
        mem::swap(tile, &mut state.spare);
        state.stepped = bands;
        self.schedule.mark(0, bands);
        self.tally = None;
        Some(length)
    }
}

/// The height of the tiles for a grid. Tall tiles waste least on their halos, so they are as tall
/// as leaves enough of them for the threads.
fn tile_rows_for(GridSpec { size, rule, .. }: GridSpec) -> u32 {
    let is_small = size.area() <= ONE_THREAD_AREA;
    let wanted_tiles = if is_small { 1 } else { TILES_PER_THREAD * threads::count() as u32 };
    let across = size.width().div_ceil(TILE_WIDTH);
    // With more than two layers, tiles are shorter in proportion.
    let tallest = MAX_TILE_ROWS / (rule.layers() as u32).div_ceil(2);
    let down = wanted_tiles.div_ceil(across).max(size.height().div_ceil(tallest));
    size.height().div_ceil(down).max(MIN_TILE_ROWS)
}

impl CellReader for CpuEngine {
    fn world(&self) -> WorldSpec {
        self.world.into()
    }

    fn read(&mut self, rect: Rect) -> Result<Cells> {
        store::read(self, self.world, rect)
    }

    fn tally(&mut self) -> Result<Tally> {
        let occupied = |tile: usize| {
            self.schedule.tiles.get(tile).map_or(0, |tile| tile.activity.occupied.anywhere)
        };
        let of_tile = |tile| {
            // A tile's last texel may end in the next tile.
            let bands = (occupied(tile) | occupied(tile + 1)) & all_bands(&self.grid, tile);
            dispatch!(self.level, _ => self.grid.tally(tile, bands, self.world.size))
        };
        if self.tally.is_none() {
            let tiles = (0..self.grid.tiles.len()).into_par_iter();
            self.tally = tiles.map(of_tile).reduce_with(Tally::plus);
        }
        Ok(self.tally.unwrap_or_default())
    }

    fn turnover(&mut self) -> Result<Turnover> {
        let of_tile = |(index, tile): (usize, &TileState)| {
            let before = &tile.spare;
            dispatch!(self.level, _ => self.grid.turnover(index, tile.stepped, before))
        };
        Ok(self.schedule.tiles.par_iter().enumerate().map(of_tile).sum())
    }

    fn population(&mut self) -> Result<u64> {
        let of_tile = |(tile, bands)| dispatch!(self.level, _ => self.grid.population(tile, bands));
        Ok(Vec::from_iter(self.occupied_bands()).into_par_iter().map(of_tile).sum())
    }

    fn bounds(&mut self) -> Result<Option<BigRect>> {
        let size = self.world.size;
        let of_tile =
            |(tile, bands)| dispatch!(self.level, _ => self.grid.bounds(tile, bands, size));
        let bounds = self.occupied_bands().filter_map(of_tile).reduce(|a, b| a.including(Some(b)));
        Ok(bounds.map(BigRect::from))
    }

    fn occupied_rects(&mut self) -> Result<Vec<Rect>> {
        Ok(store::own_rects(self.occupied_areas()?, self.world, self.part()))
    }

    fn count_blocks(&mut self, blocks: Blocks) -> Result<Vec<u64>> {
        let size = self.world.size;
        if !blocks.is_aligned(size) {
            return count_by_reading(self, blocks);
        }
        let mut counts = vec![0; blocks.count()];
        let rows = counts.par_chunks_mut(blocks.across as usize).enumerate();
        let rows_per_task = if size.area() <= ONE_THREAD_AREA { usize::MAX } else { 1 };
        rows.with_min_len(rows_per_task).for_each(|(row, counts)| {
            dispatch!(self.level, _ => self.grid.count_blocks(size, blocks, row as u32, counts))
        });
        Ok(counts)
    }

    fn partition(&self) -> Partition {
        let tile_corners = vec![[TILE_WIDTH, self.grid.tiling.height]];
        Partition { tile_corners, ..Partition::default() }
    }
}

impl Engine for CpuEngine {
    fn clear(&mut self) -> Result<()> {
        self.grid.tiles.iter_mut().for_each(CpuTile::release);
        let Schedule { skips, counting, .. } =
            mem::replace(&mut self.schedule, Schedule::new(&self.grid));
        self.schedule.skips = skips;
        if let Some(counting) = counting {
            self.schedule.start_counting(counting);
        }
        self.tally = None;
        Ok(())
    }

    fn fill_random(&mut self, soup: &Soup) -> Result<()> {
        self.tally = None;
        // The tiles are taken out, so that the threads can fill them while they read the grid.
        let mut tiles = mem::take(&mut self.grid.tiles);
        tiles.par_iter_mut().enumerate().for_each(|(index, tile)| {
            dispatch!(self.level, _ => self.grid.fill_random(index, soup, tile));
        });
        self.grid.tiles = tiles;
        self.schedule.mark_all(&self.grid);
        Ok(())
    }

    fn write(&mut self, cells: &Cells) -> Result<()> {
        store::write(self, self.world, cells)
    }

    fn prepare(&mut self, generations: u64) -> Result<()> {
        if generations == 0 || self.narrow.is_some() {
            return Ok(());
        }
        self.stepper.get_or_init(|| Stepper::new(self.world.rule, self.level));
        let tiles = self.schedule.tiles.iter_mut().zip(&self.grid.tiles);
        let with_no_spare =
            tiles.filter(|(state, tile)| tile.is_allocated() && !state.spare.is_allocated());
        Vec::from_iter(with_no_spare).into_par_iter().for_each(|(state, _)| state.spare.allocate());
        Ok(())
    }

    fn advance(&mut self, generations: u64, budget: Duration) -> Result<u64> {
        if generations == 0 {
            return Ok(0);
        }
        if let Some(done) = self.step_narrow(generations) {
            return Ok(done);
        }
        let length = self.schedule.length_for(generations);
        let is_at_rest = self.schedule.is_at_rest(length) && self.schedule.counting.is_none();
        self.work_on_pass(length, budget)?;
        if !self.has_finished_pass(length) {
            return Ok(0);
        }
        self.commit_pass();
        // In a world at rest, further passes would change nothing, so they are only counted.
        let passes =
            if is_at_rest { (generations / u64::from(length)).min(PASSES_AT_REST) } else { 1 };
        Ok(passes * u64::from(length))
    }

    fn stop_skipping(&mut self) {
        self.schedule.skips = false;
    }

    fn start_counting(&mut self, counting: Counting) -> Result<bool> {
        // Only a pass can count.
        self.narrow = None;
        self.schedule.start_counting(counting);
        Ok(true)
    }

    fn take_counts(&mut self) -> Result<Vec<GenerationCounts>> {
        Ok(mem::take(&mut self.counts))
    }
}

impl TexelStore for CpuEngine {
    fn part(&self) -> SlabPart {
        self.grid.part
    }

    fn load(&mut self, area: &Area) -> Result<Vec<Texel>> {
        let mut texels = vec![[0; 4]; area.texel_count(self.grid.layers)];
        for tile in self.grid.tiles_under(area) {
            if self.grid.tiles[tile].is_allocated() {
                dispatch!(self.level, _ => self.grid.load(tile, area, &mut texels));
            }
        }
        Ok(texels)
    }

    fn save(&mut self, area: &Area, texels: &[Texel]) -> Result<()> {
        for tile in self.grid.tiles_under(area) {
            let top = self.grid.tiling.rows(tile).start;
            let mut changed_bands = 0;
            let on_change = |y| changed_bands |= bands_of(y - top..y - top + 1);
            dispatch!(self.level, _ => self.grid.save(tile, area, texels, on_change));
            if changed_bands != 0 {
                self.schedule.mark(tile, changed_bands);
                self.tally = None;
            }
        }
        Ok(())
    }
}

impl SlabEngine for CpuEngine {
    fn occupied_areas(&mut self) -> Result<Vec<Area>> {
        let areas = self.occupied_bands().flat_map(|(tile, bands)| {
            let columns = self.grid.tiling.columns(tile);
            let rows = self.grid.tiling.rows(tile);
            runs(bands, rows.len()).map(move |run| Area {
                columns: columns.start / CELLS..columns.end.div_ceil(CELLS),
                rows: rows.start + run.start..rows.start + run.end,
            })
        });
        Ok(areas.collect())
    }

    fn set_sides(&mut self, sides: &Arc<GridSides>) {
        self.grid.sides = Some(sides.clone());
    }

    fn pass_length(&self) -> u32 {
        self.schedule.usual_length
    }

    fn work_on_pass(&mut self, length: u32, budget: Duration) -> Result<()> {
        let stepper = self.stepper.get_or_init(|| Stepper::new(self.world.rule, self.level));
        self.schedule.work(&self.grid, stepper, self.level, length, budget);
        Ok(())
    }

    fn has_finished_pass(&self, length: u32) -> bool {
        self.schedule.has_finished(length)
    }

    fn commit_pass(&mut self) {
        self.schedule.commit(&mut self.grid);
        self.counts.extend(self.schedule.last_counts());
        self.tally = None;
    }
}
