//! The memory that a file's cells may take as a tree. A few bytes can describe any number of cells.

use crate::util::{format, memory};
use crate::{Error, Result};

#[derive(Clone, Copy)]
pub struct Allowance {
    /// `None` for as much as is free.
    limit: Option<u64>,
    /// The free memory when it was last looked at. It is looked at again only when more is needed.
    known_to_be_free: u64,
}

impl Allowance {
    pub fn new(limit: Option<u64>) -> Self {
        Self { limit, known_to_be_free: memory::ALWAYS_FREE }
    }

    /// Refuses to go on if the cells take, or are about to take, so many bytes.
    pub fn check(&mut self, bytes: u64) -> Result<()> {
        self.check_copies(bytes, 1)
    }

    /// Refuses to go on if there is no room for cells of so many bytes, which will be in memory
    /// `copies` times at once. A fixed limit counts them only once.
    pub fn check_copies(&mut self, bytes: u64, copies: u64) -> Result<()> {
        let refusal = |limit: u64, why: &str| {
            Err(Error::Limit(format!(
                "its cells take more than the {} that {why}",
                format::bytes(limit)
            )))
        };
        if let Some(limit) = self.limit.filter(|&limit| bytes > limit) {
            return refusal(limit, "a pattern may have here");
        }
        if bytes > self.known_to_be_free / copies {
            self.known_to_be_free = memory::available();
        }
        let room = self.known_to_be_free / copies;
        if bytes > room { refusal(room, "the free memory allows") } else { Ok(()) }
    }
}
