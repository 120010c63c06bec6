//! The window's surface, kept alive through resizing, minimising and loss.

use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use wgpu::CurrentSurfaceTexture;
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

use super::adapter::{Stepping, WindowAdapter};
use crate::gpu::{self, Gpu};
use crate::util::engine_note::EngineNote;
use crate::{Error, Result};

/// How long a driver gets to reset itself, and other threads to let go of the lost device.
const RESET: Duration = Duration::from_secs(5);

pub struct Screen {
    pub gpu: Gpu,
    /// Whether its adapter was chosen for stepping too, and so has passed the self-test.
    pub can_step: bool,
    /// `None` after it was lost.
    surface: Option<wgpu::Surface<'static>>,
    pub window: Arc<Window>,
    instance: wgpu::Instance,
    configuration: wgpu::SurfaceConfiguration,
    is_configured: bool,
}

impl Screen {
    /// Opens the adapter that is named, or else the first that works. Returns notes on any that do not.
    pub fn open(
        event_loop: &ActiveEventLoop,
        window: Arc<Window>,
        name: Option<&str>,
        stepping: Stepping,
    ) -> Result<(Self, Vec<EngineNote>)> {
        let instance = gpu::instance(Some(Box::new(event_loop.owned_display_handle())));
        let mut adapters = gpu::adapters(&instance);
        let surface = instance.create_surface(window.clone());
        adapters.retain(|adapter| {
            surface.as_ref().is_ok_and(|surface| adapter.is_surface_supported(surface))
        });
        let WindowAdapter { adapter, gpu, can_step, notes } =
            WindowAdapter::find(adapters, name, stepping)?;
        let surface = surface.map_err(cannot_draw)?;
        let defaults = surface
            .get_default_config(&adapter, 1, 1)
            .ok_or_else(|| cannot_draw("it has no format"))?;
        // Colours are blended as sRGB numbers, so a target that converts nothing is best.
        let plain = [wgpu::TextureFormat::Bgra8Unorm, wgpu::TextureFormat::Rgba8Unorm];
        let wgpu::SurfaceCapabilities { formats, present_modes, .. } =
            surface.get_capabilities(&adapter);
        let configuration = wgpu::SurfaceConfiguration {
            format: formats
                .into_iter()
                .find(|format| plain.contains(format))
                .unwrap_or(defaults.format),
            // Frames are paced by the viewer: waiting for the display would hold up input.
            // Of the modes that do not wait, only Mailbox does not tear.
            present_mode: match present_modes.contains(&wgpu::PresentMode::Mailbox) {
                true => wgpu::PresentMode::Mailbox,
                false => wgpu::PresentMode::AutoNoVsync,
            },
            ..defaults
        };
        let screen = Self {
            gpu,
            can_step,
            surface: Some(surface),
            window,
            instance,
            configuration,
            is_configured: false,
        };
        Ok((screen, notes))
    }

    /// Replaces a lost device with a new one on an adapter of the same name. Nothing else may still
    /// hold the old one: DX12 gives it again for as long as anything does.
    pub fn reopen(self) -> Result<Self> {
        let Self { gpu, can_step, surface, window, instance, configuration, .. } = self;
        let (name, start) = (gpu::describe(&gpu.info), Instant::now());
        drop((surface, gpu));
        loop {
            match gpu::choose(gpu::adapters(&instance), Some(&name))
                .and_then(|adapter| Gpu::open(&adapter))
            {
                Ok(gpu) => {
                    return Ok(Self {
                        gpu,
                        can_step,
                        surface: None,
                        window,
                        instance,
                        configuration,
                        is_configured: false,
                    });
                }
                Err(_) if start.elapsed() < RESET => thread::sleep(RESET / 10),
                Err(error) => {
                    return Err(error
                        .map_text(|why| format!("the graphics device was lost, and then: {why}")));
                }
            }
        }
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
    pub fn present<T>(&mut self, draw: impl FnOnce(&wgpu::TextureView) -> T) -> Result<Option<T>> {
        let [width, height] = self.size();
        if width.min(height) == 0 || self.window.is_minimized() == Some(true) {
            return Ok(None);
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
            self.configuration.width = width;
            self.configuration.height = height;
            self.gpu.configure(surface, &self.configuration);
            self.is_configured = true;
        }
        let mut drawn = None;
        match surface.get_current_texture() {
            CurrentSurfaceTexture::Success(frame) | CurrentSurfaceTexture::Suboptimal(frame) => {
                drawn = Some(draw(&frame.texture.create_view(&Default::default())));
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
        self.gpu.check().map(|()| drawn)
    }
}

fn cannot_draw(why: impl std::fmt::Display) -> Error {
    Error::Device(format!("cannot draw in the window: {why}; {}", gpu::how_to_install_a_driver()))
}
