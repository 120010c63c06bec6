//! The colours of single cells, for the sampler.

use super::ramps::{Ramps, Rgba};
use crate::grid::{Cell, Cells, Point};
use crate::view::picture::Ages;
use crate::view::sampler::CellPainter;

/// What is known of the cells' past, and which of it is shown.
#[derive(Clone, Copy)]
pub enum Past<'a> {
    Unknown,
    Ages(&'a Ages),
    Trails(&'a Ages),
}

#[derive(Clone, Copy)]
pub struct RgbaPainter<'a> {
    ramps: &'a Ramps,
    past: Past<'a>,
    /// The colour of state 1, which is the only one that cells of a single layer need.
    alive: Rgba,
}

impl<'a> RgbaPainter<'a> {
    pub fn new(ramps: &'a Ramps, past: Past<'a>) -> Self {
        Self { ramps, past, alive: ramps.of_cell(Cell::ALIVE, None) }
    }
}

impl CellPainter for RgbaPainter<'_> {
    type Pixel = Rgba;

    fn dead(&self) -> Rgba {
        self.ramps.of_cell(Cell::DEAD, None)
    }

    #[inline]
    fn occupied(&self, cells: &Cells, at: Point) -> Rgba {
        match self.past {
            Past::Ages(ages) => {
                let age = ages.of(at).map_or(0.0, Ages::share);
                self.ramps.of_cell(cells.get(at), Some(age))
            }
            _ if cells.layers() == 1 => self.alive,
            _ => self.ramps.of_cell(cells.get(at), None),
        }
    }

    #[inline]
    fn paint_trails(&self, start: Point, row: &mut [Rgba]) {
        let Past::Trails(ages) = self.past else { return };
        for (x, pixel) in (start.x..).zip(row) {
            let strength = ages.trail(Point { x, ..start }, 1);
            if strength != 0.0 {
                *pixel = self.ramps.by_trail(strength);
            }
        }
    }

    fn without_ages(self) -> Self {
        Self { past: Past::Unknown, ..self }
    }
}
