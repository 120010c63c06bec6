//! Takes a file's cells in whatever order they come, and writes them to a grid's engine in patches.
//!
//! A write to an engine costs much more than setting a cell, and a whole grid may not fit in the
//! host's memory. So the grid is divided into rectangular patches, and the cells are painted onto
//! those that are waiting in memory. When these fill their allowance, all are written to the engine.
//! If the file comes back to a patch that was written, the patch is read back from the engine.

use std::collections::{HashMap, HashSet};

use crate::Result;
use crate::engine::{Engine, GridSpec};
use crate::grid::{Cell, Cells, Point, Rect, Size};
use crate::pattern::Canvas;

const PATCH_WIDTH: i64 = 2048;
const MAX_PATCH_HEIGHT: i64 = 128;
/// The bits that the waiting patches may take: 16 MiB.
const MAX_WAITING_BITS: i64 = 1 << 27;

pub struct PatternLoader<'a> {
    engine: &'a mut dyn Engine,
    size: Size,
    layers: usize,
    /// Where the file's (0, 0) lies in the grid.
    offset: Point,
    /// Whether the engine has cells already, which the file's are laid over.
    pub is_over_cells: bool,
    /// A cell of the file that equals this is written as a dead one. Under birth on zero, it is the
    /// background's cell.
    pub dead_in_file: Cell,
    /// Rows in a patch: few enough that a whole row of patches can wait at once.
    patch_height: i64,
    /// The patches that have been painted on since the last flush.
    waiting: Vec<Cells>,
    /// The index in `waiting` of each patch, by its top-left corner.
    indices: HashMap<Point, usize>,
    /// The index of the patch that was last painted on, which the next cell is most likely in too.
    last: usize,
    /// The corners of the patches that have been written to the engine.
    written: HashSet<Point>,
}

impl<'a> PatternLoader<'a> {
    pub fn new(engine: &'a mut dyn Engine, grid: GridSpec, offset: Point) -> Self {
        let size = grid.size;
        let layers = grid.rule.layers();
        let bits_in_a_row = layers as i64 * i64::from(size.width());
        let patch_height = (MAX_WAITING_BITS / 2 / bits_in_a_row).clamp(1, MAX_PATCH_HEIGHT);
        Self {
            engine,
            size,
            layers,
            offset,
            is_over_cells: false,
            dead_in_file: Cell::DEAD,
            patch_height,
            waiting: Vec::new(),
            indices: HashMap::new(),
            last: 0,
            written: HashSet::new(),
        }
    }

    /// Writes every waiting patch to the engine.
    pub fn flush(&mut self) -> Result<()> {
        self.written.extend(self.indices.drain().map(|(corner, _)| corner));
        self.waiting.drain(..).try_for_each(|patch| self.engine.write(&patch))
    }

    /// The patch that has this cell of the grid.
    fn patch(&mut self, at: Point) -> Result<&mut Cells> {
        if !self.waiting.get(self.last).is_some_and(|patch| patch.rect().contains(at)) {
            let grid = self.size.rect();
            let corner = Point {
                x: at.x - (at.x - grid.left) % PATCH_WIDTH,
                y: at.y - (at.y - grid.top) % self.patch_height,
            };
            self.last = match self.indices.get(&corner) {
                Some(&index) => index,
                None => self.begin_patch(corner)?,
            };
        }
        Ok(&mut self.waiting[self.last])
    }

    /// Adds the patch with this corner to the waiting ones, and returns its index.
    fn begin_patch(&mut self, corner: Point) -> Result<usize> {
        let bits_in_a_patch = self.layers as i64 * PATCH_WIDTH * self.patch_height;
        if self.waiting.len() as i64 * bits_in_a_patch >= MAX_WAITING_BITS {
            self.flush()?;
        }
        let rect = Rect::new(corner, PATCH_WIDTH, self.patch_height).intersection(self.size.rect());
        let rect = rect.expect("the corner is on the grid");
        let has_cells = self.is_over_cells || self.written.contains(&corner);
        self.waiting.push(if has_cells {
            self.engine.read(rect)?
        } else {
            Cells::new(rect, self.layers)
        });
        self.indices.insert(corner, self.waiting.len() - 1);
        Ok(self.waiting.len() - 1)
    }
}

impl Canvas for PatternLoader<'_> {
    fn put(&mut self, at: Point, mut which: u64, state: u8) -> Result<()> {
        let cell = Cell::from_state(state);
        let cell = if cell == self.dead_in_file { Cell::DEAD } else { cell };
        let mut at = Point { x: at.x + self.offset.x, y: at.y + self.offset.y };
        // `which` is a mask of up to 64 cells, from `at` rightwards. They may cross into the next
        // patch, or over a torus's seam.
        while which != 0 {
            if !self.size.rect().contains(at) {
                at = self.size.wrap(at);
            }
            let patch = self.patch(at)?;
            patch.set_many(at, which, cell);
            let done = (patch.rect().right() - at.x).min(64);
            at.x += done;
            which = which.unbounded_shr(done as u32);
        }
        Ok(())
    }
}
