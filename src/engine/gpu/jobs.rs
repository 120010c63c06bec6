//! The list of what a batch of passes steps, which the device makes and reads by itself.

use wgpu::{BindingResource, Buffer, BufferUsages, CommandEncoder, ComputePass};

use super::plan::JOB_BYTES;
use super::preamble::activity_source;
use super::textures::Textures;
use crate::Result;
use crate::engine::tiling::Wake;
use crate::gpu::{Kernel, dispatch_many};

/// The three counts of workgroups that an indirect dispatch reads.
type Launch = [u32; 3];

/// Indices into a launch buffer, as in `activity.wgsl`. The number of jobs is first.
const WATCH: u32 = 1;
const FIRST_CHUNK: u32 = 2;

/// The size of the number of jobs.
pub const COUNT_BYTES: u64 = size_of::<u32>() as u64;

pub struct Jobs {
    planner: Kernel,
    watcher: Kernel,
    list: Buffer,
    /// The arguments of the indirect dispatches. The two buffers alternate, since a plan can clear
    /// only the one that is not in use.
    launches: [Buffer; 2],
    /// Which of them the latest plan filled.
    turn: usize,
}

impl Jobs {
    pub fn new(textures: &Textures) -> Result<Self> {
        let (gpu, layout) = (&textures.gpu, &textures.layout);
        let list =
            gpu.storage::<[u8; JOB_BYTES as usize]>(layout.tiles().into(), BufferUsages::empty())?;
        let mut empty: Vec<Launch> = vec![[0, 0, 1]; FIRST_CHUNK as usize];
        empty.extend((0..layout.chunks()).map(|_| [layout.groups_a_job(), 0, 1]));
        let launch_buffer = || gpu.storage_of(&empty, BufferUsages::INDIRECT);
        let launches = [launch_buffer()?, launch_buffer()?];
        let source = activity_source(layout.world);
        let mut planner = gpu.kernel(&source, "plan")?;
        let mut watcher = gpu.kernel(&source, "watch")?;
        let common = [
            textures.world_binding(),
            (3, list.as_entire_binding()),
            (4, textures.tiles.as_entire_binding()),
        ];
        for wake in [Wake::NearChanges, Wake::NearCells, Wake::Everywhere] {
            let wake = gpu.uniform(&(wake as u32))?;
            for turn in 0..2 {
                let own = [(5, &wake), (6, &launches[turn]), (7, &launches[1 - turn])];
                let own = own.map(|(number, buffer)| (number, buffer.as_entire_binding()));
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

    /// The jobs from this one on, for a step kernel.
    pub fn binding(&self, first: u32) -> BindingResource<'_> {
        let offset = u64::from(first) * u64::from(JOB_BYTES);
        BindingResource::Buffer(wgpu::BufferBinding { buffer: &self.list, offset, size: None })
    }

    /// Makes the list.
    pub fn plan(&mut self, pass: &mut ComputePass<'_>, textures: &Textures, wake: Wake) {
        self.turn = 1 - self.turn;
        self.planner.select(pass, 2 * wake as usize + self.turn);
        dispatch_many(pass, textures.layout.tiles().div_ceil(64));
    }

    /// Dispatches the selected step kernel on a chunk of the list.
    pub fn launch_chunk(&self, pass: &mut ComputePass<'_>, chunk: u32) {
        self.launch(pass, FIRST_CHUNK + chunk);
    }

    /// Records what the last pass did to the listed cells.
    pub fn watch(&self, pass: &mut ComputePass<'_>, textures: &Textures) {
        self.watcher.select(pass, 2 * textures.current + self.turn);
        self.launch(pass, WATCH);
    }

    /// Has the driver finish compiling, by dispatches of no workgroups.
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
