//! Joins egui to the window's events and to the device.

use std::time::Duration;

use egui::ViewportId;
use winit::event::WindowEvent;

use super::screen::Screen;
use crate::gpu::Gpu;

pub struct Gui {
    state: egui_winit::State,
    renderer: egui_wgpu::Renderer,
}

/// One frame of the controls, ready to be drawn.
pub struct GuiFrame {
    shapes: Vec<egui::ClippedPrimitive>,
    pixels_per_point: f32,
    /// How soon egui wants another.
    pub next: Duration,
}

impl Gui {
    pub fn new(screen: &Screen) -> Self {
        let (window, gpu) = (&screen.window, &screen.gpu);
        let texture_side = Some(gpu.limits.max_texture_dimension_2d as usize);
        let state = egui_winit::State::new(
            Default::default(),
            ViewportId::ROOT,
            window,
            Some(window.scale_factor() as f32),
            None,
            texture_side,
        );
        let options = egui_wgpu::RendererOptions { dithering: false, ..Default::default() };
        Self { state, renderer: egui_wgpu::Renderer::new(&gpu.device, screen.format(), options) }
    }

    pub fn context(&self) -> &egui::Context {
        self.state.egui_ctx()
    }

    /// Takes an event, and says whether it calls for a frame.
    pub fn handle_event(&mut self, screen: &Screen, event: &WindowEvent) -> bool {
        self.state.on_window_event(&screen.window, event).repaint
    }

    /// Hands the clipboard to the next frame, as the keys for pasting do.
    pub fn paste(&mut self) {
        let text = self.state.clipboard_text().unwrap_or_default();
        self.state.egui_input_mut().events.push(egui::Event::Paste(text));
    }

    pub fn lay_out(&mut self, screen: &Screen, show: impl FnMut(&mut egui::Ui)) -> GuiFrame {
        let input = self.state.take_egui_input(&screen.window);
        let mut output = self.context().run_ui(input, show);
        self.state.handle_platform_output(&screen.window, output.platform_output);
        for (id, changes) in output.textures_delta.set.drain() {
            changes.iter().for_each(|change| {
                self.renderer.update_texture(&screen.gpu.device, &screen.gpu.queue, id, change)
            });
        }
        output.textures_delta.free.drain().for_each(|id| self.renderer.free_texture(&id));
        GuiFrame {
            shapes: self.context().tessellate(output.shapes, output.pixels_per_point),
            pixels_per_point: output.pixels_per_point,
            next: output
                .viewport_output
                .get(&ViewportId::ROOT)
                .map_or(Duration::MAX, |viewport| viewport.repaint_delay),
        }
    }

    /// Makes these the textures `TextureId::User(0)`, `User(1)` and so on.
    pub fn bind(&mut self, gpu: &Gpu, textures: &[&wgpu::TextureView]) {
        let (device, filter) = (&gpu.device, wgpu::FilterMode::Nearest);
        for (id, texture) in (0..).map(egui::TextureId::User).zip(textures) {
            match self.renderer.texture(&id) {
                Some(_) => {
                    self.renderer.update_egui_texture_from_wgpu_texture(device, texture, filter, id)
                }
                // The renderer numbers them from 0 as they come.
                None => {
                    assert_eq!(self.renderer.register_native_texture(device, texture, filter), id)
                }
            }
        }
    }

    /// Draws the controls over what the target has.
    pub fn draw(
        &mut self,
        gpu: &Gpu,
        frame: &GuiFrame,
        target: &wgpu::TextureView,
    ) -> wgpu::SubmissionIndex {
        let size_in_pixels = [target.texture().width(), target.texture().height()];
        let screen = egui_wgpu::ScreenDescriptor {
            size_in_pixels,
            pixels_per_point: frame.pixels_per_point,
        };
        gpu.submit(|commands| {
            let encoder = commands.unproved();
            // It returns commands only for paint callbacks, and there are none.
            self.renderer.update_buffers(&gpu.device, &gpu.queue, encoder, &frame.shapes, &screen);
            self.renderer.render(
                &mut crate::gpu::draw_over(encoder, target).forget_lifetime(),
                &frame.shapes,
                &screen,
            );
        })
    }
}
