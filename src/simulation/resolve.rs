//! Weighs a setup's settings against its pattern's file and the defaults.

use std::sync::Arc;

use super::Simulation;
use super::setup::Setup;
use super::start::{Content, Start};
use crate::analysis::SparsePattern;
use crate::engine::{SlabBackend, WorldSpec};
use crate::grid::{Edges, Fill, Point, Rect, Size, Soup};
use crate::pattern::tlife::TlifeFile;
use crate::pattern::{Metadata, Pattern, Source};
use crate::rule::{Dialect, Grid, Rule, RuleText};
use crate::util::error::refuse;
use crate::{Error, Result};

/// A world's side when nothing says otherwise.
const DEFAULT_SIDE: u64 = 4096;

impl Setup {
    /// Reads the pattern through, and settles every setting. Nothing large is allocated yet.
    pub(crate) fn start(&self) -> Result<Start> {
        match &self.pattern {
            None => self.soup_start(),
            Some(_) if self.fill.is_some() => {
                refuse!(
                    NoFillOrNoPattern => "a density and a number of cells are for soups"
                )
            }
            Some(origin) => self.file_start(origin.source()?),
        }
    }

    /// The pattern on the open plane, with no grid made for it unless it is a saved world.
    pub(crate) fn sparse_pattern(&self) -> Result<SparsePattern> {
        let Some(origin) = &self.pattern else { refuse!("name a pattern") };
        let source = origin.source()?;
        if TlifeFile::is_in(&source)? {
            let mut world = Simulation::new(
                self.saved_start(TlifeFile::open(source)?)?,
                Arc::new(SlabBackend::cpu()),
            )?;
            let generation = world.generation();
            return SparsePattern::of_world(world.cells(), generation);
        }
        let pattern = Pattern::open(source)?;
        let (rule, dialect) = self.resolve_rule(&pattern)?;
        if dialect == Dialect::Plain {
            pattern.check_states(rule)?;
        }
        SparsePattern::of_pattern(&pattern, rule.with_max_age(self.max_age)?, dialect)
    }

    fn file_start(&self, source: Source) -> Result<Start> {
        match TlifeFile::is_in(&source)? {
            true => self.saved_start(TlifeFile::open(source)?),
            false => self.pattern_start(Pattern::open(source)?),
        }
    }

    fn saved_start(&self, saved: TlifeFile) -> Result<Start> {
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
        let (size, edges) = self.resolve_grid(grid, saved.bounds, true, &mut notes)?;
        let (generation, planes) =
            (header.generation, if counts_alike { rule.planes() } else { 1 });
        let (seed, metadata) = (header.seed, header.metadata.clone());
        let content = Content::Saved { saved: saved.into(), planes };
        Ok(Start {
            world: WorldSpec { size, edges, rule },
            generation,
            seed,
            metadata,
            content,
            notes,
        })
    }

    fn soup_start(&self) -> Result<Start> {
        let RuleText { rule, grid, .. } = self.rule.unwrap_or_default();
        let mut notes = Vec::new();
        let size = self.resolve_size(grid, [0; 2], &mut notes)?;
        let fill = self.fill.unwrap_or_default();
        Soup::check(size, fill)?;
        // A seed of 32 bits is short to type, and exact in every program that reads JSON.
        let seed = self.seed.unwrap_or_else(|| fastrand::u32(..).into());
        let world = WorldSpec {
            size,
            edges: self.resolve_edges(grid),
            rule: rule.with_max_age(self.max_age)?,
        };
        let (metadata, content) = (soup_metadata(size, fill, seed), Content::Soup { fill, seed });
        Ok(Start { world, generation: 0, seed: Some(seed), metadata, content, notes })
    }

    fn pattern_start(&self, pattern: Pattern) -> Result<Start> {
        let mut notes = pattern.notes().to_vec();
        let (rule, dialect) = self.resolve_rule(&pattern)?;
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
        let (size, edges) = self.resolve_grid(grid, place, origin.is_some(), &mut notes)?;
        let offset = pattern.origin().unwrap_or_else(|| centring(pattern.frame(), bounds, size));
        let world = WorldSpec { size, edges, rule: rule.with_max_age(self.max_age)? };
        let generation = pattern.generation();
        Ok(Start {
            world,
            generation,
            seed: None,
            metadata: pattern.metadata().clone(),
            content: Content::Pattern { pattern: pattern.into(), offset, dialect },
            notes,
        })
    }

    /// A setting replaces the file's rule, even one that is not supported, but not its dialect.
    fn resolve_rule(&self, pattern: &Pattern) -> Result<(Rule, Dialect)> {
        match (self.rule, pattern.rule()) {
            (None, own) => Ok(own?.unwrap_or_default()),
            (Some(given), Ok(Some((_, Dialect::Annotated)))) => {
                Ok((given.rule, Dialect::Annotated))
            }
            (Some(given), _) => Ok((given.rule, given.dialect)),
        }
    }

    /// A grid that has room for cells with these bounds, which may be their own place on it.
    fn resolve_grid(
        &self,
        grid: Option<Grid>,
        bounds: Option<Rect>,
        is_placed: bool,
        notes: &mut Vec<String>,
    ) -> Result<(Size, Edges)> {
        let (edges, own_place) = (self.resolve_edges(grid), bounds.filter(|_| is_placed));
        let needed = match (edges, own_place) {
            (Edges::Dead, Some(place)) => place.centred_hull(),
            (Edges::Dead, None) | (Edges::Torus, _) => {
                bounds.map_or([0; 2], |bounds| [bounds.width as u64, bounds.height as u64])
            }
        };
        let size = self.resolve_size(grid, needed, notes)?;
        let [width, height] = needed;
        if width > size.width().into() || height > size.height().into() {
            refuse!(
                LargerWorld => "the pattern needs a {width}x{height} world, and this one is {size}"
            );
        }
        if own_place.is_some_and(|place| size.rect().intersection(place) != Some(place)) {
            notes.push(
                "the pattern's own position is off the grid, so it wraps around the torus".into(),
            );
        }
        Ok((size, edges))
    }

    fn resolve_edges(&self, grid: Option<Grid>) -> Edges {
        self.edges.or(grid.map(|grid| grid.edges)).unwrap_or_default()
    }

    fn resolve_size(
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
            .default_size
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

/// Says how to make a soup again. It is a command, and is stored in saved files as it is.
fn soup_metadata(size: Size, fill: Fill, seed: u64) -> Metadata {
    let fill = match fill {
        Fill::Density(density) => format!("--density {density}"),
        Fill::Cells(count) => format!("--cells {count}"),
    };
    let mut metadata = Metadata::default();
    metadata.comments.push(format!("From the teralife soup --size {size} {fill} --seed {seed}"));
    metadata
}
