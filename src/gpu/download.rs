//! Copies from the device to the host. Each also proves that all earlier work has run.
//!
//! A function whose name begins with `request` submits the work, and gives a [`Download`]. The
//! function is `async` only because it allocates or compiles. The download borrows nothing, so its
//! caller can go on submitting work, and poll it later.

use std::pin::Pin;
use std::task::{Context, Poll, ready};

use bytemuck::Pod;
use futures_channel::oneshot;
use wgpu::{Buffer, BufferAsyncError, BufferUsages};

use super::device::Gpu;
use super::proof::WORD_BYTES;
use super::submission::{Commands, Submission};
use crate::Result;
use crate::util::IN_A_BROWSER;

/// Makes a value of the bytes that were downloaded.
type Decode<T> = Box<dyn FnOnce(&[u8]) -> T + Send>;

/// A value that is on its way from the device.
#[must_use = "the value and any error come only from polling the download"]
pub struct Download<T>(DownloadState<T>);

enum DownloadState<T> {
    /// The value was known without asking the device. It is `None` once it has been returned.
    Known(Option<T>),
    Submitted(Box<Transfer>, Option<Decode<T>>),
}

/// A submission that ends in a copy for the host to read.
struct Transfer {
    gpu: Gpu,
    /// The bytes that were asked for, and then the device's count of the parts that it has run.
    buffer: Buffer,
    submission: Submission,
    /// Receives wgpu's answer when the host can read the buffer.
    mapped: oneshot::Receiver<std::result::Result<(), BufferAsyncError>>,
}

impl<T> Download<T> {
    /// A download that is ready at once.
    pub fn known(value: T) -> Self {
        Self(DownloadState::Known(Some(value)))
    }
}

// Nothing in a download is ever pinned.
impl<T> Unpin for Download<T> {}

impl<T> Future for Download<T> {
    type Output = Result<T>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<T>> {
        const ONLY_ONCE: &str = "a download is not polled after it is ready";
        Poll::Ready(match &mut self.0 {
            DownloadState::Known(value) => Ok(value.take().expect(ONLY_ONCE)),
            DownloadState::Submitted(transfer, decode) => {
                ready!(transfer.poll_mapped(context))?;
                transfer.read(decode.take().expect(ONLY_ONCE))
            }
        })
    }
}

/// A browser would otherwise keep the buffer until it collects its garbage, and a large world is
/// downloaded through many.
impl Drop for Transfer {
    fn drop(&mut self) {
        if IN_A_BROWSER {
            self.buffer.destroy();
        }
    }
}

impl Transfer {
    /// Is ready when the host can read the buffer.
    fn poll_mapped(&mut self, context: &mut Context<'_>) -> Poll<Result<()>> {
        self.gpu.poll_device(&self.submission.index)?;
        let answer = ready!(Pin::new(&mut self.mapped).poll(context));
        let answer = answer.map_err(|error| self.gpu.failed(error))?;
        Poll::Ready(answer.map_err(|error| self.gpu.failed(error)))
    }

    /// Checks the proof at the end of the mapped buffer, and decodes the bytes before it.
    fn read<T>(&self, decode: Decode<T>) -> Result<T> {
        let mapped = self.buffer.get_mapped_range(..).map_err(|error| self.gpu.failed(error))?;
        let (bytes, count) = mapped.split_last_chunk().expect("the buffer ends in the count");
        if u32::from_le_bytes(*count) != self.submission.expected_count {
            return Err(self.gpu.give_up("it reported work as done that it had not run"));
        }
        self.gpu.queued().proved_parts = self.submission.expected_count;
        Ok(decode(bytes))
    }
}

impl Gpu {
    /// Submits the commands that `record` adds, which fill the first `size` bytes of the buffer
    /// that it is given. The download's value is what `decode` makes of those bytes.
    pub async fn request_bytes<T>(
        &self,
        size: u64,
        record: impl FnOnce(&mut Commands<'_>, &Buffer),
        decode: impl FnOnce(&[u8]) -> T + Send + 'static,
    ) -> Result<Download<T>> {
        let usage = BufferUsages::MAP_READ | BufferUsages::COPY_DST;
        let buffer = self.buffer(size + WORD_BYTES, usage).await?;
        let submission = self.submit_and_count(|commands| record(commands, &buffer), Some(&buffer));
        let (sender, mapped) = oneshot::channel();
        buffer.map_async(wgpu::MapMode::Read, .., move |answer| _ = sender.send(answer));
        let transfer = Transfer { gpu: self.clone(), buffer, submission, mapped };
        Ok(Download(DownloadState::Submitted(Box::new(transfer), Some(Box::new(decode)))))
    }

    /// Submits the commands that `record` adds, and then a copy of the whole of `source`. The
    /// download's value is what `decode` makes of the buffer's items.
    pub async fn request_buffer<Item: Pod, T>(
        &self,
        record: impl FnOnce(&mut Commands<'_>),
        source: &Buffer,
        decode: impl FnOnce(&[Item]) -> T + Send + 'static,
    ) -> Result<Download<T>> {
        let record_and_copy = |commands: &mut Commands<'_>, target: &Buffer| {
            record(commands);
            commands.copies().copy_buffer_to_buffer(source, 0, target, 0, source.size());
        };
        let decode_bytes = move |bytes: &[u8]| decode(bytemuck::cast_slice(bytes));
        self.request_bytes(source.size(), record_and_copy, decode_bytes).await
    }

    /// Is ready when all submitted work is done, and is an error unless all of it has run.
    pub async fn finish(&self) -> Result<()> {
        if self.queued().is_all_proved() {
            return self.check();
        }
        self.request_bytes(0, |_, _| {}, |_| ()).await?.await
    }

    /// The first word of a buffer, once all submitted work is done.
    pub async fn read_word(&self, source: &Buffer) -> Result<u32> {
        self.request_buffer(|_| {}, source, |words: &[u32]| words[0]).await?.await
    }

    /// The pixels, in reading order, of a texture that has four bytes to each.
    pub async fn read_pixels(&self, texture: &wgpu::Texture) -> Result<Vec<[u8; 4]>> {
        let width = texture.width();
        let bytes_per_row = (4 * width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let copy = |commands: &mut Commands<'_>, buffer: &Buffer| {
            let layout = wgpu::TexelCopyBufferLayout {
                bytes_per_row: Some(bytes_per_row),
                ..Default::default()
            };
            commands.copies().copy_texture_to_buffer(
                texture.as_image_copy(),
                wgpu::TexelCopyBufferInfo { buffer, layout },
                texture.size(),
            );
        };
        let without_padding = move |bytes: &[u8]| {
            let rows = bytes.chunks(bytes_per_row as usize);
            rows.flat_map(|row| &row.as_chunks().0[..width as usize]).copied().collect()
        };
        let size = u64::from(bytes_per_row) * u64::from(texture.height());
        self.request_bytes(size, copy, without_padding).await?.await
    }
}
