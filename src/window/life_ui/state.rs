//! What [`LifeUi`] holds, and what the window asks of it other than a frame.

use super::action_states::ActionStates;
use super::dialogs::Dialog;
use super::host::Host;
use super::keyboard::Keyboard;
use super::panels::{AutosaveOffer, Banner, GalleryPanel, Minimap};
use super::tab::Tab;
use super::tabs::Tabs;
use super::tasks::BackgroundTask;
use super::view::Tools;
use crate::Result;
use crate::engine::EngineSelector;
use crate::gpu::Gpu;
use crate::session::ClosingSession;
use crate::window::preferences::{PreferenceFile, Preferences};
use crate::window::request::FirstWorld;
use crate::window::scene::{SceneRequests, SceneStatus};
use crate::window::worker::{SessionCommand, SessionState, WorkerActivity};

pub(super) const BUSY: &str = "Another job is under way; try again when it is done.";
const RECOVERED: &str = "The graphics device was lost, or teralife met a fault. \
                         The world has been recovered, with all edits.";

pub struct LifeUi {
    pub(super) host: Host,
    pub requests: SceneRequests,
    pub(super) preferences: Preferences,
    /// Brought up to date with `preferences` after each frame.
    pub(super) preference_file: PreferenceFile,
    pub(super) tabs: Tabs,
    pub(super) task: BackgroundTask,
    /// What the last frame said that the shown world's worker was held up by.
    pub(super) slow_activity: Option<WorkerActivity>,
    /// What the last frame said of the background task.
    pub(super) task_label: Option<String>,
    /// Whether the clipboard has been asked for in order to open it in a tab, and not to paste it.
    pub(super) opens_the_clipboard: bool,
    pub(super) keyboard: Keyboard,
    pub(super) tools: Tools,
    pub(super) banner: Banner,
    pub(super) offer: AutosaveOffer,
    pub(super) minimap: Minimap,
    pub(super) gallery: GalleryPanel,
    pub(super) dialog: Option<Dialog>,
}

impl LifeUi {
    /// The first world is loaded in the background.
    pub fn new(
        first: FirstWorld,
        running: bool,
        host: Host,
        preference_file: PreferenceFile,
    ) -> Self {
        let FirstWorld { start, is_default, offer } = first;
        let mut tab = Tab::new(host.worker_that_loads(start));
        tab.is_default = is_default;
        if running {
            tab.worker.send(SessionCommand::RunOrPause);
        }
        let mut life_ui = Self {
            host,
            requests: SceneRequests::default(),
            preferences: preference_file.saved.clone(),
            preference_file,
            tabs: Tabs::new(tab),
            task: BackgroundTask::default(),
            slow_activity: None,
            task_label: None,
            opens_the_clipboard: false,
            keyboard: Keyboard::default(),
            tools: Tools::default(),
            banner: Banner::default(),
            offer: AutosaveOffer::new(offer, is_default),
            minimap: Minimap::default(),
            gallery: GalleryPanel::default(),
            dialog: None,
        };
        life_ui.remember_file();
        life_ui
    }

    /// Ends the workers, and returns the sessions that are to be autosaved.
    pub fn into_sessions(self) -> Result<Vec<ClosingSession>> {
        self.tabs.into_sessions(self.offer.is_shown())
    }

    /// Drops everything that is on a device, or that belongs to the egui context.
    pub fn release_device(&mut self) {
        self.host.selector = EngineSelector::cpu();
        self.host.screen = None;
        self.dialog = self.dialog.take().and_then(Dialog::release_device);
        self.task.abandon_loading();
        for tab in self.tabs.iter_mut() {
            tab.view.drop_images();
            tab.worker.release_device();
        }
    }

    /// Goes on after [`LifeUi::release_device`], on a new device.
    pub fn resume(&mut self, selector: EngineSelector, screen: &Gpu) {
        for tab in self.tabs.iter_mut() {
            tab.worker.resume(selector.clone(), screen.clone());
        }
        self.host.selector = selector;
        self.host.screen = Some(screen.clone());
        self.banner.tell(RECOVERED);
    }

    pub fn status(&self) -> SceneStatus {
        let worker = &self.tabs.shown().worker;
        SceneStatus {
            is_stale: self.dialog.as_ref().is_some_and(Dialog::has_updates)
                || worker.has_updates()
                || self.task.is_finished()
                || self.task.label() != self.task_label
                || worker.slow_activity() != self.slow_activity,
            is_behind: worker.state.is_behind && worker.is_caught_up(),
            is_waiting: worker.is_busy() || self.task.is_under_way(),
            next_due: None,
        }
    }

    pub fn textures(&self) -> Vec<&wgpu::TextureView> {
        self.tabs.shown().view.images.native_textures()
    }

    pub fn title(&self) -> Option<String> {
        self.tabs.shown().title()
    }

    /// The state of the world that is shown.
    pub(super) fn state(&self) -> &SessionState {
        self.tabs.state()
    }

    pub(super) fn action_states(&self) -> ActionStates<'_> {
        ActionStates {
            state: self.state(),
            preferences: &self.preferences,
            tool: self.tools.tool,
            is_pasting: self.tools.floating.is_some(),
            has_task: self.task.is_under_way(),
            has_several_tabs: self.tabs.has_several(),
            can_continue: self.offer.has_worlds(),
        }
    }

    /// Tells the user if something has failed. The world is then as it was.
    pub(super) fn report(&mut self, result: Result<()>) {
        if let Err(error) = result {
            self.banner.tell_error(error);
        }
    }

    /// Reports a task that has failed, and calls off any closing, which may have been waiting for it.
    pub(super) fn report_task(&mut self, result: Result<()>) {
        if result.is_err() {
            self.tabs.cancel_closing();
        }
        self.report(result);
    }

    pub(super) fn ask(&mut self, dialog: Dialog) {
        self.dialog = Some(dialog);
    }
}
