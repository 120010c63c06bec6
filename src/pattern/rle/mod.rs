//! Run-length encoding: Golly's usual format.
//!
//! A file has comments, a size line such as `x = 3, y = 3, rule = B3/S23`, and a *body* such as
//! `bo$2bo$3o!`. The body is a list of *runs*, each an optional count and a *tag*: `b` for dead
//! cells, `o` for live ones, the letters of a state, or `$` for the ends of rows.

mod body;
mod comment;
mod recognise;
mod recorded_cells;
mod size_line;
mod write;

use super::canvas::Canvas;
use super::header::Header;
use super::text::TextReader;
use crate::Result;

pub use comment::take_comment;
pub use recognise::{is_body, is_nearly_body, size_line_start};
pub use size_line::THREE_DIMENSIONS;
pub use write::write;

/// Reads from the size line, or from the body if there is none, to the end of the text.
pub fn read(text: &mut TextReader, header: &mut Header, canvas: &mut dyn Canvas) -> Result<()> {
    let line = text.next_line()?.unwrap_or_default();
    if let Some(start) = size_line_start(&line) {
        size_line::read(text, &line, start, header)?;
    }
    body::read(text, header, canvas)?;
    let later_lines = text.take_comments(header)?;
    if later_lines.iter().any(|line| size_line_start(line).is_some()) {
        header.notes.push("another pattern follows the first one's '!', and was not read".into());
    }
    Ok(())
}
