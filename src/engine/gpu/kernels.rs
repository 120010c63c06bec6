//! Compiles a world's step kernels, and checks that those with shuffles can work.

use wgpu::{BufferUsages, ComputePass};

use super::border::BorderFiller;
use super::jobs::Jobs;
use super::preamble::wgsl;
use super::shape::KernelShape;
use super::tables::Tables;
use super::textures::Textures;
use crate::gpu::Kernel;
use crate::{Error, Result};

/// The kernels for passes of one length.
pub struct StepKernel {
    /// It has two sets of resources for each chunk of the list of jobs, one from each texture. After
    /// those come two for a single empty job.
    step: Kernel,
    /// It runs before each pass over a whole grid with twisted edges.
    border_filler: Option<BorderFiller>,
    /// `end_pass` in `log.wgsl`, if the generations are counted.
    pass_ender: Option<Kernel>,
}

impl StepKernel {
    /// Compiles the kernel for passes of this length. `step_text` is the text of `step.wgsl`.
    ///
    /// A driver may give each kernel a subgroup size of its own. Where that is too small for this
    /// one's shuffles, the kernel is compiled again without them.
    pub async fn compile(
        textures: &Textures,
        jobs: &Jobs,
        tables: &Tables,
        step_text: &str,
        length: u32,
    ) -> Result<Self> {
        let shape = KernelShape { depth: length, ..textures.layout.shape };
        for shape in [shape].into_iter().chain(shape.without_shuffles()) {
            if let Some(kernel) = Self::try_shape(textures, jobs, tables, step_text, shape).await? {
                return Ok(kernel);
            }
        }
        Err(Error::Device(format!(
            "{} gives the kernel {shape} subgroups of fewer than {} lanes; choose another with TERALIFE_KERNEL",
            textures.gpu.info.name, shape.lanes
        )))
    }

    /// Compiles one shape. It gives `None` if the shape shuffles, and its workgroup turns out to be
    /// more than one subgroup.
    async fn try_shape(
        textures: &Textures,
        jobs: &Jobs,
        tables: &Tables,
        step_text: &str,
        shape: KernelShape,
    ) -> Result<Option<Self>> {
        let Textures { gpu, layout, .. } = textures;
        let source =
            shape.source(layout.world, tables.log.as_ref().map(|log| log.counting), step_text);
        let mut kernel = gpu.kernel(&source, "step").await?;
        let can_shuffle = gpu.storage::<u32>(1, BufferUsages::empty()).await?;
        let empty_job = gpu.storage::<wgsl::TexelRect>(1, BufferUsages::empty()).await?;
        let chunks = (0..layout.chunks()).map(|chunk| jobs.binding(chunk * layout.chunk_tiles));
        for list in chunks.chain([empty_job.as_entire_binding()]) {
            for from in 0..2 {
                let mut resources = vec![
                    textures.world_binding(),
                    textures.binding(1, from),
                    textures.binding(2, 1 - from),
                    (3, list.clone()),
                ];
                if shape.shuffle {
                    resources.push((4, can_shuffle.as_entire_binding()));
                }
                resources.extend(tables.bindings());
                kernel.bind(gpu, &resources);
            }
        }
        let mut kernel = Self { step: kernel, border_filler: None, pass_ender: None };
        if let Some(border) = &tables.border {
            kernel.border_filler = border.filler(textures, shape.depth).await?;
        }
        if let Some(log) = &tables.log {
            kernel
                .pass_ender
                .insert(gpu.kernel(&source, "end_pass").await?)
                .bind(gpu, &[log.binding()]);
        }

        // The empty job sets `can_shuffle`. It is run even without shuffles, as a warm-up: at a
        // kernel's first dispatch, drivers finish compiling it and wgpu clears the textures.
        gpu.compute(|pass| {
            jobs.warm_up(pass);
            kernel.begin_pass(pass, 0);
            kernel.select(pass, layout.chunks(), 0);
            pass.dispatch_workgroups(1, 1, 1);
        });
        let works = gpu.read_word(&can_shuffle).await? == u32::from(shape.shuffle);
        Ok(works.then_some(kernel))
    }

    /// Makes this the kernel that the pass dispatches next, on a chunk and from one of the
    /// textures.
    pub fn select(&self, pass: &mut ComputePass<'_>, chunk: u32, from_texture: usize) {
        self.step.select(pass, 2 * chunk as usize + from_texture);
    }

    /// Dispatches whatever must come before a pass's first chunk.
    pub fn begin_pass(&self, pass: &mut ComputePass<'_>, from_texture: usize) {
        if let Some(filler) = &self.border_filler {
            filler.dispatch(pass, from_texture);
        }
    }

    /// Dispatches whatever must come after a pass's last chunk.
    pub fn end_pass(&self, pass: &mut ComputePass<'_>) {
        if let Some(ender) = &self.pass_ender {
            ender.select(pass, 0);
            pass.dispatch_workgroups(1, 1, 1);
        }
    }
}
