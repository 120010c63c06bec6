//! Life as a scene: the desk, and a renderer for its world.

use std::time::Instant;

use super::actions::Action;
use super::desk::Desk;
use super::scene::{PATIENCE, Scene, Status, Suspended, Wishes};
use crate::engine::gpu::GpuEngine;
use crate::gpu::Gpu;
use crate::render::{Colouring, Look, Renderer};
use crate::simulation::{Backend, Kept, Session};
use crate::{Error, words};

pub struct Life {
    renderer: Renderer,
    /// The number of the world that the renderer draws.
    drawn: u64,
    desk: Desk,
    format: wgpu::TextureFormat,
}

fn slabs(session: &Session) -> Vec<&GpuEngine> {
    session.simulation().on_gpu()
}

impl Life {
    pub fn new(session: Session, kept: Option<Kept>, format: wgpu::TextureFormat) -> Self {
        Self {
            renderer: Renderer::new(&slabs(&session), format),
            drawn: 0,
            desk: Desk::new(session, kept),
            format,
        }
    }
}

impl Scene for Life {
    fn status(&self) -> Status {
        let session = &self.desk.session;
        Status {
            revision: session.revision().wrapping_add(self.drawn << 48),
            is_running: session.is_running(),
            is_travelling: session.is_travelling(),
            needs_surveys: self.desk.is_following(),
            is_waiting: self.desk.has_a_task(),
            next_due: session.next_due(),
        }
    }

    fn wishes(&mut self) -> &mut Wishes {
        &mut self.desk.wishes
    }

    fn work(&mut self) -> bool {
        let (start, renderer, mut behind) = (Instant::now(), &mut self.renderer, false);
        let by_age = renderer.colouring() == Colouring::Age;
        self.desk.attempt(|desk| {
            let session = &mut desk.session;
            behind = session.work(if by_age { 1 } else { u64::MAX })?;
            // The working of a rewind or an edit is not seen, unless it is long.
            while session.is_travelling() && start.elapsed() < PATIENCE {
                session.work(0)?;
            }
            if by_age && !session.is_travelling() {
                renderer.record(&slabs(session), session.generation());
            }
            Ok(())
        });
        behind
    }

    fn survey(&mut self) {
        self.desk.attempt(|desk| {
            desk.speedometer.record(Instant::now(), desk.session.generation());
            desk.session.survey()
        });
    }

    fn show(&mut self, ui: &mut egui::Ui) {
        self.desk.show(ui);
        if self.drawn != self.desk.worlds {
            (self.renderer, self.drawn) =
                (Renderer::new(&slabs(&self.desk.session), self.format), self.desk.worlds);
        }
        let renderer = &mut self.renderer;
        if renderer.colouring() != self.desk.colouring {
            self.desk.attempt(|desk| renderer.set_colouring(&slabs(&desk.session), desk.colouring));
            self.desk.colouring = renderer.colouring();
        }
    }

    fn draw(&mut self, target: &wgpu::TextureView) {
        let (desk, slabs) = (&self.desk, slabs(&self.desk.session));
        if !desk.session.is_travelling() {
            self.renderer.record(&slabs, desk.session.generation());
        }
        let minimap = desk.minimap.map(|pane| (pane, Look { grid: false, ..desk.look() }));
        for (pane, look) in [(desk.main, desk.look())].into_iter().chain(minimap) {
            self.renderer.draw(&slabs, &pane.camera, &look, target, pane.corner);
        }
    }

    fn title(&self) -> Option<String> {
        let session = &self.desk.session;
        let &[generation, population] = session.headcount.samples.last()?;
        let (population, rate, pace) =
            (words::grouped(population), self.desk.rate(), &session.pace);
        // A paused world's title waits for its count, so that it is never of another generation.
        (session.is_running() || generation == session.generation())
            .then(|| format!("teralife | generation {generation} | population {population} | {rate} (speed: {pace})"))
    }

    fn close(&mut self, context: &egui::Context) {
        self.desk.perform(context, Action::Quit);
    }

    fn suspend(self: Box<Self>) -> Box<dyn Suspended> {
        let Self { mut desk, format, .. } = *self;
        let backend = desk.session.simulation().backend().without_devices();
        desk.give_up_loading();
        // If the host has no room for the world, it stays where it is, and may yet be recovered.
        let _ = desk.session.leave_device();
        Box::new(SuspendedLife { desk, format, backend })
    }

    fn into_session(self: Box<Self>) -> Option<Session> {
        self.desk.into_session()
    }
}

struct SuspendedLife {
    desk: Desk,
    format: wgpu::TextureFormat,
    backend: Backend,
}

impl Suspended for SuspendedLife {
    fn resume(
        mut self: Box<Self>,
        gpu: &Gpu,
    ) -> Result<Box<dyn Scene>, (Box<dyn Suspended>, Error)> {
        if let Err(error) = self.desk.session.rebuild(self.backend.clone().on(gpu)) {
            return Err((self, error));
        }
        let Self { mut desk, format, .. } = *self;
        desk.tell("The graphics device was lost, or teralife met a fault. The world has been rebuilt from its last keyframe, with all edits.");
        let renderer = Renderer::new(&slabs(&desk.session), format);
        Ok(Box::new(Life { renderer, drawn: desk.worlds, desk, format }))
    }

    fn into_session(self: Box<Self>) -> Option<Session> {
        self.desk.into_session()
    }
}
