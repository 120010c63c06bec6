//! Copies from the device to the host.

use std::sync::mpsc;

use bytemuck::Pod;
use wgpu::{Buffer, BufferUsages, CommandEncoder, SubmissionIndex};

use super::device::Gpu;
use crate::Result;

/// A submission that ends in a copy for the host to read.
pub struct ReadBack {
    buffer: Buffer,
    submission: SubmissionIndex,
    mapped: mpsc::Receiver<std::result::Result<(), wgpu::BufferAsyncError>>,
}

impl ReadBack {
    /// Waits for the copy, and calls `read` on it.
    pub fn finish<T>(self, gpu: &Gpu, read: impl FnOnce(&[u8]) -> T) -> Result<T> {
        gpu.wait(Some(self.submission))?;
        self.mapped
            .recv()
            .map_err(|error| gpu.failed(error))?
            .map_err(|error| gpu.failed(error))?;
        Ok(read(&self.buffer.get_mapped_range(..).map_err(|error| gpu.failed(error))?))
    }
}

impl Gpu {
    /// Calls `copy` to fill a buffer of `size` bytes, waits, and calls `read` on it.
    pub fn read_back<T>(
        &self,
        size: u64,
        copy: impl FnOnce(&mut CommandEncoder, &Buffer),
        read: impl FnOnce(&[u8]) -> T,
    ) -> Result<T> {
        self.begin_read_back(size, copy).finish(self, read)
    }

    /// Submits the copy without waiting for it.
    pub fn begin_read_back(
        &self,
        size: u64,
        copy: impl FnOnce(&mut CommandEncoder, &Buffer),
    ) -> ReadBack {
        let buffer = self.buffer(size, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        let submission = self.submit(|encoder| copy(encoder, &buffer));
        let (sender, mapped) = mpsc::channel();
        buffer.map_async(wgpu::MapMode::Read, .., move |result| drop(sender.send(result)));
        ReadBack { buffer, submission, mapped }
    }

    /// A buffer's contents, once all submitted work is done.
    pub fn read<T: Pod>(&self, from: &Buffer) -> Result<Vec<T>> {
        let copy = |encoder: &mut CommandEncoder, to: &Buffer| {
            encoder.copy_buffer_to_buffer(from, 0, to, 0, None)
        };
        self.read_back(from.size(), copy, |bytes| bytemuck::cast_slice(bytes).to_vec())
    }

    /// The texels, in reading order, of a texture that has four bytes to each.
    pub fn read_pixels(&self, texture: &wgpu::Texture) -> Result<Vec<[u8; 4]>> {
        let pitch = (4 * texture.width()).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let copy = |encoder: &mut CommandEncoder, buffer: &Buffer| {
            let layout =
                wgpu::TexelCopyBufferLayout { bytes_per_row: Some(pitch), ..Default::default() };
            encoder.copy_texture_to_buffer(
                texture.as_image_copy(),
                wgpu::TexelCopyBufferInfo { buffer, layout },
                texture.size(),
            );
        };
        self.read_back(u64::from(pitch) * u64::from(texture.height()), copy, |bytes| {
            let rows = bytes.chunks(pitch as usize);
            rows.flat_map(|row| &row.as_chunks().0[..texture.width() as usize]).copied().collect()
        })
    }
}
