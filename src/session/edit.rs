//! The changes that a user can make to the cells. Each is made in one go, and gives the same result
//! whenever it is made again.

use std::sync::Arc;

use crate::Result;
use crate::engine::{CellReader, CellReaderExt, EngineExt};
use crate::grid::{Cell, Cells, Fill, Kept, PasteMode, Point, Rect, Size, Soup, Space, TreeCells};
use crate::simulation::{Clip, Simulation};

#[derive(Clone, Debug)]
pub enum Edit {
    /// Sets the cells on a line, with both of its ends.
    Line { from: Point, to: Point, cell: Cell },
    /// Lays a small rectangle over the world, with its corner at this point. States that the rule lacks
    /// are left out.
    Paste(Arc<Cells>, Point, PasteMode),
    /// Lays a rectangle of any size over the world, with its corner at this point. Its cells are laid as
    /// they are, so they must be the rule's.
    PasteTree(Arc<TreeCells>, Point, PasteMode),
    /// Puts back a small rectangle that was read from the world, with its cells' ages.
    Restore(Cells),
    /// Steps the cells outside a rectangle as if it were empty. The generation stays the same.
    StepOutside(Rect),
    /// Replaces a band with a soup, which may be an empty one.
    Fill { band: Rect, density: f64, seed: u64 },
    /// Kills the cells of a rectangle of an unbounded world, of any size.
    Erase(Rect),
}

impl Edit {
    /// The edit that would put back the cells that a rectangle has now.
    pub fn restoring(world: &mut dyn CellReader, rect: Rect) -> Result<Self> {
        Ok(if rect.is_small() {
            Self::Restore(world.read_around(rect)?)
        } else {
            Self::PasteTree(world.read_as_tree(rect)?.into(), rect.corner(), PasteMode::Copy)
        })
    }

    /// The edit that lays a clip over a world that it is [under](Clip::under), with its top-left cell
    /// at `corner`.
    pub fn pasting(clip: &Clip, corner: Point, mode: PasteMode) -> Self {
        match clip.small_cells() {
            Some(cells) => Self::Paste(cells.clone(), corner, mode),
            None => Self::PasteTree(clip.cells().clone(), corner, mode),
        }
    }

    /// The rectangle that it may change, which on a torus may reach over the seam.
    pub fn rect(&self) -> Rect {
        match self {
            Self::Line { from, to, .. } => Rect::between(*from, *to),
            Self::Paste(cells, corner, _) => cells.rect().moved_to(*corner),
            Self::PasteTree(cells, corner, _) => cells.rect.moved_to(*corner),
            Self::Restore(cells) => cells.rect(),
            Self::StepOutside(_) => Space::Plane.rect(),
            Self::Fill { band: rect, .. } | Self::Erase(rect) => *rect,
        }
    }

    pub fn apply(&self, simulation: &mut Simulation) -> Result<()> {
        match *self {
            Self::Line { from, to, cell } => {
                let mut cells = simulation.reader().read_around(self.rect())?;
                line(from, to).for_each(|at| cells.set(at, cell));
                simulation.write(&cells)
            }
            Self::Paste(ref cells, corner, mode) => {
                let rule = simulation.rule();
                let cells = Kept::States(rule.states()).of(cells, rule.layers());
                simulation.engine_to_change().paste(&cells.moved_to(corner), mode)
            }
            Self::PasteTree(ref cells, corner, mode) => {
                simulation.engine_to_change().paste_tree(cells, corner, mode)
            }
            Self::Restore(ref cells) => simulation.write(cells),
            Self::StepOutside(rect) => step_outside(simulation, rect),
            Self::Fill { band, density, seed } => {
                let size = Size::new(band.width as u32, band.height as u32)?;
                let soup = Soup::new(size, Fill::Density(density), seed)?;
                let cells = soup.cells(size.rect(), simulation.rule().layers());
                simulation.write(&cells.moved_to(band.corner()))
            }
            Self::Erase(rect) => simulation.engine_to_change().erase(rect),
        }
    }
}

/// Takes a rectangle's cells out, steps the world, and lays them back over whatever was born there.
fn step_outside(simulation: &mut Simulation, rect: Rect) -> Result<()> {
    let inside = simulation.reader().read_as_tree(rect)?;
    simulation.engine_to_change().erase(rect)?;
    simulation.step_in_place()?;
    simulation.engine_to_change().paste_tree(&inside, rect.corner(), PasteMode::Or)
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
