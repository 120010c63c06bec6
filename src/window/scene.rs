//! What the window needs of whatever it shows.

use std::time::{Duration, Instant};

use crate::Error;
use crate::gpu::Gpu;
use crate::session::Session;

/// How long a scene may hold back a frame, and how long frames for the user may hold back stepping.
pub const MAX_DELAY: Duration = Duration::from_millis(150);

/// What only the window around a scene can do.
#[derive(Default)]
pub struct WindowRequests {
    pub clipboard: bool,
    pub full_screen: Option<bool>,
    /// From Life to the balls, or back.
    pub other_scene: bool,
    pub quit: bool,
    /// To recover from this failure of the device.
    pub device_failure: Option<Error>,
}

/// Where a scene has got to.
#[derive(Clone, Copy, Default)]
pub struct Status {
    /// A number that changes whenever the picture does.
    pub revision: u64,
    pub is_running: bool,
    /// Whether it is on its way to what the user asked for, and not fit to be measured.
    pub is_seeking: bool,
    /// Whether every frame needs a survey before it.
    pub needs_stats: bool,
    /// Whether something in the background may end at any time.
    pub is_waiting: bool,
    /// When there will next be work to do; `None` for not until input.
    pub next_due: Option<Instant>,
}

pub trait Scene {
    fn status(&self) -> Status;

    fn requests(&mut self) -> &mut WindowRequests;

    /// Does a short spell of work, and says whether there is more to do at once.
    fn work(&mut self) -> bool;

    /// Measures what the controls show. The device is idle.
    fn refresh_stats(&mut self);

    /// Lays out the controls for one frame, and acts on its input.
    fn show(&mut self, ui: &mut egui::Ui);

    /// Submits the drawing of what lies under the controls.
    fn draw(&mut self, target: &wgpu::TextureView);

    /// `None` to leave the window's as it is.
    fn title(&self) -> Option<String>;

    /// The user wants to close the window.
    fn close(&mut self, context: &egui::Context);

    /// Lets go of everything on the device, which is lost or not to be trusted.
    fn suspend(self: Box<Self>) -> Box<dyn Suspended>;

    /// What is worth keeping when the window has closed.
    fn into_session(self: Box<Self>) -> Option<Session> {
        None
    }
}

/// A scene that has no device.
pub trait Suspended {
    /// The scene on a new device. If that fails, it stays as it is.
    fn resume(
        self: Box<Self>,
        gpu: &Gpu,
    ) -> std::result::Result<Box<dyn Scene>, (Box<dyn Suspended>, Error)>;

    /// As [`Scene::into_session`].
    fn into_session(self: Box<Self>) -> Option<Session> {
        None
    }
}
