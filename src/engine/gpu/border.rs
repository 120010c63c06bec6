//! The border of a grid with twisted edges, on the device. `border.wgsl` has its layout.
//!
//! A whole grid fills its own border before each pass. A slab is given its border by the host, since
//! the cells across a twisted edge may be in another slab.

use wgpu::{BindingResource, Buffer, BufferUsages, ComputePass};

use super::preamble::preamble;
use super::textures::Textures;
use crate::Result;
use crate::engine::GridSpec;
use crate::engine::border::GridSides;
use crate::gpu::shader::{ShaderSource, shared_struct};
use crate::gpu::{Kernel, dispatch_invocations};
use crate::grid::texel::{self, CELLS, Texel};

shared_struct! {
    /// A [copy](crate::grid::Topology::copy_at) of the grid, as the shader has it.
    pub struct GridCopyRecord {
        pub first: [i32; 2],
        pub eastwards: [i32; 2],
        pub southwards: [i32; 2],
    }
}

/// The shader that fills a border, as deep as a pass of this length needs.
pub fn source(world: GridSpec, length: u32) -> ShaderSource {
    preamble(world)
        .number("DEPTH", length)
        .code(&GridCopyRecord::declaration())
        .code(include_str!("../../../shaders/border.wgsl"))
        .code(include_str!("../../../shaders/fill_border.wgsl"))
}

pub struct BorderBuffer {
    texels: Buffer,
    /// The texels of each layer.
    layer_length: u32,
}

impl BorderBuffer {
    /// `None` unless the edges are twisted.
    pub async fn new(Textures { gpu, layout, .. }: &Textures) -> Result<Option<Self>> {
        if !layout.world.edges.is_twisted() {
            return Ok(None);
        }
        let above_and_below =
            2 * u64::from(layout.border_rows()) * u64::from(layout.folding.columns + 2);
        let layer_length = above_and_below + 3 * u64::from(layout.part.whole.height());
        let count = layer_length * u64::from(layout.folding.layers);
        let texels = gpu.storage::<Texel>(count, BufferUsages::empty()).await?;
        Ok(Some(Self { texels, layer_length: layer_length as u32 }))
    }

    pub fn binding(&self) -> BindingResource<'_> {
        self.texels.as_entire_binding()
    }

    /// The kernel that fills it before each pass of this length. `None` in a slab.
    pub async fn filler(&self, textures: &Textures, length: u32) -> Result<Option<BorderFiller>> {
        let Textures { gpu, layout, .. } = textures;
        if layout.part.whole != layout.world.size {
            return Ok(None);
        }
        let record = |index: i64| {
            let copy = layout.world.topology().copy_at(index % 3 - 1, index / 3 - 1);
            let [first, eastwards, southwards] =
                [copy.first, copy.eastwards, copy.southwards].map(|pair| pair.map(|at| at as i32));
            GridCopyRecord { first, eastwards, southwards }
        };
        let copies =
            gpu.storage_of(&Vec::from_iter((0..9).map(record)), BufferUsages::empty()).await?;
        let kernel = textures
            .reader(&source(layout.world, length), "fill", &[&copies, &self.texels])
            .await?;
        Ok(Some(BorderFiller { kernel, invocations: self.layer_length }))
    }

    /// Fills it from the sides of the whole world.
    pub fn write(&self, Textures { gpu, layout, .. }: &Textures, sides: &GridSides) {
        let border = sides.border();
        let columns = i64::from(layout.folding.columns);
        let height = i64::from(layout.part.whole.height());
        let border_rows = i64::from(layout.border_rows());
        let mut texels: Vec<Texel> = Vec::new();
        for layer in 0..layout.world.rule.layers() {
            let texel_at = |column: i64, row: i64| {
                let left = column * i64::from(CELLS);
                let quarters = [0, 32, 64, 96].map(|x| border.cells(layer, left + x, row));
                texel::from_plain(bytemuck::cast(quarters))
            };
            for row in (-border_rows..0).chain(height..height + border_rows) {
                texels.extend((-1..=columns).map(|column| texel_at(column, row)));
            }
            for row in 0..height {
                texels.extend([-1, columns - 1, columns].map(|column| texel_at(column, row)));
            }
        }
        gpu.write(&self.texels, bytemuck::cast_slice(&texels));
    }
}

pub struct BorderFiller {
    kernel: Kernel,
    invocations: u32,
}

impl BorderFiller {
    /// Has the device fill the border from one of the two textures.
    pub fn dispatch(&self, pass: &mut ComputePass<'_>, from_texture: usize) {
        self.kernel.select(pass, from_texture);
        dispatch_invocations(pass, self.invocations);
    }
}
