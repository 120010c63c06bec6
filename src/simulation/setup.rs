//! The settings of a new world, and how a setting, a pattern's file and a default are weighed.

use std::num::NonZeroU8;
use std::path::{Path, PathBuf};

use super::start::{Content, Start};
use super::{Backend, EngineKind, Simulation};
use crate::analysis::SparsePattern;
use crate::engine::WorldSpec;
use crate::grid::{Edges, Fill, Point, Rect, Size, Soup};
use crate::pattern::tlife::Saved;
use crate::pattern::{Pattern, Source, library};
use crate::rule::{Dialect, Grid, Rule, RuleText};
use crate::util::error::refuse;
use crate::{Error, Result};

/// A world's side when nothing says otherwise.
const DEFAULT_SIDE: u64 = 4096;

/// The settings of a new world. A setting beats what a pattern's file says, and that beats the
/// default: a 4096x4096 torus of Conway's Life, 30% full.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Setup {
    pub(crate) pattern: Option<Origin>,
    pub(crate) size: Option<Size>,
    pub(crate) edges: Option<Edges>,
    pub(crate) rule: Option<RuleText>,
    pub(crate) max_age: Option<NonZeroU8>,
    pub(crate) fill: Option<Fill>,
    pub(crate) seed: Option<u64>,
    pub(crate) engine: EngineKind,
    pub(crate) adapters: Vec<String>,
    pub(crate) slabs: Option<u32>,
    /// Stands in for the default size.
    pub(crate) usual_size: Option<Size>,
}

#[derive(Clone, Debug)]
pub enum Origin {
    Name(PathBuf),
    Source(Source),
}

impl Origin {
    fn source(&self) -> Result<Source> {
        match self {
            Self::Name(name) => Source::named(name),
            Self::Source(source) => Ok(source.clone()),
        }
    }
}

impl Setup {
    /// All the defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Starts from a file, a built-in pattern, an apgcode or `-` (standard input), not a soup.
    pub fn pattern(self, name: impl Into<PathBuf>) -> Self {
        Self { pattern: Some(Origin::Name(name.into())), ..self }
    }

    /// Starts from the contents of a pattern file, in any format.
    pub fn pattern_text(self, text: impl AsRef<[u8]>) -> Self {
        self.source(Source::memory("the pattern", text.as_ref()))
    }

    pub(crate) fn source(self, source: Source) -> Self {
        Self { pattern: Some(Origin::Source(source)), ..self }
    }

    pub(crate) fn pattern_name(&self) -> Option<&Path> {
        if let Some(Origin::Name(name)) = &self.pattern { Some(name) } else { None }
    }

    /// Starts from a built-in pattern, even if a file has its name.
    pub(crate) fn built_in(self, name: &str) -> Self {
        self.pattern_text(library::find(name).map(library::Entry::text).unwrap_or_default())
    }

    /// The grid's size. For a pattern, the default grows to twice its extent.
    pub fn size(self, size: Size) -> Self {
        Self { size: Some(size), ..self }
    }

    /// What lies past the grid.
    pub fn edges(self, edges: Edges) -> Self {
        Self { edges: Some(edges), ..self }
    }

    /// The rule.
    pub fn rule(self, rule: Rule) -> Self {
        let max_age = self.max_age.or(rule.max_age());
        Self { rule: Some(RuleText { rule, ..RuleText::default() }), max_age, ..self }
    }

    /// The most generations that a cell may live, under a two-state rule; 0 for no limit.
    pub fn max_age(self, generations: u8) -> Self {
        Self { max_age: NonZeroU8::new(generations), ..self }
    }

    /// How full a soup is.
    pub fn fill(self, fill: Fill) -> Self {
        Self { fill: Some(fill), ..self }
    }

    /// A soup's seed, which gives the same cells on every engine and machine. The default is random.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed: Some(seed), ..self }
    }

    /// Which engine steps the world.
    pub fn engine(self, engine: EngineKind) -> Self {
        Self { engine, ..self }
    }

    /// Runs the shader on the first adapter with this in its name. Each further call adds an
    /// adapter to spread the world over, and `all` adds every GPU.
    pub fn adapter(mut self, name: impl Into<String>) -> Self {
        self.adapters.push(name.into());
        self
    }

    /// Cuts the world into at least so many bands of rows. No result depends on it, and a world
    /// that is too large for one allocation is cut anyway.
    pub fn slabs(self, count: u32) -> Self {
        Self { slabs: Some(count.max(1)), ..self }
    }

    /// Makes the world.
    pub fn build(&self) -> Result<Simulation> {
        let start = self.start()?;
        let backend = self.backend_for(start.world)?;
        self.build_on(start, backend)
    }

    pub(crate) fn build_on(&self, mut start: Start, backend: Backend) -> Result<Simulation> {
        if self.engine == EngineKind::Auto
            && backend.gpu().is_none()
            && !Backend::is_small(start.world)
        {
            start.notes.push("no hardware GPU was found, so the cpu engine is used".into());
        }
        Simulation::new(start, backend)
    }

    pub(crate) fn backend(&self) -> Result<Backend> {
        self.backend_at(0)
    }

    /// The backend for one world. No GPU is opened for a world that would not use it.
    pub(crate) fn backend_for(&self, world: WorldSpec) -> Result<Backend> {
        if self.engine == EngineKind::Auto && self.adapters.is_empty() && Backend::is_small(world) {
            return Ok(Backend::default().with_slabs(self.slabs));
        }
        self.backend()
    }

    /// The backend of one of several processes on a machine.
    pub(crate) fn backend_at(&self, local_rank: usize) -> Result<Backend> {
        Ok(Backend::open(self.engine, &self.adapters, local_rank)?.with_slabs(self.slabs))
    }

    /// Reads the pattern through, and settles every setting. Nothing large is allocated yet.
    pub(crate) fn start(&self) -> Result<Start> {
        match &self.pattern {
            None => self.soup_start(),
            Some(_) if self.fill.is_some() => {
                refuse!(
                    "--density and --cells are for soups; leave them out, or leave out the pattern"
                )
            }
            Some(origin) => self.file_start(origin.source()?),
        }
    }

    /// The pattern on the open plane, with no grid made for it unless it is a saved world.
    pub(crate) fn sparse(&self) -> Result<SparsePattern> {
        let Some(origin) = &self.pattern else { refuse!("name a pattern") };
        let source = origin.source()?;
        if Saved::is_in(&source)? {
            let mut world =
                Simulation::new(self.saved_start(Saved::open(source)?)?, Backend::default())?;
            return SparsePattern::of_world(&mut *world.engine, world.generation);
        }
        let pattern = Pattern::open(source)?;
        let (rule, dialect) = self.settle_rule(&pattern)?;
        if dialect == Dialect::Plain {
            pattern.check_states(rule)?;
        }
        SparsePattern::of_pattern(&pattern, rule.with_max_age(self.max_age)?, dialect)
    }

    fn file_start(&self, source: Source) -> Result<Start> {
        match Saved::is_in(&source)? {
            true => self.saved_start(Saved::open(source)?),
            false => self.pattern_start(Pattern::open(source)?),
        }
    }

    fn saved_start(&self, saved: Saved) -> Result<Start> {
        let (header, mut notes) = (&saved.header, Vec::new());
        let rule = self.rule.map_or(header.rule, |text| text.rule);
        let own_max_age = header.rule.max_age().filter(|_| rule.states() == 2);
        let rule = rule.with_max_age(self.max_age.or(own_max_age))?;
        let counts_alike =
            (rule.states(), rule.max_age()) == (header.rule.states(), header.rule.max_age());
        if !counts_alike && header.rule.planes() > 1 {
            notes.push("under this rule its ages and dying states are dropped".into());
        }
        let grid =
            self.rule.and_then(|text| text.grid).or(Some(Grid::new(header.size, header.edges)));
        let (size, edges) = self.settle_grid(grid, saved.bounds, true, &mut notes)?;
        let (generation, planes) =
            (header.generation, if counts_alike { rule.planes() } else { 1 });
        let content = Content::Saved { saved: saved.into(), planes };
        Ok(Start { world: WorldSpec { size, edges, rule }, generation, content, notes })
    }

    fn soup_start(&self) -> Result<Start> {
        let RuleText { rule, grid, .. } = self.rule.unwrap_or_default();
        let mut notes = Vec::new();
        let size = self.settle_size(grid, [0; 2], &mut notes)?;
        let fill = self.fill.unwrap_or_default();
        Soup::check(size, fill)?;
        // A seed of 32 bits is short to type, and exact in every program that reads JSON.
        let seed = self.seed.unwrap_or_else(|| fastrand::u32(..).into());
        let world = WorldSpec {
            size,
            edges: self.settle_edges(grid),
            rule: rule.with_max_age(self.max_age)?,
        };
        Ok(Start { world, generation: 0, content: Content::Soup { fill, seed }, notes })
    }

    fn pattern_start(&self, pattern: Pattern) -> Result<Start> {
        let mut notes = pattern.notes().to_vec();
        let (rule, dialect) = self.settle_rule(&pattern)?;
        match dialect {
            Dialect::Plain => pattern.check_states(rule)?,
            Dialect::Annotated => {
                notes.push(format!("running it as {rule}, with its odd states alive"))
            }
        }
        let grid = match self.rule.and_then(|text| text.grid) {
            None if self.size.is_some() && self.edges.is_some() => None,
            None => pattern.grid()?,
            given => given,
        };
        let (bounds, origin) = (pattern.bounds(dialect), pattern.origin());
        let place = bounds.map(|bounds| bounds.shifted(origin.unwrap_or_default()));
        let (size, edges) = self.settle_grid(grid, place, origin.is_some(), &mut notes)?;
        let offset = pattern.origin().unwrap_or_else(|| centring(pattern.frame(), bounds, size));
        let world = WorldSpec { size, edges, rule: rule.with_max_age(self.max_age)? };
        let generation = pattern.generation();
        Ok(Start {
            world,
            generation,
            content: Content::Pattern { pattern: pattern.into(), offset, dialect },
            notes,
        })
    }

    /// A setting replaces the file's rule, even one that is not supported, but not its dialect.
    fn settle_rule(&self, pattern: &Pattern) -> Result<(Rule, Dialect)> {
        match (self.rule, pattern.rule()) {
            (None, own) => Ok(own?.unwrap_or_default()),
            (Some(given), Ok(Some((_, Dialect::Annotated)))) => {
                Ok((given.rule, Dialect::Annotated))
            }
            (Some(given), _) => Ok((given.rule, given.dialect)),
        }
    }

    /// A grid that has room for cells with these bounds, which may be their own place on it.
    fn settle_grid(
        &self,
        grid: Option<Grid>,
        bounds: Option<Rect>,
        is_placed: bool,
        notes: &mut Vec<String>,
    ) -> Result<(Size, Edges)> {
        let (edges, own_place) = (self.settle_edges(grid), bounds.filter(|_| is_placed));
        let needed = match own_place {
            Some(place) if edges == Edges::Dead => place.centred_hull(),
            _ => bounds.map_or([0; 2], |bounds| [bounds.width as u64, bounds.height as u64]),
        };
        let size = self.settle_size(grid, needed, notes)?;
        let [width, height] = needed;
        if width > size.width().into() || height > size.height().into() {
            refuse!(
                "the pattern needs a {width}x{height} world, and this one is {size}; use a larger --size"
            );
        }
        if own_place.is_some_and(|place| size.rect().intersection(place) != Some(place)) {
            notes.push(
                "the pattern's own position is off the grid, so it wraps around the torus".into(),
            );
        }
        Ok((size, edges))
    }

    fn settle_edges(&self, grid: Option<Grid>) -> Edges {
        self.edges.or(grid.map(|grid| grid.edges)).unwrap_or_default()
    }

    fn settle_size(
        &self,
        grid: Option<Grid>,
        needed: [u64; 2],
        notes: &mut Vec<String>,
    ) -> Result<Size> {
        if let Some(size) = self.size {
            return Ok(size);
        }
        let given = grid.map_or([None; 2], |grid| grid.sides);
        let usual = self
            .usual_size
            .map_or([DEFAULT_SIDE; 2], |size| [size.width(), size.height()].map(u64::from));
        let [width, height] =
            [0, 1].map(|side| given[side].unwrap_or(usual[side].max(2 * needed[side])));
        if grid.is_some() && given.contains(&None) {
            notes
                .push(format!("the grid has an unbounded side, and the world is {width}x{height}"));
        }
        Size::checked(width, height).map_err(|error| match needed {
            [0, 0] => error,
            [width, height] => {
                Error::Limit(format!("the pattern is {width}x{height}, and {error}"))
            }
        })
    }
}

/// What moves a pattern to the middle. Its frame is centred, as Golly does it, unless the frame is
/// too large for the grid: a header may be wrong.
fn centring(frame: Rect, bounds: Option<Rect>, size: Size) -> Point {
    let fits = frame.width <= size.width().into() && frame.height <= size.height().into();
    let rect = bounds.filter(|_| !fits).unwrap_or(frame);
    let centred = Rect::centred(rect.width, rect.height);
    Point { x: centred.left - rect.left, y: centred.top - rect.top }
}
