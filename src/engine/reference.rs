//! The reference stepper: a byte a cell, and no tricks. Everything else is checked against it.

use rayon::prelude::*;

use super::{Engine, World};
use crate::Result;
use crate::grid::texel::{self, CELLS};
use crate::grid::{Cell, Cells, Edges, Point, Rect, Size, Soup, Tally};
use crate::rule::{Rule, compass};

/// Conway's rule in his own terms. It does not even trust the rule parser.
mod conway {
    fn is_isolated(neighbours: u32) -> bool {
        neighbours < 2
    }

    fn is_crowded(neighbours: u32) -> bool {
        neighbours > 3
    }

    pub fn survives(neighbours: u32) -> bool {
        !is_isolated(neighbours) && !is_crowded(neighbours)
    }

    pub fn is_born(neighbours: u32) -> bool {
        neighbours == 3
    }
}

/// A world that is stepped by the book.
#[derive(Clone, Debug)]
pub struct Reference {
    size: Size,
    edges: Edges,
    rule: Rule,
    is_conway: bool,
    /// In reading order, each cell's age under a maximum age, and otherwise its state.
    values: Vec<u8>,
}

impl Reference {
    pub fn new(World { size, edges, rule }: World) -> Self {
        Self {
            size,
            edges,
            rule,
            is_conway: rule == Rule::default(),
            values: vec![0; size.area() as usize],
        }
    }

    /// What some cells become, with nothing alive around them.
    pub fn future(cells: &Cells, rule: Rule, generations: u64) -> Result<Cells> {
        let size = Size::new(cells.rect().width as u32, cells.rect().height as u32)?;
        let mut reference = Self::new(World { size, edges: Edges::Dead, rule });
        reference.write(&cells.clone().moved_to(size.rect().corner()))?;
        reference.step(generations)?;
        Ok(reference.read(size.rect())?.moved_to(cells.rect().corner()))
    }

    /// The memory that a world of this size takes.
    pub fn bytes_needed(size: Size) -> u64 {
        2 * size.area()
    }

    fn step_once(&mut self) {
        let width = self.size.width() as usize;
        let mut next = self.values.clone();
        let rows = next.par_chunks_mut(width).with_min_len(20_000 / width + 1);
        rows.enumerate().for_each(|(y, row)| self.step_row(y as i64, row));
        self.values = next;
    }

    fn step_row(&self, y: i64, row: &mut [u8]) {
        let [north, level, south] = [y - 1, y, y + 1].map(|y| self.bordered_row(y));
        for (x, value) in row.iter_mut().enumerate() {
            let three = |row: &[u8]| usize::from(4 * row[x] + 2 * row[x + 1] + row[x + 2]);
            let block = 64 * three(&north) + 8 * three(&level) + three(&south);
            *value = self.next_value(*value, self.lives(block));
        }
    }

    /// Row `y` as 1 for alive and 0 for not, with one more cell at each end.
    fn bordered_row(&self, y: i64) -> Vec<u8> {
        let (width, height) = (self.size.width() as usize, i64::from(self.size.height()));
        let wraps = self.edges == Edges::Torus;
        if !wraps && !(0..height).contains(&y) {
            return vec![0; width + 2];
        }
        let row = &self.values[y.rem_euclid(height) as usize * width..][..width];
        let (west, east) = if wraps { (row[width - 1], row[0]) } else { (0, 0) };
        let bordered = [&[west], row, &[east]].concat();
        bordered.into_iter().map(|value| self.is_alive(value).into()).collect()
    }

    fn is_alive(&self, value: u8) -> bool {
        if self.rule.max_age().is_some() { value > 0 } else { value == 1 }
    }

    /// Whether the neighbours let the centre of this 3x3 block be born or survive.
    fn lives(&self, block: usize) -> bool {
        if !self.is_conway {
            return self.rule.lives(block);
        }
        let alive = block & compass::CENTRE != 0;
        let neighbours = (block & !compass::CENTRE).count_ones();
        (alive & conway::survives(neighbours)) | (!alive & conway::is_born(neighbours))
    }

    fn next_value(&self, value: u8, lives: bool) -> u8 {
        match self.rule.max_age() {
            Some(max_age) if lives && value < max_age.get() => value + 1,
            Some(_) => 0,
            None if self.rule.states() == 2 => lives.into(),
            None if lives && value <= 1 => 1,
            None if value == 0 => 0,
            // A cell that fails to survive goes through each dying state, then to 0.
            None => ((u16::from(value) + 1) % self.rule.states()) as u8,
        }
    }

    fn index(&self, at: Point) -> usize {
        let grid = self.size.rect();
        ((at.y - grid.top) * grid.width + at.x - grid.left) as usize
    }
}

impl Engine for Reference {
    fn world(&self) -> World {
        World { size: self.size, edges: self.edges, rule: self.rule }
    }

    fn sow(&mut self, soup: &Soup) -> Result<()> {
        for (row, values) in (0..).zip(self.values.chunks_mut(self.size.width() as usize)) {
            for (column, values) in (0..).zip(values.chunks_mut(CELLS as usize)) {
                let cells = texel::to_plain(soup.texel(column, row));
                values
                    .iter_mut()
                    .enumerate()
                    .for_each(|(x, value)| *value = (cells >> x & 1) as u8);
            }
        }
        Ok(())
    }

    fn read(&mut self, rect: Rect) -> Result<Cells> {
        let cell = if self.rule.max_age().is_some() { Cell::from_age } else { Cell::from_state };
        let mut cells = Cells::new(rect, self.rule.planes());
        let values = rect.points().map(|at| (at, self.values[self.index(at)]));
        values.filter(|&(_, value)| value != 0).for_each(|(at, value)| cells.set(at, cell(value)));
        Ok(cells)
    }

    fn write(&mut self, cells: &Cells) -> Result<()> {
        let value = if self.rule.max_age().is_some() { Cell::age } else { Cell::state };
        cells.rect().points().for_each(|at| {
            let index = self.index(at);
            self.values[index] = value(cells.get(at));
        });
        Ok(())
    }

    fn tally(&mut self) -> Result<Tally> {
        let cells = self.read(self.size.rect())?;
        Ok(Tally::of(&cells, self.size))
    }

    fn prepare(&mut self, _: u64) -> Result<()> {
        Ok(())
    }

    fn advance(&mut self, generations: u64) -> Result<u64> {
        if generations > 0 {
            self.step_once();
        }
        Ok(generations.min(1))
    }
}
