//! What all the parsers of rules share.

use crate::util::format;

/// A result whose error says why the text is not a valid rule.
pub type Parsed<T> = Result<T, String>;

/// The most states that a rule can have, since a state is a byte.
pub const MAX_STATES: usize = 256;

/// Reads a count of states, in a spelling or in a rule file.
pub fn parse_states(text: &str) -> Parsed<usize> {
    match text.parse() {
        Ok(states @ 2..=MAX_STATES) => Ok(states),
        _ => Err(format!(
            "the number of states is from 2 to {MAX_STATES}, not {}",
            format::quoted(text)
        )),
    }
}
