//! What the window needs of whatever it shows: Life, or the bouncing balls.

use std::time::Instant;

use crate::gpu::Gpu;
use crate::session::ClosingSession;
use crate::{Error, Result};

/// What a scene asks of the window around it. The viewer takes each request after every frame.
#[derive(Default)]
pub struct SceneRequests {
    /// Send the clipboard's text to the next frame, as a paste.
    pub clipboard: bool,
    /// Enter full screen, or leave it.
    pub full_screen: Option<bool>,
    /// Go from Life to the balls, or back.
    pub other_scene: bool,
    /// End the program. This request is never taken back.
    pub quit: bool,
    /// Recover from this failure of the device.
    pub device_failure: Option<Error>,
}

/// What the viewer must know to decide when to draw a scene, and when to let it work.
#[derive(Clone, Copy, Default)]
pub struct SceneStatus {
    /// Whether there is something new to show.
    pub is_stale: bool,
    /// Whether stepping wants all the time that it can get.
    pub is_behind: bool,
    /// Whether another thread is at work, so that the scene may become stale at any time.
    pub is_waiting: bool,
    /// When [`Scene::work`] will next have something to do. `None` means not before the next input.
    pub next_due: Option<Instant>,
}

pub trait Scene {
    fn status(&self) -> SceneStatus;

    fn requests(&mut self) -> &mut SceneRequests;

    /// Does a time slice of any work that the scene has on the window's own thread.
    fn work(&mut self) {}

    /// Lays out one frame, and acts on its input.
    fn show(&mut self, ui: &mut egui::Ui);

    /// The textures that the frame refers to as `TextureId::User(0)`, `User(1)` and so on.
    fn textures(&self) -> Vec<&wgpu::TextureView> {
        Vec::new()
    }

    /// Submits the drawing of anything that lies under egui's shapes.
    fn draw(&mut self, _target: &wgpu::TextureView) {}

    /// The window's title, or `None` to leave the title as it is.
    fn title(&self) -> Option<String>;

    /// Called when the user wants to close the window. The scene may first ask about unsaved work.
    fn close(&mut self, context: &egui::Context);

    /// Drops everything that is on the device, which is lost or not to be trusted.
    fn suspend(self: Box<Self>) -> Box<dyn SuspendedScene>;

    /// The sessions to autosave when the window has closed. It fails if the world never loaded.
    fn into_sessions(self: Box<Self>) -> Result<Vec<ClosingSession>> {
        Ok(Vec::new())
    }
}

/// A scene that has no device.
pub trait SuspendedScene {
    /// Puts the scene on a new device.
    fn resume(self: Box<Self>, gpu: &Gpu) -> std::result::Result<Box<dyn Scene>, NotResumed>;

    /// The sessions to autosave if no device can be had. It fails if the world never loaded.
    fn into_sessions(self: Box<Self>) -> Result<Vec<ClosingSession>> {
        Ok(Vec::new())
    }
}

/// A scene that could not go on a new device, and is as it was.
pub struct NotResumed {
    pub scene: Box<dyn SuspendedScene>,
    pub error: Error,
}
