//! The CPU engine: bit-packed tiles, stepped many generations at a time in the cache, on all cores.
//!
//! | job | modules |
//! |---|---|
//! | hold the cells; read `tile` first, for the layout | `tile`, `tile_grid`, `counting` |
//! | decide which rows a pass steps | `activity`, `schedule` |
//! | take a tile through a pass | `pass`, `scratch`; `narrow` for a small world |
//! | step some rows by one generation | `stepper`, which picks `totalistic`, `jit`, `program`, `lookup` or `range` |
//! | step 64x64 cells, for the plane's engines | `patch`, `patch_lookup`, `block_cache`, `small_tile` |

mod activity;
mod block_cache;
mod counting;
mod devices;
mod jit;
mod lookup;
mod narrow;
mod pass;
mod patch;
mod patch_lookup;
mod program;
mod range;
mod schedule;
mod scratch;
mod small_tile;
mod stepper;
mod tile;
mod tile_grid;
mod totalistic;
mod vector;

use std::mem;
use std::sync::OnceLock;
use std::time::Duration;

use fearless_simd::{Level, dispatch};

use super::reader::count_by_reading;
use super::ring::Ring;
use super::slab_engine::SlabEngine;
use super::store::{self, Area, TexelStore};
use super::tiling::PASSES_AT_REST;
use super::{CellReader, Engine, GridSpec, Part, Partition, WorldSpec};
use crate::Result;
use crate::grid::capacity;
use crate::grid::texel::{CELLS, Texel};
use crate::grid::{BigRect, Blocks, Cells, Rect, Size, Soup, Tally, Turnover};
use crate::rule::Rule;
use crate::util::memory;
use crate::util::threads::{self, prelude::*};
use activity::{MAX_TILE_ROWS, bands_of, runs};
pub use devices::Cpu;
use narrow::Narrow;
pub use patch::{PATCH_DEPTH, PatchLayer, PatchStepper};
use schedule::{Schedule, TileState, all_bands};
use scratch::DEPTH;
pub use small_tile::{TILE_DEPTH, TILE_SIDE, TileChange, TileLayer};
use stepper::{Stepper, kernel_for};
pub use tile::TILE_WIDTH;
use tile::Tile;
use tile_grid::TileGrid;
use totalistic::Kernel;
pub use vector::levels;

/// A world of up to this many cells is not worth sharing among threads.
const SMALL: u64 = 1 << 18;

/// A world in the host's memory.
pub struct CpuEngine {
    world: GridSpec,
    grid: TileGrid,
    schedule: Schedule,
    /// Cached until a cell may have changed.
    tally: Option<Tally>,
    /// Made when it is first needed: many worlds are only loaded and saved.
    stepper: OnceLock<Stepper>,
    /// Set if the world is narrow, and the rule allows it.
    narrow: Option<(Narrow, Kernel)>,
    /// For a whole world with twisted edges, the cells that its ring shows.
    ring_sources: Vec<[u32; 2]>,
    level: Level,
}

impl CpuEngine {
    /// An engine on the best vector instructions that this processor has.
    pub fn new(world: GridSpec) -> Result<Self> {
        Self::slab(world, Part::all_of(world.size))
    }

    pub fn slab(world: GridSpec, part: Part) -> Result<Self> {
        let size = part.stored(world.size);
        Self::check_fit(GridSpec { size, ..world }, |size| size)?;
        // Tall tiles waste least on their halos, but every core should have a few.
        let wanted = if size.area() <= SMALL { 1 } else { 2 * threads::count() as u32 };
        let tallest = MAX_TILE_ROWS / (world.rule.layers() as u32).div_ceil(2);
        let down =
            wanted.div_ceil(size.width().div_ceil(TILE_WIDTH)).max(size.height().div_ceil(tallest));
        Ok(Self::build(world, part, size.height().div_ceil(down).max(4 * DEPTH), Level::new()))
    }

    /// An engine with tiles of this many rows, up to 1024, on these instructions.
    pub fn shaped(world: GridSpec, tile_rows: u32, level: Level) -> Self {
        Self::build(world, Part::all_of(world.size), tile_rows, level)
    }

    fn build(world: GridSpec, part: Part, tile_rows: u32, level: Level) -> Self {
        let grid = TileGrid::new(world, part, tile_rows);
        let narrow = Narrow::of(&grid).and_then(|narrow| Some((narrow, kernel_for(world.rule)?)));
        let schedule = Schedule::new(&grid, true);
        let fills_ring = world.edges.is_twisted() && part.whole == world.size;
        let ring_sources = if fills_ring { Ring::sources(world.topology()) } else { Vec::new() };
        Self {
            world,
            grid,
            schedule,
            ring_sources,
            tally: None,
            stepper: OnceLock::new(),
            narrow,
            level,
        }
    }

    /// The instructions and threads that an engine gets here.
    pub fn describe() -> String {
        let threads = threads::count();
        format!(
            "{}, {threads} thread{}",
            vector::describe(Level::new()),
            if threads == 1 { "" } else { "s" }
        )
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
        let whole_tiles = (size.width() - 1) / TILE_WIDTH;
        let line = u64::from(whole_tiles) * Tile::line_bytes(TILE_WIDTH)
            + Tile::line_bytes(size.width() - whole_tiles * TILE_WIDTH);
        2 * line * u64::from(size.height()) * rule.layers() as u64
    }

    /// Each tile that may have cells, with the bands that may.
    fn occupied_bands(&self) -> impl Iterator<Item = (usize, u64)> {
        let bands = self.schedule.tiles.iter().map(|tile| tile.activity.occupied.anywhere);
        bands.enumerate().filter(|&(_, bands)| bands != 0)
    }

    /// Steps a narrow world, and returns the generations done. `None` for any other world.
    fn step_narrow(&mut self, generations: u64) -> Option<u64> {
        let (narrow, kernel) = self.narrow.as_ref()?;
        let length = generations.min(Narrow::SLICE);
        let bands = all_bands(&self.grid, 0);
        let tile = &mut self.grid.tiles[0];
        let state = &mut self.schedule.tiles[0];
        dispatch!(self.level, simd => narrow.run(simd, kernel, length, tile, &mut state.spare));
        mem::swap(tile, &mut state.spare);
        state.stepped = bands;
        self.schedule.mark(0, bands);
        self.tally = None;
        Some(length)
    }
}

impl CellReader for CpuEngine {
    fn world(&self) -> WorldSpec {
        self.world.into()
    }

    fn read(&mut self, rect: Rect) -> Result<Cells> {
        store::read(self, self.world, rect)
    }

    fn tally(&mut self) -> Result<Tally> {
        let bands = |tile: usize| {
            self.schedule.tiles.get(tile).map_or(0, |tile| tile.activity.occupied.anywhere)
        };
        let of_tile = |tile| {
            // A tile's last texel may end in the next tile.
            let bands = (bands(tile) | bands(tile + 1)) & all_bands(&self.grid, tile);
            dispatch!(self.level, _ => self.grid.tally(tile, bands, self.world.size))
        };
        let tiles = (0..self.grid.tiles.len()).into_par_iter();
        self.tally = self.tally.or_else(|| tiles.map(of_tile).reduce_with(Tally::plus));
        Ok(self.tally.unwrap_or_default())
    }

    fn population(&mut self) -> Result<u64> {
        let tiles = Vec::from_iter(self.occupied_bands()).into_par_iter();
        Ok(tiles
            .map(|(tile, bands)| dispatch!(self.level, _ => self.grid.population(tile, bands)))
            .sum())
    }

    fn bounds(&mut self) -> Result<Option<BigRect>> {
        let size = self.world.size;
        let of_tile =
            |(tile, bands)| dispatch!(self.level, _ => self.grid.bounds(tile, bands, size));
        let bounds = self.occupied_bands().filter_map(of_tile).reduce(|a, b| a.including(Some(b)));
        Ok(bounds.map(BigRect::from))
    }

    fn turnover(&mut self) -> Result<Turnover> {
        let of_tile = |(index, tile): (usize, &TileState)| {
            let before = &tile.spare;
            dispatch!(self.level, _ => self.grid.turnover(index, tile.stepped, before))
        };
        Ok(self.schedule.tiles.par_iter().enumerate().map(of_tile).sum())
    }

    fn count_blocks(&mut self, blocks: Blocks) -> Result<Vec<u64>> {
        let size = self.world.size;
        if !blocks.is_aligned(size) {
            return count_by_reading(self, blocks);
        }
        let mut counts = vec![0; blocks.count()];
        let rows = counts.par_chunks_mut(blocks.across as usize).enumerate();
        let at_a_time = if size.area() <= SMALL { usize::MAX } else { 1 };
        rows.with_min_len(at_a_time).for_each(|(row, counts)| {
            dispatch!(self.level, _ => self.grid.count_blocks(size, blocks, row as u32, counts))
        });
        Ok(counts)
    }

    fn occupied_rects(&mut self) -> Result<Vec<Rect>> {
        Ok(store::own_rects(self.occupied_areas()?, self.world, self.part()))
    }

    fn partition(&self) -> Partition {
        let tile_corners = vec![[TILE_WIDTH, self.grid.tiling.height]];
        Partition { tile_corners, ..Partition::default() }
    }
}

impl Engine for CpuEngine {
    fn clear(&mut self) -> Result<()> {
        self.grid.tiles.iter_mut().for_each(Tile::release);
        self.schedule = Schedule::new(&self.grid, self.schedule.skips);
        self.tally = None;
        Ok(())
    }

    fn fill_random(&mut self, soup: &Soup) -> Result<()> {
        self.tally = None;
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
        if generations > 0 && self.narrow.is_none() {
            self.stepper.get_or_init(|| Stepper::new(self.world.rule, self.level));
            let tiles = self.schedule.tiles.iter_mut().zip(&self.grid.tiles);
            let lacking =
                tiles.filter(|(state, tile)| tile.is_allocated() && !state.spare.is_allocated());
            Vec::from_iter(lacking).into_par_iter().for_each(|(state, _)| state.spare.allocate());
        }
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
        let is_at_rest = self.schedule.is_at_rest(length);
        self.work_on_pass(length, budget)?;
        if !self.has_finished_pass(length) {
            return Ok(0);
        }
        self.commit_pass();
        let passes =
            if is_at_rest { (generations / u64::from(length)).min(PASSES_AT_REST) } else { 1 };
        Ok(passes * u64::from(length))
    }

    fn stop_skipping(&mut self) {
        self.schedule.skips = false;
    }
}

impl TexelStore for CpuEngine {
    fn part(&self) -> Part {
        self.grid.part
    }

    fn load(&mut self, area: &Area) -> Result<Vec<Texel>> {
        let mut texels = vec![[0; 4]; self.grid.layers * area.rows.len() * area.columns.len()];
        for tile in self.grid.tiles_under(area).filter(|&tile| self.grid.tiles[tile].is_allocated())
        {
            dispatch!(self.level, _ => self.grid.load(tile, area, &mut texels));
        }
        Ok(texels)
    }

    fn save(&mut self, area: &Area, texels: &[Texel]) -> Result<()> {
        for tile in self.grid.tiles_under(area) {
            let top = self.grid.tiling.extent(tile).1.start;
            let mut bands = 0;
            let changed = |y| bands |= bands_of(y - top..y - top + 1);
            dispatch!(self.level, _ => self.grid.save(tile, area, texels, changed));
            if bands != 0 {
                self.schedule.mark(tile, bands);
                self.tally = None;
            }
        }
        Ok(())
    }
}

impl SlabEngine for CpuEngine {
    fn occupied_areas(&mut self) -> Result<Vec<Area>> {
        let areas = self.occupied_bands().flat_map(|(tile, bands)| {
            let (columns, rows) = self.grid.tiling.extent(tile);
            runs(bands, rows.len()).map(move |run| Area {
                columns: columns.start / CELLS..columns.end.div_ceil(CELLS),
                rows: rows.start + run.start..rows.start + run.end,
            })
        });
        Ok(areas.collect())
    }

    fn set_ring(&mut self, ring: &Ring) {
        self.grid.ring = Some(ring.clone());
    }

    fn pass_length(&self) -> u32 {
        self.schedule.usual_length
    }

    fn work_on_pass(&mut self, length: u32, budget: Duration) -> Result<()> {
        let stepper = self.stepper.get_or_init(|| Stepper::new(self.world.rule, self.level));
        if !self.ring_sources.is_empty() {
            let cells = self.ring_sources.iter().map(|&at| self.grid.cell(at)).collect();
            self.grid.ring = Some(Ring::new(self.world.size, cells));
        }
        self.schedule.work(&self.grid, stepper, self.level, length, budget);
        Ok(())
    }

    fn has_finished_pass(&self, length: u32) -> bool {
        self.schedule.has_finished(length)
    }

    fn commit_pass(&mut self) {
        self.schedule.commit(&mut self.grid);
        self.tally = None;
    }
}
