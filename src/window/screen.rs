//! The window's surface, kept alive through resizing, minimising and loss.

use std::sync::Arc;

use wgpu::CurrentSurfaceTexture;
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

use crate::gpu::{self, Gpu};
use crate::{Error, Result};

pub struct Screen {
    pub gpu: Gpu,
    /// `None` after it was lost.
    surface: Option<wgpu::Surface<'static>>,
    pub window: Arc<Window>,
    instance: wgpu::Instance,
    configuration: wgpu::SurfaceConfiguration,
    is_configured: bool,
}

impl Screen {
    pub fn open(
        event_loop: &ActiveEventLoop,
        window: Arc<Window>,
        adapter: Option<&str>,
    ) -> Result<Self> {
        let instance = gpu::instance(Some(Box::new(event_loop.owned_display_handle())));
        let mut adapters = gpu::adapters(&instance);
        let surface = instance.create_surface(window.clone());
        adapters.retain(|adapter| {
            surface.as_ref().is_ok_and(|surface| adapter.is_surface_supported(surface))
        });
        let adapter = gpu::choose(adapters, adapter)?;
        let surface = surface.map_err(cannot_draw)?;
        let defaults = surface
            .get_default_config(&adapter, 1, 1)
            .ok_or_else(|| cannot_draw("it has no format"))?;
        // Colours are blended as sRGB numbers, so a target that converts nothing is best.
        let plain = [wgpu::TextureFormat::Bgra8Unorm, wgpu::TextureFormat::Rgba8Unorm];
        let formats = surface.get_capabilities(&adapter).formats;
        let configuration = wgpu::SurfaceConfiguration {
            format: formats
                .into_iter()
                .find(|format| plain.contains(format))
                .unwrap_or(defaults.format),
            // Frames are paced by the viewer: waiting for the display would hold up the stepping.
            present_mode: wgpu::PresentMode::AutoNoVsync,
            ..defaults
        };
        Ok(Self {
            gpu: Gpu::open(&adapter)?,
            surface: Some(surface),
            window,
            instance,
            configuration,
            is_configured: false,
        })
    }

    /// Replaces a lost device with a new one on an adapter of the same name.
    pub fn reopen(&mut self) -> Result<()> {
        let adapter =
            gpu::choose(gpu::adapters(&self.instance), Some(&gpu::describe(&self.gpu.info)))?;
        (self.surface, self.is_configured) = (None, false);
        self.gpu = Gpu::open(&adapter)?;
        Ok(())
    }

    pub fn format(&self) -> wgpu::TextureFormat {
        self.configuration.format
    }

    /// Width and height in physical pixels.
    fn size(&self) -> [u32; 2] {
        <[u32; 2]>::from(self.window.inner_size())
            .map(|side| side.min(self.gpu.limits.max_texture_dimension_2d))
    }

    /// Has `draw` fill the next frame, and shows it. Nothing is drawn while the window is hidden.
    pub fn present(&mut self, draw: impl FnOnce(&wgpu::TextureView)) -> Result<()> {
        let [width, height] = self.size();
        if width.min(height) == 0 || self.window.is_minimized() == Some(true) {
            return Ok(());
        }
        let surface = match &mut self.surface {
            Some(surface) => surface,
            lost => {
                lost.insert(self.instance.create_surface(self.window.clone()).map_err(cannot_draw)?)
            }
        };
        if !self.is_configured
            || [self.configuration.width, self.configuration.height] != [width, height]
        {
            (self.configuration.width, self.configuration.height) = (width, height);
            surface.configure(&self.gpu.device, &self.configuration);
            self.is_configured = true;
        }
        match surface.get_current_texture() {
            CurrentSurfaceTexture::Success(frame) | CurrentSurfaceTexture::Suboptimal(frame) => {
                draw(&frame.texture.create_view(&Default::default()));
                self.window.pre_present_notify();
                self.gpu.queue.present(frame);
            }
            CurrentSurfaceTexture::Occluded | CurrentSurfaceTexture::Validation => {}
            missed => {
                if matches!(missed, CurrentSurfaceTexture::Lost) {
                    self.surface = None;
                }
                self.is_configured = false;
                self.window.request_redraw();
            }
        }
        self.gpu.check()
    }
}

fn cannot_draw(why: impl std::fmt::Display) -> Error {
    Error::Device(format!("cannot draw in the window: {why}; {}", gpu::INSTALL_A_DRIVER))
}
