//! One open world: its worker, its view and its name.

use std::path::Path;

use super::closing::UnsavedChoice;
use super::view::{FitReason, WorldView};
use crate::session::PopulationCount;
use crate::util::format;
use crate::window::worker::{SessionCommand, Worker};

/// The most characters of a name that are shown.
const MAX_NAME: usize = 40;

pub struct Tab {
    pub worker: Worker,
    pub view: WorldView,
    /// Whether the world is the soup that is shown when no world is asked for.
    pub is_default: bool,
    /// What the tab is called while its world has neither a file nor a name of its own.
    fallback_name: Option<String>,
    /// `None` unless the tab is being closed, and the user has been asked about its unsaved work.
    pub unsaved_choice: Option<UnsavedChoice>,
}

impl Tab {
    pub fn new(mut worker: Worker) -> Self {
        let mut view = WorldView::new(worker.state.world.space);
        view.request_fit(&mut worker, FitReason::FirstLook);
        let fallback_name = worker.state.metadata.name.clone();
        Self { worker, view, is_default: false, fallback_name, unsaved_choice: None }
    }

    /// The file that the world came from, or was last saved in.
    pub fn file(&self) -> Option<&Path> {
        self.worker.state.file.as_ref().map(|file| file.path.as_path())
    }

    pub fn has_file(&self, path: &Path) -> bool {
        self.worker.state.file.as_ref().is_some_and(|file| file.is(path))
    }

    /// Takes note that another world has been saved over this world's file.
    pub fn lose_file(&mut self) {
        self.fallback_name = Some(format!("earlier {}", self.plain_name()));
        self.worker.send(SessionCommand::LoseFile);
    }

    pub fn is_the_untouched_soup(&self) -> bool {
        self.is_default && self.worker.state.edit_count == 0 && self.file().is_none()
    }

    /// Whether the user must be asked about unsaved work before the tab is closed.
    pub fn needs_asking(&self) -> bool {
        self.worker.state.has_unsaved_edits && self.unsaved_choice.is_none()
    }

    /// The name of the world's file, or else of its pattern. A star follows if it has unsaved work.
    pub fn name(&self) -> String {
        let state = &self.worker.state;
        let file_name = self.file().and_then(Path::file_name).map(|name| name.to_string_lossy());
        let unnamed = if state.seed.is_some() { "Soup" } else { "Untitled" };
        let name = file_name
            .as_deref()
            .or(state.metadata.name.as_deref())
            .or(self.fallback_name.as_deref())
            .unwrap_or(unnamed);
        let shortened: String = name.chars().take(MAX_NAME).collect();
        let star = if state.has_unsaved_edits { "*" } else { "" };
        format::printable(&shortened) + star
    }

    /// The name with no star.
    pub fn plain_name(&self) -> String {
        self.name().trim_end_matches('*').into()
    }

    /// The window's title while this tab is shown. `None` until the population is known.
    pub fn title(&self) -> Option<String> {
        let state = &self.worker.state;
        let PopulationCount { generation, population } = state.population_series.latest.as_ref()?;
        // A paused world's title waits for its count, so that it is never of another generation.
        let is_counted = self.worker.is_caught_up() && *generation == state.generation;
        if !state.is_running && !is_counted {
            return None;
        }
        Some(format!(
            "{} - teralife | generation {} | population {} | {} (speed: {})",
            self.name(),
            generation.short(),
            population.brief(),
            state.describe_rate(),
            state.speed,
        ))
    }
}
