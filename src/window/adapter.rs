//! Chooses the adapter for the window.

use wgpu::{Adapter, TextureFormat, TextureUsages};

use crate::Result;
use crate::engine::gpu::open_tested;
use crate::gpu::{self, AdapterSearch, Gpu};
use crate::util::engine_note::EngineNote;

/// Whether the adapter that draws the window is also to step the world.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AdapterStepping {
    Never,
    /// Only if it is a hardware GPU that passes the self-test.
    IfPossible,
    /// An adapter that can only draw will not do.
    Always,
}

/// An open adapter that can draw the window.
pub struct WindowAdapter {
    pub adapter: Adapter,
    pub gpu: Gpu,
    /// Whether it was chosen for stepping too.
    pub can_step: bool,
    /// For the user: why other adapters were passed over, or why this one does not step.
    pub notes: Vec<EngineNote>,
}

impl WindowAdapter {
    /// Opens the adapter that is named, or else the first that works. An adapter that can step is
    /// preferred to one that can only draw.
    pub fn find(
        mut adapters: Vec<Adapter>,
        name: Option<&str>,
        stepping: AdapterStepping,
    ) -> Result<Self> {
        if name.is_some() {
            adapters = vec![gpu::choose(adapters, name)?];
        }
        let mut steppers = adapters.clone();
        steppers.retain(|adapter| match stepping {
            AdapterStepping::Never => false,
            AdapterStepping::IfPossible => !gpu::is_software(&adapter.get_info()),
            AdapterStepping::Always => true,
        });
        let mut search = AdapterSearch::default();
        let open_to_step = |adapter: &Adapter| {
            let gpu = open_tested(adapter, name.is_some())?;
            check_controls(&gpu)?;
            check_render_pass(&gpu)?;
            Ok((adapter.clone(), gpu))
        };
        if let Some((adapter, gpu)) = search.first_that_works(&steppers, open_to_step)? {
            return Ok(Self { adapter, gpu, can_step: true, notes: search.notes() });
        }
        if stepping == AdapterStepping::Always {
            return Err(search.into_error());
        }

        let open_to_draw = |adapter: &Adapter| {
            let gpu = gpu::wait(Gpu::open_on(adapter))?;
            check_controls(&gpu)?;
            Ok((adapter.clone(), gpu))
        };
        let Some((adapter, gpu)) = search.first_that_works(&adapters, open_to_draw)? else {
            return Err(search.into_error());
        };
        let mut notes = search.notes();
        if !steppers.is_empty() {
            notes.push(EngineNote::NoGpuWorks);
        }
        Ok(Self { adapter, gpu, can_step: false, notes })
    }
}

/// Checks that the driver compiles egui's shader.
fn check_controls(gpu: &Gpu) -> Result<()> {
    let format = TextureFormat::Rgba8Unorm;
    let compile = || egui_wgpu::Renderer::new(&gpu.device, format, Default::default());
    gpu::wait(gpu.attempt(compile))?;
    Ok(())
}

/// Checks that a render pass can prove that it has run, as the passes that draw cells must.
fn check_render_pass(gpu: &Gpu) -> Result<()> {
    let target = gpu.texture([1, 1], TextureFormat::Rgba8Unorm, TextureUsages::RENDER_ATTACHMENT);
    let target = gpu::wait(target)?;
    gpu.submit(|commands| commands.draw(&target, |_| {}));
    gpu::wait(gpu.finish())
}
