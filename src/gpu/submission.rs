//! Sends work to a device. Each part of it leaves the evidence that `proof` describes.

use std::mem;

use wgpu::{Buffer, CommandEncoder, ComputePass, RenderPass, SubmissionIndex, TextureView};

use super::device::Gpu;
use super::proof::Proof;

/// The commands of one submission, while they are recorded.
pub struct Commands<'a> {
    encoder: CommandEncoder,
    proof: &'a Proof,
    /// What the commands will add to the device's count, if all of them run.
    parts: u32,
    /// Whether there are copies after the last pass.
    ends_in_copies: bool,
}

impl Commands<'_> {
    /// Records a compute pass.
    pub fn compute(&mut self, record: impl FnOnce(&mut ComputePass<'_>)) {
        self.mark_copies();
        let mut pass = self.encoder.begin_compute_pass(&Default::default());
        record(&mut pass);
        self.proof.count_pass(&mut pass);
        self.parts += 1;
    }

    /// Records a render pass that keeps what the target already shows.
    pub fn draw(&mut self, target: &TextureView, record: impl FnOnce(&mut RenderPass<'_>)) {
        self.mark_copies();
        let mut pass = draw_over(&mut self.encoder, target);
        record(&mut pass);
        self.proof.mark_draw(&mut pass, target.texture().format());
        drop(pass);
        self.parts += 1;
        self.collect_marks();
    }

    /// The encoder, for copies and clears.
    pub fn copies(&mut self) -> &mut CommandEncoder {
        self.ends_in_copies = true;
        &mut self.encoder
    }

    /// The encoder, for the window's controls. Nothing is read from those, so they need no proof.
    pub fn unproved(&mut self) -> &mut CommandEncoder {
        &mut self.encoder
    }

    /// Ends the run of copies, if there is one, as a part of its own.
    fn mark_copies(&mut self) {
        if mem::take(&mut self.ends_in_copies) {
            self.proof.mark_copies(&mut self.encoder);
            self.parts += 1;
        }
    }

    /// Records an empty compute pass, which adds the marks that have been set to the device's
    /// count.
    fn collect_marks(&mut self) {
        self.compute(|_| {});
    }
}

/// Work that the device has been given.
pub(super) struct Submission {
    pub index: SubmissionIndex,
    /// What the device's count will be after this submission, if all work so far has run.
    pub expected_count: u32,
}

impl Gpu {
    /// Records commands and submits them.
    pub fn submit(&self, record: impl FnOnce(&mut Commands<'_>)) -> SubmissionIndex {
        self.submit_and_count(record, None).index
    }

    /// Records one compute pass and submits it.
    pub fn compute(&self, record: impl FnOnce(&mut ComputePass<'_>)) -> SubmissionIndex {
        self.submit(|commands| commands.compute(record))
    }

    /// Records commands and submits them. If there is a `receipt`, they end by copying the device's
    /// count into its last word.
    pub(super) fn submit_and_count(
        &self,
        record: impl FnOnce(&mut Commands<'_>),
        receipt: Option<&Buffer>,
    ) -> Submission {
        let encoder = self.device.create_command_encoder(&Default::default());
        let mut commands =
            Commands { encoder, proof: &self.proof, parts: 0, ends_in_copies: false };
        record(&mut commands);

        let mut queued = self.queued();
        let has_uploads = mem::take(&mut queued.has_uploads);
        // Uploads need a pass to collect their mark. A receipt needs a pass too, so that its count
        // differs from any earlier receipt's, which its memory may still hold.
        if commands.parts == 0 && (has_uploads || receipt.is_some()) {
            commands.collect_marks();
        }
        if has_uploads {
            self.proof.mark_uploads(&self.queue);
            commands.parts += 1;
        }
        match receipt {
            // The copy of the count joins any last run of copies, and is the evidence for that run.
            Some(receipt) => self.proof.copy_count(&mut commands.encoder, receipt),
            None if commands.ends_in_copies => commands.collect_marks(),
            None => {}
        }
        queued.parts = queued.parts.wrapping_add(commands.parts);
        let index = self.queue.submit([commands.encoder.finish()]);
        Submission { index, expected_count: queued.parts }
    }

    /// Lets `write` call the queue's `write_buffer` and `write_texture`. The data reaches the
    /// device at the start of the next submission.
    pub fn upload(&self, write: impl FnOnce(&wgpu::Queue)) {
        let mut queued = self.queued();
        write(&self.queue);
        queued.has_uploads = true;
    }

    /// Uploads the first bytes of a buffer.
    pub fn write(&self, buffer: &Buffer, bytes: &[u8]) {
        self.upload(|queue| queue.write_buffer(buffer, 0, bytes));
    }
}

/// A render pass that keeps what the target already shows.
pub fn draw_over<'a>(encoder: &'a mut CommandEncoder, view: &TextureView) -> RenderPass<'a> {
    let ops = wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store };
    let attachment =
        wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops };
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(attachment)],
        ..Default::default()
    })
}
