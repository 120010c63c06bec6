//! The changes that a user can make to the cells. Each is small enough for one time slice, and
//! gives the same result whenever it is made again.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::engine::CellReaderExt;
use crate::grid::{Cell, Cells, Fill, Point, Rect, Size, Soup, Space};
use crate::rule::Rule;
use crate::simulation::Simulation;

/// What pasted cells do to those under them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PasteMode {
    /// Dead pasted cells leave the world as it is.
    #[default]
    Or,
    /// Dead cells are pasted too.
    Copy,
    /// Where a pasted cell has the same state as the one under it, the cell dies.
    Xor,
}

#[derive(Clone, Debug)]
pub enum Edit {
    /// Sets the cells on a line, with both of its ends.
    Line { from: Point, to: Point, cell: Cell },
    /// Lays cells over the world, with their corner at this point.
    Paste(Arc<Cells>, Point, PasteMode),
    /// Puts back cells that were read from the world, with their ages.
    Restore(Cells),
    /// Steps the cells outside a rectangle as if it were empty. The generation stays the same.
    StepOutside(Rect),
    /// Replaces a band with a soup, which may be an empty one.
    Fill { band: Rect, density: f64, seed: u64 },
    /// Kills the cells of a rectangle of an unbounded world, of any size.
    Erase(Rect),
}

impl Edit {
    /// The rectangle that it may change, which on a torus may reach over the seam.
    pub fn rect(&self) -> Rect {
        match self {
            Self::Line { from, to, .. } => Rect::between(*from, *to),
            Self::Paste(cells, corner, _) => {
                Rect::new(*corner, cells.rect().width, cells.rect().height)
            }
            Self::Restore(cells) => cells.rect(),
            Self::StepOutside(_) => Space::Plane.rect(),
            Self::Fill { band: rect, .. } | Self::Erase(rect) => *rect,
        }
    }

    pub fn apply(&self, simulation: &mut Simulation) -> Result<()> {
        match *self {
            Self::Line { from, to, cell } => {
                let mut cells = simulation.cells().read_around(self.rect())?;
                line(from, to).for_each(|at| cells.set(at, cell));
                simulation.write(&cells)
            }
            Self::Paste(ref pasted, _, mode) => paste(simulation, pasted, self.rect(), mode),
            Self::Restore(ref cells) => simulation.write(cells),
            Self::StepOutside(rect) => step_outside(simulation, rect),
            Self::Fill { band, density, seed } => {
                let size = Size::new(band.width as u32, band.height as u32)?;
                let soup = Soup::new(size, Fill::Density(density), seed)?;
                let cells = soup.cells(size.rect(), simulation.rule().layers());
                simulation.write(&cells.moved_to(band.corner()))
            }
            Self::Erase(rect) => simulation.erase(rect),
        }
    }
}

/// Lays cells whose corner is (0, 0) over a rectangle of their size.
fn paste(simulation: &mut Simulation, pasted: &Cells, rect: Rect, mode: PasteMode) -> Result<()> {
    let rule = simulation.rule();
    let mut cells = match mode {
        PasteMode::Copy => Cells::new(rect, rule.layers()),
        PasteMode::Or | PasteMode::Xor => simulation.cells().read_around(rect)?,
    };
    for (at, state) in valid_states(pasted, rule) {
        let at = Point { x: rect.left + at.x, y: rect.top + at.y };
        let cancels = mode == PasteMode::Xor && cells.get(at).state() == state;
        cells.set(at, if cancels { Cell::DEAD } else { Cell::from_state(state) });
    }
    simulation.write(&cells)
}

/// Takes a rectangle's cells out, steps the world, and lays them back over whatever was born there.
fn step_outside(simulation: &mut Simulation, rect: Rect) -> Result<()> {
    let inside = simulation.cells().read_around(rect)?;
    simulation.write(&Cells::new(rect, simulation.rule().layers()))?;
    simulation.step_in_place()?;
    let mut cells = simulation.cells().read_around(rect)?;
    inside.occupied().for_each(|(at, cell)| cells.set(at, cell));
    simulation.write(&cells)
}

/// The place and the state of each occupied cell, leaving out any state that the rule lacks.
pub fn valid_states(cells: &Cells, rule: Rule) -> impl Iterator<Item = (Point, u8)> {
    let states = cells.occupied().map(|(at, cell)| (at, cell.state()));
    states.filter(move |&(_, state)| u16::from(state) < rule.states())
}

/// The cells of a straight line, with both of its ends and no gaps.
pub fn line(from: Point, to: Point) -> impl Iterator<Item = Point> {
    let steps = (to.x - from.x).abs().max((to.y - from.y).abs()).max(1);
    // One coordinate at `step / steps` of the way, rounded to the nearest cell.
    let along = move |from: i64, to: i64, step: i64| {
        from + (2 * (to - from) * step + steps).div_euclid(2 * steps)
    };
    (0..=steps)
        .map(move |step| Point { x: along(from.x, to.x, step), y: along(from.y, to.y, step) })
}
