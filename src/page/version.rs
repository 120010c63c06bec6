//! Lets a page tell whether what it shows is up to date.

use serde::Serialize;

/// Names a board, and counts the changes to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct BoardVersion {
    /// A random ID. A board that replaces this one gets a new ID, and so ignores late commands.
    #[serde(rename = "board")]
    pub id: u32,
    changes: u32,
    /// Whether the board was kept from before the host last started. It had another ID then, but
    /// commands that a page sends with the old ID are still meant for this board.
    #[serde(skip)]
    pub is_inherited: bool,
}

impl BoardVersion {
    /// The first version of a new board.
    pub fn new() -> Self {
        Self { id: fastrand::u32(..), changes: 0, is_inherited: false }
    }

    /// The first version of a board that was kept from before the host started.
    pub fn inherited() -> Self {
        Self { is_inherited: true, ..Self::new() }
    }

    pub fn count_change(&mut self) {
        self.changes = self.changes.wrapping_add(1);
    }
}
