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
    /// How soon egui wants another frame.
    pub repaint_delay: Duration,
}

impl Gui {
    pub fn new(screen: &Screen) -> Self {
        let Screen { window, gpu, .. } = screen;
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

    /// Runs `show` on the input so far, and uploads the textures that it has changed.
    pub fn lay_out(&mut self, screen: &Screen, show: impl FnMut(&mut egui::Ui)) -> GuiFrame {
        let input = self.state.take_egui_input(&screen.window);
        let mut output = self.context().run_ui(input, show);
        self.state.handle_platform_output(&screen.window, output.platform_output);
        let gpu = &screen.gpu;
        for (id, changes) in output.textures_delta.set.drain() {
            for change in changes.iter() {
                self.renderer.update_texture(&gpu.device, &gpu.queue, id, change);
            }
        }
        for id in output.textures_delta.free.drain() {
            self.renderer.free_texture(&id);
        }
        let viewport = output.viewport_output.get(&ViewportId::ROOT);
        GuiFrame {
            shapes: self.context().tessellate(output.shapes, output.pixels_per_point),
            pixels_per_point: output.pixels_per_point,
            repaint_delay: viewport.map_or(Duration::MAX, |viewport| viewport.repaint_delay),
        }
    }

    /// Registers these textures as `TextureId::User(0)`, `User(1)` and so on.
    pub fn bind(&mut self, gpu: &Gpu, textures: &[&wgpu::TextureView]) {
        let filter = wgpu::FilterMode::Nearest;
        for (id, texture) in (0..).map(egui::TextureId::User).zip(textures) {
            if self.renderer.texture(&id).is_some() {
                self.renderer.update_egui_texture_from_wgpu_texture(
                    &gpu.device,
                    texture,
                    filter,
                    id,
                );
            } else {
                // The renderer numbers new textures from 0, in the order in which they come.
                let given = self.renderer.register_native_texture(&gpu.device, texture, filter);
                assert_eq!(given, id);
            }
        }
    }

    /// Draws the controls over whatever is already in the target.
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
            // `update_buffers` returns commands only for paint callbacks, and there are none.
            self.renderer.update_buffers(&gpu.device, &gpu.queue, encoder, &frame.shapes, &screen);
            self.renderer.render(
                &mut crate::gpu::draw_over(encoder, target).forget_lifetime(),
                &frame.shapes,
                &screen,
            );
        })
    }
}
