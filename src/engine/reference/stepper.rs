//! The reference stepper as an engine: a grid of values, which it steps one cell at a time.

use std::time::Duration;
use std::{array, mem};

use rustc_hash::FxHashMap;

use super::configuration::StateConfiguration;
use super::range::RangeCounter;
use super::values::{DEAD, cell_of, is_alive, next_value, value_of};
use super::{conway, edges, states};
use crate::Result;
use crate::engine::{CellReader, Engine, EngineExt, GridSpec, WorldSpec};
use crate::grid::texel::{self, CELLS};
use crate::grid::{Cells, Edges, Point, Rect, Size, Soup, Tally, Turnover};
use crate::rule::{Definition, RangeRule, Rule, compass};
use crate::util::threads::prelude::*;

/// The most configurations whose next state is remembered. Beyond that, all are forgotten.
const MAX_KNOWN_CONFIGURATIONS: usize = 1 << 21;

/// The fewest cells that are worth a task of their own on the thread pool.
const CELLS_PER_TASK: usize = 20_000;

/// A world that is stepped one cell at a time, straight from the rule's definition.
#[derive(Clone, Debug)]
pub struct Reference {
    world: GridSpec,
    /// Whether the rule is Life, which `conway` then decides in place of the rule's table.
    is_conway: bool,
    /// Under a rule of many states, the next state of each configuration that has been met so far.
    known_configurations: FxHashMap<StateConfiguration, u8>,
    /// Each cell's value, in reading order.
    values: Vec<u8>,
    /// The values of the generation before. It is empty until the first step.
    previous: Vec<u8>,
}

impl Reference {
    /// A world in which every cell is dead.
    pub fn new(world: GridSpec) -> Self {
        Self {
            world,
            is_conway: world.rule == Rule::default(),
            known_configurations: FxHashMap::default(),
            values: vec![DEAD; world.size.area() as usize],
            previous: Vec::new(),
        }
    }

    /// What some cells become, if every cell outside their rectangle stays dead.
    pub fn future(cells: &Cells, rule: Rule, generations: u64) -> Result<Cells> {
        let size = Size::new(cells.rect().width as u32, cells.rect().height as u32)?;
        let mut reference = Self::new(GridSpec::new(size, Edges::Dead, rule));
        reference.write(&cells.clone().moved_to(size.rect().corner()))?;
        reference.step(generations)?;
        Ok(reference.read(size.rect())?.moved_to(cells.rect().corner()))
    }

    /// The memory that a world of this size takes: a byte a cell, for two generations.
    pub fn bytes_needed(size: Size) -> u64 {
        2 * size.area()
    }

    fn width(&self) -> usize {
        self.world.size.width() as usize
    }

    /// Steps one generation. `next` begins as a copy of the values, and each is then replaced.
    fn step_once(&mut self) {
        let rule = self.world.rule;
        let mut next = mem::take(&mut self.previous);
        next.clone_from(&self.values);
        if let Some(rule) = rule.state_rule() {
            self.step_by_states(&rule.definition, &mut next);
        } else if let Some(rule) = rule.range_rule() {
            self.step_by_counts(&rule, &mut next);
        } else {
            self.step_by_live_neighbours(&mut next);
        }
        self.previous = mem::replace(&mut self.values, next);
    }

    /// Steps Life, or any other rule that asks only which of a cell's eight neighbours are alive.
    fn step_by_live_neighbours(&self, next: &mut [u8]) {
        let rule = &self.world.rule;
        let rows =
            next.par_chunks_mut(self.width()).with_min_len(CELLS_PER_TASK / self.width() + 1);
        rows.enumerate().for_each(|(y, row)| {
            let [above, own, below] = [-1, 0, 1].map(|down| self.live_cells(y as i64 + down));
            for (x, value) in row.iter_mut().enumerate() {
                // The cell and its neighbours, as nine bits in reading order, the first highest.
                let three = |row: &[u8]| usize::from(4 * row[x] + 2 * row[x + 1] + row[x + 2]);
                let configuration = three(&above) << 6 | three(&own) << 3 | three(&below);
                *value = next_value(rule, *value, self.lives(configuration));
            }
        });
    }

    /// Whether the neighbours let the centre of a configuration be born or survive.
    fn lives(&self, configuration: usize) -> bool {
        if !self.is_conway {
            return self.world.rule.lives(configuration);
        }
        let is_alive = configuration & compass::CENTRE != 0;
        let neighbours = (configuration & !compass::CENTRE).count_ones();
        conway::lives(is_alive, neighbours)
    }

    /// Steps a rule of many states.
    fn step_by_states(&mut self, definition: &Definition, next: &mut [u8]) {
        for (y, row) in (0..).zip(next.chunks_mut(self.width())) {
            if self.known_configurations.len() > MAX_KNOWN_CONFIGURATIONS {
                self.known_configurations.clear();
            }
            let rows = [y - 1, y, y + 1].map(|y| self.bordered_row(y, 1));
            for (x, state) in row.iter_mut().enumerate() {
                let cells = StateConfiguration(array::from_fn(|at| rows[at / 3][x + at % 3]));
                let known = self.known_configurations.entry(cells);
                *state = *known.or_insert_with(|| states::next(definition, cells));
            }
        }
    }

    /// Steps a range rule.
    fn step_by_counts(&self, rule: &RangeRule, next: &mut [u8]) {
        let range = i64::from(rule.range());
        let height = i64::from(self.world.size.height());
        let rows = (-range..height + range).map(|y| self.bordered_row(y, range));
        let counter = RangeCounter::new(rule, rows);
        next.par_chunks_mut(self.width()).enumerate().for_each(|(y, row)| {
            for (state, count) in row.iter_mut().zip(counter.counts_of_row(y)) {
                let lives = if *state == DEAD { rule.is_born(count) } else { rule.survives(count) };
                *state = next_value(&self.world.rule, *state, lives);
            }
        });
    }

    /// A 1 for each live cell of row `y` and a 0 for any other, with one more cell at each end.
    fn live_cells(&self, y: i64) -> Vec<u8> {
        let values = self.bordered_row(y, 1).into_iter();
        values.map(|value| u8::from(is_alive(&self.world.rule, value))).collect()
    }

    /// The values of row `y`, which may be off the grid, with `border` more cells at each end.
    fn bordered_row(&self, y: i64, border: i64) -> Vec<u8> {
        let width = i64::from(self.world.size.width());
        let height = i64::from(self.world.size.height());
        let seen = |x| match edges::cell_seen(&self.world, x, y) {
            Some((x, y)) => self.values[(y * width + x) as usize],
            None => DEAD,
        };
        if !(0..height).contains(&y) {
            return (-border..width + border).map(seen).collect();
        }
        let west = (-border..0).map(seen);
        let own = self.values[(y * width) as usize..][..width as usize].iter().copied();
        let east = (width..width + border).map(seen);
        west.chain(own).chain(east).collect()
    }

    /// Where a cell of the grid is in `values`.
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
            if value != DEAD {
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
        self.values.fill(DEAD);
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

    /// Steps one generation, however long that takes.
    fn advance(&mut self, generations: u64, _: Duration) -> Result<u64> {
        if generations > 0 {
            self.step_once();
        }
        Ok(generations.min(1))
    }
}
