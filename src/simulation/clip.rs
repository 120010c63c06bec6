//! A piece of a world, as the clipboard holds it. It costs by its cells, and not by its area.

use std::sync::Arc;

use crate::engine::plane::{AlgorithmChoice, PlaneBackend};
use crate::engine::{Backend, CellReader, CellReaderExt, EngineExt, WorldSpec};
use crate::grid::{BigPoint, Cells, Kept, PasteMode, Point, Rect, Region, Space, TreeCells, Turn};
use crate::pattern::{Export, Format, Metadata, Pattern, Source};
use crate::rule::{Rule, RuleAccess, RuleText};
use crate::util::error::refuse;
use crate::{Count, Result};

/// RLE takes time for each square of 2^`SQUARE_LEVEL` cells a side that has any. With more than
/// `MAX_RLE_SQUARES` of those, a clip is written as macrocell, which has each different square once.
const SQUARE_LEVEL: u32 = 7;
const MAX_RLE_SQUARES: u64 = 8192;

/// A rectangle of cells with no ages, and the rule that they are meant for. It has no place of its own.
/// [`Simulation::paste`](crate::Simulation::paste) lays it over a world.
#[derive(Clone, Debug)]
pub struct Clip {
    cells: Arc<TreeCells>,
    /// The cells of a small clip once more, from (0, 0). All its pastes share them, and they need no
    /// tree of the world.
    small: Option<Arc<Cells>>,
    pub(crate) rule: Option<Rule>,
    /// What had to be assumed or passed over in reading it.
    notes: Arc<Vec<String>>,
}

impl Clip {
    pub(crate) fn new(cells: TreeCells, rule: Option<Rule>) -> Self {
        let whole = || cells.read(cells.rect).moved_to(Point::default()).into();
        Self {
            small: cells.rect.is_small().then(whole),
            cells: cells.into(),
            rule,
            notes: Arc::default(),
        }
    }

    /// One dead cell.
    pub(super) fn empty(rule: Rule) -> Self {
        Self::without_ages(TreeCells::new(Rect::centred(1, 1), rule.layers()), rule)
    }

    /// A clip of cells that are stored as a world of this rule stores them.
    pub(super) fn without_ages(mut cells: TreeCells, rule: Rule) -> Self {
        let ageless = rule.without_max_age();
        if ageless != rule {
            cells = cells.converted(Kept::States(rule.states()), ageless.layers());
        }
        Self::new(cells, Some(ageless))
    }

    /// Reads a pattern in any format, with any prose around it, to be pasted under `host`.
    pub(crate) fn parse(text: &str, host: Rule, rules: &RuleAccess) -> Result<Self> {
        Self::read(Source::memory("the clipboard", text.as_bytes()), host, rules)
    }

    /// Reads a pattern file, to be pasted under `host`. One with no cells is refused.
    pub(crate) fn read(source: Source, host: Rule, rules: &RuleAccess) -> Result<Self> {
        let clip = Self::open(source, host, rules)?;
        if clip.is_empty() {
            refuse!("the pattern has no cells");
        }
        Ok(clip)
    }

    /// Reads a pattern file that may have no cells, to be pasted under `host`.
    pub(super) fn open(source: Source, host: Rule, rules: &RuleAccess) -> Result<Self> {
        let mut pattern = Pattern::open(source, Some(host))?;
        let rule = pattern.rule(&pattern.finder(rules.finder().knowing(host)))?;
        pattern.fit_states(rule.unwrap_or(host))?;
        let own_rule = rule.unwrap_or(host.without_max_age());
        pattern.check_near()?;
        let tree = pattern.tree(own_rule.layers(), &BigPoint::ORIGIN)?;
        let Some(cells) = TreeCells::around(tree) else { return Ok(Self::empty(own_rule)) };
        Ok(Self { notes: pattern.notes().to_vec().into(), ..Self::new(cells, rule) })
    }

    /// Copies a rectangle of a world, which may reach across its edges.
    pub(crate) fn copy(engine: &mut dyn CellReader, rect: Rect) -> Result<Self> {
        let cells = engine.read_as_tree(rect)?;
        cells.check_size()?;
        Ok(Self::without_ages(cells, engine.world().rule))
    }

    pub(crate) fn cells(&self) -> &Arc<TreeCells> {
        &self.cells
    }

    /// The clip as RLE, or as macrocell if it has very many cells. The text of its rule follows, unless
    /// the name is enough for `rules` to find that rule.
    pub(crate) fn text(&self, rules: &RuleAccess) -> Result<String> {
        let TreeCells { rect, tree } = &*self.cells;
        let rule = self.rule.unwrap_or_default();
        let is_found_by_name =
            || rules.finder().rule(&rule.to_string()).is_ok_and(|found| found.acts_as(&rule));
        let is_rle = tree.count_occupied(SQUARE_LEVEL) <= MAX_RLE_SQUARES;
        let mut export = Export {
            rule: RuleText { rule, grid: None },
            rule_file: rule.file_text().filter(|_| !is_found_by_name()),
            generation: Count::ZERO,
            metadata: &Metadata::default(),
            region: Region::default(),
            origin: BigPoint::ORIGIN,
            tree: Some(tree),
            read: &mut |band| Ok(self.cells.read(band)),
            apgcode: None,
        };
        let mut text = Vec::new();
        if !is_rle {
            export.write(Format::Macrocell, &mut text)?;
            return Ok(String::from_utf8_lossy(&text).into());
        }
        // With two opposite corners in the region, the RLE is as large as the clip.
        let last = Point { x: rect.right() - 1, y: rect.bottom() - 1 };
        let corners = [rect.corner(), last].map(|corner| Rect::new(corner, 1, 1));
        export.region = Region::covering(self.cells.occupied()?.rects().chain(corners), *rect);
        export.write(Format::Rle, &mut text)?;
        // The first line gives only the position, and a clip has none.
        let text = String::from_utf8_lossy(&text);
        let (_position, rest) = text.split_once('\n').unwrap_or_default();
        Ok(rest.into())
    }

    /// What had to be assumed or passed over in reading it, in words for the user.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    pub(super) fn is_empty(&self) -> bool {
        self.cells.tree.is_empty()
    }

    /// The clip turned by a quarter, or mirrored.
    #[must_use]
    pub fn turned(&self, turn: Turn) -> Self {
        Self { notes: self.notes.clone(), ..Self::new(self.cells.turned(turn), self.rule) }
    }

    /// Whether it is a History or Super pattern, of which this rule takes just the live cells.
    fn loses_markings_under(&self, rule: Rule) -> bool {
        self.rule.is_some_and(|own| own.has_markings()) && !rule.has_markings()
    }

    /// Whether [`Clip::under`] would leave out any cells but markings.
    pub(super) fn has_states_missing_from(&self, rule: Rule) -> bool {
        let has_no_more_states = self.rule.is_some_and(|own| own.states() <= rule.states());
        if has_no_more_states || self.loses_markings_under(rule) {
            return false;
        }
        self.under(rule).cells.tree.population() != self.cells.tree.population()
    }

    /// The clip as a world of this rule would have it. States that the rule lacks are left out, and a
    /// History or Super pattern is just its live cells unless the rule has markings too.
    pub(crate) fn under(&self, rule: Rule) -> Self {
        let has_its_layers = self.cells.tree.store.layers() == rule.layers();
        if has_its_layers && self.rule == Some(rule) {
            return self.clone();
        }
        let drops_markings = self.loses_markings_under(rule);
        let kept = if drops_markings { Kept::OddStates } else { Kept::States(rule.states()) };
        let mut cells = self.cells.converted(kept, rule.layers());
        if drops_markings {
            // Markings may reach far past the live cells.
            cells.rect = cells.bounds().unwrap_or(cells.rect);
        }
        Self::new(cells, Some(rule))
    }

    /// Its cells from (0, 0), if its rectangle is small.
    pub(crate) fn small_cells(&self) -> Option<&Arc<Cells>> {
        self.small.as_ref()
    }

    /// Refuses a rule under which no part of a world can be stepped on its own.
    pub(crate) fn check_rule(rule: Rule) -> Result<()> {
        if rule.births_on_zero() {
            refuse!("empty space changes under {rule}, so only the whole world can be stepped");
        }
        Ok(())
    }

    /// Its cells after one generation in empty space, in a rectangle that is wider by the rule's range.
    pub(crate) fn next_cells(&self, rule: Rule) -> Result<TreeCells> {
        Self::check_rule(rule)?;
        let rule = rule.without_max_age();
        let cells = self.under(rule).cells;
        let backend = PlaneBackend { algorithm: AlgorithmChoice::Auto(None), memory: None };
        let mut engine = backend.engine(WorldSpec { space: Space::Plane, rule })?;
        engine.paste_tree(&cells, cells.rect.corner(), PasteMode::Or)?;
        engine.step(1)?;
        engine.read_as_tree(cells.rect.grown(rule.range().into()))
    }

    /// Its next generation, without any empty border.
    pub(crate) fn stepped(&self, rule: Rule) -> Result<Self> {
        let Some(next) = TreeCells::around(self.next_cells(rule)?.tree) else {
            refuse!("the pattern dies out in the next generation")
        };
        Ok(Self::new(next, Some(rule.without_max_age())))
    }

    /// Its rectangle when its middle is at this cell.
    pub(crate) fn rect_at(&self, middle: Point) -> Rect {
        Rect::centred(self.cells.rect.width, self.cells.rect.height).shifted(middle)
    }

    /// Refuses a place at which some of a clip would be lost.
    pub(crate) fn check_place(space: Space, rect: Rect) -> Result<()> {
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
