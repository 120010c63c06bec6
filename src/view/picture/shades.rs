//! From an engine's cells to a shade for each pixel, in the colours that the window would use.

use super::Ages;
use crate::Result;
use crate::engine::{CellReader, CellReaderExt};
use crate::grid::quadtree::Squares;
use crate::grid::{Blocks, Cell, Point};
use crate::rule::Rule;
use crate::view::palette::Shade;
use crate::view::{density, plane_cells};

/// How cells become shades.
#[derive(Clone, Copy, Default)]
pub struct Shading<'a> {
    pub ages: Option<&'a Ages>,
    /// Whether single cells past the grid show what lies across its edges.
    pub wraps: bool,
}

impl Shading<'_> {
    /// Each shade that a single cell can have under a rule, with no ages given, and that cell's state.
    pub fn states_of_shades(rule: Rule) -> impl Iterator<Item = (Shade, u8)> {
        let states = (1..rule.states()).map(|state| Cell::from_state(state as u8));
        let ages = (2..=rule.max_age().map_or(0, u8::from)).map(Cell::from_age);
        let shade_of =
            move |cell: Cell| (Self::default().of_cell(rule, Point::default(), cell), cell.state());
        [(Shade::DEAD, 0), (Shade::OUTSIDE, 0)].into_iter().chain(states.chain(ages).map(shade_of))
    }

    /// A shade for each block, in reading order.
    pub fn sample(self, engine: &mut dyn CellReader, blocks: Blocks) -> Result<Vec<Shade>> {
        if blocks.side == 1 { self.close_up(engine, blocks) } else { from_afar(engine, blocks) }
    }

    /// As [`Shading::sample`], for squares of an unbounded world.
    pub fn sample_plane(
        self,
        engine: &mut dyn CellReader,
        squares: &Squares,
    ) -> Result<Vec<Shade>> {
        let world = engine.world();
        let mut shades = match squares.level {
            0 => self.close_up_of_plane(engine, squares)?,
            _ => by_density(&plane_cells::densities(engine, squares)?, squares.across as usize),
        };
        let [columns, rows] = squares.within(world.space);
        for (row, shades) in (0..).zip(shades.chunks_mut(squares.across as usize)) {
            let within = if rows.contains(&row) { columns.clone() } else { 0..0 };
            shades[..within.start as usize].fill(Shade::OUTSIDE);
            shades[within.end as usize..].fill(Shade::OUTSIDE);
        }
        Ok(shades)
    }

    fn close_up_of_plane(
        self,
        engine: &mut dyn CellReader,
        squares: &Squares,
    ) -> Result<Vec<Shade>> {
        let (cells, is_near) = plane_cells::cells(engine, squares)?;
        let shading = Self { ages: self.ages.filter(|_| is_near), ..self };
        let (rule, rect) = (engine.world().rule, cells.rect());
        let mut shades = vec![Shade::DEAD; squares.count()];
        for (at, cell) in cells.occupied() {
            shades[((at.y - rect.top) * rect.width + at.x - rect.left) as usize] =
                shading.of_cell(rule, at, cell);
        }
        Ok(shades)
    }

    fn close_up(self, engine: &mut dyn CellReader, blocks: Blocks) -> Result<Vec<Shade>> {
        let (world, rect) = (engine.world(), blocks.rect());
        let mut shades = vec![Shade::OUTSIDE; blocks.count()];
        let index = |at: Point| ((at.y - rect.top) * rect.width + at.x - rect.left) as usize;
        let shown =
            if self.wraps { world.space.clip(rect) } else { rect.intersection(world.space.rect()) };
        let Some(shown) = shown else { return Ok(shades) };
        for y in shown.top..shown.bottom() {
            shades[index(Point { x: shown.left, y })..][..shown.width as usize].fill(Shade::DEAD);
        }
        for (at, cell) in engine.read_around(shown)?.occupied() {
            shades[index(at)] = self.of_cell(world.rule, at, cell);
        }
        Ok(shades)
    }

    fn of_cell(self, rule: Rule, at: Point, cell: Cell) -> Shade {
        if let Some(legend) = rule.legend() {
            return Shade::of_state(cell.state(), legend.colours.len());
        }
        let limit = f32::from(rule.counter_limit());
        match self.ages {
            _ if !cell.is_alive() => {
                Shade::dying(f32::from(cell.state() - 2) / (limit - 1.0).max(1.0))
            }
            _ if rule.max_age().is_some() => {
                Shade::aged(f32::from(cell.age() - 1) / limit.max(1.0))
            }
            Some(ages) => Shade::aged(ages.of(at).map_or(0.0, Ages::share)),
            None => Shade::ALIVE,
        }
    }
}

fn from_afar(engine: &mut dyn CellReader, blocks: Blocks) -> Result<Vec<Shade>> {
    let (grid, counts) = (engine.world().space.rect(), engine.count_blocks(blocks)?);
    let mut shares = Vec::with_capacity(counts.len());
    for (row, counts) in (0..).zip(counts.chunks(blocks.across as usize)) {
        shares.extend((0..).zip(counts).map(|(column, &count)| {
            let block = blocks.block(column, row).intersection(grid);
            block.map_or(OUTSIDE, |block| count as f32 / (block.width * block.height) as f32)
        }));
    }
    Ok(by_density(&shares, blocks.across as usize))
}

/// Stands for the share of a block that is off the grid.
const OUTSIDE: f32 = -1.0;

/// The shades of some blocks, given the share of each that is occupied, in rows of `across`.
fn by_density(shares: &[f32], across: usize) -> Vec<Shade> {
    let shade = |(index, &share): (usize, &f32)| match share {
        OUTSIDE => Shade::OUTSIDE,
        0.0 => Shade::DEAD,
        _ => {
            let near = [0, 1, across, across + 1]
                .map(|apart| *shares.get(index + apart).unwrap_or(&share));
            Shade::dense(density::tone(share).max(density::least_tone(near)))
        }
    };
    shares.iter().enumerate().map(shade).collect()
}
