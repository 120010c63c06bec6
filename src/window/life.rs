//! Life as a scene, and which engine and device its worlds get.

use super::actions::Action;
use super::life_ui::{Host, LifeUi};
use super::preferences::PreferenceFile;
use super::request::FirstWorld;
use super::scene::{Scene, Status, Suspended, WindowRequests};
use super::worker::Waker;
use crate::engine::{EngineChoice, EngineKind, EngineSelector};
use crate::gpu::{self, Gpu};
use crate::session::{Session, state_folder};
use crate::{Error, Result};

pub struct Life {
    ui: LifeUi,
    choice: EngineChoice,
}

/// The engines for a window that is drawn by `screen`.
fn selector_for(choice: &EngineChoice, screen: &Gpu) -> EngineSelector {
    let with =
        |kind, adapters| EngineSelector::new(EngineChoice { kind, adapters, ..choice.clone() });
    match (choice.kind, gpu::is_software(&screen.info)) {
        // An adapter's name then says only what draws the window.
        (EngineKind::Cpu, _) => with(EngineKind::Cpu, Vec::new()),
        (EngineKind::Sparse | EngineKind::Hashlife, true) => EngineSelector::new(choice.clone()),
        (_, true) if choice.is_auto() => with(EngineKind::Cpu, Vec::new()),
        // A software adapter compiles a kernel in its queue, which would hold up the window's frames
        // for seconds. So the engine opens a second device on it.
        (_, true) => with(EngineKind::Gpu, vec![gpu::describe(&screen.info)]),
        (_, false) => {
            let mut selector = EngineSelector::new(choice.clone()).on_device(screen);
            // Even a small world is drawn more cheaply from the GPU.
            selector.small_area = 0;
            selector
        }
    }
}

impl Life {
    pub fn new(
        first: FirstWorld,
        choice: EngineChoice,
        running: bool,
        screen: &Gpu,
        waker: Waker,
    ) -> Self {
        let preferences = PreferenceFile::open(state_folder().ok());
        let host = Host {
            selector: selector_for(&choice, screen),
            screen: Some(screen.clone()),
            waker,
            preferences,
        };
        Self { ui: LifeUi::new(first, running, host), choice }
    }
}

impl Scene for Life {
    fn status(&self) -> Status {
        self.ui.status()
    }

    fn requests(&mut self) -> &mut WindowRequests {
        &mut self.ui.requests
    }

    fn show(&mut self, ui: &mut egui::Ui) {
        self.ui.show(ui);
    }

    fn textures(&self) -> Vec<&wgpu::TextureView> {
        self.ui.textures()
    }

    fn title(&self) -> Option<String> {
        self.ui.title()
    }

    fn close(&mut self, context: &egui::Context) {
        self.ui.perform(context, Action::Quit);
    }

    fn suspend(mut self: Box<Self>) -> Box<dyn Suspended> {
        self.ui.release_device();
        self
    }

    fn into_sessions(self: Box<Self>) -> Result<Vec<Session>> {
        self.ui.into_sessions()
    }
}

impl Suspended for Life {
    fn resume(
        mut self: Box<Self>,
        gpu: &Gpu,
    ) -> std::result::Result<Box<dyn Scene>, (Box<dyn Suspended>, Error)> {
        self.ui.resume(selector_for(&self.choice, gpu), gpu);
        Ok(self)
    }

    fn into_sessions(self: Box<Self>) -> Result<Vec<Session>> {
        self.ui.into_sessions()
    }
}
