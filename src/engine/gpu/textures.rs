//! The two textures of a world, the record of its tiles, and copies to and from the host.

use wgpu::{BindingResource, Buffer, BufferUsages, SubmissionIndex, TextureUsages};

use super::layout::{Layout, Piece};
use super::preamble::{activity_source, is_ragged, wgsl};
use crate::Result;
use crate::engine::Part;
use crate::engine::store::{Area, TexelStore};
use crate::engine::tiling::overlap;
use crate::gpu::shader::ShaderSource;
use crate::gpu::{Commands, Gpu, Kernel, dispatch_many};
use crate::grid::texel::{self, CELLS, Texel};

/// The most memory that a world leaves free on its device, for copies, counts and drawing. Those
/// allocate as they go, and wgpu loses the device if an upload finds no room.
const MAX_HEADROOM: u64 = 256 << 20;

/// Everything on the device that describes the cells.
pub struct Textures {
    pub gpu: Gpu,
    pub layout: Layout,
    /// Which of the two holds the present generation.
    pub current: usize,
    /// A [`wgsl::Tile`] for each tile.
    pub tiles: Buffer,
    uniform: Buffer,
    /// The kernel that records an edit, and the uniform for the edited box.
    marker: (Kernel, Buffer),
    views: [wgpu::TextureView; 2],
}

impl Textures {
    pub fn new(gpu: &Gpu, layout: Layout) -> Result<Self> {
        let usage = TextureUsages::STORAGE_BINDING
            | TextureUsages::TEXTURE_BINDING
            | TextureUsages::COPY_SRC;
        let texture = || gpu.texture(layout.folding.extent, wgpu::TextureFormat::Rgba32Uint, usage);
        let views = [texture()?, texture()?];
        let tiles = gpu.storage::<wgsl::Tile>(layout.tiles().into(), BufferUsages::empty())?;
        let uniform = gpu.uniform(&layout.uniform())?;
        let edited = gpu.uniform(&[0u32; 4])?;
        let mut marker = gpu.kernel(&activity_source(layout.world), "mark")?;
        let buffers = [(0, &uniform), (4, &tiles), (9, &edited)];
        marker.bind(gpu, &buffers.map(|(number, buffer)| (number, buffer.as_entire_binding())));
        let textures = Self {
            gpu: gpu.clone(),
            layout,
            current: 0,
            tiles,
            uniform,
            marker: (marker, edited),
            views,
        };
        textures.check_headroom()?;
        Ok(textures)
    }

    /// Checks that the device still has some memory free, after something large has been allocated.
    pub fn check_headroom(&self) -> Result<()> {
        self.gpu.check_room(self.layout.folding.bytes().min(MAX_HEADROOM))
    }

    /// The binding of `world` in `world.wgsl`.
    pub fn world_binding(&self) -> (u32, BindingResource<'_>) {
        (0, self.uniform.as_entire_binding())
    }

    /// One of the two textures, at a binding number. `cells` in `world.wgsl` is number 1.
    pub fn binding(&self, number: u32, which: usize) -> (u32, BindingResource<'_>) {
        (number, BindingResource::TextureView(&self.views[which]))
    }

    /// A kernel that reads the cells and has these buffers from binding 2 on. Its set of resources
    /// for the present generation is number [`Textures::current`].
    pub fn reader(
        &self,
        source: &ShaderSource,
        entry_point: &str,
        buffers: &[&Buffer],
    ) -> Result<Kernel> {
        let mut kernel = self.gpu.kernel(source, entry_point)?;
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

    /// Records that an area was changed from outside.
    pub fn mark_changed(&self, area: &Area) -> SubmissionIndex {
        self.gpu.submit(|commands| self.record_change(commands, area))
    }

    /// Adds the pass of [`Textures::mark_changed`] to a submission, which can have only one.
    fn record_change(&self, commands: &mut Commands<'_>, Area { columns, rows }: &Area) {
        let (kernel, edited) = &self.marker;
        let area = [!columns.start, !rows.start, columns.end, rows.end];
        self.gpu.write(edited, bytemuck::bytes_of(&area));
        commands.compute(|pass| {
            kernel.select(pass, 0);
            dispatch_many(pass, self.layout.tiles().div_ceil(64));
        });
    }

    /// Areas outside which every cell is dead, when no batch of passes is under way.
    pub fn occupied(&self) -> Result<Vec<Area>> {
        let boxes = self.gpu.read::<wgsl::Tile>(&self.tiles)?.into_iter().map(|tile| tile.occupied);
        let area = |[left, top, right, bottom]: [u32; 4]| Area {
            columns: !left..right,
            rows: !top..bottom,
        };
        Ok(boxes.filter(|&found| found != [0; 4]).map(area).collect())
    }

    /// Copies an area of another slab on this device to the same columns here, from row `top` on.
    pub fn copy_from(&self, source: &Self, area: &Area, top: u32) {
        let (target, width) = (area.moved_to(top), area.columns.len());
        // Each piece as columns and lines of the area. The two may be folded in different places.
        let spans = |textures: &Self, area| {
            let span = |piece: Piece| {
                let start = [piece.first % width, piece.first / width].map(|index| index as u32);
                ([0, 1].map(|axis| start[axis]..start[axis] + piece.extent[axis]), piece.corner)
            };
            Vec::from_iter(textures.layout.folding.pieces(area).into_iter().map(span))
        };
        let targets = spans(self, &target);
        self.gpu.submit(|commands| {
            let encoder = commands.copies();
            for from in &spans(source, area) {
                for to in &targets {
                    let shared = [0, 1].map(|axis| overlap(&from.0[axis], &to.0[axis]));
                    if shared.iter().all(|range| !range.is_empty()) {
                        let [from, to] = [from, to].map(|(span, corner)| {
                            [0, 1].map(|axis| corner[axis] + shared[axis].start - span[axis].start)
                        });
                        let size = extent(shared.map(|range| range.len() as u32));
                        encoder.copy_texture_to_texture(source.place(from), self.place(to), size);
                    }
                }
            }
            self.record_change(commands, &target);
        });
    }

    /// After a write, fills up the last texels of a torus's rows with copies of their first cells.
    fn fill_seam(&mut self, written: &Area) -> Result<()> {
        let world = self.layout.world;
        let last = world.size.width() / CELLS;
        let own_cells = world.size.width() % CELLS;
        let at_the_seam = written.columns.contains(&0) || written.columns.contains(&last);
        if !is_ragged(world) || !at_the_seam {
            return Ok(());
        }
        let column = |column| Area { columns: column..column + 1, rows: written.rows.clone() };
        let mut lasts = self.load(&column(last))?;
        for (texel, first) in lasts.iter_mut().zip(self.load(&column(0))?) {
            let (own, first) = (texel::to_plain(*texel), texel::to_plain(first));
            let starts = (own_cells..CELLS).step_by(world.size.width() as usize);
            *texel = texel::from_plain(starts.fold(own, |cells, start| cells | first << start));
        }
        self.upload(&column(last), &lasts)
    }

    fn upload(&self, area: &Area, texels: &[Texel]) -> Result<()> {
        for piece in self.layout.folding.pieces(area) {
            let bytes = bytemuck::cast_slice(&texels[piece.first..]);
            let layout = buffer_layout(0, area.columns.len() * size_of::<Texel>());
            let (place, size) = (self.place(piece.corner), extent(piece.extent));
            self.gpu.upload(|queue| queue.write_texture(place, bytes, layout, size));
        }
        // Waiting frees the staging memory, so that a long load never holds a second copy of the
        // world.
        self.gpu.wait(self.mark_changed(area))
    }

    fn place(&self, [x, y]: [u32; 2]) -> wgpu::TexelCopyTextureInfo<'_> {
        let origin = wgpu::Origin3d { x, y, z: 0 };
        wgpu::TexelCopyTextureInfo { origin, ..self.views[self.current].texture().as_image_copy() }
    }
}

impl TexelStore for Textures {
    fn part(&self) -> Part {
        self.layout.part
    }

    fn load(&mut self, area: &Area) -> Result<Vec<Texel>> {
        const TEXEL_BYTES: usize = size_of::<Texel>();
        let pitch = |piece: &Piece| {
            (piece.extent[0] as usize * TEXEL_BYTES)
                .next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize)
        };
        let mut size = 0;
        let pieces: Vec<_> = (self.layout.folding.pieces(area).into_iter())
            .map(|piece| {
                let start = size;
                size += pitch(&piece) * piece.extent[1] as usize;
                (piece, start..size)
            })
            .collect();
        let copy = |commands: &mut Commands<'_>, buffer: &Buffer| {
            let encoder = commands.copies();
            for (piece, bytes) in &pieces {
                let layout = buffer_layout(bytes.start, pitch(piece));
                let to = wgpu::TexelCopyBufferInfo { buffer, layout };
                encoder.copy_texture_to_buffer(self.place(piece.corner), to, extent(piece.extent));
            }
        };
        self.gpu.read_back(size as u64, copy, |mapped| {
            let width = area.columns.len();
            let mut texels =
                vec![[0; 4]; self.layout.world.rule.layers() * area.rows.len() * width];
            for (piece, bytes) in &pieces {
                let rows = mapped[bytes.clone()].chunks(pitch(piece));
                for (to, from) in texels[piece.first..].chunks_mut(width).zip(rows) {
                    let to: &mut [u8] =
                        bytemuck::cast_slice_mut(&mut to[..piece.extent[0] as usize]);
                    to.copy_from_slice(&from[..to.len()]);
                }
            }
            let within = texel::within(self.layout.world.size.width(), area.columns.end - 1);
            for last in texels[width - 1..].iter_mut().step_by(width) {
                (0..4).for_each(|k| last[k] &= within[k]);
            }
            texels
        })
    }

    fn save(&mut self, area: &Area, texels: &[Texel]) -> Result<()> {
        self.upload(area, texels)?;
        self.fill_seam(area)
    }
}

fn extent([width, height]: [u32; 2]) -> wgpu::Extent3d {
    wgpu::Extent3d { width, height, depth_or_array_layers: 1 }
}

fn buffer_layout(offset: usize, pitch: usize) -> wgpu::TexelCopyBufferLayout {
    wgpu::TexelCopyBufferLayout {
        offset: offset as u64,
        bytes_per_row: Some(pitch as u32),
        rows_per_image: None,
    }
}
