//! The reference stepper: a byte a cell, and no optimizations. Everything else is checked against
//! it.

mod backend;
mod edges;
mod range;
mod states;

use std::mem;
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::{CellReader, Engine, EngineExt, GridSpec, WorldSpec};
use crate::Result;
use crate::grid::texel::{self, CELLS};
use crate::grid::{Cell, Cells, Edges, Point, Rect, Size, Soup, Tally, Turnover};
use crate::rule::{Definition, RangeRule, Rule, compass};
use crate::util::threads::prelude::*;
pub use backend::ReferenceBackend;
use states::Block;

/// The most blocks whose new state is remembered.
const MAX_KNOWN_BLOCKS: usize = 1 << 21;

/// Conway's rule, written out so that it does not depend on the rule parser.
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

/// A cell as a byte: its age under a maximum age, and otherwise its state.
pub fn value_of(rule: &Rule, cell: Cell) -> u8 {
    if rule.max_age().is_some() { cell.age() } else { cell.state() }
}

pub fn cell_of(rule: &Rule, value: u8) -> Cell {
    if rule.max_age().is_some() { Cell::from_age(value) } else { Cell::from_state(value) }
}

pub fn is_alive(rule: &Rule, value: u8) -> bool {
    if rule.max_age().is_some() { value > 0 } else { value == 1 }
}

/// What a cell becomes, given whether its neighbours let it be born or survive.
pub fn next_value(rule: &Rule, value: u8, lives: bool) -> u8 {
    match rule.max_age() {
        Some(max_age) if lives && value < max_age.get() => value + 1,
        Some(_) => 0,
        None if rule.states() == 2 => lives.into(),
        None if lives && value <= 1 => 1,
        None if value == 0 => 0,
        // A cell that fails to survive goes through each dying state, then to 0.
        None => ((u16::from(value) + 1) % rule.states()) as u8,
    }
}

/// A world that is stepped one cell at a time, straight from the rule's definition.
#[derive(Clone, Debug)]
pub struct Reference {
    world: GridSpec,
    is_conway: bool,
    /// What a rule of many states has made of the blocks that were met so far.
    known_blocks: FxHashMap<Block, u8>,
    /// In reading order, each cell's [`value_of`].
    values: Vec<u8>,
    previous: Vec<u8>,
}

impl Reference {
    pub fn new(world: GridSpec) -> Self {
        Self {
            world,
            is_conway: world.rule == Rule::default(),
            known_blocks: FxHashMap::default(),
            values: vec![0; world.size.area() as usize],
            previous: Vec::new(),
        }
    }

    /// What some cells become, with nothing alive around them.
    pub fn future(cells: &Cells, rule: Rule, generations: u64) -> Result<Cells> {
        let size = Size::new(cells.rect().width as u32, cells.rect().height as u32)?;
        let mut reference = Self::new(GridSpec::new(size, Edges::Dead, rule));
        reference.write(&cells.clone().moved_to(size.rect().corner()))?;
        reference.step(generations)?;
        Ok(reference.read(size.rect())?.moved_to(cells.rect().corner()))
    }

    /// The memory that a world of this size takes.
    pub fn bytes_needed(size: Size) -> u64 {
        2 * size.area()
    }

    fn step_once(&mut self) {
        let (width, rule) = (self.world.size.width() as usize, self.world.rule);
        let mut next = mem::take(&mut self.previous);
        next.clone_from(&self.values);
        if let Some(rule) = rule.state_rule() {
            self.step_states(&rule.definition, &mut next);
        } else if let Some(rule) = rule.range_rule() {
            self.step_range(&rule, &mut next);
        } else {
            let rows = next.par_chunks_mut(width).with_min_len(20_000 / width + 1);
            rows.enumerate().for_each(|(y, row)| self.step_row(y as i64, row));
        }
        self.previous = mem::replace(&mut self.values, next);
    }

    fn step_row(&self, y: i64, row: &mut [u8]) {
        let rule = &self.world.rule;
        let [north, level, south] = [y - 1, y, y + 1].map(|y| {
            Vec::from_iter(
                self.bordered_row(y, 1).into_iter().map(|value| u8::from(is_alive(rule, value))),
            )
        });
        for (x, value) in row.iter_mut().enumerate() {
            let three = |row: &[u8]| usize::from(4 * row[x] + 2 * row[x + 1] + row[x + 2]);
            let block = 64 * three(&north) + 8 * three(&level) + three(&south);
            *value = next_value(rule, *value, self.lives(block));
        }
    }

    fn step_states(&mut self, definition: &Definition, next: &mut [u8]) {
        for (y, row) in (0..).zip(next.chunks_mut(self.world.size.width() as usize)) {
            if self.known_blocks.len() > MAX_KNOWN_BLOCKS {
                self.known_blocks.clear();
            }
            let rows = [y - 1, y, y + 1].map(|y| self.bordered_row(y, 1));
            for (x, state) in row.iter_mut().enumerate() {
                let block = std::array::from_fn(|at| rows[at / 3][x + at % 3]);
                *state = *self
                    .known_blocks
                    .entry(block)
                    .or_insert_with(|| states::next(definition, block));
            }
        }
    }

    fn step_range(&self, rule: &RangeRule, next: &mut [u8]) {
        let (reach, size) = (i64::from(rule.range()), self.world.size);
        let rows = (-reach..i64::from(size.height()) + reach).map(|y| self.bordered_row(y, reach));
        let counter = range::Counter::new(rule, rows);
        next.par_chunks_mut(size.width() as usize).enumerate().for_each(|(y, row)| {
            for (state, count) in row.iter_mut().zip(counter.counts_of_row(y)) {
                let lives = if *state == 0 { rule.is_born(count) } else { rule.survives(count) };
                *state = next_value(&self.world.rule, *state, lives);
            }
        });
    }

    /// The values of row `y`, which may be off the grid, with `border` more cells at each end.
    fn bordered_row(&self, y: i64, border: i64) -> Vec<u8> {
        let [width, height] = [self.world.size.width(), self.world.size.height()].map(i64::from);
        let seen = |x| {
            edges::cell_seen(&self.world, x, y)
                .map_or(0, |(x, y)| self.values[(y * width + x) as usize])
        };
        if !(0..height).contains(&y) {
            return (-border..width + border).map(seen).collect();
        }
        let own = self.values[(y * width) as usize..][..width as usize].iter().copied();
        (-border..0).map(seen).chain(own).chain((width..width + border).map(seen)).collect()
    }

    /// Whether the neighbours let the centre of this 3x3 block be born or survive.
    fn lives(&self, block: usize) -> bool {
        if !self.is_conway {
            return self.world.rule.lives(block);
        }
        let alive = block & compass::CENTRE != 0;
        let neighbours = (block & !compass::CENTRE).count_ones();
        (alive & conway::survives(neighbours)) | (!alive & conway::is_born(neighbours))
    }

    fn index(&self, at: Point) -> usize {
        let grid = self.world.size.rect();
        ((at.y - grid.top) * grid.width + at.x - grid.left) as usize
    }
}

impl CellReader for Reference {
    fn world(&self) -> WorldSpec {
        self.world.into()
    }

    fn read(&mut self, rect: Rect) -> Result<Cells> {
        let mut cells = Cells::new(rect, self.world.rule.layers());
        for at in rect.points() {
            let value = self.values[self.index(at)];
            if value != 0 {
                cells.set(at, cell_of(&self.world.rule, value));
            }
        }
        Ok(cells)
    }

    fn tally(&mut self) -> Result<Tally> {
        let cells = self.read(self.world.size.rect())?;
        Ok(Tally::of(&cells, self.world.size))
    }

    fn turnover(&mut self) -> Result<Turnover> {
        let alive = |&value: &u8| u64::from(is_alive(&self.world.rule, value));
        let pairs = self.previous.iter().zip(&self.values);
        Ok(pairs.map(|(before, now)| Turnover::between(alive(before), alive(now))).sum())
    }
}

impl Engine for Reference {
    fn clear(&mut self) -> Result<()> {
        self.values.fill(0);
        Ok(())
    }

    fn fill_random(&mut self, soup: &Soup) -> Result<()> {
        for (row, values) in (0..).zip(self.values.chunks_mut(self.world.size.width() as usize)) {
            for (column, values) in (0..).zip(values.chunks_mut(CELLS as usize)) {
                let cells = texel::to_plain(soup.texel(column, row));
                for (x, value) in values.iter_mut().enumerate() {
                    *value = (cells >> x & 1) as u8;
                }
            }
        }
        Ok(())
    }

    fn write(&mut self, cells: &Cells) -> Result<()> {
        for at in cells.rect().points() {
            let index = self.index(at);
            self.values[index] = value_of(&self.world.rule, cells.get(at));
        }
        Ok(())
    }

    fn prepare(&mut self, _: u64) -> Result<()> {
        Ok(())
    }

    fn advance(&mut self, generations: u64, _: Duration) -> Result<u64> {
        if generations > 0 {
            self.step_once();
        }
        Ok(generations.min(1))
    }
}
