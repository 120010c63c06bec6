//! The changes that a user can make to the cells. Each is small enough for one time slice, and
//! gives the same result whenever it is made again.

use std::sync::Arc;

use crate::Result;
use crate::grid::texel::CELLS;
use crate::grid::{Cell, Cells, Fill, Point, Rect, Size, Soup};
use crate::simulation::Simulation;

#[derive(Clone, Debug)]
pub enum Edit {
    /// Sets the cells on the line between two.
    Line { from: Point, to: Point, cell: Cell },
    /// Lays cells over the world. Their dead ones leave it as it is.
    Paste(Arc<Cells>),
    /// Replaces a band with a soup, which may be an empty one.
    Fill { band: Rect, density: f64, seed: u64 },
    /// Kills the cells of a rectangle of the plane, of any size.
    Erase(Rect),
}

impl Edit {
    /// What it may change. On a torus that may reach over the seam.
    pub fn rect(&self) -> Rect {
        match self {
            Self::Line { from, to, .. } => Rect::between(*from, *to),
            Self::Paste(cells) => cells.rect(),
            Self::Fill { band: rect, .. } | Self::Erase(rect) => *rect,
        }
    }

    pub fn apply(&self, simulation: &mut Simulation) -> Result<()> {
        let rule = simulation.rule();
        let cells = match *self {
            Self::Erase(rect) => {
                simulation.erase(rect);
                return Ok(());
            }
            Self::Line { from, to, cell } => {
                let mut cells = simulation.cells().read_around(self.rect())?;
                line(from, to).for_each(|at| cells.set(at, cell));
                cells
            }
            Self::Paste(ref pasted) => {
                let mut cells = simulation.cells().read_around(self.rect())?;
                let known =
                    pasted.occupied().filter(|(_, cell)| u16::from(cell.state()) < rule.states());
                known.for_each(|(at, cell)| cells.set(at, Cell::from_state(cell.state())));
                cells
            }
            Self::Fill { band, density, seed } => {
                let size = Size::new(band.width as u32, band.height as u32)?;
                let (soup, mut cells) = (
                    Soup::new(size, Fill::Density(density), seed)?,
                    Cells::new(band, rule.planes()),
                );
                for row in 0..size.height() {
                    for column in 0..size.width().div_ceil(CELLS) {
                        let at = Point {
                            x: band.left + i64::from(column * CELLS),
                            y: band.top + i64::from(row),
                        };
                        cells.set_texels(0, at, &[soup.texel(column, row)]);
                    }
                }
                cells
            }
        };
        simulation.write(&cells)
    }
}

/// The cells between two, with no gaps.
pub fn line(from: Point, to: Point) -> impl Iterator<Item = Point> {
    let steps = (to.x - from.x).abs().max((to.y - from.y).abs()).max(1);
    let along = move |from: i64, to: i64, step: i64| {
        from + (2 * (to - from) * step + steps).div_euclid(2 * steps)
    };
    (0..=steps)
        .map(move |step| Point { x: along(from.x, to.x, step), y: along(from.y, to.y, step) })
}
