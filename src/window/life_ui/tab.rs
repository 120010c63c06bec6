//! One open world, and how it is seen.

use std::path::{Path, PathBuf};

use super::image::Images;
use crate::util::format;
use crate::view::camera::Camera;
use crate::window::pane::Pane;
use crate::window::worker::{SessionCommand, Worker};

/// The most characters of a name that are shown.
const MAX_NAME: usize = 40;

/// Why the view is to be fitted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fit {
    First,
    Asked,
}

/// What the user has said of a tab's unsaved work, as the window closes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Closing {
    NotAsked,
    /// It is to be autosaved, and offered at the next start.
    Kept,
    Discarded,
}

pub struct Tab {
    pub worker: Worker,
    /// Whether it is the soup that is shown when no world is asked for.
    pub is_default: bool,
    /// What it is called while it has neither a file nor a name of its own.
    pub earlier_name: Option<String>,
    pub main: Pane,
    pub images: Images,
    /// Why the view is to fit the pattern, once the worker has found its bounds.
    pub fit: Option<Fit>,
    /// The camera as the last fit left it.
    pub fitted: Option<(Camera, Fit)>,
    pub closing: Closing,
}

impl Tab {
    pub fn new(worker: Worker) -> Self {
        let mut tab = Self {
            main: Pane::new(worker.state.world.space),
            earlier_name: worker.state.metadata.name.clone(),
            worker,
            is_default: false,
            images: Images::default(),
            fit: None,
            fitted: None,
            closing: Closing::NotAsked,
        };
        tab.request_fit(Fit::First);
        tab
    }

    /// Has the worker find the pattern's bounds, so that the view can be fitted to them.
    pub fn request_fit(&mut self, fit: Fit) {
        self.worker.send(SessionCommand::RefreshStats);
        self.fit = Some(fit);
    }

    pub fn file(&self) -> Option<&PathBuf> {
        self.worker.state.file.as_ref().map(|file| &file.path)
    }

    pub fn is_the_untouched_soup(&self) -> bool {
        self.is_default && self.worker.state.edit_count == 0 && self.file().is_none()
    }

    pub fn has_file(&self, path: &Path) -> bool {
        self.worker.state.file.as_ref().is_some_and(|file| file.is(path))
    }

    /// With a star if it has work that is in no file.
    pub fn name(&self) -> String {
        let state = &self.worker.state;
        let file = self.file().and_then(|path| path.file_name()).map(|name| name.to_string_lossy());
        let unnamed = if state.seed.is_some() { "Soup" } else { "Untitled" };
        let name = file
            .as_deref()
            .or(state.metadata.name.as_deref())
            .or(self.earlier_name.as_deref())
            .unwrap_or(unnamed);
        format::printable(&name.chars().take(MAX_NAME).collect::<String>())
            + if state.has_unsaved_edits { "*" } else { "" }
    }
}
