//! Text after a pattern, in the formats that have no mark at their end.

use super::header::Header;
use super::text::TextReader;
use crate::Result;

/// Takes all that is left as comments, with a note.
///
/// If a later line passes `is_pattern`, the next line is not the start of prose but a fault within
/// the pattern. The error then says what was `expected` there.
pub fn take_trailing_prose(
    text: &mut TextReader,
    header: &mut Header,
    is_pattern: fn(&str) -> bool,
    expected: &str,
) -> Result<()> {
    // If the line begins as a row of plaintext does, its fault is where that stops.
    let cells = text.view()?.iter().take_while(|byte| b".Oo*".contains(byte)).count();
    let fault = text.unexpected(cells, expected);
    let place = text.place(0);
    let pattern_goes_on = text.take_comments(header)?.iter().any(|line| is_pattern(line));
    // Lines past the limit on comments were not kept, so the pattern may go on among them.
    if pattern_goes_on || header.metadata.is_truncated() {
        return Err(fault);
    }
    header.notes.push(format!("took the text from {place} on as comments"));
    Ok(())
}
