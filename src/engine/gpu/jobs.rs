//! The list of what a batch of passes steps, which the device makes and reads by itself.
//!
//! A *job* is the part of one tile that must be stepped. The kernel `plan` in `activity.wgsl` lists
//! the jobs, and writes the arguments of the indirect dispatches that step them. So the host never
//! waits to learn how many there are.

use wgpu::{BindingResource, Buffer, BufferUsages, CommandEncoder, ComputePass};

use super::preamble::{activity_source, wgsl};
use super::textures::Textures;
use crate::Result;
use crate::engine::tiling::Wake;
use crate::gpu::{Kernel, dispatch_invocations};

/// The workgroups along x, y and z: what an indirect dispatch reads.
type Launch = [u32; 3];

/// A launch buffer is an array of [`Launch`], as in `activity.wgsl`. The first holds only the
/// number of jobs. Then come the launch of `watch`, and a launch for each chunk.
const WATCH_LAUNCH: u32 = 1;
const FIRST_CHUNK_LAUNCH: u32 = 2;

/// The size of the number of jobs.
pub const COUNT_BYTES: u64 = size_of::<u32>() as u64;

pub struct Jobs {
    /// The kernel `plan`. Its set of resources is number `2 * wake + turn`.
    planner: Kernel,
    /// The kernel `watch`. Its set of resources is number `2 * present texture + turn`.
    watcher: Kernel,
    /// Has room for a job in every tile.
    list: Buffer,
    /// The two launch buffers alternate, since a plan can clear only the one that it does not fill.
    launches: [Buffer; 2],
    /// Which launch buffer the latest plan filled.
    turn: usize,
}

impl Jobs {
    pub async fn new(textures: &Textures) -> Result<Self> {
        let Textures { gpu, layout, .. } = textures;
        let list =
            gpu.storage::<wgsl::TexelRect>(layout.tiles().into(), BufferUsages::empty()).await?;
        let mut no_jobs: Vec<Launch> = vec![[0, 0, 1]; FIRST_CHUNK_LAUNCH as usize];
        no_jobs.extend((0..layout.chunks()).map(|_| [layout.groups_a_job(), 0, 1]));
        let launch_buffer = || gpu.storage_of(&no_jobs, BufferUsages::INDIRECT);
        let launches = [launch_buffer().await?, launch_buffer().await?];

        let source = activity_source(layout.world);
        let mut planner = gpu.kernel(&source, "plan").await?;
        let mut watcher = gpu.kernel(&source, "watch").await?;
        let common = [
            textures.world_binding(),
            (3, list.as_entire_binding()),
            (4, textures.tiles.as_entire_binding()),
        ];
        for wake in [Wake::NearChanges, Wake::NearCells, Wake::Everywhere] {
            let wake = gpu.uniform(&(wake as u32)).await?;
            for turn in 0..2 {
                let own = [
                    (5, wake.as_entire_binding()),
                    (6, launches[turn].as_entire_binding()),
                    (7, launches[1 - turn].as_entire_binding()),
                ];
                planner.bind(gpu, &[&common[..], &own].concat());
            }
        }
        for current in 0..2 {
            for launches in &launches {
                let own = [
                    textures.binding(1, current),
                    textures.binding(2, 1 - current),
                    (8, launches.as_entire_binding()),
                ];
                watcher.bind(gpu, &[&common[..], &own].concat());
            }
        }
        Ok(Self { planner, watcher, list, launches, turn: 0 })
    }

    /// The list from job number `first` on, for a step kernel.
    pub fn binding(&self, first: u32) -> BindingResource<'_> {
        let offset = u64::from(first) * size_of::<wgsl::TexelRect>() as u64;
        BindingResource::Buffer(wgpu::BufferBinding { buffer: &self.list, offset, size: None })
    }

    /// Has the device make the list.
    pub fn plan(&mut self, pass: &mut ComputePass<'_>, textures: &Textures, wake: Wake) {
        self.turn = 1 - self.turn;
        self.planner.select(pass, 2 * wake as usize + self.turn);
        dispatch_invocations(pass, textures.layout.tiles());
    }

    /// Dispatches the selected step kernel on a chunk of the list.
    pub fn launch_chunk(&self, pass: &mut ComputePass<'_>, chunk: u32) {
        self.launch(pass, FIRST_CHUNK_LAUNCH + chunk);
    }

    /// Has the device record in the tiles what the last pass did to the listed cells.
    pub fn watch(&self, pass: &mut ComputePass<'_>, textures: &Textures) {
        self.watcher.select(pass, 2 * textures.current + self.turn);
        self.launch(pass, WATCH_LAUNCH);
    }

    /// Has the driver finish compiling both kernels, by dispatches of no workgroups.
    pub fn warm_up(&self, pass: &mut ComputePass<'_>) {
        for kernel in [&self.planner, &self.watcher] {
            kernel.select(pass, 0);
            pass.dispatch_workgroups(0, 1, 1);
        }
    }

    /// Copies the number of jobs, as a `u32`.
    pub fn copy_count(&self, encoder: &mut CommandEncoder, to: &Buffer) {
        encoder.copy_buffer_to_buffer(&self.launches[self.turn], 0, to, 0, COUNT_BYTES);
    }

    fn launch(&self, pass: &mut ComputePass<'_>, index: u32) {
        let offset = u64::from(index) * size_of::<Launch>() as u64;
        pass.dispatch_workgroups_indirect(&self.launches[self.turn], offset);
    }
}
