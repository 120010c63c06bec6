//! The visitor's GPU, and the canvas that it draws on.

use wgpu::{CurrentSurfaceTexture, Instance, Surface, SurfaceTarget};

use crate::engine::EngineKind;
use crate::engine::gpu::step_small_worlds;
use crate::gpu::{Gpu, is_software, wait};
use crate::grid::Blocks;
use crate::page::Board;
use crate::view::density::Exposure;
use crate::view::render::{ShaderRenderer, TARGET_FORMAT};
use crate::{Error, Result};

/// Up to this many cells in view, a rule with colours of its own is drawn by the CPU from afar, since
/// the shader shows only density there.
const MAX_CELLS_IN_COLOUR: i64 = 1 << 26;

/// Makes the canvas that frames are drawn on.
pub type CanvasMaker = fn() -> SurfaceTarget<'static>;

/// Opens the GPU when a board first wants it.
pub struct Graphics {
    make_canvas: CanvasMaker,
    state: GpuState,
}

enum GpuState {
    Unopened,
    Open(Box<GpuCanvas>),
    /// The text says why.
    Unusable(String),
}

/// A GPU that has passed its self-test, and its canvas.
struct GpuCanvas {
    gpu: Gpu,
    surface: Surface<'static>,
    /// The size that the surface has been given.
    size: [u32; 2],
    /// The renderer of the last board that was drawn, and that board's ID.
    renderer: Option<(ShaderRenderer, u32)>,
}

impl Graphics {
    pub fn new(make_canvas: CanvasMaker) -> Self {
        Self { make_canvas, state: GpuState::Unopened }
    }

    /// The GPU for a board on this engine, or an error that says why there is none.
    pub fn gpu_for(&mut self, engine: EngineKind) -> Result<Gpu> {
        // The cpu engine is faster than a software adapter.
        let takes_software = engine == EngineKind::Gpu;
        let only_software = || Error::Device("this browser's WebGPU has no real GPU".into());
        if let GpuState::Unopened = self.state {
            self.state = match GpuCanvas::open(self.make_canvas, takes_software) {
                Ok(Some(canvas)) => GpuState::Open(canvas.into()),
                Ok(None) => return Err(only_software()),
                Err(error) => GpuState::Unusable(error.cause().to_string()),
            };
        }
        match &self.state {
            GpuState::Open(canvas) if takes_software || !is_software(&canvas.gpu.info) => {
                Ok(canvas.gpu.clone())
            }
            GpuState::Unusable(why) => Err(Error::Device(why.clone())),
            GpuState::Open(_) | GpuState::Unopened => Err(only_software()),
        }
    }

    /// Uses no GPU from now on, for this reason.
    pub fn give_up(&mut self, why: String) {
        self.state = GpuState::Unusable(why);
    }

    /// Draws a board on the canvas, if it is a grid on the GPU, and says whether it has.
    pub fn paint(&mut self, board: &mut Board, blocks: Blocks, exposure: Exposure) -> Result<bool> {
        let GpuState::Open(canvas) = &mut self.state else { return Ok(false) };
        let world = board.world();
        let cells_in_view = blocks.rect().width * blocks.rect().height;
        let needs_colours = world.rule.legend().is_some()
            && blocks.side > 1
            && cells_in_view <= MAX_CELLS_IN_COLOUR;
        let fits_the_canvas =
            blocks.across.max(blocks.down) <= canvas.gpu.limits.max_texture_dimension_2d;
        if world.is_unbounded() || needs_colours || !fits_the_canvas {
            return Ok(false);
        }
        canvas.paint(board, blocks, exposure)
    }
}

impl GpuCanvas {
    /// `None` if the only adapter is a software one, and that is not wanted.
    fn open(make_canvas: CanvasMaker, takes_software: bool) -> Result<Option<Self>> {
        let no_webgpu = || Error::Device("this browser has no WebGPU".into());
        let descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
        let instance = Instance::new(descriptor);
        let power_preference = wgpu::PowerPreference::HighPerformance;
        let options = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
        let adapter = wait(instance.request_adapter(&options)).map_err(|_| no_webgpu())?;
        if is_software(&adapter.get_info()) && !takes_software {
            return Ok(None);
        }
        let surface = instance.create_surface(make_canvas()).map_err(|_| no_webgpu())?;
        let gpu = wait(Gpu::open_on(&adapter))?;
        step_small_worlds(&gpu).map_err(|error| {
            error.map_text(|why| format!("the GPU failed its self-test: {why}"))
        })?;
        Ok(Some(Self { gpu, surface, size: [0, 0], renderer: None }))
    }

    fn paint(&mut self, board: &mut Board, blocks: Blocks, exposure: Exposure) -> Result<bool> {
        let id = board.version.id;
        let revision = board.simulation().revision();
        let slabs = board.cells().gpu_textures();
        if slabs.is_empty() {
            return Ok(false);
        }
        // A board that has not changed is drawn with no other call that would notice a lost device.
        self.gpu.check()?;
        self.renderer.take_if(|&mut (_, drawn)| drawn != id);
        let new_renderer = || (ShaderRenderer::new(&self.gpu, Some(&self.gpu)), id);
        let (renderer, _) = self.renderer.get_or_insert_with(new_renderer);
        if !renderer.try_attach(&slabs)? {
            return Ok(false);
        }

        // The canvas's texture lasts only until the next wait, so nothing below waits.
        let size = [blocks.across, blocks.down];
        if self.size != size {
            self.gpu.configure(&self.surface, &configuration(size));
            self.size = size;
        }
        let CurrentSurfaceTexture::Success(frame) = self.surface.get_current_texture() else {
            return Ok(false);
        };
        let target = frame.texture.create_view(&Default::default());
        renderer.draw_blocks(&slabs, revision, blocks, exposure, &target);
        self.gpu.queue.present(frame);
        Ok(true)
    }
}

fn configuration([width, height]: [u32; 2]) -> wgpu::SurfaceConfiguration {
    wgpu::SurfaceConfiguration {
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
        format: TARGET_FORMAT,
        color_space: Default::default(),
        width,
        height,
        present_mode: wgpu::PresentMode::Fifo,
        desired_maximum_frame_latency: 2,
        alpha_mode: wgpu::CompositeAlphaMode::Opaque,
        view_formats: Vec::new(),
    }
}
