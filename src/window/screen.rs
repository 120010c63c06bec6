//! The window's surface, kept alive through resizing, minimising and loss.

use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use wgpu::CurrentSurfaceTexture;
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

use super::adapter::{AdapterStepping, WindowAdapter};
use crate::gpu::{self, Gpu};
use crate::util::engine_note::EngineNote;
use crate::{Error, Result};

/// How long a driver gets to reset itself, and other threads to let go of the lost device.
const RESET_TIME: Duration = Duration::from_secs(5);
/// The wait between two tries to open the device again.
const RETRY_GAP: Duration = Duration::from_millis(500);

pub struct Screen {
    pub gpu: Gpu,
    /// Whether its adapter was chosen for stepping too, and so has passed the self-test.
    pub can_step: bool,
    /// `None` from when the surface or the device is lost until the next frame.
    surface: Option<wgpu::Surface<'static>>,
    pub window: Arc<Window>,
    instance: wgpu::Instance,
    configuration: wgpu::SurfaceConfiguration,
    /// Whether `surface` has been given `configuration`, and has not gone out of date since.
    is_configured: bool,
}

impl Screen {
    /// Opens the adapter that is named, or else the first that works. Also returns notes for the user
    /// on the adapters that were passed over.
    pub fn open(
        event_loop: &ActiveEventLoop,
        window: Arc<Window>,
        name: Option<&str>,
        stepping: AdapterStepping,
    ) -> Result<(Self, Vec<EngineNote>)> {
        let instance = gpu::instance(Some(Box::new(event_loop.owned_display_handle())));
        let mut adapters = gpu::wait(gpu::find_adapters(&instance));
        let surface = instance.create_surface(window.clone());
        adapters.retain(|adapter| {
            surface.as_ref().is_ok_and(|surface| adapter.is_surface_supported(surface))
        });
        let WindowAdapter { adapter, gpu, can_step, notes } =
            WindowAdapter::find(adapters, name, stepping)?;
        let surface = surface.map_err(cannot_draw)?;
        let configuration = configuration_for(&surface, &adapter)?;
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
    /// hold the lost device: for as long as anything does, DX12 hands that out again.
    pub fn reopen(self) -> Result<Self> {
        let Self { gpu, can_step, surface, window, instance, configuration, .. } = self;
        let name = gpu::describe(&gpu.info);
        let start = Instant::now();
        drop((surface, gpu));
        loop {
            let adapter = gpu::choose(gpu::wait(gpu::find_adapters(&instance)), Some(&name));
            match adapter.and_then(|adapter| gpu::wait(Gpu::open_on(&adapter))) {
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
                Err(_) if start.elapsed() < RESET_TIME => thread::sleep(RETRY_GAP),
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

    /// Has `draw` fill the next frame, and shows it. Returns `None` if nothing was drawn, as while
    /// the window is hidden.
    pub fn present<T>(&mut self, draw: impl FnOnce(&wgpu::TextureView) -> T) -> Result<Option<T>> {
        let [width, height] = self.size();
        if width.min(height) == 0 || self.window.is_minimized() == Some(true) {
            return Ok(None);
        }
        let surface = match &mut self.surface {
            Some(surface) => surface,
            None => {
                let surface = self.instance.create_surface(self.window.clone());
                self.surface.insert(surface.map_err(cannot_draw)?)
            }
        };
        let is_resized = [self.configuration.width, self.configuration.height] != [width, height];
        if is_resized || !self.is_configured {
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
            // The frame is tried again, on a surface that is configured afresh.
            missed => {
                if matches!(missed, CurrentSurfaceTexture::Lost) {
                    self.surface = None;
                }
                self.is_configured = false;
                self.window.request_redraw();
            }
        }
        self.gpu.check()?;
        Ok(drawn)
    }
}

/// The format and the present mode for a surface. Its size is set for each frame.
fn configuration_for(
    surface: &wgpu::Surface,
    adapter: &wgpu::Adapter,
) -> Result<wgpu::SurfaceConfiguration> {
    let defaults =
        surface.get_default_config(adapter, 1, 1).ok_or_else(|| cannot_draw("it has no format"))?;
    let wgpu::SurfaceCapabilities { formats, present_modes, .. } =
        surface.get_capabilities(adapter);
    // Colours are blended as sRGB numbers, so a target that converts nothing is best.
    let plain = [wgpu::TextureFormat::Bgra8Unorm, wgpu::TextureFormat::Rgba8Unorm];
    let format =
        formats.into_iter().find(|format| plain.contains(format)).unwrap_or(defaults.format);
    // Frames are paced by the viewer: waiting for the display would hold up input.
    // Of the modes that do not wait, only Mailbox does not tear.
    let present_mode = if present_modes.contains(&wgpu::PresentMode::Mailbox) {
        wgpu::PresentMode::Mailbox
    } else {
        wgpu::PresentMode::AutoNoVsync
    };
    Ok(wgpu::SurfaceConfiguration { format, present_mode, ..defaults })
}

fn cannot_draw(why: impl std::fmt::Display) -> Error {
    Error::Device(format!("cannot draw in the window: {why}; {}", gpu::how_to_install_a_driver()))
}
