//! How much a visitor may ask of one board.

use super::error::{PageError, PageResult, PassedLimit, past_limit_message};
use crate::Error;
use crate::grid::Size;
use crate::util::format;

#[derive(Clone, Copy, Debug)]
pub struct BoardLimits {
    /// What messages call the host that sets them, such as "this server".
    pub host: &'static str,
    /// The longest side of a board that a visitor makes, in cells.
    pub side: u32,
    /// The most generations in one request.
    pub generations: u64,
    /// The most bytes that are kept for undo and step back.
    pub undo_bytes: u64,
    /// The memory budget of an engine on the plane, in bytes.
    pub plane_memory: u64,
}

impl BoardLimits {
    /// The part of those bytes for undo that keyframes may take.
    pub fn keyframe_bytes(&self) -> u64 {
        self.undo_bytes / 4
    }

    /// The size of a tree at which a board on the plane is stopped. Its engine goes over its budget
    /// when it must, so this is twice the budget.
    pub fn tree_bytes(&self) -> u64 {
        2 * self.plane_memory
    }

    pub fn check_size(&self, size: Size) -> PageResult<()> {
        let longer_side = size.width().max(size.height());
        self.check_side(longer_side.into(), &format!("a {size} board"))
    }

    /// `what` names the thing that has this side, for the message.
    pub fn check_side(&self, side: u64, what: &str) -> PageResult<()> {
        if side <= self.side.into() {
            return Ok(());
        }
        let most = format!("{} cells a side", self.side);
        Err(self.past(PassedLimit::Size, what, &most))
    }

    pub fn check_generations(&self, generations: u64) -> PageResult<()> {
        if generations <= self.generations {
            return Ok(());
        }
        let most = format!("{} at a time", format::grouped(self.generations));
        Err(self.past(PassedLimit::Generations, &format::grouped(generations), &most))
    }

    /// Limits a reply that lists every cell to the area of the largest allowed board.
    pub fn check_reply(&self, cells: u64) -> PageResult<()> {
        let largest_area = u64::from(self.side).pow(2);
        if cells <= largest_area {
            return Ok(());
        }
        let what = format!("a reply of {} cells", format::grouped(cells));
        Err(self.past(PassedLimit::Size, &what, &format::grouped(largest_area)))
    }

    /// The error for a request that a higher limit would allow. `most` is the limit in words.
    fn past(&self, limit: PassedLimit, what: &str, most: &str) -> PageError {
        let error = Error::Limit(past_limit_message(what, self.host, most));
        PageError { error, field: None, limit: Some(limit) }
    }
}
