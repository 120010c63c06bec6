//! One open world, and how it is seen.

use std::path::{Path, PathBuf};

use super::image::Images;
use crate::util::format;
use crate::view::camera::Camera;
use crate::window::pane::Pane;
use crate::window::worker::{Command, Worker};

/// The most characters of a name that are shown.
const MAX_NAME: usize = 40;

/// Why the view is to be fitted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fit {
    First,
    Asked,
}

/// Where a world came from.
#[derive(Clone, Debug, PartialEq)]
pub enum Origin {
    /// The soup that is shown when no world is asked for.
    Default,
    Autosave,
    /// It was opened from this file, or last saved to it.
    File(PathBuf),
    /// Another tab has been saved over its file.
    ReplacedFile,
    Other,
}

pub struct Tab {
    pub worker: Worker,
    pub origin: Origin,
    /// What it is called while it has neither a file nor a name of its own.
    pub earlier_name: Option<String>,
    pub main: Pane,
    pub images: Images,
    /// Why the view is to fit the pattern, once the worker has found its bounds.
    pub fit: Option<Fit>,
    /// The camera as the last fit left it.
    pub fitted: Option<(Camera, Fit)>,
    /// Whether the user has confirmed its name and its author.
    pub has_own_credits: bool,
    /// Whether the user has agreed to close it unsaved.
    pub may_discard: bool,
}

impl Tab {
    pub fn new(worker: Worker, origin: Origin) -> Self {
        let mut tab = Self {
            main: Pane::new(worker.state.world.space),
            earlier_name: worker.state.metadata.name.clone(),
            worker,
            origin,
            images: Images::default(),
            fit: None,
            fitted: None,
            has_own_credits: false,
            may_discard: false,
        };
        tab.request_fit(Fit::First);
        tab
    }

    /// Has the worker find the pattern's bounds, so that the view can be fitted to them.
    pub fn request_fit(&mut self, fit: Fit) {
        self.worker.send(Command::RefreshStats);
        self.fit = Some(fit);
    }

    pub fn file(&self) -> Option<&PathBuf> {
        if let Origin::File(path) = &self.origin { Some(path) } else { None }
    }

    /// Whether it has work that would be lost with it.
    pub fn is_only_copy(&self) -> bool {
        self.worker.state.has_unsaved_edits
            || matches!(self.origin, Origin::Autosave | Origin::ReplacedFile)
    }

    pub fn has_file(&self, path: &Path) -> bool {
        self.file().is_some_and(|own| same_file::is_same_file(own, path).unwrap_or(false))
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
            + if self.is_only_copy() { "*" } else { "" }
    }
}
