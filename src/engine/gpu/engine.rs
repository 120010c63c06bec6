//! The GPU engine itself. Nothing here blocks: whatever needs an answer from the device is a
//! future.
//!
//! A method whose name begins with `request` gives a [`Download`], which shows the cells as they
//! were at the request. The engine can be stepped while the download is on its way.

use std::task::{Context, Poll};
use std::time::Duration;

use super::block_counting::BlockCounter;
use super::counting::CellCounter;
use super::plan::Plan;
use super::soup;
use super::stepping::GpuStepper;
use super::tallying::Tallier;
use super::textures::Textures;
use crate::Result;
use crate::engine::store::Area;
use crate::engine::{GridSpec, SlabPart};
use crate::gpu::{Download, Gpu};
use crate::grid::texel::Texel;
use crate::grid::{Blocks, Cells, Rect, Soup, Tally, Turnover};

/// A world is cleared an area at a time if it has no more occupied areas than this, and they have
/// no more texels than this in all. Each area is an upload of its own.
const MAX_CLEARED_AREAS: usize = 64;
const MAX_CLEARED_TEXELS: usize = 1 << 20;

/// A world, or one slab of a world, on a graphics device.
pub struct GpuEngine {
    pub(super) textures: Textures,
    pub(super) stepper: GpuStepper,
    tallier: Tallier,
    /// Each counter is compiled when it is first needed.
    cell_counter: Option<CellCounter>,
    block_counter: Option<BlockCounter>,
}

impl GpuEngine {
    /// An engine whose cells are all dead. `world` has the size of the engine's own rows, and
    /// `part` says where those lie in the whole world.
    pub async fn new(gpu: &Gpu, world: GridSpec, plan: Plan, part: SlabPart) -> Result<Self> {
        let textures = Textures::new(gpu, plan.layout(world, part)).await?;
        let stepper = GpuStepper::new(&textures, plan).await?;
        let tallier = Tallier::new(&textures).await?;
        gpu.check()?;
        Ok(Self { textures, stepper, tallier, cell_counter: None, block_counter: None })
    }

    pub(super) fn grid_spec(&self) -> GridSpec {
        self.textures.layout.world
    }

    pub fn textures(&self) -> &Textures {
        &self.textures
    }

    /// Submits about `budget` of work towards at most this many generations, and returns how many
    /// that work completes. It does not wait for the work. It is pending only while a kernel is
    /// compiled, a buffer is allocated, or [`GpuEngine::poll_room`] is pending.
    pub async fn submit_steps(&mut self, generations: u64, budget: Duration) -> Result<u64> {
        self.stepper.submit_steps(&mut self.textures, generations, budget).await
    }

    /// Is ready if the device has room for another submission of steps.
    pub fn poll_room(&mut self, context: &mut Context<'_>) -> Poll<Result<()>> {
        self.stepper.in_flight.poll_room(context)
    }

    /// Is ready when all the work that was asked for is done, and has been proved to have run.
    pub async fn finish_work(&mut self) -> Result<()> {
        self.stepper.in_flight.idle().await?;
        self.textures.gpu.finish().await
    }

    /// The cells of a rectangle on the grid. They come a band at a time, which limits the memory
    /// that the copies take, so the engine is borrowed until the last has come.
    pub async fn download_cells(&self, rect: Rect) -> Result<Cells> {
        let world = self.grid_spec();
        let mut cells = Cells::new(rect, world.rule.layers());
        for band in rect.bands() {
            let area = Area::around(world, band);
            let stored = area.stored_in(self.textures.layout.part);
            let texels = self.textures.request_texels(&stored).await?.await?;
            area.unpack(world, &texels, &mut cells);
        }
        Ok(cells)
    }

    pub async fn request_tally(&self) -> Result<Download<Tally>> {
        self.tallier.request(&self.textures).await
    }

    pub async fn request_population(&mut self) -> Result<Download<u64>> {
        let counter = CellCounter::kept_in(&mut self.cell_counter, &self.textures).await?;
        counter.request_population(&self.textures).await
    }

    /// The births and deaths of the last generation, straight after a step of one.
    pub async fn request_turnover(&mut self) -> Result<Download<Turnover>> {
        let counter = CellCounter::kept_in(&mut self.cell_counter, &self.textures).await?;
        counter.request_turnover(&self.textures).await
    }

    /// The cells that are not dead in each block. The blocks must be [aligned](Blocks::is_aligned).
    pub async fn request_block_counts(&mut self, blocks: Blocks) -> Result<Download<Vec<u64>>> {
        let counter = match &mut self.block_counter {
            Some(counter) if counter.has_room_for(blocks.count()) => counter,
            slot => slot.insert(BlockCounter::new(&self.textures, blocks.count()).await?),
        };
        counter.request(&self.textures, blocks).await
    }

    /// Areas of the stored rows, outside which every cell is dead.
    pub async fn request_occupied_areas(&mut self) -> Result<Download<Vec<Area>>> {
        if !self.stepper.skips {
            // The tiles' boxes are kept only for skipping.
            return Ok(Download::known(vec![self.textures.layout.stored()]));
        }
        self.stepper.end_batch(&self.textures);
        self.textures.request_occupied_areas().await
    }

    /// Replaces the cells of a rectangle on the grid. Texels that it covers only in part are
    /// downloaded first.
    pub async fn upload_cells(&mut self, cells: &Cells) -> Result<()> {
        self.interrupt();
        let world = self.grid_spec();
        for band in cells.rect().bands() {
            let area = Area::around(world, band);
            let texels = if area.rect(world) == band {
                area.pack(world, cells)
            } else {
                let mut whole_texels = self.download_cells(area.rect(world)).await?;
                whole_texels.paste(cells);
                area.pack(world, &whole_texels)
            };
            let stored = area.stored_in(self.textures.layout.part);
            self.textures.upload_texels(&stored, &texels).await?;
        }
        Ok(())
    }

    /// Replaces the texels of an area of the stored rows.
    pub(super) async fn upload_texels(&mut self, area: &Area, texels: &[Texel]) -> Result<()> {
        self.interrupt();
        self.textures.upload_texels(area, texels).await
    }

    /// Replaces every cell by the soup's.
    pub async fn make_soup(&mut self, soup: &Soup) -> Result<()> {
        self.interrupt();
        soup::fill_random(&self.textures, soup, self.stepper.budget()).await
    }

    /// Kills every cell. If the cells lie in a few small areas, only those are overwritten, so the
    /// tiles elsewhere stay marked as empty. Otherwise the whole world is filled with an empty
    /// soup.
    pub async fn kill_all(&mut self) -> Result<()> {
        let areas = self.request_occupied_areas().await?.await?;
        let layers = self.grid_spec().rule.layers();
        let texels: usize = areas.iter().map(|area| area.texel_count(layers)).sum();
        if areas.len() > MAX_CLEARED_AREAS || texels > MAX_CLEARED_TEXELS {
            return self.make_soup(&Soup::uniform(self.textures.layout.part.whole, false)).await;
        }
        for area in &areas {
            self.upload_texels(area, &vec![Texel::default(); area.texel_count(layers)]).await?;
        }
        Ok(())
    }

    /// Ends any pass that is under way, before the cells are changed from outside.
    pub(super) fn interrupt(&mut self) {
        self.stepper.interrupt(&self.textures);
    }
}
