//! The bouncing balls as a scene. Unlike Life, they are stepped on the window's own thread.

mod bar;
mod form;
mod panel;
mod request;
mod speeds;

use std::time::{Duration, Instant};

use super::actions::{Action, ViewOption};
use super::pane::{self, Pane};
use super::preferences::PreferenceFile;
use super::scene::{NotResumed, Scene, SceneRequests, SceneStatus, SuspendedScene};
use super::theme;
use crate::Result;
use crate::balls::{BallLook, BallRenderer, BallSettings, BallSim, Tint};
use crate::gpu::Gpu;
use crate::grid::{Edges, Topology};
use crate::session::{DEFAULT_LONG_STEP, Pace};
use crate::util::files::state_folder;
use crate::util::format;
use crate::util::throttle::Throttle;
use crate::view::camera::Camera;
use crate::view::palette::Palette;
use bar::BallsBar;
use panel::{BallsChange, SettingsPanel};
pub use request::BallsRequest;
use speeds::SpeedPlot;

/// The speeds are read back for the plot at most so often. While stepping is behind, that gets one
/// part in `SPEEDS_SHARE` of the time.
const SPEEDS_GAP: Duration = Duration::from_millis(100);
const SPEEDS_SHARE: u32 = 40;
/// While the balls run, the title counts steps in multiples of this. A title that changed with every
/// step would keep a window manager busy.
const TITLE_STEPS: u64 = 10;

pub struct BallsScene {
    sim: BallSim,
    /// The settings that `sim` was started with.
    settings: BallSettings,
    renderer: BallRenderer,
    /// The format of the window's surface.
    format: wgpu::TextureFormat,
    pace: Pace,
    /// The steps that the user has asked for one by one, and that are still to be made.
    steps_owed: u64,
    /// Whether the balls have moved since the last frame.
    is_stale: bool,
    /// Whether more steps were due than the last time slice made.
    is_behind: bool,
    pane: Pane,
    /// While the pane's camera equals this, it is kept fitted to the box.
    fitted_camera: Camera,
    speeds: SpeedPlot,
    /// Whether the balls have moved since their speeds were recorded.
    speeds_are_stale: bool,
    speeds_throttle: Throttle,
    /// `None` while the panel is closed.
    panel: Option<SettingsPanel>,
    /// Whether there is a Life scene to go back to.
    is_beside_life: bool,
    is_full_screen: bool,
    requests: SceneRequests,
}

impl BallsScene {
    pub fn new(
        gpu: &Gpu,
        format: wgpu::TextureFormat,
        request: BallsRequest,
        running: bool,
    ) -> Result<Self> {
        let BallsRequest { settings, balls, delay, tint, theme } = request;
        let theme =
            theme.unwrap_or_else(|| PreferenceFile::open(state_folder().ok()).saved.palette());
        let sim = BallSim::placed(gpu, &settings, &balls)?;
        let mut pace = Pace::new(running, Instant::now());
        pace.set_delay(delay);
        let pane = pane_for(&settings);
        Ok(Self {
            renderer: BallRenderer::new(&sim, format, BallLook { tint, theme })?,
            sim,
            settings,
            format,
            pace,
            steps_owed: 0,
            is_stale: false,
            is_behind: false,
            fitted_camera: pane.camera.clone(),
            pane,
            speeds: SpeedPlot::default(),
            speeds_are_stale: false,
            speeds_throttle: Throttle::new(SPEEDS_GAP, SPEEDS_SHARE),
            panel: None,
            is_beside_life: false,
            is_full_screen: false,
            requests: SceneRequests::default(),
        })
    }

    /// The default balls, running, as Life's menu opens them.
    pub fn beside_life(gpu: &Gpu, format: wgpu::TextureFormat) -> Result<Self> {
        let settings = BallSettings::default();
        let request = BallsRequest {
            settings,
            balls: settings.place()?,
            delay: BallsRequest::DEFAULT_DELAY,
            tint: Tint::default(),
            theme: None,
        };
        Ok(Self { is_beside_life: true, ..Self::new(gpu, format, request, true)? })
    }

    /// Begins again with these settings. If that fails, nothing changes.
    fn restart(&mut self, settings: BallSettings) -> Result<()> {
        let sim = BallSim::new(&self.sim.gpu, &settings)?;
        self.renderer = BallRenderer::new(&sim, self.format, self.renderer.look)?;
        self.sim = sim;
        self.settings = settings;
        self.pane = pane_for(&settings);
        self.fitted_camera = self.pane.camera.clone();
        self.speeds = SpeedPlot::default();
        self.steps_owed = 0;
        Ok(())
    }

    /// Keeps the plot up to date while the panel is open.
    fn record_speeds(&mut self, context: &egui::Context) {
        let is_out_of_date = self.speeds_are_stale || self.speeds.is_empty();
        if self.panel.is_none() || !is_out_of_date {
            return;
        }
        let start = Instant::now();
        if !self.speeds_throttle.is_due(self.is_behind) {
            context.request_repaint_after(self.speeds_throttle.next(self.is_behind) - start);
            return;
        }
        if let Err(failure) = self.speeds.record(&self.sim) {
            self.requests.device_failure = Some(failure);
        }
        self.speeds_are_stale = false;
        self.speeds_throttle.done(start);
    }

    /// The controls leave the window's top-left corner to the box, which is drawn from there.
    fn show_controls(&mut self, ui: &mut egui::Ui) {
        ui.spacing_mut().item_spacing = egui::vec2(6.0, 4.0);
        let bar = BallsBar {
            is_running: self.pace.is_running(),
            shows_settings: self.panel.is_some(),
            is_beside_life: self.is_beside_life,
            look: self.renderer.look,
            top_speed: self.renderer.top_speed,
        };
        if let Some(action) = bar.show(ui) {
            self.perform(action);
        }

        let Some(panel) = &mut self.panel else { return };
        let delay = self.pace.rate().map_or(0.0, f64::recip);
        match panel.show(ui, &self.sim, delay, &self.speeds, &self.renderer.look.palette()) {
            Some(BallsChange::SetDelay(delay)) => self.pace.set_delay(delay),
            Some(BallsChange::Restart(settings)) => {
                let restarted = self.restart(settings);
                if let (Err(error), Some(panel)) = (restarted, &mut self.panel) {
                    panel.report(error);
                }
                ui.ctx().request_repaint();
            }
            None => {}
        }
    }

    /// The balls share Life's keys, and give some of them a meaning of their own.
    fn perform(&mut self, action: Action) {
        match action {
            Action::RunOrPause => self.pace.toggle(Instant::now()),
            Action::Step => self.pause_and_step(1),
            Action::LongStep => self.pause_and_step(DEFAULT_LONG_STEP),
            Action::Reset => self.requests.device_failure = self.restart(self.settings).err(),
            Action::Faster => self.pace.faster(),
            Action::Slower => self.pace.slower(),
            Action::Fit => self.fitted_camera = self.pane.camera.clone(),
            Action::NextColouring => {
                let tint = &mut self.renderer.look.tint;
                *tint = if *tint == Tint::Speed { Tint::Plain } else { Tint::Speed };
            }
            Action::NextTheme => {
                let theme = &mut self.renderer.look.theme;
                *theme = Palette::named(theme.next_name()).unwrap_or(*theme);
            }
            Action::Toggle(ViewOption::Graph) | Action::NewPlane | Action::Help(_) => {
                self.panel = match self.panel {
                    Some(_) => None,
                    None => Some(SettingsPanel::new(&self.settings)),
                };
            }
            Action::Toggle(ViewOption::FullScreen) => {
                self.is_full_screen = !self.is_full_screen;
                self.requests.full_screen = Some(self.is_full_screen);
            }
            Action::Balls => self.requests.other_scene = self.is_beside_life,
            Action::Quit => self.requests.quit = true,
            other => self.pane.perform(other),
        }
    }

    fn pause_and_step(&mut self, steps: u64) {
        if self.pace.is_running() {
            self.pace.toggle(Instant::now());
        }
        self.steps_owed += steps;
    }
}

fn pane_for(settings: &BallSettings) -> Pane {
    Pane::new(Topology::new(settings.size, Edges::Dead).into())
}

impl Scene for BallsScene {
    fn status(&self) -> SceneStatus {
        SceneStatus {
            is_stale: self.is_stale,
            is_behind: self.is_behind,
            is_waiting: false,
            next_due: if self.steps_owed > 0 { Some(Instant::now()) } else { self.pace.next_due() },
        }
    }

    fn requests(&mut self) -> &mut SceneRequests {
        &mut self.requests
    }

    fn work(&mut self) {
        let due_by_pace = self.pace.due(Instant::now(), &self.sim.steps.into()).saturating_u64();
        let due = due_by_pace.max(self.steps_owed);
        if due == 0 {
            self.is_behind = false;
            return;
        }
        let has_finished_a_step = self.sim.advance().unwrap_or_else(|failure| {
            self.requests.device_failure = Some(failure);
            false
        });
        let done = u64::from(has_finished_a_step);
        self.pace.stepped(&done.into());
        self.steps_owed = self.steps_owed.saturating_sub(done);
        self.is_stale = true;
        self.speeds_are_stale = true;
        self.is_behind = due > done;
    }

    fn show(&mut self, ui: &mut egui::Ui) {
        theme::apply(ui, &self.renderer.look.palette());
        let context = ui.ctx().clone();
        let is_typing = context.text_edit_focused();
        self.record_speeds(&context);
        self.show_controls(ui);

        let area = ui.available_rect_before_wrap();
        let is_uncovered = |at| pane::is_uncovered(ui, area, at);
        if !is_typing {
            // Tab and the arrows belong to the scene, not to the buttons.
            context.memory_mut(|memory| memory.move_focus(egui::FocusDirection::None));
        }
        for event in context.input(|input| input.events.clone()) {
            self.pane.handle_event(&event, is_uncovered, true);
            if let Some(action) = Action::of_event(&event)
                && (!is_typing || action == Action::Quit)
            {
                self.perform(action);
                context.request_repaint();
            }
        }
        self.pane.handle_pinch(&context, is_uncovered);
        self.is_stale = false;

        let is_fitted = self.pane.camera == self.fitted_camera;
        self.pane.set_area(area, &context);
        if is_fitted {
            self.pane.camera.fill(self.settings.size.rect());
            self.fitted_camera = self.pane.camera.clone();
        }
    }

    fn draw(&mut self, target: &wgpu::TextureView) {
        self.renderer.draw(&self.sim, &self.pane.camera, target);
    }

    fn title(&self) -> Option<String> {
        let count = format::counted(self.settings.count, "ball");
        let step = self.sim.steps;
        Some(if self.pace.is_running() {
            format!("teralife | {count} | step {}", step - step % TITLE_STEPS)
        } else {
            format!("teralife | {count} | step {step} | paused")
        })
    }

    fn close(&mut self, _: &egui::Context) {
        self.requests.quit = true;
    }

    fn suspend(self: Box<Self>) -> Box<dyn SuspendedScene> {
        let Self { settings, format, pace, is_beside_life, is_full_screen, .. } = *self;
        let look = self.renderer.look;
        Box::new(SuspendedBalls { settings, format, pace, look, is_beside_life, is_full_screen })
    }
}

/// What outlasts a lost device. The balls themselves were only on the device, so they begin again.
struct SuspendedBalls {
    settings: BallSettings,
    format: wgpu::TextureFormat,
    pace: Pace,
    look: BallLook,
    is_beside_life: bool,
    is_full_screen: bool,
}

impl SuspendedScene for SuspendedBalls {
    fn resume(self: Box<Self>, gpu: &Gpu) -> std::result::Result<Box<dyn Scene>, NotResumed> {
        let Self { settings, format, look, is_beside_life, is_full_screen, .. } = *self;
        let started = settings.place().and_then(|balls| {
            let BallLook { tint, theme } = look;
            let request = BallsRequest { settings, balls, delay: 0.0, tint, theme: Some(theme) };
            BallsScene::new(gpu, format, request, false)
        });
        match started {
            Ok(scene) => Ok(Box::new(BallsScene {
                pace: self.pace,
                is_beside_life,
                is_full_screen,
                ..scene
            })),
            Err(error) => Err(NotResumed { scene: self, error }),
        }
    }
}
