//! Life as a scene: this joins its controls to the window, and chooses the device for its engines.

use super::actions::Action;
use super::adapter::AdapterStepping;
use super::life_ui::{Host, LifeUi};
use super::preferences::PreferenceFile;
use super::request::FirstWorld;
use super::scene::{NotResumed, Scene, SceneRequests, SceneStatus, SuspendedScene};
use super::screen::Screen;
use super::worker::Waker;
use crate::Result;
use crate::engine::{EngineChoice, EngineKind, EngineSelector};
use crate::gpu::{self, Gpu};
use crate::rule::RuleAccess;
use crate::session::{AutosaveFolder, ClosingSession};
use crate::util::files::state_folder;

pub struct LifeScene {
    ui: LifeUi,
    /// The engine that the user asked for. It is needed again after a lost device.
    choice: EngineChoice,
    /// Whether grids are stepped on the adapter that draws the window.
    steps_on_screen: bool,
}

/// What a choice of engine asks of the window's adapter.
pub fn stepping_for(choice: &EngineChoice) -> AdapterStepping {
    match choice.kind {
        // With the CPU's engine, `--adapter` says only what draws the window.
        EngineKind::Cpu => AdapterStepping::Never,
        _ if choice.is_auto() => AdapterStepping::IfPossible,
        _ => AdapterStepping::Always,
    }
}

/// What gives engines to the worlds of a window that is drawn by `screen`.
fn selector_for(choice: &EngineChoice, screen: &Gpu, steps_on_screen: bool) -> EngineSelector {
    if !steps_on_screen {
        return EngineSelector::new(choice.clone()).without_gpus();
    }
    if gpu::is_software(&screen.info) {
        // A software adapter compiles a kernel in its queue, which would hold up the window's frames
        // for seconds. So the engine opens a second device on it.
        let adapters = vec![gpu::describe(&screen.info)];
        return EngineSelector::new(EngineChoice { adapters, ..choice.clone() });
    }
    let mut selector = EngineSelector::new(choice.clone()).on_device(screen);
    // Even a small world is drawn more cheaply from the GPU.
    selector.small_area = 0;
    selector
}

impl LifeScene {
    pub fn new(
        first: FirstWorld,
        choice: EngineChoice,
        rule_access: RuleAccess,
        running: bool,
        screen: &Screen,
        waker: Waker,
    ) -> Self {
        let preferences = PreferenceFile::open(state_folder().ok());
        let host = Host {
            selector: selector_for(&choice, &screen.gpu, screen.can_step),
            rule_access,
            screen: Some(screen.gpu.clone()),
            waker,
            uses_the_systems_dialog: true,
            autosaves: AutosaveFolder::usual().ok(),
        };
        let ui = LifeUi::new(first, running, host, preferences);
        Self { ui, choice, steps_on_screen: screen.can_step }
    }
}

impl Scene for LifeScene {
    fn status(&self) -> SceneStatus {
        self.ui.status()
    }

    fn requests(&mut self) -> &mut SceneRequests {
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

    fn suspend(mut self: Box<Self>) -> Box<dyn SuspendedScene> {
        self.ui.release_device();
        self
    }

    fn into_sessions(self: Box<Self>) -> Result<Vec<ClosingSession>> {
        self.ui.into_sessions()
    }
}

impl SuspendedScene for LifeScene {
    fn resume(mut self: Box<Self>, gpu: &Gpu) -> std::result::Result<Box<dyn Scene>, NotResumed> {
        self.ui.resume(selector_for(&self.choice, gpu, self.steps_on_screen), gpu);
        Ok(self)
    }

    fn into_sessions(self: Box<Self>) -> Result<Vec<ClosingSession>> {
        self.ui.into_sessions()
    }
}
