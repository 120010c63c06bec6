//! The two textures of a world, and the record of its tiles.

use wgpu::{BindingResource, Buffer, BufferUsages, SubmissionIndex, TextureUsages};

use super::layout::Layout;
use super::preamble::{activity_source, wgsl};
use crate::Result;
use crate::engine::store::Area;
use crate::gpu::shader::ShaderSource;
use crate::gpu::{Commands, Download, Gpu, Kernel, dispatch_invocations, dispatch_many};
use crate::util::IN_A_BROWSER;

/// The most memory that a world leaves free on its device, for copies, counts and drawing. Those
/// allocate as they go, and wgpu loses the device if an upload finds no room.
const MAX_HEADROOM: u64 = 256 << 20;

/// Everything on the device that describes the cells.
pub struct Textures {
    pub gpu: Gpu,
    pub layout: Layout,
    /// Which of the two textures holds the present generation: 0 or 1.
    pub current: usize,
    /// A [`wgsl::TileRecord`] for each tile.
    pub tiles: Buffer,
    views: [wgpu::TextureView; 2],
    /// Holds the layout's [`wgsl::WorldUniform`].
    uniform: Buffer,
    /// The kernel `mark` in `activity.wgsl`, which records an edit in the tiles.
    edit_marker: Kernel,
    /// That kernel's uniform: the box around the edit.
    edited_box: Buffer,
}

/// A browser would otherwise keep the textures until it collects its garbage, and it does not know
/// how large they are.
impl Drop for Textures {
    fn drop(&mut self) {
        if IN_A_BROWSER {
            self.views.iter().for_each(|view| view.texture().destroy());
        }
    }
}

impl Textures {
    pub async fn new(gpu: &Gpu, layout: Layout) -> Result<Self> {
        let usage = TextureUsages::STORAGE_BINDING
            | TextureUsages::TEXTURE_BINDING
            | TextureUsages::COPY_SRC;
        let texture = || gpu.texture(layout.folding.extent, wgpu::TextureFormat::Rgba32Uint, usage);
        let views = [texture().await?, texture().await?];
        let tiles =
            gpu.storage::<wgsl::TileRecord>(layout.tiles().into(), BufferUsages::empty()).await?;
        let uniform = gpu.uniform(&layout.uniform()).await?;
        let edited_box = gpu.uniform(&wgsl::EMPTY_BOX).await?;
        let mut edit_marker = gpu.kernel(&activity_source(layout.world), "mark").await?;
        edit_marker.bind(
            gpu,
            &[
                (0, uniform.as_entire_binding()),
                (4, tiles.as_entire_binding()),
                (9, edited_box.as_entire_binding()),
            ],
        );
        let gpu = gpu.clone();
        let textures =
            Self { gpu, layout, current: 0, tiles, views, uniform, edit_marker, edited_box };
        textures.check_headroom().await?;
        Ok(textures)
    }

    /// Checks that the device still has some memory free, after something large has been allocated.
    pub async fn check_headroom(&self) -> Result<()> {
        self.gpu.check_room(self.layout.folding.bytes().min(MAX_HEADROOM)).await
    }

    /// The texture that holds the present generation.
    pub(super) fn present(&self) -> &wgpu::Texture {
        self.views[self.current].texture()
    }

    /// The binding of `world` in `world.wgsl`.
    pub fn world_binding(&self) -> (u32, BindingResource<'_>) {
        (0, self.uniform.as_entire_binding())
    }

    /// Texture number `which` of the two, at a binding number. `cells` in `world.wgsl` is binding
    /// 1.
    pub fn binding(&self, number: u32, which: usize) -> (u32, BindingResource<'_>) {
        (number, BindingResource::TextureView(&self.views[which]))
    }

    /// Compiles a kernel that reads the cells, and binds these buffers from binding 2 on. It has a
    /// set of resources for each texture, so the present generation's is number
    /// [`Textures::current`].
    pub async fn reader(
        &self,
        source: &ShaderSource,
        entry_point: &str,
        buffers: &[&Buffer],
    ) -> Result<Kernel> {
        let mut kernel = self.gpu.kernel(source, entry_point).await?;
        for which in 0..2 {
            let mut resources = vec![self.world_binding(), self.binding(1, which)];
            resources.extend((2..).zip(buffers.iter().map(|buffer| buffer.as_entire_binding())));
            kernel.bind(&self.gpu, &resources);
        }
        Ok(kernel)
    }

    /// Records a pass of a [`Textures::reader`], with a workgroup for each tile.
    pub fn run_per_tile(&self, commands: &mut Commands<'_>, kernel: &Kernel) {
        commands.compute(|pass| {
            kernel.select(pass, self.current);
            dispatch_many(pass, self.layout.tiles());
        });
    }

    /// Submits a pass that marks an area of the stored rows as changed from outside.
    pub(super) fn mark_changed(&self, area: &Area) -> SubmissionIndex {
        self.gpu.submit(|commands| self.record_change(commands, area))
    }

    /// Adds a pass that marks an area as changed from outside. A submission can have only one such
    /// pass, because the area is uploaded before the submission begins.
    pub(super) fn record_change(&self, commands: &mut Commands<'_>, area: &Area) {
        self.gpu.write(&self.edited_box, bytemuck::bytes_of(&wgsl::box_around(area)));
        commands.compute(|pass| {
            self.edit_marker.select(pass, 0);
            dispatch_invocations(pass, self.layout.tiles());
        });
    }

    /// Areas outside which every cell is dead. No batch of passes may be under way.
    pub(super) async fn request_occupied_areas(&self) -> Result<Download<Vec<Area>>> {
        let areas = |tiles: &[wgsl::TileRecord]| {
            tiles.iter().filter_map(|tile| wgsl::area_in(tile.occupied)).collect()
        };
        self.gpu.request_buffer(|_| {}, &self.tiles, areas).await
    }
}
