//! One period of a ship or an oscillator, as a seamless loop.

use std::path::Path;

use crate::Result;
use crate::analysis::{self, Cycle, IDENTIFY_GENERATIONS, SparsePattern};
use crate::util::error::refuse;
use crate::util::format;
use crate::view::density::Exposure;
use crate::view::picture::{self, DEFAULT_RATE, Style};
use crate::view::render::Look;

/// The ship or the oscillator that a selection is, or becomes.
pub fn in_a_selection(pattern: &SparsePattern) -> Result<Cycle> {
    let identity = analysis::identify(pattern, IDENTIFY_GENERATIONS)?;
    match identity.cycle() {
        Some(cycle) if changes(cycle) => Ok(cycle.clone()),
        _ => refuse!(
            "A loop shows a ship or an oscillator, and the selection is neither. {identity}"
        ),
    }
}

/// The ship or the oscillator that a whole world is. A world of several objects may well settle into
/// one, which is not what its user sees.
pub fn in_a_world(pattern: SparsePattern) -> Result<Cycle> {
    let Some(cycle) = Cycle::starting_with(pattern, IDENTIFY_GENERATIONS).filter(changes) else {
        refuse!("Select the ship or the oscillator that the loop is to show, and export it again.")
    };
    Ok(cycle)
}

fn changes(cycle: &Cycle) -> bool {
    cycle.period > 1 || cycle.moves()
}

/// Writes the loop, which is always coloured by state. Returns a message for the user.
pub fn save(cycle: &Cycle, path: &Path, Look { palette, grid, .. }: Look) -> Result<String> {
    let style = Style { scale: None, palette, grid, exposure: Exposure::Lit };
    let frames = picture::record_loop(cycle.first(), path, style, 1, DEFAULT_RATE)?;
    Ok(format!("Saved {}, which has {}.", format::path(path), format::counted(frames, "frame")))
}
