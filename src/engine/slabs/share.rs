//! One process's share of a world, and its way of reaching the others.

use crate::grid::texel::Texel;
use crate::grid::{Rect, Size};

/// Some of a rank's outermost rows, on their way to be another rank's ghost rows.
#[cfg_attr(not(feature = "mpi"), allow(dead_code))]
pub struct GhostMessage {
    pub to_rank: usize,
    pub texels: Vec<Texel>,
}

/// One process's place among those that hold a world. The ranks have equal runs of rows, from the
/// top down.
#[derive(Clone, Copy)]
pub struct RankShare {
    pub rank: usize,
    pub ranks: usize,
    /// Sends each message, and returns the texels that each of those ranks sends here, in the same
    /// order. A message for the rank above comes before one for the rank below.
    pub swap: fn(outgoing: &[GhostMessage]) -> Vec<Vec<Texel>>,
}

impl RankShare {
    /// The share of a process that has all of a world.
    pub const WHOLE: Self = Self { rank: 0, ranks: 1, swap: |_| Vec::new() };

    /// The rows that it has of a grid of this size.
    pub fn rows(self, size: Size) -> Rect {
        size.rect().part(self.rank, self.ranks)
    }
}
