//! The dialogs that have one field, and how each answer is parsed.

use std::path::{Path, PathBuf};

use egui::{Label, RichText, Ui};

use super::parts::{ButtonRow, only_field};
use crate::grid::BigPoint;
use crate::window::actions::ExportKind;
use crate::window::life_ui::file_action::FileAction;
use crate::window::life_ui::intent::Intent;
use crate::window::life_ui::saving;
use crate::window::life_ui::widgets::error_text;
use crate::window::worker::{SessionCommand, SessionState};
use crate::{Count, Error};

/// The generations that are run if the field is left empty.
const DEFAULT_RUN: u64 = 1000;
/// A coordinate has fewer characters than this. The field is parsed again for every frame.
const COORDINATE_LENGTH_LIMIT: usize = 3000;

/// What a prompt asks for.
pub enum PromptKind {
    RunFor,
    GoTo,
    Step,
    Path(FileAction),
}

pub struct PromptDialog {
    kind: PromptKind,
    text: String,
    /// Why the last answer would not do.
    error: Option<String>,
}

impl PromptDialog {
    pub fn new(kind: PromptKind) -> Self {
        Self { kind, text: String::new(), error: None }
    }

    /// Asks for a path, with this one already in the field.
    pub fn for_a_path(action: FileAction, offered: &Path) -> Self {
        Self { kind: PromptKind::Path(action), text: offered.to_string_lossy().into(), error: None }
    }

    pub fn with_error(self, error: Error) -> Self {
        Self { error: Some(error_text(error)), ..self }
    }

    pub fn title(&self) -> &'static str {
        match self.kind {
            PromptKind::RunFor => "Run for how many generations?",
            PromptKind::GoTo => "Go to a generation or a cell",
            PromptKind::Step => "How many generations in each step?",
            PromptKind::Path(FileAction::Open) => "Open a file",
            PromptKind::Path(FileAction::Save(_)) => "Save as",
            PromptKind::Path(FileAction::Export(_) | FileAction::Loop(_)) => "Export as",
            PromptKind::Path(FileAction::OpenSearch) => "Open a saved search",
            PromptKind::Path(FileAction::SaveSearch) => "Save the search as",
        }
    }

    fn hint(&self) -> &'static str {
        match self.kind {
            PromptKind::RunFor => "1000, or another number such as 2^70",
            PromptKind::GoTo => "A generation such as 5206, or a cell such as 40, -12",
            PromptKind::Step => "1, or another number such as 30 or 2^18",
            PromptKind::Path(FileAction::Open | FileAction::OpenSearch) => "The file's path",
            PromptKind::Path(FileAction::SaveSearch) => "A path that ends in .json",
            PromptKind::Path(FileAction::Save(_)) => {
                "A path that ends in .tlife, .rle or .mc; or .cells or .lif to export"
            }
            PromptKind::Path(FileAction::Export(ExportKind::Still)) => "A path that ends in .png",
            PromptKind::Path(FileAction::Export(_) | FileAction::Loop(_)) => {
                "A path that ends in .gif or .png"
            }
        }
    }

    pub fn show(&mut self, ui: &mut Ui, state: &SessionState) -> Option<Intent> {
        if let PromptKind::Path(FileAction::Save(meant)) = self.kind
            && let Some(why) = saving::why_not_the_own_file(state, meant)
        {
            ui.add(Label::new(RichText::new(why).weak()).wrap());
        }
        let hint = self.hint();
        only_field(ui, &mut self.text, hint);
        if let Some(error) = &self.error {
            ui.set_max_width(ui.min_rect().width());
            ui.add(Label::new(RichText::new(error).color(ui.visuals().error_fg_color)).wrap());
        }
        if matches!(self.kind, PromptKind::Step) {
            ui.weak("Tab takes one step, and a run is shown and paused only after whole steps.");
        }
        let intent = self.parse();
        let label = match (&self.kind, &intent) {
            (PromptKind::RunFor, _) => "Run them",
            (PromptKind::GoTo, None) => "Go",
            (PromptKind::GoTo, Some(Intent::CentreOn(_))) => "Go to the cell",
            (PromptKind::GoTo, Some(_)) => "Go to the generation",
            (PromptKind::Step | PromptKind::Path(_), _) => "OK",
        };
        let only_for_tab = match &intent {
            Some(Intent::SetStep(step)) if !step.is_one() => {
                Some(Intent::SetLongStep(step.clone()))
            }
            _ => None,
        };
        let mut buttons = ButtonRow::new(label, intent);
        if let Some(intent) = only_for_tab {
            buttons = buttons.button("Only for Tab", intent);
        }
        buttons.show(ui)
    }

    /// What the field asks for, or `None` if it is not a valid answer.
    fn parse(&self) -> Option<Intent> {
        let text = self.text.trim();
        let count_or = |default: u64| {
            if text.is_empty() { Some(default.into()) } else { text.parse::<Count>().ok() }
        };
        match &self.kind {
            PromptKind::RunFor => Some(Intent::Send(SessionCommand::Step(count_or(DEFAULT_RUN)?))),
            PromptKind::Step => count_or(1).filter(|step| !step.is_zero()).map(Intent::SetStep),
            // `5,206` could be either, and is a generation, as the status line writes those.
            PromptKind::GoTo => match text.parse() {
                Ok(generation) => Some(Intent::Send(SessionCommand::GoTo(generation))),
                Err(_) => parse_cell(text).map(Intent::CentreOn),
            },
            PromptKind::Path(_) if text.is_empty() => None,
            PromptKind::Path(action) => {
                Some(Intent::UseTypedPath(action.clone(), expand_home(text)))
            }
        }
    }
}

/// Reads `40, -12`, `40 -12` or `(40, -12)`.
fn parse_cell(text: &str) -> Option<BigPoint> {
    let parts: Vec<_> = text.split([',', ' ', '(', ')']).filter(|part| !part.is_empty()).collect();
    let [x, y] = parts[..] else { return None };
    if x.len().max(y.len()) >= COORDINATE_LENGTH_LIMIT {
        return None;
    }
    Some(BigPoint { x: x.parse().ok()?, y: y.parse().ok()? })
}

/// A path in which `~/` at the start stands for the home folder.
fn expand_home(text: &str) -> PathBuf {
    match (text.strip_prefix("~/"), std::env::home_dir()) {
        (Some(rest), Some(home)) => home.join(rest),
        _ => text.into(),
    }
}
