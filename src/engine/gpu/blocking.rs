//! The engines' common interfaces for the GPU engine. They block, so each method that needs the
//! device's answer waits for one of the futures in `engine`.

use std::future::poll_fn;
use std::sync::Arc;
use std::time::Duration;

use super::engine::GpuEngine;
use super::one_generation;
use super::plan::Plan;
use super::textures::Textures;
use crate::Result;
use crate::engine::border::GridSides;
use crate::engine::reader::count_by_reading;
use crate::engine::slab_engine::SlabEngine;
use crate::engine::store::{self, Area, TexelStore};
use crate::engine::{
    CellReader, Counting, Engine, GenerationCounts, GridSpec, Partition, SlabPart, WorldSpec,
};
use crate::gpu::{Gpu, wait};
use crate::grid::texel::Texel;
use crate::grid::{Blocks, Cells, Rect, Soup, Tally, Turnover};

impl GpuEngine {
    /// Makes an engine for a whole world, and waits for it.
    pub fn planned(gpu: &Gpu, world: GridSpec, plan: Plan) -> Result<Self> {
        wait(Self::new(gpu, world, plan, SlabPart::all_of(world.size)))
    }
}

impl CellReader for GpuEngine {
    fn world(&self) -> WorldSpec {
        self.grid_spec().into()
    }

    fn read(&mut self, rect: Rect) -> Result<Cells> {
        wait(self.download_cells(rect))
    }

    fn tally(&mut self) -> Result<Tally> {
        wait(async { self.request_tally().await?.await })
    }

    fn population(&mut self) -> Result<u64> {
        wait(async { self.request_population().await?.await })
    }

    fn turnover(&mut self) -> Result<Turnover> {
        wait(async { self.request_turnover().await?.await })
    }

    fn count_blocks(&mut self, blocks: Blocks) -> Result<Vec<u64>> {
        if !blocks.is_aligned(self.grid_spec().size) {
            return count_by_reading(self, blocks);
        }
        wait(async { self.request_block_counts(blocks).await?.await })
    }

    fn occupied_rects(&mut self) -> Result<Vec<Rect>> {
        Ok(store::own_rects(self.occupied_areas()?, self.grid_spec(), self.part()))
    }

    fn gpu_textures(&self) -> Vec<&Textures> {
        vec![&self.textures]
    }

    fn partition(&self) -> Partition {
        Partition { tile_corners: self.textures.layout.seams().into(), ..Partition::default() }
    }
}

impl Engine for GpuEngine {
    fn clear(&mut self) -> Result<()> {
        wait(self.kill_all())
    }

    fn fill_random(&mut self, soup: &Soup) -> Result<()> {
        wait(self.make_soup(soup))
    }

    fn write(&mut self, cells: &Cells) -> Result<()> {
        wait(self.upload_cells(cells))
    }

    fn prepare(&mut self, generations: u64) -> Result<()> {
        wait(self.stepper.prepare(&self.textures, generations))
    }

    /// Makes one submission, and waits for the one before it. So the device never idles.
    fn advance(&mut self, generations: u64, budget: Duration) -> Result<u64> {
        wait(async {
            let done = self.submit_steps(generations, budget).await?;
            poll_fn(|context| self.poll_room(context)).await?;
            Ok(done)
        })
    }

    fn stop_skipping(&mut self) {
        self.interrupt();
        self.stepper.skips = false;
    }

    fn start_counting(&mut self, counting: Counting) -> Result<bool> {
        // The other kernels take one generation at a time anyway.
        let can_count = !one_generation::is_needed(self.grid_spec());
        if can_count {
            wait(self.stepper.start_counting(&self.textures, counting))?;
        }
        Ok(can_count)
    }

    fn take_counts(&mut self) -> Result<Vec<GenerationCounts>> {
        self.stepper.tables.log.as_mut().map_or(Ok(Vec::new()), |log| wait(log.take()))
    }

    fn finish(&mut self) -> Result<()> {
        wait(self.finish_work())
    }
}

impl TexelStore for GpuEngine {
    fn part(&self) -> SlabPart {
        self.textures.layout.part
    }

    fn load(&mut self, area: &Area) -> Result<Vec<Texel>> {
        wait(async { self.textures.request_texels(area).await?.await })
    }

    fn save(&mut self, area: &Area, texels: &[Texel]) -> Result<()> {
        wait(self.upload_texels(area, texels))
    }
}

impl SlabEngine for GpuEngine {
    fn occupied_areas(&mut self) -> Result<Vec<Area>> {
        wait(async { self.request_occupied_areas().await?.await })
    }

    fn copy_from(&mut self, source: &mut dyn SlabEngine, area: &Area, top: u32) -> Result<()> {
        self.interrupt();
        self.textures.copy_from(source.gpu_textures()[0], area, top);
        Ok(())
    }

    fn set_sides(&mut self, sides: &Arc<GridSides>) {
        if let Some(border) = &self.stepper.tables.border {
            border.write(&self.textures, sides);
        }
    }

    fn pass_length(&self) -> u32 {
        self.textures.layout.shape.depth
    }

    fn work_on_pass(&mut self, length: u32, budget: Duration) -> Result<()> {
        wait(async {
            self.stepper.submit_part_of_pass(&self.textures, length, budget).await?;
            poll_fn(|context| self.poll_room(context)).await
        })
    }

    fn has_finished_pass(&self, length: u32) -> bool {
        self.stepper.has_finished_pass(&self.textures, length)
    }

    fn commit_pass(&mut self) {
        self.stepper.commit_pass(&mut self.textures);
    }
}
