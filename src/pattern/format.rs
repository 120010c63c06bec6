//! The formats of pattern files.

/// A pattern format that can be both read and written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Rle,
    Plaintext,
    Life105,
    Life106,
    Macrocell,
    Apgcode,
}

impl Format {
    /// Whether it holds states, the grid and the generation.
    pub fn holds_a_world(self) -> bool {
        matches!(self, Self::Rle | Self::Macrocell)
    }
}

/// How a file is read: in a format, or in a way that teralife only reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    Format(Format),
    /// The text of `--print`, in which a space is a dead cell.
    Printed,
    /// Rows of 0 and 1 or the like, as from a spreadsheet.
    Table,
    MCell,
}
