//! Steps [bundles](Bundle) of small worlds with `bundles.wgsl`, a generation to a dispatch.

use wgpu::{Buffer, BufferUsages, SubmissionIndex};

use super::rule_function::rule_function;
use crate::Result;
use crate::engine::GridSpec;
use crate::engine::bundle::Bundle;
use crate::gpu::shader::ShaderSource;
use crate::gpu::{GROUPS_ACROSS, Gpu, Kernel, dispatch_invocations};
use crate::rule::circuit::View;

/// The text of `bundles.wgsl`.
pub const BUNDLES: &str = include_str!("../../../shaders/bundles.wgsl");

/// The cells of a column that an invocation steps. It reads two rows more than that.
const ROWS: u32 = 8;

pub fn source(world: GridSpec) -> ShaderSource {
    let circuit = world.rule.three_input_circuit();
    ShaderSource::default()
        .number("LAYERS", world.rule.layers() as u32)
        .number("ROWS", ROWS)
        .number("GROUPS_ACROSS", GROUPS_ACROSS)
        .flag("DEAD_EDGES", !world.edges.repeats())
        .flag("BY_SUMS", circuit.view == View::Sums)
        .code(&rule_function(&circuit))
        .code(BUNDLES)
}

/// Some bundles on a device.
pub struct GpuBundles {
    gpu: Gpu,
    /// Its set of resources number n steps from buffer n into the other.
    kernel: Kernel,
    buffers: [Buffer; 2],
    /// The buffer that has the present generation.
    current: usize,
    /// The invocations in a generation.
    invocations: u32,
    /// The last submission of steps, which may not be done.
    latest: Option<SubmissionIndex>,
}

impl GpuBundles {
    /// The world's rule must have a truth table, and its edges must not be twisted.
    pub async fn upload(gpu: &Gpu, world: GridSpec, bundles: &[Bundle]) -> Result<Self> {
        let words = Vec::from_iter(bundles.iter().map(|bundle| &bundle.words[..])).concat();
        let buffers = [
            gpu.storage_of(&words, BufferUsages::empty()).await?,
            gpu.storage::<u32>(words.len() as u64, BufferUsages::empty()).await?,
        ];
        let (width, height) = (world.size.width(), world.size.height());
        let size = gpu.uniform(&[width, height]).await?;
        let mut kernel = gpu.kernel(&source(world), "step").await?;
        for from in 0..2 {
            let resources = [
                (0, size.as_entire_binding()),
                (1, buffers[from].as_entire_binding()),
                (2, buffers[1 - from].as_entire_binding()),
            ];
            kernel.bind(gpu, &resources);
        }
        let invocations = bundles.len() as u32 * width * height.div_ceil(ROWS);
        Ok(Self { gpu: gpu.clone(), kernel, buffers, current: 0, invocations, latest: None })
    }

    /// Submits these generations at once, and is ready when the submission before them is done. So
    /// the device always has work, and never more than two submissions of it.
    pub async fn step(&mut self, generations: u64) -> Result<()> {
        let submission = self.gpu.compute(|pass| {
            for _ in 0..generations {
                self.kernel.select(pass, self.current);
                dispatch_invocations(pass, self.invocations);
                self.current = 1 - self.current;
            }
        });
        match self.latest.replace(submission) {
            Some(earlier) => self.gpu.completion(earlier).await,
            None => Ok(()),
        }
    }

    /// Replaces the cells of the bundles that were uploaded by their present ones.
    pub async fn download(&self, bundles: &mut [Bundle]) -> Result<()> {
        let buffer = &self.buffers[self.current];
        let words = self.gpu.request_buffer(|_| {}, buffer, <[u32]>::to_vec).await?.await?;
        let words_by_bundle = words.chunks(words.len() / bundles.len());
        for (bundle, words) in bundles.iter_mut().zip(words_by_bundle) {
            bundle.words.copy_from_slice(words);
        }
        Ok(())
    }
}
