//! The dialogs that have one field, and how each answer is parsed.

use std::path::{Path, PathBuf};

use egui::{Label, RichText, Ui};

use super::parts::{ButtonRow, only_field};
use crate::Count;
use crate::grid::BigPoint;
use crate::window::actions::{DEFAULT_LONG_STEP, ExportKind};
use crate::window::life_ui::file_action::FileAction;
use crate::window::life_ui::intent::Intent;
use crate::window::life_ui::saving;
use crate::window::worker::{SessionCommand, SessionState};

/// The generations that are run if the field is left empty.
const DEFAULT_RUN: u64 = 1000;
/// A coordinate has fewer characters than this. The field is parsed again for every frame.
const COORDINATE_LENGTH_LIMIT: usize = 3000;

/// What a prompt asks for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PromptKind {
    RunFor,
    GoTo,
    LongStep,
    Path(FileAction),
}

pub struct PromptDialog {
    kind: PromptKind,
    text: String,
}

impl PromptDialog {
    pub fn new(kind: PromptKind) -> Self {
        Self { kind, text: String::new() }
    }

    /// Asks for a path, with this one already in the field.
    pub fn for_a_path(action: FileAction, offered: &Path) -> Self {
        Self { kind: PromptKind::Path(action), text: offered.to_string_lossy().into() }
    }

    pub fn title(&self) -> &'static str {
        match self.kind {
            PromptKind::RunFor => "Run for how many generations?",
            PromptKind::GoTo => "Go to a generation or a cell",
            PromptKind::LongStep => "How many generations does Tab step?",
            PromptKind::Path(FileAction::Open) => "Open a file",
            PromptKind::Path(FileAction::Save(_)) => "Save as",
            PromptKind::Path(FileAction::Export(_)) => "Export as",
        }
    }

    fn hint(&self) -> &'static str {
        match self.kind {
            PromptKind::RunFor => "1000, or another number such as 2^70",
            PromptKind::GoTo => "A generation such as 5206, or a cell such as 40, -12",
            PromptKind::LongStep => "16, or another number such as 30 or 2^20",
            PromptKind::Path(FileAction::Open) => "The file's path",
            PromptKind::Path(FileAction::Save(_)) => {
                "A path that ends in .tlife, .rle or .mc; or .cells or .lif to export"
            }
            PromptKind::Path(FileAction::Export(ExportKind::Still)) => "A path that ends in .png",
            PromptKind::Path(FileAction::Export(_)) => "A path that ends in .gif or .png",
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
        let intent = self.parse();
        let label = match (self.kind, &intent) {
            (PromptKind::RunFor, _) => "Run them",
            (PromptKind::GoTo, None) => "Go",
            (PromptKind::GoTo, Some(Intent::CentreOn(_))) => "Go to the cell",
            (PromptKind::GoTo, Some(_)) => "Go to the generation",
            (PromptKind::LongStep | PromptKind::Path(_), _) => "OK",
        };
        ButtonRow::new(label, intent).show(ui)
    }

    /// What the field asks for, or `None` if it is not a valid answer.
    fn parse(&self) -> Option<Intent> {
        let text = self.text.trim();
        let count_or = |default: u64| {
            if text.is_empty() { Some(default.into()) } else { text.parse::<Count>().ok() }
        };
        match self.kind {
            PromptKind::RunFor => Some(Intent::Send(SessionCommand::Step(count_or(DEFAULT_RUN)?))),
            PromptKind::LongStep => {
                count_or(DEFAULT_LONG_STEP).filter(|step| !step.is_zero()).map(Intent::SetLongStep)
            }
            // `10,200` could be either, and is a cell. `1,000,000` is a generation.
            PromptKind::GoTo => Some(match parse_cell(text) {
                Some(cell) => Intent::CentreOn(cell),
                None => Intent::Send(SessionCommand::GoTo(text.parse().ok()?)),
            }),
            PromptKind::Path(_) if text.is_empty() => None,
            PromptKind::Path(action) => Some(Intent::UseTypedPath(action, expand_home(text))),
        }
    }
}

/// Reads `40, -12`, `40 -12` or `(40, -12)`, but not `5,000`.
fn parse_cell(text: &str) -> Option<BigPoint> {
    let parts: Vec<_> = text.split([',', ' ', '(', ')']).filter(|part| !part.is_empty()).collect();
    let [x, y] = parts[..] else { return None };
    let is_a_group_of_thousands = y.len() == 3 && y.starts_with('0');
    if is_a_group_of_thousands || x.len().max(y.len()) >= COORDINATE_LENGTH_LIMIT {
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
