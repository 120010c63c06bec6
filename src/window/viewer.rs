//! Shows one scene in the window, and decides when to draw it.

use std::mem;
use std::time::{Duration, Instant};

use winit::event::WindowEvent;
use winit::window::Fullscreen;

use super::balls::BallsScene;
use super::gui::Gui;
use super::scene::{Scene, SuspendedScene};
use super::screen::Screen;
use crate::session::ClosingSession;
use crate::util::throttle::Throttle;
use crate::{Result, gpu};

/// The shortest time between frames.
const FRAME: Duration = Duration::from_micros(16_667);
/// A software adapter draws on the cores that do the stepping. While that is behind, frames that no
/// input asks for get one part in so many of the time.
const SOFTWARE_FRAME_SHARE: u32 = 6;
/// How often a scene that waits for another thread is asked whether it is stale.
const POLL: Duration = Duration::from_millis(50);

pub struct Viewer {
    scene: Box<dyn Scene>,
    /// Life, while the balls are shown in its place.
    hidden: Option<Box<dyn Scene>>,
    gui: Gui,
    screen: Screen,
    /// Spaces the frames.
    throttle: Throttle,
    /// When input or egui wants the next frame, whether or not the scene has changed.
    repaint_at: Option<Instant>,
    /// The title that the window has now.
    title: String,
}

impl Viewer {
    pub fn new(screen: Screen, scene: Box<dyn Scene>, hidden: Option<Box<dyn Scene>>) -> Self {
        let share = if gpu::is_software(&screen.gpu.info) { SOFTWARE_FRAME_SHARE } else { 1 };
        Self {
            scene,
            hidden,
            gui: Gui::new(&screen),
            screen,
            throttle: Throttle::new(FRAME, share),
            repaint_at: Some(Instant::now()),
            title: String::new(),
        }
    }

    /// Life's sessions, for the autosave. The window is hidden first, since they may take a while to stop.
    pub fn into_sessions(self) -> Result<Vec<ClosingSession>> {
        self.screen.window.set_visible(false);
        self.hidden.unwrap_or(self.scene).into_sessions()
    }

    /// Life's sessions, when the display is gone. The window is leaked, since dropping it would use the
    /// display.
    #[cfg(target_os = "linux")]
    pub fn abandon(self) -> Result<Vec<ClosingSession>> {
        mem::forget((self.gui, self.screen));
        self.hidden.unwrap_or(self.scene).into_sessions()
    }

    /// Drops everything that is on the device. The scene that is shown comes first.
    pub fn suspend(self) -> (Screen, Vec<Box<dyn SuspendedScene>>) {
        let scenes = std::iter::once(self.scene).chain(self.hidden);
        (self.screen, scenes.map(Scene::suspend).collect())
    }

    pub fn request_redraw(&self) {
        self.screen.window.request_redraw();
    }

    pub fn handle(&mut self, event: &WindowEvent) {
        if matches!(event, WindowEvent::CloseRequested) {
            self.scene.close(self.gui.context());
        }
        if self.gui.handle_event(&self.screen, event) {
            self.repaint_at = Some(Instant::now());
        }
    }

    pub fn is_finished(&mut self) -> bool {
        self.scene.requests().quit
    }

    /// Does what is due, and says when to come back. `None` means not before the next event. After a
    /// failure, the scene can go on only on a new device.
    pub fn work(&mut self) -> Result<Option<Instant>> {
        self.scene.work();
        let frame_is_due = self.next_frame().is_some_and(|at| at <= Instant::now());
        if frame_is_due && let Err(failure) = self.draw() {
            self.scene.requests().device_failure = Some(failure);
        }
        self.handle_requests()?;
        let status = self.scene.status();
        // Work that keeps up with its pace is done once a frame.
        let next_work = status
            .next_due
            .map(|at| if status.is_behind { at } else { at.max(self.throttle.next(false)) });
        let next_poll = status.is_waiting.then(|| Instant::now() + POLL);
        Ok([next_work, next_poll, self.next_frame()].into_iter().flatten().min())
    }

    fn next_frame(&self) -> Option<Instant> {
        let status = self.scene.status();
        let for_input = self.repaint_at.map(|at| at.max(self.throttle.next(false)));
        let for_the_scene = status.is_stale.then(|| self.throttle.next(status.is_behind));
        [for_input, for_the_scene].into_iter().flatten().min()
    }

    fn draw(&mut self) -> Result<()> {
        let start = Instant::now();
        let gpu = self.screen.gpu.clone();
        let mut frame = self.gui.lay_out(&self.screen, |ui| self.scene.show(ui));
        // egui measures a new menu in one frame and shows it in the next. Laying out takes far less
        // time than drawing, so only the second is drawn.
        if frame.repaint_delay.is_zero() {
            frame = self.gui.lay_out(&self.screen, |ui| self.scene.show(ui));
        }
        self.gui.bind(&gpu, &self.scene.textures());
        let drawn = self.screen.present(|target| {
            self.scene.draw(target);
            self.gui.draw(&gpu, &frame, target)
        })?;
        if let Some(submission) = drawn {
            gpu::wait(gpu.completion(submission))?;
        }
        self.throttle.done(start);
        self.repaint_at = Instant::now().checked_add(frame.repaint_delay);
        Ok(())
    }

    /// Does what the scene has asked of the window, and updates the title.
    fn handle_requests(&mut self) -> Result<()> {
        let requests = self.scene.requests();
        if mem::take(&mut requests.clipboard) {
            self.gui.paste();
            self.repaint_at = Some(Instant::now());
        }
        if let Some(full_screen) = requests.full_screen.take() {
            self.screen.window.set_fullscreen(full_screen.then_some(Fullscreen::Borderless(None)));
        }
        let device_failure = requests.device_failure.take();
        let wants_the_other_scene = mem::take(&mut requests.other_scene);
        let quits = requests.quit;
        // Quitting from the balls goes through Life, which may have edits to ask about.
        if wants_the_other_scene || (quits && self.hidden.is_some()) {
            self.change_scene()?;
            if quits {
                self.scene.close(self.gui.context());
            }
        }
        if let Some(failure) = device_failure {
            return Err(failure);
        }
        if let Some(title) = self.scene.title().filter(|title| *title != self.title) {
            self.screen.window.set_title(&title);
            self.title = title;
        }
        Ok(())
    }

    /// Goes back to Life, or hides Life behind new balls.
    fn change_scene(&mut self) -> Result<()> {
        match self.hidden.take() {
            Some(life) => self.scene = life,
            None => {
                let balls = BallsScene::beside_life(&self.screen.gpu, self.screen.format())?;
                self.hidden = Some(mem::replace(&mut self.scene, Box::new(balls)));
            }
        }
        self.repaint_at = Some(Instant::now());
        Ok(())
    }
}
