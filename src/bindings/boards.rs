//! Steps an array of boards.

use crate::{Result, Setup};

/// Fills `stepped`, which is as long as `boards`. Returns the warnings to give, each of which names an
/// adapter that should work and does not.
pub fn step_boards(
    setup: &Setup,
    boards: &[u8],
    stepped: &mut [u8],
    generations: u64,
    goes_on: &dyn Fn() -> bool,
) -> Result<Vec<String>> {
    let notes = setup.step_boards_into(boards, stepped, generations, goes_on)?;
    Ok(notes.iter().filter(|note| note.is_a_faulty_adapter()).map(ToString::to_string).collect())
}
