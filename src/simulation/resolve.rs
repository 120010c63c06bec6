//! Turns a [`Setup`] into a [`Start`]. A setting beats what the pattern's file says, and the file
//! beats the defaults.
//!
//! A world begins as a soup, a pattern file or a saved `.tlife` world. Each of the three has a
//! function here that decides the same things in the same order: the rule, then the space, then
//! where the cells go. `choose_space.rs` has the choice of the space, which they share.

use super::choose_space::Extent;
use super::own_file::OwnFile;
use super::setup::Setup;
use super::start::{Content, Start};
use super::{default_torus, file_background};
use crate::engine::WorldSpec;
use crate::grid::{BigPoint, BigRect, Edges, Fill, Kept, Point, Rect, Size, Soup, Space, capacity};
use crate::pattern::tlife::{TlifeFile, WorldHeader};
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
    /// Reads the pattern through, and decides every setting. Nothing large is allocated yet.
    pub(crate) fn start(&self) -> Result<Start> {
        if self.pattern.is_some() && self.fill.is_some() {
            refuse!(NoFillOrNoPattern => "a density and a number of cells are for soups");
        }
        let mut start = match &self.pattern {
            Some(origin) => self.file_start(origin.source()?)?,
            None => self.soup_start()?,
        };
        // An autosave is not the world's own file: saving over it would lose its timeline.
        if !start.is_an_autosave() {
            start.file = self.pattern_name().and_then(OwnFile::named);
        }
        if start.header.rule.hides_a_built_in_rule() {
            let name = format::quoted(&start.header.rule.to_string());
            start.notes.push(format!(
                "the rule {name} is a table, and not the built-in rule of that name"
            ));
        }
        self.check_can_run(&start)?;
        Ok(start)
    }

    /// Refuses a start whose rule, engine or generation does not suit its space.
    fn check_can_run(&self, start: &Start) -> Result<()> {
        let world = start.world();
        world.check()?;
        self.engine.check(world.space)?;
        if start.header.generation > world.last_generation() {
            let cause =
                format!("the pattern's generation is past the limit of {} on a grid", u64::MAX);
            return Err(Error::Limit(cause).with_remedy(Remedy::Plane));
        }
        Ok(())
    }

    /// The start that a file gives, whether it is a saved world or a pattern.
    pub(super) fn file_start(&self, source: Source) -> Result<Start> {
        if TlifeFile::is_in(&source)? {
            return self.saved_start(TlifeFile::open(source, &self.finder())?);
        }
        // A picture needs the rule in order to be read. A rule that is not found is no error yet,
        // since it may be in the pattern's own text or folder.
        let given = self.given_rule(&self.finder()).ok().flatten();
        self.pattern_start(Pattern::open(source, given.map(|given| given.rule))?)
    }

    /// The rule in the settings, if there is one.
    fn given_rule(&self, finder: &RuleFinder) -> Result<Option<RuleText>> {
        self.rule.as_ref().map(|given| given.resolve(finder)).transpose()
    }

    /// The grid suffix of the rule in the settings, such as `:T100,80`.
    fn given_suffix(&self) -> Option<Grid> {
        self.rule.as_ref()?.grid()
    }
}

/// A soup.
impl Setup {
    fn soup_start(&self) -> Result<Start> {
        let RuleText { rule, grid: suffix } = self.given_rule(&self.finder())?.unwrap_or_default();
        let rule = rule.with_max_age(self.max_age)?;

        let mut notes = Vec::new();
        let space = self.choose_space(rule, suffix, &Extent::Empty, &mut notes)?;

        let size = self.soup_size(rule, suffix)?;
        let fill = self.fill.unwrap_or_default();
        Soup::check(size, fill)?;
        // A grid's engine checks its own memory. An unbounded world's engine knows no size.
        if space.is_unbounded() {
            let bytes_needed = |size: Size| SOUP_COPIES * rule.layers() as u64 * (size.area() / 8);
            capacity::check(size, bytes_needed, memory::available(), "memory")?;
        }
        // A seed of 32 bits is short to type, and exact in every program that reads JSON.
        let seed = self.seed.unwrap_or_else(|| fastrand::u32(..).into());

        let metadata = soup_metadata(size, fill, seed);
        let header =
            WorldHeader { space, rule, generation: Count::ZERO, seed: Some(seed), metadata };
        Ok(Start::new(header, Content::Soup { size, fill, seed }, notes))
    }
}

/// A comment that gives the flags which make this soup again. Saved files store it. An empty world has
/// none.
fn soup_metadata(size: Size, fill: Fill, seed: u64) -> Metadata {
    if fill.is_empty() {
        return Metadata::default();
    }
    let fill = match fill {
        Fill::Density(density) => format!("--density {density}"),
        Fill::Cells(count) => format!("--cells {count}"),
    };
    let mut metadata = Metadata::default();
    metadata.comments.push(format!("From the teralife soup --size {size} {fill} --seed {seed}"));
    metadata
}

/// A pattern file.
impl Setup {
    fn pattern_start(&self, mut pattern: Pattern) -> Result<Start> {
        let mut notes = pattern.notes().to_vec();
        let rule = self.fit_pattern_to_rule(&mut pattern)?.with_max_age(self.max_age)?;

        let suffix = self.suffix_for_pattern(&pattern)?;
        let space = self.choose_space(rule, suffix, &extent_of(&pattern), &mut notes)?;
        if space == Space::Plane && self.size.is_some() {
            notes.push("the plane has no size, so the one given is ignored".into());
        }

        let offset = match pattern.origin() {
            Some(own_position) => own_position.clone(),
            None => BigPoint::from(centring_offset(&pattern, space)),
        };

        let header = WorldHeader {
            space,
            rule,
            generation: pattern.generation().clone(),
            seed: None,
            metadata: pattern.metadata().clone(),
        };
        let content = Content::Pattern { pattern: pattern.into(), offset };
        Ok(Start::new(header, content, notes))
    }

    /// Chooses the rule that a pattern runs under, and fits the pattern's states to it. A rule in
    /// the settings replaces the file's, even if the file's is not supported.
    fn fit_pattern_to_rule(&self, pattern: &mut Pattern) -> Result<Rule> {
        let finder = pattern.finder(self.finder());
        let own_rule = pattern.rule(&finder);
        let Some(RuleText { rule, .. }) = self.given_rule(&finder)? else {
            let rule = own_rule?.unwrap_or_default();
            pattern.fit_states(rule)?;
            return Ok(rule);
        };
        // Under a plain rule, a History or Super pattern keeps its live cells: the odd states.
        let loses_markings =
            matches!(own_rule, Ok(Some(own)) if rule.keeps_of(own) == Kept::OddStates);
        if loses_markings {
            pattern.drop_markings();
        } else {
            pattern.fit_states(rule)?;
        }
        Ok(rule)
    }

    /// The grid suffix in the settings, or else the file's. If the settings give the whole space,
    /// the file's suffix is not read, so it need not be valid.
    fn suffix_for_pattern(&self, pattern: &Pattern) -> Result<Option<Grid>> {
        let gives_the_whole_space =
            self.edges == Some(Edges::None) || (self.edges.is_some() && self.size.is_some());
        match self.given_suffix() {
            None if !gives_the_whole_space => pattern.grid(),
            given => Ok(given),
        }
    }
}

/// The room that a pattern needs in a grid.
fn extent_of(pattern: &Pattern) -> Extent {
    if pattern.is_far() {
        return Extent::TooLarge;
    }
    match (pattern.bounds(), pattern.origin()) {
        (None, _) => Extent::Empty,
        (Some(bounds), None) => Extent::Centred(bounds),
        (Some(bounds), Some(origin)) => Extent::Placed(BigRect::from(bounds).shifted(origin)),
    }
}

/// The offset that moves a pattern to the middle of a space. As in Golly, it centres the frame that
/// the file declares. A frame that is too large for the space may be wrong, so then it centres the
/// cells themselves.
fn centring_offset(pattern: &Pattern, space: Space) -> Point {
    let frame = pattern.frame();
    let frame_fits = frame.width <= space.rect().width && frame.height <= space.rect().height;
    let rect = if frame_fits { frame } else { pattern.bounds().unwrap_or(frame) };
    let centred = Rect::centred(rect.width, rect.height);
    Point { x: centred.left - rect.left, y: centred.top - rect.top }
}

/// A saved world.
impl Setup {
    fn saved_start(&self, mut saved: TlifeFile) -> Result<Start> {
        default_torus::migrate(&mut saved, self.asks_for_a_grid())?;
        let own = &saved.header;

        let mut notes = Vec::new();
        let rule = self.rule_for_saved_world(own.rule)?;
        let kept = kept_under(rule, &saved)?;
        if own.rule.max_age().is_some() && rule.max_age() != own.rule.max_age() {
            notes.push("the maximum age has changed, so the cells' ages are dropped".into());
        }

        let suffix = self.given_suffix().or(Grid::of(own.space));
        let extent = saved.bounds().map_or(Extent::Empty, Extent::Placed);
        let space = self.choose_space(rule, suffix, &extent, &mut notes)?;
        file_background::check_change(own.into(), WorldSpec { space, rule }, &own.generation)?;

        let header = WorldHeader { space, rule, ..own.clone() };
        let content = Content::Saved { saved: saved.into(), kept };
        Ok(Start::new(header, content, notes))
    }

    /// Whether the size or the edges in the settings rule out the plane.
    fn asks_for_a_grid(&self) -> bool {
        match self.edges {
            Some(edges) => edges != Edges::None,
            None => self.size.is_some(),
        }
    }

    /// The rule in the settings, or else the world's own. The world's maximum age carries over to
    /// any two-state rule, unless the settings have one.
    fn rule_for_saved_world(&self, own: Rule) -> Result<Rule> {
        let given = self.given_rule(&self.finder().knowing(own))?;
        let rule = given.map_or(own, |given| given.rule);
        let own_max_age = if rule.states() == 2 { own.max_age() } else { None };
        rule.with_max_age(self.max_age.or(own_max_age))
    }
}

/// What a rule keeps of a saved world's cells. A rule that lacks a state in use is refused.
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
