//! Copies from the device to the host. Each also proves that all earlier work has run.

use std::sync::mpsc;

use bytemuck::Pod;
use wgpu::{Buffer, BufferUsages};

use super::device::Gpu;
use super::proof::WORD_BYTES;
use super::submission::{Commands, Submission};
use crate::Result;

/// A submission that ends in a copy for the host to read.
pub struct ReadBack {
    /// What was asked for, and then the device's count of the parts that it has run.
    buffer: Buffer,
    submission: Submission,
    mapped: mpsc::Receiver<std::result::Result<(), wgpu::BufferAsyncError>>,
}

impl ReadBack {
    /// Waits for the copy, and calls `read` on it.
    pub fn finish<T>(self, gpu: &Gpu, read: impl FnOnce(&[u8]) -> T) -> Result<T> {
        gpu.wait(self.submission.index)?;
        self.mapped
            .recv()
            .map_err(|error| gpu.failed(error))?
            .map_err(|error| gpu.failed(error))?;
        let mapped = self.buffer.get_mapped_range(..).map_err(|error| gpu.failed(error))?;
        let (bytes, count) = mapped.split_last_chunk().expect("it ends in the count");
        if u32::from_le_bytes(*count) != self.submission.expected_count {
            return Err(gpu.give_up("it reported work as done that it had not run"));
        }
        gpu.queued().proved_parts = self.submission.expected_count;
        Ok(read(bytes))
    }
}

impl Gpu {
    /// Calls `record` to fill the first `size` bytes of a buffer, waits, and calls `read` on them.
    pub fn read_back<T>(
        &self,
        size: u64,
        record: impl FnOnce(&mut Commands<'_>, &Buffer),
        read: impl FnOnce(&[u8]) -> T,
    ) -> Result<T> {
        self.begin_read_back(size, record)?.finish(self, read)
    }

    /// Submits the commands of a read-back without waiting for them.
    pub fn begin_read_back(
        &self,
        size: u64,
        record: impl FnOnce(&mut Commands<'_>, &Buffer),
    ) -> Result<ReadBack> {
        let usage = BufferUsages::MAP_READ | BufferUsages::COPY_DST;
        let buffer = self.buffer(size + WORD_BYTES, usage)?;
        let submission = self.submit_and_count(|commands| record(commands, &buffer), Some(&buffer));
        let (sender, mapped) = mpsc::channel();
        buffer.map_async(wgpu::MapMode::Read, .., move |result| drop(sender.send(result)));
        Ok(ReadBack { buffer, submission, mapped })
    }

    /// Waits for all submitted work, and checks that it has run.
    pub fn finish(&self) -> Result<()> {
        let queued = self.queued();
        let is_all_proved = queued.proved_parts == queued.parts && !queued.has_uploads;
        drop(queued);
        if is_all_proved { self.check() } else { self.read_back(0, |_, _| {}, |_| ()) }
    }

    /// A buffer's contents, once all submitted work is done.
    pub fn read<T: Pod>(&self, from: &Buffer) -> Result<Vec<T>> {
        self.read_after(|_| {}, from)
    }

    /// A buffer's contents after the commands that `record` adds.
    pub fn read_after<T: Pod>(
        &self,
        record: impl FnOnce(&mut Commands<'_>),
        from: &Buffer,
    ) -> Result<Vec<T>> {
        let record_and_copy = |commands: &mut Commands<'_>, to: &Buffer| {
            record(commands);
            commands.copies().copy_buffer_to_buffer(from, 0, to, 0, from.size());
        };
        self.read_back(from.size(), record_and_copy, |bytes| bytemuck::cast_slice(bytes).to_vec())
    }

    /// The texels, in reading order, of a texture that has four bytes to each.
    pub fn read_pixels(&self, texture: &wgpu::Texture) -> Result<Vec<[u8; 4]>> {
        let pitch = (4 * texture.width()).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let copy = |commands: &mut Commands<'_>, buffer: &Buffer| {
            let layout =
                wgpu::TexelCopyBufferLayout { bytes_per_row: Some(pitch), ..Default::default() };
            commands.copies().copy_texture_to_buffer(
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
