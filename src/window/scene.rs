//! What the window needs of whatever it shows.

use std::time::Instant;

use crate::gpu::Gpu;
use crate::session::Leaving;
use crate::{Error, Result};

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
    /// Whether there is something new to show.
    pub is_stale: bool,
    /// Whether stepping wants all the time that it can get.
    pub is_behind: bool,
    /// Whether another thread is at work, so that it may become stale at any time.
    pub is_waiting: bool,
    /// When [`Scene::work`] will next have something to do; `None` for not until input.
    pub next_due: Option<Instant>,
}

pub trait Scene {
    fn status(&self) -> Status;

    fn requests(&mut self) -> &mut WindowRequests;

    /// Does a time slice of any work that it has on the window's own thread.
    fn work(&mut self) {}

    /// Lays out one frame, and acts on its input.
    fn show(&mut self, ui: &mut egui::Ui);

    /// The textures that the frame has as `TextureId::User(0)`, `User(1)` and so on.
    fn textures(&self) -> Vec<&wgpu::TextureView> {
        Vec::new()
    }

    /// Submits the drawing of anything that lies under egui's shapes.
    fn draw(&mut self, _target: &wgpu::TextureView) {}

    /// `None` to leave the window's as it is.
    fn title(&self) -> Option<String>;

    /// The user wants to close the window.
    fn close(&mut self, context: &egui::Context);

    /// Drops everything that is on the device, which is lost or not to be trusted.
    fn suspend(self: Box<Self>) -> Box<dyn Suspended>;

    /// What is to be autosaved when the window has closed. It fails if the world never loaded.
    fn into_sessions(self: Box<Self>) -> Result<Vec<Leaving>> {
        Ok(Vec::new())
    }
}

/// A scene that has no device.
pub trait Suspended {
    /// The scene on a new device. If that fails, it stays as it is.
    fn resume(
        self: Box<Self>,
        gpu: &Gpu,
    ) -> std::result::Result<Box<dyn Scene>, (Box<dyn Suspended>, Error)>;

    /// As [`Scene::into_sessions`].
    fn into_sessions(self: Box<Self>) -> Result<Vec<Leaving>> {
        Ok(Vec::new())
    }
}
