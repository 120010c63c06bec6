//! Pastes patterns into a world, and takes a world's cells out as a list or as text.

use num_bigint::BigInt;

use super::cells::Place;
use crate::grid::Turn;
use crate::pattern::{FileFormat, Format};
use crate::simulation::{Clip, WorldContents, losses};
use crate::{Result, Simulation};

/// What a listed cell takes in Python: a tuple, two integers, and its place in the list and here.
const BYTES_A_LISTED_CELL: u64 = 176;

/// How a pattern is laid down.
#[derive(Clone, Copy)]
pub struct Orientation {
    /// Whether it is first mirrored from left to right.
    pub is_flipped: bool,
    /// The quarter turns anticlockwise that follow.
    pub turns: u8,
}

/// Pastes a clip so that its top-left cell, once it has been turned, is at `corner`.
pub fn paste(
    world: &mut Simulation,
    clip: &Clip,
    orientation: Orientation,
    corner: Place,
) -> Result<()> {
    let mut clip = if orientation.is_flipped { clip.turned(Turn::LeftRight) } else { clip.clone() };
    for _ in 0..orientation.turns {
        clip = clip.turned(Turn::Anticlockwise);
    }
    world.paste_at(&clip, &corner.into_point(world))
}

/// A cell that is not dead.
pub struct ListedCell {
    /// Its index on the y axis.
    pub row: BigInt,
    /// Its index on the x axis.
    pub column: BigInt,
    /// Its state, from 1 up.
    pub state: u8,
}

/// The cells that are not dead, in reading order.
pub fn list_cells(
    world: &mut Simulation,
) -> Result<impl ExactSizeIterator<Item = ListedCell> + Send + use<>> {
    let list = world.list_cells(BYTES_A_LISTED_CELL)?;
    let origin = Place::of(list.origin, world);
    Ok(list.cells.into_iter().map(move |(at, cell)| ListedCell {
        row: &origin.row + at.y,
        column: &origin.column + at.x,
        state: cell.state(),
    }))
}

/// A note on what RLE does not hold of a world, if anything.
pub fn losses_in_rle(world: &Simulation) -> Option<String> {
    let format = FileFormat::Pattern(Format::Rle);
    losses(format, world.world(), world.exact_generation(), world.metadata())
}

/// A copy of what a world is compared by. With it, two worlds need never be locked at once.
pub fn contents(world: &mut Simulation) -> Result<WorldContents> {
    world.contents()
}

/// Whether a world equals the one that had these contents.
pub fn has_contents(world: &mut Simulation, contents: &WorldContents) -> Result<bool> {
    world.has_contents(contents)
}
