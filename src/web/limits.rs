//! How much the visitors may ask for.

use axum::http::StatusCode;

use super::http_error::{HttpError, HttpResult};
use crate::grid::Size;
use crate::util::format;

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
    /// Bytes for the engine of one board on the plane.
    pub plane_memory: u64,
}

impl Limits {
    /// Bytes for one board's undo and step back.
    pub fn history(&self) -> u64 {
        (self.memory / 8).min(32 << 20)
    }

    pub fn check_size(&self, size: Size) -> HttpResult<()> {
        self.check_side(size.width().max(size.height()).into(), &format!("a {size} board"))
    }

    pub fn check_side(&self, side: u64, what: &str) -> HttpResult<()> {
        check(side <= self.side.into(), what, format!("{} cells a side", self.side), "size")
    }

    pub fn check_generations(&self, generations: u64) -> HttpResult<u64> {
        let what = format::grouped(generations);
        let most = format::grouped(self.generations);
        check(generations <= self.generations, &what, format!("{most} at a time"), "generations")?;
        Ok(generations)
    }

    /// Limits a reply that lists every cell to the area of the largest allowed board.
    pub fn check_reply(&self, cells: u64) -> HttpResult<()> {
        let most = u64::from(self.side).pow(2);
        let what = format!("a reply of {} cells", format::grouped(cells));
        check(cells <= most, &what, format::grouped(most), "size")
    }
}

fn check(is_within: bool, what: &str, limit: String, flag: &'static str) -> HttpResult<()> {
    if is_within {
        Ok(())
    } else {
        Err(HttpError::past_limit(StatusCode::BAD_REQUEST, what, limit, flag))
    }
}
