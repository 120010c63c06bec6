//! A piece of a world, as the clipboard holds it.

use std::sync::Arc;

use super::edit::valid_states;
use crate::engine::cpu::CpuEngine;
use crate::engine::{CellReader, CellReaderExt, Engine, EngineExt, GridSpec};
use crate::grid::{BigPoint, Cell, Cells, Edges, Point, Rect, Size, Space};
use crate::pattern::{Canvas, Export, Format, Metadata, Pattern, Source};
use crate::rule::{Rule, RuleAccess, RuleText};
use crate::util::error::refuse;
use crate::{Count, Error, Result};

/// A way to turn or mirror cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Turn {
    Clockwise,
    Anticlockwise,
    LeftRight,
    UpDown,
}

/// Cells whose top-left corner is (0, 0), and the rule that they are meant for.
#[derive(Clone, Debug, PartialEq)]
pub struct Clip {
    pub cells: Arc<Cells>,
    pub rule: Option<Rule>,
}

impl Clip {
    /// The most cells that a clip's rectangle may have: 8192².
    const MAX_AREA: i64 = 1 << 26;
    /// A clip counts as at least this tall, which limits the width of a thin one.
    const LEAST_COUNTED_HEIGHT: i64 = 64;

    pub fn new(cells: Cells, rule: Option<Rule>) -> Self {
        Self { cells: cells.moved_to(Point::default()).into(), rule }
    }

    /// Reads a pattern in any format, with any prose around it, to be pasted under `host`.
    pub fn parse(text: &str, host: Rule, rules: &RuleAccess) -> Result<Self> {
        Self::read(Source::memory("the clipboard", text.as_bytes()), host, rules)
    }

    /// Reads a pattern file, to be pasted under `host`. A History or Super pattern loses its markings
    /// unless `host` has them too.
    pub fn read(source: Source, host: Rule, rules: &RuleAccess) -> Result<Self> {
        let mut pattern = Pattern::open(source, Some(host))?;
        let mut rule = pattern.rule(&pattern.finder(rules.finder().knowing(host)))?;
        pattern.fit_states(rule.unwrap_or(host))?;
        if let Some(marked) = rule.filter(|own| own.has_markings() && !host.has_markings()) {
            pattern.drop_markings();
            rule = Some(marked.without_markings());
        }
        let own_rule = rule.unwrap_or(host.without_max_age());
        pattern.check_near()?;
        let Some(bounds) = pattern.bounds() else { refuse!("the pattern has no cells") };
        Self::check_size(bounds)?;
        let mut canvas = ClipCanvas(Cells::new(bounds, own_rule.layers()));
        pattern.paint(&mut canvas)?;
        Ok(Self::new(canvas.0, rule))
    }

    /// Copies a rectangle of a world, which may reach across its edges.
    pub fn copy(engine: &mut dyn CellReader, rect: Rect) -> Result<Self> {
        Self::check_size(rect)?;
        let rule = Some(engine.world().rule.without_max_age());
        Ok(Self::new(engine.read_around(rect)?, rule))
    }

    /// Refuses a rectangle that is too large for a clip.
    pub(super) fn check_size(rect: Rect) -> Result<()> {
        let height = rect.height.max(Self::LEAST_COUNTED_HEIGHT);
        if rect.width.saturating_mul(height) <= Self::MAX_AREA {
            return Ok(());
        }
        Err(Error::Limit(format!(
            "{}x{} cells are past the limit of 8192x8192 for copying, pasting and moving; use a file",
            rect.width, rect.height
        )))
    }

    /// The clip as RLE.
    pub fn text(&self) -> Result<String> {
        let mut export = Export {
            rule: RuleText { rule: self.rule.unwrap_or_default(), grid: None },
            generation: Count::ZERO,
            metadata: &Metadata::default(),
            region: self.cells.rect().into(),
            origin: BigPoint::ORIGIN,
            tree: None,
            read: &mut |band| Ok(self.cells.cropped(band)),
            apgcode: None,
        };
        let mut text = Vec::new();
        export.write(Format::Rle, &mut text)?;
        // The first line gives only the position, and a clip has none.
        let text = String::from_utf8_lossy(&text);
        let (_position, rest) = text.split_once('\n').unwrap_or_default();
        Ok(rest.into())
    }

    pub fn turned(&self, turn: Turn) -> Self {
        let Rect { width, height, .. } = self.cells.rect();
        let is_quarter = matches!(turn, Turn::Clockwise | Turn::Anticlockwise);
        let rect =
            if is_quarter { Rect::new(Point::default(), height, width) } else { self.cells.rect() };
        let mut cells = Cells::new(rect, self.cells.layers());
        for (Point { x, y }, cell) in self.cells.occupied() {
            let (x, y) = match turn {
                Turn::Clockwise => (height - 1 - y, x),
                Turn::Anticlockwise => (y, width - 1 - x),
                Turn::LeftRight => (width - 1 - x, y),
                Turn::UpDown => (x, height - 1 - y),
            };
            cells.set(Point { x, y }, cell);
        }
        Self::new(cells, self.rule)
    }

    /// Refuses a rule under which no part of a world can be stepped on its own.
    pub(super) fn check_rule(rule: Rule) -> Result<()> {
        if rule.births_on_zero() {
            refuse!("empty space changes under {rule}, so only the whole world can be stepped");
        }
        Ok(())
    }

    /// Its cells after one generation in empty space, in a rectangle that is wider by the rule's range.
    pub(super) fn next_cells(&self, rule: Rule) -> Result<Cells> {
        Self::check_rule(rule)?;
        let rule = rule.without_max_age();
        let rect = self.cells.rect().grown(rule.range().into());
        let size = Size::checked(rect.width as u64, rect.height as u64)?;
        let mut engine = CpuEngine::new(GridSpec::new(size, Edges::Dead, rule))?;
        let mut cells = Cells::new(rect, rule.layers());
        for (at, state) in valid_states(&self.cells, rule) {
            cells.set(at, Cell::from_state(state));
        }
        engine.write(&cells.moved_to(size.rect().corner()))?;
        engine.step(1)?;
        Ok(engine.read(size.rect())?.moved_to(rect.corner()))
    }

    /// Its next generation, without any empty border.
    pub fn stepped(&self, rule: Rule) -> Result<Self> {
        let next = self.next_cells(rule)?;
        let Some(bounds) = next.bounds() else {
            refuse!("the pattern dies out in the next generation")
        };
        Ok(Self::new(next.cropped(bounds), self.rule))
    }

    /// Its rectangle when its middle is at this cell.
    pub fn rect_at(&self, middle: Point) -> Rect {
        Rect::centred(self.cells.rect().width, self.cells.rect().height).shifted(middle)
    }

    /// Refuses a place at which some of a clip would be lost.
    pub fn check_place(space: Space, rect: Rect) -> Result<()> {
        if rect.width > space.rect().width || rect.height > space.rect().height {
            let Rect { width, height, .. } = rect;
            refuse!(
                "the pattern is {width}x{height}, which does not fit this world ({})",
                space.size_label()
            );
        }
        if !space.covers(rect) {
            refuse!("the pattern would reach past the edge of the world");
        }
        Ok(())
    }
}

/// Takes the cells of a pattern that is being read.
struct ClipCanvas(Cells);

impl Canvas for ClipCanvas {
    fn put(&mut self, at: Point, which: u64, state: u8) -> Result<()> {
        self.0.set_many(at, which, Cell::from_state(state));
        Ok(())
    }
}
