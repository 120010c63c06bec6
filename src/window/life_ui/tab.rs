//! One open world, and how it is seen.

use std::path::Path;

use super::closing::UnsavedChoice;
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
    pub unsaved_choice: Option<UnsavedChoice>,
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
            unsaved_choice: None,
        };
        tab.request_fit(Fit::First);
        tab
    }

    /// Has the worker find the pattern's bounds, so that the view can be fitted to them.
    pub fn request_fit(&mut self, fit: Fit) {
        self.worker.send(SessionCommand::RefreshStats);
        self.fit = Some(fit);
    }

    pub fn file(&self) -> Option<&Path> {
        self.worker.state.file.as_ref().map(|file| file.path.as_path())
    }

    pub fn is_the_untouched_soup(&self) -> bool {
        self.is_default && self.worker.state.edit_count == 0 && self.file().is_none()
    }

    pub fn has_file(&self, path: &Path) -> bool {
        self.worker.state.file.as_ref().is_some_and(|file| file.is(path))
    }

    /// The name with no star.
    pub fn plain_name(&self) -> String {
        self.name().trim_end_matches('*').into()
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
