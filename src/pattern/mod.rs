//! Pattern files, one module to a format. All of them stream: a file is read once to measure it and
//! once more to place it, and is written a band of rows at a time.
//!
//! To read, a `source` gives bytes, `text` decodes them, `detect` finds the format, and that format's
//! module puts the cells on a `canvas`. `reader` drives those steps. To write, `output` chooses the
//! format from a file's name, and that format's module takes the cells from an `export`. `tlife` is
//! apart from all these: it is binary, and holds a whole world.

mod allowance;
pub mod apgcode;
mod archive;
mod canvas;
mod dblife;
mod detect;
mod export;
mod fields;
mod foreign;
mod format;
mod gzip;
mod header;
pub mod library;
mod life105;
mod life106;
mod macrocell;
mod mcell;
mod metadata;
mod output;
mod picture;
mod plaintext;
mod printed;
mod prose;
mod reader;
mod rle;
mod soup;
mod source;
mod table;
mod text;
pub mod tlife;
mod tree_canvas;

#[cfg(test)]
mod tests;

pub use canvas::Canvas;
use canvas::Measure;
pub use export::Export;
pub use format::Format;
use format::Syntax;
pub use header::Ending;
use header::{EmbeddedRule, Header, RuleLine};
pub use metadata::Metadata;
pub use output::{FileFormat, Output};
pub use picture::Mark;
pub use reader::Pattern;
pub use soup::{SoupKind, Symmetry};
pub use source::Source;
