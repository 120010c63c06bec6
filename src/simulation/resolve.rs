//! Weighs a setup's settings against its pattern's file and the defaults.

use super::Simulation;
use super::choose_space::Extent;
use super::own_file::OwnFile;
use super::setup::Setup;
use super::start::{Content, Start};
use super::{default_torus, file_background};
use crate::analysis::SparsePattern;
use crate::engine::{EngineSelector, WorldSpec};
use crate::grid::{BigPoint, BigRect, Edges, Fill, Kept, Point, Rect, Size, Soup, Space, capacity};
use crate::pattern::tlife::TlifeFile;
use crate::pattern::{Metadata, Pattern, Source};
use crate::rule::{Grid, Rule, RuleFinder, RuleText};
use crate::util::error::refuse;
use crate::util::remedy::Remedy;
use crate::util::{format, memory};
use crate::{Count, Error, Result};

/// A soup in an unbounded world takes this many times the memory of its cells: as a tree, and again
/// where it is stepped.
const SOUP_COPIES: u64 = 4;

impl Setup {
    /// Reads the pattern through, and settles every setting. Nothing large is allocated yet.
    pub(crate) fn start(&self) -> Result<Start> {
        let mut start = match &self.pattern {
            None => self.soup_start()?,
            Some(_) if self.fill.is_some() => {
                refuse!(NoFillOrNoPattern => "a density and a number of cells are for soups")
            }
            Some(origin) => self.file_start(origin.source()?)?,
        };
        // Saving over an autosave would lose its history.
        let is_an_autosave = matches!(&start.content, Content::Saved { saved, .. } if saved.header.autosave.is_some());
        start.file = self.pattern_name().filter(|_| !is_an_autosave).and_then(OwnFile::named);
        if start.world.rule.hides_a_built_in_rule() {
            let name = format::quoted(&start.world.rule.to_string());
            start.notes.push(format!(
                "the rule {name} is a table, and not the built-in rule of that name"
            ));
        }
        start.world.check()?;
        self.engine.check(start.world.space)?;
        if start.generation > start.world.last_generation() {
            let cause =
                format!("the pattern's generation is past the limit of {} on a grid", u64::MAX);
            return Err(Error::Limit(cause).with_remedy(Remedy::Plane));
        }
        Ok(start)
    }

    /// The pattern's cells as a list, with no grid made for it unless it is a saved world.
    pub(crate) fn sparse_pattern(&self) -> Result<SparsePattern> {
        let Some(origin) = &self.pattern else { refuse!("name a pattern") };
        let source = origin.source()?;
        let edges = (!TlifeFile::is_in(&source)?).then_some(Edges::None);
        let start = Self { edges, ..self.clone() }.file_start(source)?;
        let generation = start.generation.clone();
        let own_grid = match &start.content {
            Content::Pattern { pattern, .. } => pattern.grid().ok().flatten(),
            _ => None,
        };
        let mut world = Simulation::selected(start, &EngineSelector::cpu())?;
        let pattern = SparsePattern::of_world(world.cells(), &generation)?;
        Ok(match own_grid {
            Some(grid) => pattern.joined_where_it_wraps(grid),
            None => pattern,
        })
    }

    fn given_rule(&self, finder: &RuleFinder) -> Result<Option<RuleText>> {
        self.rule.as_ref().map(|given| given.resolve(finder)).transpose()
    }

    fn given_grid(&self) -> Option<Grid> {
        self.rule.as_ref()?.grid()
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

    fn saved_start(&self, mut saved: TlifeFile) -> Result<Start> {
        let wants_a_grid = match self.edges {
            Some(edges) => edges != Edges::None,
            None => self.size.is_some(),
        };
        default_torus::migrate(&mut saved, wants_a_grid)?;
        let header = &saved.header;
        let mut notes = Vec::new();
        let given = self.given_rule(&self.finder().knowing(header.rule))?;
        let rule = given.map_or(header.rule, |given| given.rule);
        let own_max_age = header.rule.max_age().filter(|_| rule.states() == 2);
        let rule = rule.with_max_age(self.max_age.or(own_max_age))?;
        let kept = kept_under(rule, &saved)?;
        if header.rule.max_age().is_some_and(|own| rule.max_age() != Some(own)) {
            notes.push("the maximum age has changed, so the cells' ages are dropped".into());
        }
        let extent = saved.bounds().map_or(Extent::Empty, Extent::Placed);
        let suffix = self.given_grid().or(Grid::of(header.space));
        let world =
            WorldSpec { space: self.choose_space(rule, suffix, &extent, &mut notes)?, rule };
        let own_world = WorldSpec { space: header.space, rule: header.rule };
        file_background::check_change(own_world, world, &header.generation)?;
        Ok(Start {
            world,
            generation: header.generation.clone(),
            seed: header.seed,
            metadata: header.metadata.clone(),
            file: None,
            content: Content::Saved { saved: saved.into(), kept },
            notes,
        })
    }

    fn soup_start(&self) -> Result<Start> {
        let RuleText { rule, grid } = self.given_rule(&self.finder())?.unwrap_or_default();
        let rule = rule.with_max_age(self.max_age)?;
        let mut notes = Vec::new();
        let space = self.choose_space(rule, grid, &Extent::Empty, &mut notes)?;
        let size = self.soup_size(rule, grid)?;
        let fill = self.fill.unwrap_or_default();
        Soup::check(size, fill)?;
        if space.is_unbounded() {
            let needs = |size: Size| SOUP_COPIES * rule.layers() as u64 * (size.area() / 8);
            capacity::check(size, needs, memory::available(), "memory")?;
        }
        // A seed of 32 bits is short to type, and exact in every program that reads JSON.
        let seed = self.seed.unwrap_or_else(|| fastrand::u32(..).into());
        Ok(Start {
            world: WorldSpec { space, rule },
            generation: Count::ZERO,
            seed: Some(seed),
            metadata: soup_metadata(size, fill, seed),
            file: None,
            content: Content::Soup { size, fill, seed },
            notes,
        })
    }

    fn pattern_start(&self, mut pattern: Pattern) -> Result<Start> {
        let mut notes = pattern.notes().to_vec();
        let rule = self.choose_rule(&mut pattern)?.with_max_age(self.max_age)?;
        // A suffix that the settings replace altogether is not read, so it need not be valid.
        let is_replaced =
            self.edges == Some(Edges::None) || (self.edges.is_some() && self.size.is_some());
        let suffix = match self.given_grid() {
            None if !is_replaced => pattern.grid()?,
            given => given,
        };
        let extent = match (pattern.bounds(), pattern.origin()) {
            _ if pattern.is_far() => Extent::TooLarge,
            (None, _) => Extent::Empty,
            (Some(bounds), None) => Extent::Centred(bounds),
            (Some(bounds), Some(origin)) => Extent::Placed(BigRect::from(bounds).shifted(origin)),
        };
        let space = self.choose_space(rule, suffix, &extent, &mut notes)?;
        if space == Space::Plane && self.size.is_some() {
            notes.push("the plane has no size, so the one given is ignored".into());
        }
        let centred = || BigPoint::from(centring(pattern.frame(), pattern.bounds(), space));
        let offset = pattern.origin().cloned().unwrap_or_else(centred);
        Ok(Start {
            world: WorldSpec { space, rule },
            generation: pattern.generation().clone(),
            seed: None,
            metadata: pattern.metadata().clone(),
            file: None,
            content: Content::Pattern { pattern: pattern.into(), offset },
            notes,
        })
    }

    /// The rule that a pattern runs under, to which its states are fitted. A setting replaces the
    /// file's rule, even one that is not supported.
    fn choose_rule(&self, pattern: &mut Pattern) -> Result<Rule> {
        let finder = pattern.finder(self.finder());
        let own = pattern.rule(&finder);
        let Some(RuleText { rule, .. }) = self.given_rule(&finder)? else {
            let rule = own?.unwrap_or_default();
            return pattern.fit_states(rule).map(|()| rule);
        };
        match own {
            Ok(Some(own)) if rule.keeps_of(own) == Kept::OddStates => pattern.drop_markings(),
            _ => pattern.fit_states(rule)?,
        }
        Ok(rule)
    }
}

/// What a rule keeps of a saved world's cells. It is refused if it lacks one of their states.
fn kept_under(rule: Rule, saved: &TlifeFile) -> Result<Kept> {
    let own = saved.header.rule;
    match rule.keeps_of(own) {
        Kept::Layers(_) if rule.states() < own.states() => {
            rule.check_has_state(saved.highest_state()?)?;
            Ok(Kept::Layers(rule.without_max_age().layers()))
        }
        kept => Ok(kept),
    }
}

/// What moves a pattern to the middle. Its frame is centred, as Golly does it, unless the frame is
/// too large for the space: a header may be wrong.
fn centring(frame: Rect, bounds: Option<Rect>, space: Space) -> Point {
    let fits = frame.width <= space.rect().width && frame.height <= space.rect().height;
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
