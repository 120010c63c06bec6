//! Has the device count the work that it has run, so that the host can tell if any was dropped.
//!
//! On Metal, a command buffer that fails counts as completed, and wgpu never reads its error. One
//! submission is several command buffers, which can fail one at a time. So each of these *parts*
//! leaves its own evidence in a buffer, the *ledger*:
//!
//! | part | evidence |
//! |---|---|
//! | a compute pass | its last dispatch adds 1 to the count, and adds and clears the marks |
//! | the uploads since the last submission | one more upload sets a mark |
//! | a run of copies | one more copy sets a mark |
//! | a render pass | its last draw sets a mark |
//!
//! Every download ends with a copy of the count, which must equal the parts that were submitted.

use std::collections::HashMap;
use std::mem::offset_of;
use std::sync::{Mutex, PoisonError};

use wgpu::{BindGroup, Buffer, BufferUsages, CommandEncoder, Device, TextureFormat};

use super::shader::{ShaderSource, shared_struct};

shared_struct! {
    struct ProofLedger {
        /// The parts that have run. It wraps around.
        parts: u32,
        /// Each mark is 1 if a part of its kind has run since the last compute pass, and otherwise
        /// 0.
        upload_mark: u32,
        copy_mark: u32,
        draw_mark: u32,
    }
}

/// The size of the count, and of a mark.
pub const WORD_BYTES: u64 = size_of::<u32>() as u64;
/// The value of a mark that is set.
const MARK: [u8; 4] = 1u32.to_le_bytes();

pub fn source() -> ShaderSource {
    ShaderSource::default()
        .code(&ProofLedger::declaration())
        .code(include_str!("../../shaders/proof.wgsl"))
}

/// A device's ledger, and the means to write in it.
#[derive(Debug)]
pub struct Proof {
    device: Device,
    ledger: Buffer,
    /// Holds [`MARK`], to be copied.
    mark: Buffer,
    /// The kernel `count_pass`, and the ledger bound to it.
    counter: (wgpu::ComputePipeline, BindGroup),
    /// The shader `mark_draw` and the ledger bound to it, for each format that has been drawn in.
    draw_markers: Mutex<HashMap<TextureFormat, (wgpu::RenderPipeline, BindGroup)>>,
}

impl Proof {
    pub fn new(device: &Device, queue: &wgpu::Queue) -> Self {
        let buffer = |size| {
            let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
            let descriptor =
                wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
            device.create_buffer(&descriptor)
        };
        let ledger = buffer(size_of::<ProofLedger>() as u64);
        let mark = buffer(WORD_BYTES);
        queue.write_buffer(&mark, 0, &MARK);
        let pipeline = source().compute_pipeline(device, "count_pass");
        let bindings = bind(device, &pipeline.get_bind_group_layout(0), &ledger);
        Self {
            device: device.clone(),
            ledger,
            mark,
            counter: (pipeline, bindings),
            draw_markers: Mutex::default(),
        }
    }

    /// Adds the last dispatch of a compute pass. Metal runs the dispatches of a pass in order, so
    /// this one shows that the others have run.
    pub fn count_pass(&self, pass: &mut wgpu::ComputePass<'_>) {
        let (pipeline, bindings) = &self.counter;
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, bindings, &[]);
        pass.dispatch_workgroups(1, 1, 1);
    }

    /// Adds the last of the uploads that the next submission will begin with.
    pub fn mark_uploads(&self, queue: &wgpu::Queue) {
        queue.write_buffer(&self.ledger, offset_of!(ProofLedger, upload_mark) as u64, &MARK);
    }

    /// Adds the last copy of a run of copies.
    pub fn mark_copies(&self, encoder: &mut CommandEncoder) {
        let offset = offset_of!(ProofLedger, copy_mark) as u64;
        encoder.copy_buffer_to_buffer(&self.mark, 0, &self.ledger, offset, WORD_BYTES);
    }

    /// Adds the last draw of a render pass whose target has this format. It changes no pixel.
    pub fn mark_draw(&self, pass: &mut wgpu::RenderPass<'_>, format: TextureFormat) {
        let mut markers = self.draw_markers.lock().unwrap_or_else(PoisonError::into_inner);
        let (pipeline, bindings) = markers.entry(format).or_insert_with(|| {
            let write_mask = wgpu::ColorWrites::empty();
            let target = wgpu::ColorTargetState { write_mask, ..format.into() };
            let pipeline =
                source().strip_pipeline(&self.device, ["cover", "mark_draw"], None, target);
            let bindings = bind(&self.device, &pipeline.get_bind_group_layout(0), &self.ledger);
            (pipeline, bindings)
        });
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &*bindings, &[]);
        pass.set_scissor_rect(0, 0, 1, 1);
        pass.draw(0..3, 0..1);
    }

    /// Copies the count into the last word of a buffer.
    pub fn copy_count(&self, encoder: &mut CommandEncoder, to: &Buffer) {
        let from = offset_of!(ProofLedger, parts) as u64;
        encoder.copy_buffer_to_buffer(&self.ledger, from, to, to.size() - WORD_BYTES, WORD_BYTES);
    }
}

fn bind(device: &Device, layout: &wgpu::BindGroupLayout, ledger: &Buffer) -> BindGroup {
    let entries = &[wgpu::BindGroupEntry { binding: 0, resource: ledger.as_entire_binding() }];
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries })
}
