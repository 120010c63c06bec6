//! Shares one thread and one device between stepping, drawing and answering the user.

use std::mem;
use std::time::{Duration, Instant};

use winit::event::WindowEvent;
use winit::window::Fullscreen;

use super::balls::Balls;
use super::gui::Gui;
use super::scene::{MAX_DELAY, Scene, Suspended};
use super::screen::Screen;
use crate::Result;
use crate::session::Session;
use crate::util::throttle::Throttle;

/// The shortest time between frames, and between surveys.
const FRAME: Duration = Duration::from_micros(16_667);
const STATS_INTERVAL: Duration = Duration::from_millis(100);

pub struct Viewer {
    scene: Box<dyn Scene>,
    /// Life, while the balls are shown in its place.
    waiting: Option<Box<dyn Scene>>,
    gui: Gui,
    screen: Screen,
    frame: Throttle,
    refresh_stats: Throttle,
    /// When egui, or a task in the background, wants another frame.
    next_frame: Option<Instant>,
    last_work: Instant,
    title: String,
}

impl Viewer {
    pub fn new(screen: Screen, scene: Box<dyn Scene>, waiting: Option<Box<dyn Scene>>) -> Self {
        Self {
            scene,
            waiting,
            gui: Gui::new(&screen),
            screen,
            frame: Throttle::new(),
            refresh_stats: Throttle::new(),
            next_frame: None,
            last_work: Instant::now(),
            title: String::new(),
        }
    }

    pub fn into_session(self) -> Option<Session> {
        self.waiting.unwrap_or(self.scene).into_session()
    }

    /// The same when the display is gone, so that the window can no longer be closed.
    #[cfg(target_os = "linux")]
    pub fn abandon(self) -> Option<Session> {
        mem::forget((self.gui, self.screen));
        self.waiting.unwrap_or(self.scene).into_session()
    }

    /// Lets go of everything on the device. The scene that is shown comes first.
    pub fn suspend(self) -> (Screen, Vec<Box<dyn Suspended>>) {
        (self.screen, [self.scene].into_iter().chain(self.waiting).map(Scene::suspend).collect())
    }

    pub fn request_redraw(&self) {
        self.screen.window.request_redraw();
    }

    pub fn handle(&mut self, event: &WindowEvent) {
        if matches!(event, WindowEvent::CloseRequested) {
            self.scene.close(self.gui.context());
        }
        if self.gui.handle_event(&self.screen, event) {
            self.frame.want();
        }
    }

    pub fn is_finished(&mut self) -> bool {
        self.scene.requests().quit
    }

    /// Does a short spell of what is due, and says when to come back; `None` for not until input.
    /// After a failure, it can go on only on a new device.
    pub fn work(&mut self) -> Result<Option<Instant>> {
        if self.next_frame.take_if(|&mut at| at <= Instant::now()).is_some() {
            self.frame.want();
        }
        // What the user has just asked to see comes before more stepping.
        let yields = self.frame.is_wanted()
            && self.last_work.elapsed() < MAX_DELAY
            && !self.scene.status().is_seeking;
        let behind = yields || self.step();
        if let Err(failure) = self.refresh(behind) {
            self.scene.requests().device_failure = Some(failure);
        }
        self.handle_requests()?;

        let status = self.scene.status();
        let next_step = status
            .next_due
            .map(|at| if behind && !yields { at } else { at.max(self.frame.rested()) });
        let times = [
            next_step,
            self.next_frame,
            self.frame.due(status.revision, behind),
            self.refresh_stats.due(status.revision, behind),
        ];
        Ok(times.into_iter().flatten().min())
    }

    /// A spell of the scene's work. Says whether it has more.
    fn step(&mut self) -> bool {
        let was_running = self.scene.status().is_running;
        let (behind, status) = (self.scene.work(), self.scene.status());
        if was_running != status.is_running {
            self.frame.want();
        }
        self.last_work = Instant::now();
        behind && status.next_due.is_some()
    }

    /// Surveys and draws, if they are due. With the device idle before and after, the clock sees
    /// each one's own cost.
    fn refresh(&mut self, behind: bool) -> Result<()> {
        let status = self.scene.status();
        let is_due = |throttle: &Throttle| {
            throttle.due(status.revision, behind).is_some_and(|at| at <= Instant::now())
        };
        let frame_is_due = is_due(&self.frame);
        if (is_due(&self.refresh_stats) || (frame_is_due && status.needs_stats))
            && !status.is_seeking
        {
            self.screen.gpu.wait(None)?;
            let start = Instant::now();
            self.scene.refresh_stats();
            self.refresh_stats.done(
                status.revision,
                start,
                if status.is_running { STATS_INTERVAL } else { Duration::ZERO },
                40,
            );
            if !status.is_running {
                self.frame.want();
            }
        }
        if frame_is_due { self.draw() } else { Ok(()) }
    }

    fn draw(&mut self) -> Result<()> {
        let gpu = self.screen.gpu.clone();
        gpu.wait(None)?;
        let start = Instant::now();
        let picture = self.gui.lay_out(&self.screen, |ui| self.scene.show(ui));
        self.screen.present(|target| {
            self.scene.draw(target);
            self.gui.draw(&gpu, &picture, target);
        })?;
        gpu.wait(None)?;
        let status = self.scene.status();
        self.frame.done(status.revision, start, FRAME, 14);
        self.next_frame = Instant::now().checked_add(picture.next.min(if status.is_waiting {
            STATS_INTERVAL
        } else {
            Duration::MAX
        }));
        Ok(())
    }

    /// Brings the window into line with the scene.
    fn handle_requests(&mut self) -> Result<()> {
        let (requests, window) = (self.scene.requests(), &self.screen.window);
        if mem::take(&mut requests.clipboard) {
            self.gui.paste();
        }
        if let Some(full_screen) = requests.full_screen.take() {
            window.set_fullscreen(full_screen.then_some(Fullscreen::Borderless(None)));
        }
        let (device_failure, quits) = (requests.device_failure.take(), requests.quit);
        if mem::take(&mut requests.other_scene) || (quits && self.waiting.is_some()) {
            self.change_scene(quits)?;
        }
        device_failure.map_or(Ok(()), Err)?;
        if let Some(title) = self.scene.title().filter(|title| *title != self.title) {
            self.screen.window.set_title(&title);
            self.title = title;
        }
        Ok(())
    }

    /// The way out is through Life, which may have edits to ask about.
    fn change_scene(&mut self, quits: bool) -> Result<()> {
        match self.waiting.take() {
            Some(life) => self.scene = life,
            None => {
                let balls = Balls::beside_life(&self.screen.gpu, self.screen.format())?;
                self.waiting = Some(mem::replace(&mut self.scene, Box::new(balls)));
            }
        }
        if quits {
            self.scene.close(self.gui.context());
        }
        self.frame.want();
        self.refresh_stats.want();
        Ok(())
    }
}
