//! How much the visitors may ask for, each alone and all together.

use std::time::Duration;

use crate::page::BoardLimits;

/// When the server is full, a board or a shared board that has not been used for this long may be
/// deleted.
pub const EVICT_AFTER: Duration = Duration::from_secs(7 * 24 * 3600);

/// What messages call the one that sets the limits.
pub const HOST: &str = "this server";

/// The most bytes for one board's undo and step back, however much memory there is.
const MAX_UNDO_BYTES: u64 = 32 << 20;

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The longest side of a board that a visitor makes, in cells.
    pub side: u32,
    /// The most generations in one request.
    pub generations: u64,
    /// The most bytes in an uploaded pattern.
    pub upload: u64,
    /// The most visitors whose boards are kept.
    pub visitors: usize,
    /// Bytes of memory for all boards together. Replies that are under way may take as much again.
    pub memory: u64,
    /// Bytes of disk for all boards together.
    pub disk: u64,
    /// Bytes of memory for the engine of one board on the plane.
    pub plane_memory: u64,
}

impl Limits {
    pub fn for_a_board(&self) -> BoardLimits {
        BoardLimits {
            host: HOST,
            side: self.side,
            generations: self.generations,
            undo_bytes: (self.memory / 8).min(MAX_UNDO_BYTES),
            plane_memory: self.plane_memory,
        }
    }

    /// Bytes of disk for all shared boards, on top of the visitors' own boards.
    pub fn shared_disk(&self) -> u64 {
        self.disk / 4
    }
}
