//! Shares one thread and one device between stepping, drawing and answering the user.

use std::time::{Duration, Instant};

use winit::event::WindowEvent;

use super::input::{Command, Input};
use super::screen::Screen;
use crate::camera::Camera;
use crate::palette::Palette;
use crate::render::Renderer;
use crate::simulation::{Pace, Simulation, Speedometer};
use crate::{Result, words};

/// The shortest time between frames, and between titles.
const FRAME: Duration = Duration::from_micros(16_667);
const TITLE: Duration = Duration::from_millis(250);

/// Something that is done again when it is out of date, but not so often that stepping suffers.
struct Chore {
    /// The generation that it was last done for.
    generation: Option<u64>,
    /// When it may next be done while stepping keeps up, and while stepping is behind.
    earliest: [Instant; 2],
}

impl Chore {
    fn new() -> Self {
        Self { generation: None, earliest: [Instant::now(); 2] }
    }

    /// Records one that began at `start`. When stepping is behind, it gets 1/`share` of the time.
    fn done(&mut self, generation: u64, start: Instant, least_gap: Duration, share: u32) {
        self.generation = Some(generation);
        self.earliest = [start + least_gap, start + least_gap.max(start.elapsed() * share)];
    }

    fn due(&self, generation: u64, behind: bool) -> Option<Instant> {
        (self.generation != Some(generation)).then_some(self.earliest[usize::from(behind)])
    }
}

pub struct Viewer {
    renderer: Renderer,
    simulation: Simulation,
    screen: Screen,
    camera: Camera,
    input: Input,
    pace: Pace,
    speedometer: Speedometer,
    frame: Chore,
    title: Chore,
}

impl Viewer {
    pub fn new(screen: Screen, mut simulation: Simulation, paused: bool) -> Result<Self> {
        let renderer = Renderer::new(
            simulation.engine().as_gpu().expect("the window uses the shader"),
            screen.format(),
        );
        let camera = Camera::new(
            simulation.size(),
            simulation.edges(),
            screen.size(),
            screen.window.scale_factor(),
        );
        let pace = Pace::new(!paused, Instant::now());
        let (input, speedometer) = Default::default();
        let mut viewer = Self {
            renderer,
            simulation,
            screen,
            camera,
            input,
            pace,
            speedometer,
            frame: Chore::new(),
            title: Chore::new(),
        };
        viewer.obey(Command::Fit)?;
        Ok(viewer)
    }

    pub fn handle(&mut self, event: &WindowEvent) -> Result<()> {
        match event {
            WindowEvent::RedrawRequested => self.draw(),
            WindowEvent::Resized(_)
            | WindowEvent::ScaleFactorChanged { .. }
            | WindowEvent::Occluded(false) => {
                self.screen.window.request_redraw();
                Ok(())
            }
            _ => self.input.commands(event).into_iter().try_for_each(|command| self.obey(command)),
        }
    }

    fn obey(&mut self, command: Command) -> Result<()> {
        match command {
            Command::RunOrPause => self.pace.toggle(Instant::now()),
            Command::Step => self.pace.step_once(),
            Command::Faster => self.pace.faster(),
            Command::Slower => self.pace.slower(),
            Command::Fit => self.camera.fit(
                self.simulation.engine().tally()?.bounds.unwrap_or(self.simulation.size().rect()),
            ),
            Command::Pan(pixels) => self.camera.pan(pixels),
            Command::Nudge(direction) => {
                let pixels = self.camera.viewport().into_iter().min().unwrap_or(0) as i32 / 10;
                self.camera.pan(direction.map(|sign| -sign * pixels));
            }
            Command::Zoom(factor, pixel) => {
                self.camera.zoom(factor, pixel.unwrap_or(self.camera.middle()))
            }
        }
        if matches!(
            command,
            Command::RunOrPause | Command::Step | Command::Faster | Command::Slower
        ) {
            (self.speedometer, self.title) = (Speedometer::default(), Chore::new());
        } else {
            self.frame = Chore::new();
        }
        Ok(())
    }

    /// Does a short spell of what is due, and says when to come back; `None` for not until input.
    pub fn work(&mut self) -> Result<Option<Instant>> {
        // What the user has just asked to see comes before any more stepping.
        let due = if self.frame.generation.is_some() { self.pace.due(Instant::now()) } else { 0 };
        let mut behind = false;
        if due > 0 {
            let done = self.simulation.advance(due)?;
            self.pace.stepped(done);
            behind = done < due;
        }
        let generation = self.simulation.generation();
        let is_due =
            |chore: &Chore| chore.due(generation, behind).is_some_and(|at| at <= Instant::now());
        let (frame_is_due, title_is_due) = (is_due(&self.frame), is_due(&self.title));
        if frame_is_due {
            self.draw()?;
        }
        if title_is_due {
            self.update_title()?;
        }
        let next_step =
            self.pace.next_due().map(|at| if behind { at } else { at.max(self.frame.earliest[0]) });
        Ok([next_step, self.frame.due(generation, behind), self.title.due(generation, behind)]
            .into_iter()
            .flatten()
            .min())
    }

    fn draw(&mut self) -> Result<()> {
        let (size, scale_factor) = (self.screen.size(), self.screen.window.scale_factor());
        if (size, scale_factor) != (self.camera.viewport(), self.camera.scale_factor())
            && !size.contains(&0)
        {
            self.camera.resize(size, scale_factor);
        }
        // With the device idle before and after, the clock sees the frame's own cost.
        self.simulation.engine().finish()?;
        let start = Instant::now();
        let engine = self.simulation.engine().as_gpu().expect("the window uses the shader");
        self.screen
            .present(|target| self.renderer.draw(engine, &self.camera, &Palette::DARK, target))?;
        self.simulation.engine().finish()?;
        self.frame.done(self.simulation.generation(), start, FRAME, 12);
        Ok(())
    }

    fn update_title(&mut self) -> Result<()> {
        self.simulation.engine().finish()?;
        let (start, generation) = (Instant::now(), self.simulation.generation());
        self.speedometer.record(start, generation);
        let population = words::grouped(self.simulation.population()?);
        let rate = match self.speedometer.rate() {
            _ if !self.pace.is_running() => format!("paused (speed: {})", self.pace),
            None => format!("running (speed: {})", self.pace),
            Some(rate) => {
                let updates = words::scaled(rate * self.simulation.size().area() as f64);
                format!("{} gen/s, {updates} cells/s (speed: {})", words::scaled(rate), self.pace)
            }
        };
        self.screen.window.set_title(&format!(
            "teralife | generation {generation} | population {population} | {rate}"
        ));
        self.title.done(generation, start, if self.pace.is_running() { TITLE } else { FRAME }, 40);
        Ok(())
    }
}
