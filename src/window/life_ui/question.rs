//! The dialogs that have one field, and how each answer is parsed.

use std::path::PathBuf;

use super::tasks::FileAction;
use crate::Count;
use crate::grid::BigPoint;
use crate::window::actions;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Question {
    RunFor,
    GoTo,
    Step,
    Path(FileAction),
}

/// A question's answer, once it has been read.
pub enum Reply {
    RunFor(Count),
    Generation(Count),
    Cell(BigPoint),
    Step(Count),
    Path(FileAction, PathBuf),
}

impl Question {
    /// A hint for the field, and the button's label.
    pub fn hint_and_button(self) -> (&'static str, &'static str) {
        match self {
            Self::RunFor => ("1000, or another number such as 2^70", "Run them"),
            Self::GoTo => ("A generation such as 5206, or a cell such as 40, -12", "Go"),
            Self::Step => ("16, or another number such as 30 or 2^20", "OK"),
            Self::Path(file_action) => (file_action.hint(), "OK"),
        }
    }

    /// `None` if the text is not a valid answer.
    pub fn read(self, text: &str) -> Option<Reply> {
        let text = text.trim();
        let count_or = |usual: u64| {
            if text.is_empty() { Some(usual.into()) } else { text.parse::<Count>().ok() }
        };
        match self {
            Self::RunFor => count_or(1000).map(Reply::RunFor),
            Self::Step => {
                count_or(actions::DEFAULT_LONG_STEP).filter(|step| !step.is_zero()).map(Reply::Step)
            }
            // `10,200` could be either, and is a cell. `1,000,000` is a generation.
            Self::GoTo => {
                cell_in(text).map(Reply::Cell).or_else(|| text.parse().ok().map(Reply::Generation))
            }
            Self::Path(_) if text.is_empty() => None,
            Self::Path(file_action) => {
                let in_home = text
                    .strip_prefix("~/")
                    .zip(std::env::home_dir())
                    .map(|(rest, home)| home.join(rest));
                Some(Reply::Path(file_action, in_home.unwrap_or(text.into())))
            }
        }
    }
}

/// Reads `40, -12`, `40 -12` or `(40, -12)`, but not `5,000`.
fn cell_in(text: &str) -> Option<BigPoint> {
    let [x, y] =
        Vec::from_iter(text.split([',', ' ', '(', ')']).filter(|part| !part.is_empty()))[..]
    else {
        return None;
    };
    let is_grouped = y.len() == 3 && y.starts_with('0');
    let [x, y] = [x, y].map(|part| part.parse().ok().filter(|_| !is_grouped && part.len() < 3000));
    Some(BigPoint { x: x?, y: y? })
}
