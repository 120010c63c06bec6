//! The bouncing balls as a scene.

mod form;
mod panel;
mod speeds;

use std::time::{Duration, Instant};

use super::actions::{Action, MANY_STEPS, Toggle};
use super::pane::Pane;
use super::scene::{Scene, Status, Suspended, WindowRequests};
use super::theme;
use crate::balls::{Ball, BallRenderer, BallSettings, BallSim, Tint};
use crate::gpu::Gpu;
use crate::grid::{Edges, Topology};
use crate::session::Pace;
use crate::util::format;
use crate::util::throttle::Throttle;
use crate::view::camera::Camera;
use crate::view::palette::Palette;
use crate::view::render::Colouring;
use crate::{Error, Result};
use form::SettingsForm;
use speeds::Speeds;

const BAR_HEIGHT: u32 = 36;

/// What the scene starts from.
pub struct BallsRequest {
    pub settings: BallSettings,
    /// As those settings place them.
    pub balls: Vec<Ball>,
    /// Seconds between steps.
    pub delay: f64,
    pub tint: Tint,
}

impl BallsRequest {
    pub const DEFAULT_DELAY: f64 = 0.01;

    /// The box's own size and the bar's, if that is a sensible one for a window.
    pub(super) fn window_size(&self) -> [u32; 2] {
        let [width, height] =
            [self.settings.size.width(), self.settings.size.height()].map(f64::from);
        let scale = (1280.0 / width).min(800.0 / height).min(1.0);
        let [width, height] = [width, height].map(|side| ((side * scale) as u32).max(400));
        [width, height + BAR_HEIGHT]
    }
}

pub struct Balls {
    sim: BallSim,
    settings: BallSettings,
    renderer: BallRenderer,
    format: wgpu::TextureFormat,
    pace: Pace,
    /// The steps that are still to be made while it is paused.
    owed: u64,
    /// Whether the balls have moved since the last frame, and since their speeds were recorded.
    is_stale: bool,
    speeds_are_stale: bool,
    is_behind: bool,
    pane: Pane,
    /// The camera as the last fit left it. Until it is moved, it stays fitted.
    fitted: Camera,
    speeds: Speeds,
    speeds_throttle: Throttle,
    /// The panel's fields, while it is open.
    form: Option<SettingsForm>,
    is_beside_life: bool,
    is_full_screen: bool,
    requests: WindowRequests,
}

impl Balls {
    pub fn new(
        gpu: &Gpu,
        format: wgpu::TextureFormat,
        request: BallsRequest,
        running: bool,
    ) -> Result<Self> {
        let BallsRequest { settings, balls, delay, tint } = request;
        let sim = BallSim::placed(gpu, &settings, &balls)?;
        let mut pace = Pace::new(running, Instant::now());
        let pane = Pane::new(Topology::new(settings.size, Edges::Dead).into());
        pace.set_delay(delay);
        Ok(Self {
            renderer: BallRenderer::new(&sim, format, tint)?,
            speeds: Speeds::default(),
            speeds_throttle: Throttle::new(Duration::from_millis(100), 40),
            sim,
            settings,
            format,
            pace,
            owed: 0,
            is_stale: false,
            speeds_are_stale: false,
            is_behind: false,
            fitted: pane.camera.clone(),
            pane,
            form: None,
            is_beside_life: false,
            is_full_screen: false,
            requests: WindowRequests::default(),
        })
    }

    pub fn beside_life(gpu: &Gpu, format: wgpu::TextureFormat) -> Result<Self> {
        let settings = BallSettings::default();
        let request = BallsRequest {
            settings,
            balls: settings.place()?,
            delay: BallsRequest::DEFAULT_DELAY,
            tint: Tint::Red,
        };
        Ok(Self { is_beside_life: true, ..Self::new(gpu, format, request, true)? })
    }

    /// Begins again. If that fails, all is as it was.
    fn restart(&mut self, gpu: &Gpu, settings: BallSettings) -> Result<()> {
        let sim = BallSim::new(gpu, &settings)?;
        self.renderer = BallRenderer::new(&sim, self.format, self.renderer.tint)?;
        self.sim = sim;
        self.pane = Pane::new(Topology::new(settings.size, Edges::Dead).into());
        self.settings = settings;
        self.fitted = self.pane.camera.clone();
        self.speeds = Speeds::default();
        self.owed = 0;
        Ok(())
    }

    /// Keeps the plot up to date while the panel is open.
    fn record_speeds(&mut self, context: &egui::Context) {
        if self.form.is_none() || !(self.speeds_are_stale || self.speeds.is_empty()) {
            return;
        }
        let (start, due) = (Instant::now(), self.speeds_throttle.next(self.is_behind));
        if !self.speeds_throttle.is_due(self.is_behind) {
            return context.request_repaint_after(due - start);
        }
        self.requests.device_failure = self.speeds.record(&self.sim).err();
        self.speeds_are_stale = false;
        self.speeds_throttle.done(start);
    }

    fn perform(&mut self, action: Action) {
        match action {
            Action::RunOrPause => self.pace.toggle(Instant::now()),
            Action::Step | Action::StepMany => {
                if self.pace.is_running() {
                    self.pace.toggle(Instant::now());
                }
                self.owed += if action == Action::StepMany { MANY_STEPS } else { 1 };
            }
            Action::Reset => {
                self.requests.device_failure =
                    self.restart(&self.sim.gpu.clone(), self.settings).err()
            }
            Action::Faster => self.pace.faster(),
            Action::Slower => self.pace.slower(),
            Action::Fit => self.fitted = self.pane.camera.clone(),
            Action::Colour(Colouring::State) => self.renderer.tint = Tint::Red,
            Action::Colour(_) => self.renderer.tint = Tint::Speed,
            Action::Toggle(Toggle::Graph) | Action::New | Action::Keys => {
                self.form = self.form.is_none().then(|| SettingsForm::of(&self.settings))
            }
            Action::Toggle(Toggle::FullScreen) => {
                self.is_full_screen ^= true;
                self.requests.full_screen = Some(self.is_full_screen);
            }
            Action::Balls => self.requests.other_scene = self.is_beside_life,
            Action::Quit => self.requests.quit = true,
            other => self.pane.perform(other),
        }
    }
}

impl Scene for Balls {
    fn status(&self) -> Status {
        let next_due = if self.owed > 0 { Some(Instant::now()) } else { self.pace.next_due() };
        Status { is_stale: self.is_stale, is_behind: self.is_behind, is_waiting: false, next_due }
    }

    fn requests(&mut self) -> &mut WindowRequests {
        &mut self.requests
    }

    fn work(&mut self) {
        let due =
            self.pace.due(Instant::now(), &self.sim.steps.into()).saturating_u64().max(self.owed);
        self.is_behind = due > 0;
        if due == 0 {
            return;
        }
        let done = u64::from(self.sim.advance().unwrap_or_else(|failure| {
            self.requests.device_failure = Some(failure);
            false
        }));
        self.pace.stepped(&done.into());
        self.owed = self.owed.saturating_sub(done);
        self.is_stale = true;
        self.speeds_are_stale = true;
        self.is_behind = due > done;
    }

    fn show(&mut self, ui: &mut egui::Ui) {
        theme::apply(ui, &Palette::LIGHT);
        let context = ui.ctx().clone();
        let is_typing = context.text_edit_focused();
        self.record_speeds(&context);
        self.controls(ui);
        let area = ui.available_rect_before_wrap();
        let is_uncovered = |at| {
            area.contains(at) && context.layer_id_at(at).is_none_or(|layer| layer == ui.layer_id())
        };
        if !is_typing {
            context.memory_mut(|memory| memory.move_focus(egui::FocusDirection::None));
        }
        for event in context.input(|input| input.events.clone()) {
            self.pane.handle_event(&event, is_uncovered, true);
            if let Some(action) =
                Action::of_event(&event).filter(|&action| !is_typing || action == Action::Quit)
            {
                self.perform(action);
                context.request_repaint();
            }
        }
        self.pane.handle_pinch(&context, is_uncovered);
        self.is_stale = false;

        let is_fitted = self.pane.camera == self.fitted;
        self.pane.set_area(area, &context);
        if is_fitted {
            self.pane.camera.fill(self.settings.size.rect());
            self.fitted = self.pane.camera.clone();
        }
    }

    fn draw(&mut self, target: &wgpu::TextureView) {
        self.renderer.draw(&self.sim, &self.pane.camera, target);
    }

    fn title(&self) -> Option<String> {
        let count = format::counted(self.settings.count, "ball");
        let paused = if self.pace.is_running() { "" } else { " | paused" };
        // A title that changed with every step would keep a window manager busy.
        let step = if self.pace.is_running() { self.sim.steps / 10 * 10 } else { self.sim.steps };
        Some(format!("teralife | {count} | step {step}{paused}"))
    }

    fn close(&mut self, _: &egui::Context) {
        self.requests.quit = true;
    }

    fn suspend(self: Box<Self>) -> Box<dyn Suspended> {
        let Self { settings, format, pace, is_beside_life, is_full_screen, .. } = *self;
        Box::new(SuspendedBalls {
            settings,
            format,
            pace,
            tint: self.renderer.tint,
            is_beside_life,
            is_full_screen,
        })
    }
}

/// The balls were on the device alone, so they begin again.
struct SuspendedBalls {
    settings: BallSettings,
    format: wgpu::TextureFormat,
    pace: Pace,
    tint: Tint,
    is_beside_life: bool,
    is_full_screen: bool,
}

impl Suspended for SuspendedBalls {
    fn resume(
        self: Box<Self>,
        gpu: &Gpu,
    ) -> std::result::Result<Box<dyn Scene>, (Box<dyn Suspended>, Error)> {
        let Self { settings, format, tint, is_beside_life, is_full_screen, .. } = *self;
        let request =
            settings.place().map(|balls| BallsRequest { settings, balls, delay: 0.0, tint });
        match request.and_then(|request| Balls::new(gpu, format, request, false)) {
            Ok(balls) => {
                Ok(Box::new(Balls { pace: self.pace, is_beside_life, is_full_screen, ..balls }))
            }
            Err(error) => Err((self, error)),
        }
    }
}
