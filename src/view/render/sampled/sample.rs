//! What an engine has in view: its cells close up, and from afar how full its blocks are.

use std::ops::Range;
use std::sync::LazyLock;

use super::axis::{Axis, PixelLine};
use super::colours::{Colours, Rgba};
use crate::Result;
use crate::engine::CellReader;
use crate::grid::quadtree::Squares;
use crate::grid::{Blocks, Cell, Cells, Point, Rect, Size, ones};
use crate::util::threads::prelude::*;
use crate::view::picture::Ages;
use crate::view::{density, plane_cells};

pub enum Sample {
    Cells(Table<Rgba>),
    /// The live share of each.
    Blocks(Table<f32>),
}

/// A value for each block of two axes, in reading order.
pub struct Table<T> {
    values: Vec<T>,
    width: usize,
}

impl<T: Copy + Send> Table<T> {
    #[inline]
    pub fn at(&self, column: usize, row: usize) -> T {
        self.values[row * self.width + column]
    }

    /// A table that is blank, until `fill` has had each rectangle of blocks in it, as columns, rows
    /// and the table's rows for those.
    fn new(
        [across, down]: &[Axis; 2],
        blank: T,
        mut fill: impl FnMut(&Range<u32>, &Range<u32>, Vec<&mut [T]>) -> Result<()>,
    ) -> Result<Self> {
        let width = across.sample_length();
        let (mut values, mut top) = (vec![blank; width * down.sample_length()], 0);
        for rows in &down.blocks {
            let mut left = 0;
            for columns in &across.blocks {
                let own = values.chunks_mut(width).skip(top).take(rows.len());
                fill(columns, rows, own.map(|row| &mut row[left..][..columns.len()]).collect())?;
                left += columns.len();
            }
            top += rows.len();
        }
        Ok(Self { values, width })
    }
}

impl Sample {
    pub fn cells(
        world: &mut dyn CellReader,
        size: Size,
        axes: &[Axis; 2],
        colours: &Colours,
        past: Past,
    ) -> Result<Self> {
        let table = Table::new(axes, colours.of_cell(Cell::DEAD, None), |columns, rows, table| {
            let corner = size.point(columns.start, rows.start);
            let cells = world.read(Rect::new(corner, columns.len() as i64, rows.len() as i64))?;
            colour_cells(&cells, colours, past, table);
            Ok(())
        });
        table.map(Self::Cells)
    }

    /// The cells or the blocks of some squares of the plane.
    pub fn of_plane(
        world: &mut dyn CellReader,
        squares: &Squares,
        colours: &Colours,
        past: Past,
    ) -> Result<Self> {
        let width = squares.across as usize;
        if squares.level > 0 {
            let values = plane_cells::densities(world, squares)?;
            return Ok(Self::Blocks(Table { values, width }));
        }
        let (cells, is_near) = plane_cells::cells(world, squares)?;
        let mut values = vec![colours.of_cell(Cell::DEAD, None); squares.count()];
        colour_cells(
            &cells,
            colours,
            if is_near { past } else { Past::Unknown },
            values.chunks_mut(width).collect(),
        );
        Ok(Self::Cells(Table { values, width }))
    }

    /// Blocks of side 2^`level`. Those at the grid's far edges may be smaller.
    pub fn blocks(
        world: &mut dyn CellReader,
        size: Size,
        axes: &[Axis; 2],
        level: u32,
        inverted: bool,
    ) -> Result<Self> {
        let side = 1u32 << level;
        let table = Table::new(axes, 0.0, |columns, rows, table| {
            let corner = size.point(columns.start << level, rows.start << level);
            let blocks =
                Blocks { corner, side, across: columns.len() as u32, down: rows.len() as u32 };
            let counts = world.count_blocks(blocks)?;
            let extent = |block: u32, length: u32| u64::from(side.min(length - (block << level)));
            let table =
                table.into_par_iter().zip(counts.par_chunks(columns.len())).zip(rows.clone());
            table.for_each(|((shares, counts), row)| {
                for ((share, &count), column) in shares.iter_mut().zip(counts).zip(columns.clone())
                {
                    let area = extent(column, size.width()) * extent(row, size.height());
                    *share = (if inverted { area - count } else { count }) as f32 / area as f32;
                }
            });
            Ok(())
        });
        table.map(Self::Blocks)
    }
}

/// What is known of the cells' past, and which of it is shown.
#[derive(Clone, Copy)]
pub enum Past<'a> {
    Unknown,
    Ages(&'a Ages),
    Trails(&'a Ages),
}

/// Colours the cells that are not dead, and any trails, in a table that has a row for each of theirs.
fn colour_cells(cells: &Cells, colours: &Colours, past: Past, table: Vec<&mut [Rgba]>) {
    let (corner, alive) = (cells.rect().corner(), colours.of_cell(Cell::ALIVE, None));
    let colour = |at| match past {
        Past::Ages(ages) => {
            colours.of_cell(cells.get(at), Some(ages.of(at).map_or(0.0, Ages::share)))
        }
        _ if cells.layers() == 1 => alive,
        _ => colours.of_cell(cells.get(at), None),
    };
    table.into_par_iter().enumerate().for_each(|(row, values)| {
        for (x, values) in (corner.x..).step_by(64).zip(values.chunks_mut(64)) {
            let start = Point { x, y: corner.y + row as i64 };
            if let Past::Trails(ages) = past {
                for (x, value) in (x..).zip(values.iter_mut()) {
                    match ages.trail(Point { x, ..start }, 1) {
                        0.0 => {}
                        strength => *value = colours.by_trail(strength),
                    }
                }
            }
            for bit in ones(cells.occupied_bits(start)) {
                values[bit as usize] = colour(Point { x: x + bit, ..start });
            }
        }
    });
}

impl Table<f32> {
    /// A pixel's [`density::tone`], blended from the four nearest blocks.
    #[inline]
    pub fn tone(&self, column: &PixelLine, row: &PixelLine) -> f32 {
        const STEPS: usize = 4096;
        static BY_SHARE: LazyLock<Vec<f32>> = LazyLock::new(|| {
            (0..=STEPS).map(|step| density::tone(step as f32 / STEPS as f32)).collect()
        });
        let [left, right] = [column.block, column.other_block];
        let [upper, lower] = [row.block, row.other_block];
        let shares = [
            self.at(left, upper),
            self.at(right, upper),
            self.at(left, lower),
            self.at(right, lower),
        ];
        if shares == [0.0; 4] {
            return 0.0;
        }
        let (x, y) = (column.overlap, row.overlap);
        let weights = [(1.0 - x) * (1.0 - y), x * (1.0 - y), (1.0 - x) * y, x * y];
        let (mut mean, mut presence) = (0.0, 0.0);
        for (share, weight) in shares.into_iter().zip(weights) {
            mean += weight * share;
            presence += if share > 0.0 { weight } else { 0.0 };
        }
        BY_SHARE[((mean * STEPS as f32 + 0.5) as usize).min(STEPS)]
            .max(density::least_tone(shares) * presence.sqrt().sqrt())
    }
}
