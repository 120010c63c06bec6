//! Makes buffers and textures. Running out of memory is an error that leaves the device usable.
//!
//! Left to itself, wgpu zeroes a buffer or a texture at its first use, in a command buffer that
//! leaves no proof of having run. So they are zeroed here.

use bytemuck::Pod;
use wgpu::{Buffer, BufferUsages, TextureFormat, TextureUsages, TextureView};

use super::device::Gpu;
use crate::Result;
use crate::grid::texel::Texel;

/// What every storage buffer can be used for.
const STORAGE: BufferUsages =
    BufferUsages::STORAGE.union(BufferUsages::COPY_SRC).union(BufferUsages::COPY_DST);

/// The size of a uniform buffer is rounded up to a multiple of this many bytes, as WGSL's are.
const UNIFORM_ALIGNMENT: usize = 16;

impl Gpu {
    /// A zeroed storage buffer of `count` values, which can be copied to and from. A binding cannot
    /// be empty, so the buffer has room for at least one value.
    pub async fn storage<T: Pod>(&self, count: u64, more_usage: BufferUsages) -> Result<Buffer> {
        let size = count.max(1) * size_of::<T>() as u64;
        let buffer = self.buffer(size, STORAGE | more_usage).await?;
        self.submit(|commands| commands.copies().clear_buffer(&buffer, 0, None));
        Ok(buffer)
    }

    /// A storage buffer that holds these values, and has room for at least one.
    pub async fn storage_of<T: Pod>(
        &self,
        values: &[T],
        more_usage: BufferUsages,
    ) -> Result<Buffer> {
        let size = size_of_val(values).max(size_of::<T>()) as u64;
        let buffer = self.buffer(size, STORAGE | more_usage).await?;
        self.write(&buffer, bytemuck::cast_slice(values));
        Ok(buffer)
    }

    /// A uniform buffer that holds this value.
    pub async fn uniform<T: Pod>(&self, value: &T) -> Result<Buffer> {
        let size = size_of::<T>().next_multiple_of(UNIFORM_ALIGNMENT) as u64;
        let buffer = self.buffer(size, BufferUsages::UNIFORM | BufferUsages::COPY_DST).await?;
        self.write(&buffer, bytemuck::bytes_of(value));
        Ok(buffer)
    }

    /// Checks that this many more bytes could be allocated.
    pub async fn check_room(&self, bytes: u64) -> Result<()> {
        // A browser would keep a buffer that is only dropped, until it collects its garbage.
        self.buffer(bytes, BufferUsages::STORAGE).await.map(|buffer| buffer.destroy())
    }

    pub(super) async fn buffer(&self, size: u64, usage: BufferUsages) -> Result<Buffer> {
        let descriptor =
            wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
        self.attempt(|| self.device.create_buffer(&descriptor)).await
    }

    /// A view of a new, zeroed two-dimensional texture, which can be copied to.
    pub async fn texture(
        &self,
        [width, height]: [u32; 2],
        format: TextureFormat,
        usage: TextureUsages,
    ) -> Result<TextureView> {
        let descriptor = wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: usage | TextureUsages::COPY_DST,
            view_formats: &[],
        };
        let texture = self.attempt(|| self.device.create_texture(&descriptor)).await?;
        // Writing one texel makes wgpu zero the others, among the uploads.
        let zeros: Texel = [0; 4];
        let corner = texture.as_image_copy();
        let one_texel = wgpu::Extent3d::default();
        self.upload(|queue| {
            queue.write_texture(corner, bytemuck::bytes_of(&zeros), Default::default(), one_texel)
        });
        Ok(texture.create_view(&Default::default()))
    }
}
