//! Takes a file's cells in whatever order they come, and hands them to an engine in patches.

use std::collections::{HashMap, HashSet};

use crate::Result;
use crate::engine::{Engine, GridSpec};
use crate::grid::{Cell, Cells, Point, Rect, Size};
use crate::pattern::Canvas;

const PATCH_WIDTH: i64 = 2048;
/// The bits that the waiting patches may take: 16 MiB.
const ROOM: i64 = 1 << 27;

pub struct PatternLoader<'a> {
    engine: &'a mut dyn Engine,
    size: Size,
    layers: usize,
    offset: Point,
    /// Whether the engine has cells already, which the file's are laid over.
    pub is_over_cells: bool,
    /// The file's cells that are like this one stand for dead ones.
    pub dead_in_file: Cell,
    /// Rows in a patch: few enough that a whole row of patches can wait at once.
    patch_height: i64,
    waiting: Vec<Cells>,
    /// The waiting patches by their corners, and the one that was last painted on.
    indices: HashMap<Point, usize>,
    last: usize,
    /// The corners of the patches that the engine has had.
    written: HashSet<Point>,
}

impl<'a> PatternLoader<'a> {
    pub fn new(engine: &'a mut dyn Engine, grid: GridSpec, offset: Point) -> Self {
        let (size, layers) = (grid.size, grid.rule.layers());
        let patch_height = (ROOM / 2 / layers as i64 / i64::from(size.width())).clamp(1, 128);
        let (waiting, indices, written) = Default::default();
        Self {
            engine,
            size,
            layers,
            offset,
            is_over_cells: false,
            dead_in_file: Cell::DEAD,
            patch_height,
            waiting,
            indices,
            last: 0,
            written,
        }
    }

    /// Hands over every waiting patch.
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

    fn begin_patch(&mut self, corner: Point) -> Result<usize> {
        if (self.waiting.len() * self.layers) as i64 * PATCH_WIDTH * self.patch_height >= ROOM {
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
        // The cells may cross into the next patch, or over the seam.
        while which != 0 {
            if !self.size.rect().contains(at) {
                at = self.size.wrap(at);
            }
            let patch = self.patch(at)?;
            patch.set_many(at, which, cell);
            let done = (patch.rect().right() - at.x).min(64);
            (at.x, which) = (at.x + done, which.unbounded_shr(done as u32));
        }
        Ok(())
    }
}
