//! The rules of Life, written out so that they do not depend on the rule parser.

/// Whether a cell is alive in the next generation, given how many of its eight neighbours are
/// alive.
pub fn lives(is_alive: bool, neighbours: u32) -> bool {
    // Both sides are worked out, since a branch on a soup's cells cannot be predicted.
    (is_alive & survives(neighbours)) | (!is_alive & is_born(neighbours))
}

/// A dead cell with exactly three live neighbours is born.
fn is_born(neighbours: u32) -> bool {
    neighbours == 3
}

/// A live cell survives, unless it dies of isolation or of crowding.
fn survives(neighbours: u32) -> bool {
    !is_isolated(neighbours) && !is_crowded(neighbours)
}

fn is_isolated(neighbours: u32) -> bool {
    neighbours < 2
}

fn is_crowded(neighbours: u32) -> bool {
    neighbours > 3
}
