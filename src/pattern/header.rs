//! What a reader finds in a file beside its cells.

use super::Metadata;
use crate::Count;
use crate::grid::BigPoint;

/// All that a file says beside its cells.
#[derive(Clone, Debug, Default)]
pub struct Header {
    pub metadata: Metadata,
    /// It is parsed only when it is asked for, since a setting may replace a faulty one.
    pub rule: Option<RuleLine>,
    pub embedded_rule: Option<EmbeddedRule>,
    pub generation: Count,
    /// Where on the grid the file's (0, 0) lies, if it says.
    pub origin: Option<BigPoint>,
    /// The width and height that it declares, dead margins included.
    pub frame: [i64; 2],
    pub ending: Ending,
    /// What the reader had to assume or skip.
    pub notes: Vec<String>,
}

impl Header {
    /// For a format that declares no size: records that there are so many rows, the last of this width.
    pub fn add_row_to_frame(&mut self, width: i64, rows: i64) {
        let [widest, _] = self.frame;
        self.frame = [widest.max(width), rows];
    }
}

/// Whether a file seems to be all there. Only RLE has a mark at its end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Ending {
    #[default]
    Whole,
    /// It lacks its `!`, but has as many rows as it declares.
    Unmarked,
}

/// A rule's text in a file, and its line and column.
#[derive(Clone, Debug)]
pub struct RuleLine {
    pub text: String,
    pub place: String,
}

/// The text of a `.rule` file within a pattern's.
#[derive(Clone, Debug)]
pub struct EmbeddedRule {
    pub text: String,
    /// The number of the text's first line in the pattern's file.
    pub first_line: usize,
}
