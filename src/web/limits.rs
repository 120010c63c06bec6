//! How much the visitors may ask for.

use crate::grid::Size;
use crate::util::error::refuse;
use crate::{Error, Result};

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The longest side of a board that a visitor makes.
    pub side: u32,
    /// Generations in one request.
    pub generations: u64,
    /// Bytes in an uploaded pattern.
    pub upload: u64,
    pub visitors: usize,
    /// Bytes for all boards together. Replies that are under way may take as much memory again.
    pub memory: u64,
    pub disk: u64,
}

impl Limits {
    pub fn check_bounded(size: Size) -> Result<()> {
        if size == Size::PLANE {
            refuse!("the page's boards are bounded: their edges are torus or dead");
        }
        Ok(())
    }

    pub fn check_size(&self, size: Size) -> Result<()> {
        Self::check_bounded(size)?;
        match size.width().max(size.height()) <= self.side {
            true => Ok(()),
            false => {
                Err(past(&format!("a {size} board"), format!("{} cells a side", self.side), "size"))
            }
        }
    }

    pub fn check_generations(&self, generations: u64) -> Result<u64> {
        match generations <= self.generations {
            true => Ok(generations),
            false => Err(past(
                &generations.to_string(),
                format!("{} a request", self.generations),
                "generations",
            )),
        }
    }

    /// Limits a reply that lists every cell to the area of the largest allowed board.
    pub fn check_reply(&self, cells: u64) -> Result<()> {
        let most = u64::from(self.side).pow(2);
        match cells <= most {
            true => Ok(()),
            false => Err(past(&format!("a reply of {cells} cells"), most.to_string(), "size")),
        }
    }
}

/// The error for something that `--max-FLAG` would allow.
pub fn past(what: &str, limit: String, flag: &str) -> Error {
    Error::Limit(format!(
        "{what} is past this server's limit of {limit}; its --max-{flag} raises that"
    ))
}
