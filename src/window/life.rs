//! Life as a scene: the desk, and a renderer for its world.

use std::time::Instant;

use super::actions::Action;
use super::life_ui::LifeUi;
use super::scene::{MAX_DELAY, Scene, Status, Suspended, WindowRequests};
use crate::Error;
use crate::engine::gpu::GpuEngine;
use crate::gpu::Gpu;
use crate::session::{Autosave, Session};
use crate::simulation::Backend;
use crate::util::format;
use crate::view::render::{Colouring, Look, Renderer};

pub struct Life {
    renderer: Renderer,
    /// The number of the world that the renderer draws.
    drawn: u64,
    life_ui: LifeUi,
    format: wgpu::TextureFormat,
}

fn slabs(session: &Session) -> Vec<&GpuEngine> {
    session.simulation().on_gpu()
}

impl Life {
    pub fn new(session: Session, autosave: Option<Autosave>, format: wgpu::TextureFormat) -> Self {
        Self {
            renderer: Renderer::new(&slabs(&session), format),
            drawn: 0,
            life_ui: LifeUi::new(session, autosave),
            format,
        }
    }
}

impl Scene for Life {
    fn status(&self) -> Status {
        let session = &self.life_ui.session;
        Status {
            revision: session.revision().wrapping_add(self.drawn << 48),
            is_running: session.is_running(),
            is_seeking: session.is_seeking(),
            needs_stats: self.life_ui.is_following(),
            is_waiting: self.life_ui.has_a_task(),
            next_due: session.next_due(),
        }
    }

    fn requests(&mut self) -> &mut WindowRequests {
        &mut self.life_ui.requests
    }

    fn work(&mut self) -> bool {
        let (start, renderer, mut behind) = (Instant::now(), &mut self.renderer, false);
        let by_age = renderer.colouring() == Colouring::Age;
        self.life_ui.attempt(|life_ui| {
            let session = &mut life_ui.session;
            behind = session.work(if by_age { 1 } else { u64::MAX })?;
            // The working of a rewind or an edit is not seen, unless it is long.
            while session.is_seeking() && start.elapsed() < MAX_DELAY {
                session.work(0)?;
            }
            if by_age && !session.is_seeking() {
                renderer.record(&slabs(session), session.generation());
            }
            Ok(())
        });
        behind
    }

    fn refresh_stats(&mut self) {
        self.life_ui.attempt(|life_ui| {
            life_ui.speedometer.record(Instant::now(), life_ui.session.generation());
            life_ui.session.refresh_stats()
        });
    }

    fn show(&mut self, ui: &mut egui::Ui) {
        self.life_ui.show(ui);
        if self.drawn != self.life_ui.worlds {
            (self.renderer, self.drawn) =
                (Renderer::new(&slabs(&self.life_ui.session), self.format), self.life_ui.worlds);
        }
        let renderer = &mut self.renderer;
        if renderer.colouring() != self.life_ui.colouring {
            self.life_ui.attempt(|life_ui| {
                renderer.set_colouring(&slabs(&life_ui.session), life_ui.colouring)
            });
            self.life_ui.colouring = renderer.colouring();
        }
    }

    fn draw(&mut self, target: &wgpu::TextureView) {
        let (life_ui, slabs) = (&self.life_ui, slabs(&self.life_ui.session));
        if !life_ui.session.is_seeking() {
            self.renderer.record(&slabs, life_ui.session.generation());
        }
        let minimap = life_ui.minimap.map(|pane| (pane, Look { grid: false, ..life_ui.look() }));
        for (pane, look) in [(life_ui.main, life_ui.look())].into_iter().chain(minimap) {
            self.renderer.draw(&slabs, &pane.camera, &look, target, pane.corner);
        }
    }

    fn title(&self) -> Option<String> {
        let session = &self.life_ui.session;
        let &[generation, population] = session.population_history.samples.last()?;
        let (population, rate, pace) =
            (format::grouped(population), self.life_ui.rate(), &session.pace);
        // A paused world's title waits for its count, so that it is never of another generation.
        (session.is_running() || generation == session.generation())
            .then(|| format!("teralife | generation {generation} | population {population} | {rate} (speed: {pace})"))
    }

    fn close(&mut self, context: &egui::Context) {
        self.life_ui.perform(context, Action::Quit);
    }

    fn suspend(self: Box<Self>) -> Box<dyn Suspended> {
        let Self { mut life_ui, format, .. } = *self;
        let backend = life_ui.session.simulation().backend().without_devices();
        life_ui.give_up_loading();
        // If the host has no room for the world, it stays where it is, and may yet be recovered.
        let _ = life_ui.session.leave_device();
        Box::new(SuspendedLife { life_ui, format, backend })
    }

    fn into_session(self: Box<Self>) -> Option<Session> {
        self.life_ui.into_session()
    }
}

struct SuspendedLife {
    life_ui: LifeUi,
    format: wgpu::TextureFormat,
    backend: Backend,
}

impl Suspended for SuspendedLife {
    fn resume(
        mut self: Box<Self>,
        gpu: &Gpu,
    ) -> Result<Box<dyn Scene>, (Box<dyn Suspended>, Error)> {
        if let Err(error) = self.life_ui.session.rebuild(self.backend.clone().on(gpu)) {
            return Err((self, error));
        }
        let Self { mut life_ui, format, .. } = *self;
        life_ui.tell("The graphics device was lost, or teralife met a fault. The world has been rebuilt from its last keyframe, with all edits.");
        let renderer = Renderer::new(&slabs(&life_ui.session), format);
        Ok(Box::new(Life { renderer, drawn: life_ui.worlds, life_ui, format }))
    }

    fn into_session(self: Box<Self>) -> Option<Session> {
        self.life_ui.into_session()
    }
}
