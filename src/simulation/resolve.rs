//! Weighs a setup's settings against its pattern's file and the defaults.

use super::Simulation;
use super::setup::Setup;
use super::start::{Content, Start};
use crate::analysis::SparsePattern;
use crate::engine::{EngineSelector, WorldSpec};
use crate::grid::{
    BigPoint, BigRect, DefaultGrid, Edges, Fill, Point, Rect, Size, Soup, Topology, capacity,
};
use crate::pattern::tlife::TlifeFile;
use crate::pattern::{Metadata, Pattern, Source};
use crate::rule::{Dialect, Grid, Rule, RuleFinder, RuleText};
use crate::util::error::refuse;
use crate::util::memory;
use crate::util::remedy::Remedy;
use crate::{Count, Error, Result};

/// A world's side when nothing says otherwise.
const DEFAULT_SIDE: u64 = 4096;
/// A soup on the plane takes this many times the memory of its cells: as a tree, and as tiles.
const PLANE_COPIES: u64 = 4;

impl Setup {
    /// Reads the pattern through, and settles every setting. Nothing large is allocated yet.
    pub(crate) fn start(&self) -> Result<Start> {
        let start = match &self.pattern {
            None => self.soup_start()?,
            Some(_) if self.fill.is_some() => {
                refuse!(NoFillOrNoPattern => "a density and a number of cells are for soups")
            }
            Some(origin) => self.file_start(origin.source()?)?,
        };
        start.world.check()?;
        match (start.world.is_plane(), self.engine.kind.method()) {
            (true, _) if self.engine.needs_a_grid() => {
                refuse!(EngineForThePlane => "the gpu and cpu engines, adapters and slabs are for bounded grids")
            }
            (false, Some(method)) => {
                refuse!(EngineForGrids => "the {} engine is for the plane, and this world is a {} grid", method.name(), start.world.size)
            }
            _ if start.generation > start.world.last_generation() => Err(Error::Limit(format!(
                "the pattern's generation is past the limit of {} on a grid",
                u64::MAX
            ))
            .with_remedy(Remedy::Plane)),
            _ => Ok(start),
        }
    }

    /// The same, but a pattern gets the plane if no engine can hold its default grid.
    pub(crate) fn start_on(&self, selector: &EngineSelector) -> Result<Start> {
        let Some(origin) = &self.pattern else { return self.start() };
        let setup = self.clone().source(origin.source()?);
        let on_a_grid = setup.start().and_then(|start| match start.default_grid {
            Some(_) if !start.is_saved() => selector.memory_needed(start.world).map(|_| start),
            _ => Ok(start),
        });
        match on_a_grid {
            Err(error) if matches!(error.cause(), Error::Limit(_)) => {
                let on_the_plane = Self { prefers_plane: true, ..setup }.start().ok();
                let Some(mut start) = on_the_plane.filter(|start| start.world.is_plane()) else {
                    return Err(error);
                };
                start.notes.push(
                    "no torus here can hold the pattern, so it is on the unbounded plane".into(),
                );
                Ok(start)
            }
            other => other,
        }
    }

    /// The pattern's cells as a list, with no grid made for it unless it is a saved world.
    pub(crate) fn sparse_pattern(&self) -> Result<SparsePattern> {
        let Some(origin) = &self.pattern else { refuse!("name a pattern") };
        let source = origin.source()?;
        let edges = (!TlifeFile::is_in(&source)?).then_some(Edges::None);
        let start = Self { edges, ..self.clone() }.file_start(source)?;
        let generation = start.generation.clone();
        let mut world =
            Simulation::selected(start, &self.clone().engine(crate::EngineKind::Cpu).selector())?;
        SparsePattern::of_world(world.cells(), &generation)
    }

    /// Whether the world is the plane, given any grid that its file or its rule asks for.
    fn wants_plane(&self, grid: Option<Grid>) -> bool {
        let (is_soup, has_a_plane_engine) =
            (self.pattern.is_none(), self.engine.kind.method().is_some());
        match self.edges.or(grid.map(|grid| grid.edges)) {
            Some(Edges::None) => is_soup || self.size.is_none() || self.edges.is_some(),
            Some(_) => false,
            None if is_soup => has_a_plane_engine,
            None => {
                self.size.is_none()
                    && (has_a_plane_engine || (self.prefers_plane && !self.engine.needs_a_grid()))
            }
        }
    }

    fn given_rule(&self, finder: &RuleFinder) -> Result<Option<RuleText>> {
        self.rule.as_ref().map(|given| given.resolve(finder)).transpose()
    }

    fn given_grid(&self) -> Option<Grid> {
        self.rule.as_ref()?.grid()
    }

    /// The rule that is stepped, for one in this dialect.
    fn stepped_rule(&self, rule: Rule, dialect: Dialect) -> Result<Rule> {
        if self.all_states && self.max_age.is_none() {
            rule.with_all_states(dialect)
        } else {
            Ok(rule)
        }
    }

    fn file_start(&self, source: Source) -> Result<Start> {
        match TlifeFile::is_in(&source)? {
            true => self.saved_start(TlifeFile::open(source)?),
            false => {
                // A rule that is only in the pattern's own places is of no use to a picture.
                let given = self.given_rule(&self.finder()).ok().flatten();
                self.pattern_start(Pattern::open(source, given.map(|given| given.rule))?)
            }
        }
    }

    fn saved_start(&self, saved: TlifeFile) -> Result<Start> {
        let (header, mut notes) = (&saved.header, Vec::new());
        let finder = self.finder().knowing(header.rule);
        let rule = self
            .given_rule(&finder)?
            .map_or(Ok(header.rule), |given| self.stepped_rule(given.rule, given.dialect))?;
        let own_max_age = header.rule.max_age().filter(|_| rule.states() == 2);
        let rule = rule.with_max_age(self.max_age.or(own_max_age))?;
        let counts_alike =
            (rule.states(), rule.max_age()) == (header.rule.states(), header.rule.max_age());
        if !counts_alike && header.rule.planes() > 1 {
            notes.push("under this rule its ages and dying states are dropped".into());
        }
        let own_grid = Grid::of(header.topology());
        let grid = self.given_grid().unwrap_or(own_grid);
        let topology = match &saved.tree {
            _ if self.wants_plane(Some(grid)) => Topology::PLANE,
            None => self.resolve_grid(rule, Some(grid), saved.bounds, true, &mut notes)?,
            Some(tree) => {
                let bounds =
                    tree.bounds().map(|bounds| bounds.near().ok_or_else(too_far)).transpose()?;
                self.resolve_grid(
                    rule,
                    Some(grid).filter(|&grid| grid != own_grid),
                    bounds,
                    true,
                    &mut notes,
                )?
            }
        };
        let world = WorldSpec::on(topology, rule);
        if world.is_plane() != saved.tree.is_some()
            && (rule.births_on_zero() || header.rule.births_on_zero())
        {
            refuse!(
                "under birth on zero, a saved world cannot move between a grid and the plane; save it as .rle first"
            );
        }
        let default_grid = header
            .default_grid
            .clone()
            .filter(|_| self.size.is_none() && self.edges.is_none() && grid == own_grid);
        let (generation, planes) =
            (header.generation.clone(), if counts_alike { rule.planes() } else { 1 });
        let (seed, metadata) = (header.seed, header.metadata.clone());
        let content = Content::Saved { saved: saved.into(), planes };
        Ok(Start { world, generation, default_grid, seed, metadata, content, notes })
    }

    fn soup_start(&self) -> Result<Start> {
        let RuleText { rule, dialect, grid } = self.given_rule(&self.finder())?.unwrap_or_default();
        let rule = self.stepped_rule(rule, dialect)?;
        let mut notes = Vec::new();
        let topology = self.resolve_grid(rule, grid, None, false, &mut notes)?;
        let size = topology.size;
        let fill = self.fill.unwrap_or_default();
        Soup::check(size, fill)?;
        // A seed of 32 bits is short to type, and exact in every program that reads JSON.
        let seed = self.seed.unwrap_or_else(|| fastrand::u32(..).into());
        let rule = rule.with_max_age(self.max_age)?;
        let world = if self.wants_plane(grid) {
            WorldSpec::plane(rule)
        } else {
            WorldSpec::on(topology, rule)
        };
        if world.is_plane() {
            capacity::check(
                size,
                |size| PLANE_COPIES * rule.planes() as u64 * size.area() / 8,
                memory::available(),
                "memory",
            )?;
        }
        let (metadata, content) =
            (soup_metadata(size, fill, seed), Content::Soup { size, fill, seed });
        Ok(Start {
            world,
            generation: Count::ZERO,
            default_grid: None,
            seed: Some(seed),
            metadata,
            content,
            notes,
        })
    }

    fn pattern_start(&self, mut pattern: Pattern) -> Result<Start> {
        let mut notes = pattern.notes().to_vec();
        let (rule, dialect) = self.resolve_rule(&pattern)?;
        if self.prefers_plane && !rule.can_be_on_the_plane() {
            return Self { prefers_plane: false, ..self.clone() }.pattern_start(pattern);
        }
        match dialect {
            Dialect::Plain => pattern.fit_states(rule)?,
            Dialect::History | Dialect::Super => {
                notes.push(format!("running it as {rule}, with its odd states alive"))
            }
        }
        let grid = match self.given_grid() {
            None if self.edges.is_some() && (self.size.is_some() || self.wants_plane(None)) => None,
            None => pattern.grid()?,
            given => given,
        };
        let (rule, bounds) = (rule.with_max_age(self.max_age)?, pattern.bounds(dialect));
        let centred = |size| BigPoint::from(centring(pattern.frame(), bounds, size));
        let (world, offset, default_grid) = if self.wants_plane(grid) {
            notes.extend(
                self.size.map(|_| "the plane has no size, so the one given is ignored".into()),
            );
            (
                WorldSpec::plane(rule),
                pattern.origin().cloned().unwrap_or_else(|| centred(Size::PLANE)),
                None,
            )
        } else if grid.is_none() && self.size.is_none() && self.edges.is_none() {
            pattern.check_near()?;
            let topology @ Topology { size, .. } =
                self.resolve_grid(rule, None, bounds, false, &mut notes)?;
            let own = pattern.origin().cloned().unwrap_or_else(|| centred(size));
            let offset = clear_of_the_seam(&own, bounds, size);
            let default_grid = DefaultGrid { origin: own.minus(&offset), reached_edge: false };
            (WorldSpec::on(topology, rule), offset, Some(default_grid))
        } else {
            pattern.check_near()?;
            let origin =
                pattern.origin().map(|origin| origin.near().ok_or_else(too_far)).transpose()?;
            let place = bounds.map(|bounds| bounds.shifted(origin.unwrap_or_default()));
            let topology = self.resolve_grid(rule, grid, place, origin.is_some(), &mut notes)?;
            (
                WorldSpec::on(topology, rule),
                origin.map_or_else(|| centred(topology.size), BigPoint::from),
                None,
            )
        };
        let (generation, metadata) = (pattern.generation().clone(), pattern.metadata().clone());
        let content = Content::Pattern { pattern: pattern.into(), offset, dialect };
        Ok(Start { world, generation, default_grid, seed: None, metadata, content, notes })
    }

    /// A setting replaces the file's rule, even one that is not supported, but not its dialect.
    fn resolve_rule(&self, pattern: &Pattern) -> Result<(Rule, Dialect)> {
        let finder = pattern.finder(self.finder());
        let (rule, dialect) = match (self.given_rule(&finder)?, pattern.rule(&finder)) {
            (None, own) => own?.unwrap_or_default(),
            (Some(given), Ok(Some((_, own))))
                if own != Dialect::Plain && given.rule.state_rule().is_none() =>
            {
                (given.rule, own)
            }
            (Some(given), _) => (given.rule, given.dialect),
        };
        let stepped = self.stepped_rule(rule, dialect)?;
        Ok((stepped, if stepped == rule { dialect } else { Dialect::Plain }))
    }

    /// A grid that has room for cells with these bounds, which may be their own place on it.
    fn resolve_grid(
        &self,
        rule: Rule,
        grid: Option<Grid>,
        bounds: Option<Rect>,
        is_placed: bool,
        notes: &mut Vec<String>,
    ) -> Result<Topology> {
        let edges = self.edges.or(grid.map(|grid| grid.edges)).unwrap_or_default();
        let twist =
            grid.filter(|grid| grid.edges == edges).map(|grid| grid.twist).unwrap_or_default();
        let own_place = bounds.filter(|_| is_placed);
        let needed = match own_place.filter(|_| !edges.repeats()) {
            Some(place) => place.centred_hull(),
            None => bounds.map_or([0; 2], |bounds| [bounds.width as u64, bounds.height as u64]),
        };
        let needed = if edges == Edges::Sphere { [needed[0].max(needed[1]); 2] } else { needed };
        // Golly raises a range rule's short or unbounded side to twice the range.
        let raised = |side: Option<u64>| Some(side.unwrap_or(0).max(2 * u64::from(rule.range())));
        let grid = grid.map(|grid| {
            if rule.range_rule().is_some() {
                Grid { sides: grid.sides.map(raised), ..grid }
            } else {
                grid
            }
        });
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
        Ok(Topology { size, edges, twist })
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

fn too_far() -> Error {
    Error::Limit("the pattern lies past the limit of 2^60 from the centre of a grid".into())
        .with_remedy(Remedy::Plane)
}

/// A pattern's own offset, if that leaves at least half the room to the seam that it can have, and
/// otherwise the one that centres it.
fn clear_of_the_seam(own: &BigPoint, bounds: Option<Rect>, size: Size) -> BigPoint {
    let (Some(bounds), grid) = (bounds, size.rect()) else { return BigPoint::ORIGIN };
    let allowed =
        Rect::centred(grid.width.midpoint(bounds.width), grid.height.midpoint(bounds.height));
    match BigRect::from(allowed).contains(&BigRect::from(bounds).shifted(own)) {
        true => own.clone(),
        false => centring(bounds, None, size).into(),
    }
}

/// What moves a pattern to the middle. Its frame is centred, as Golly does it, unless the frame is
/// too large for the grid: a header may be wrong.
fn centring(frame: Rect, bounds: Option<Rect>, size: Size) -> Point {
    let fits = frame.width <= size.rect().width && frame.height <= size.rect().height;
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
