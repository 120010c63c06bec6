//! The settings of a new world.

use std::num::NonZeroU8;
use std::path::{Path, PathBuf};

use crate::Result;
use crate::engine::{EngineChoice, EngineKind, EngineSelector};
use crate::grid::{Edges, Fill, Size};
use crate::pattern::{Source, library};
use crate::rule::{GivenRule, Rule, RuleAccess, RuleFinder, RuleText};

/// The settings of a new world. A setting beats what a pattern's file says, and that beats the
/// defaults. The default rule is Conway's. A pattern is on the unbounded plane, and with no pattern
/// the world is a 4096x4096 torus, 30% full.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Setup {
    pub(crate) pattern: Option<Origin>,
    pub(crate) size: Option<Size>,
    pub(crate) edges: Option<Edges>,
    pub(crate) rule: Option<GivenRule>,

    /// Which files a rule may be read from, and how long it is kept.
    pub(crate) rule_access: RuleAccess,
    pub(crate) max_age: Option<NonZeroU8>,
    pub(crate) fill: Option<Fill>,
    pub(crate) seed: Option<u64>,
    pub(crate) engine: EngineChoice,
    /// A front end's own size for a grid that is given none, in place of 4096x4096.
    pub(crate) default_size: Option<Size>,
}

/// Where a setup's pattern comes from.
#[derive(Clone, Debug)]
pub enum Origin {
    /// A name as a user types it, which is looked up when the world is made.
    Name(PathBuf),
    /// Bytes that are already at hand.
    Source(Box<Source>),
}

impl Origin {
    pub fn source(&self) -> Result<Source> {
        match self {
            Self::Name(name) => Source::named(name),
            Self::Source(source) => Ok(Source::clone(source)),
        }
    }
}

impl Setup {
    /// All the defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Starts from a file, a built-in pattern, an apgcode, `soup:SYMMETRY:ID` or `-` (standard input).
    pub fn pattern(self, name: impl Into<PathBuf>) -> Self {
        Self { pattern: Some(Origin::Name(name.into())), ..self }
    }

    /// Starts from the contents of a pattern file, in any format.
    pub fn pattern_text(self, text: impl AsRef<[u8]>) -> Self {
        self.source(Source::memory("the pattern", text.as_ref()))
    }

    /// Starts from a pattern that is already open.
    pub(crate) fn source(self, source: Source) -> Self {
        Self { pattern: Some(Origin::Source(source.into())), ..self }
    }

    /// The name that was given to [`Setup::pattern`], if any.
    pub(crate) fn pattern_name(&self) -> Option<&Path> {
        if let Some(Origin::Name(name)) = &self.pattern { Some(name) } else { None }
    }

    /// Starts from a built-in pattern, even if a file has its name.
    pub(crate) fn built_in(self, name: &str) -> Self {
        self.pattern_text(library::find(name).map(library::Entry::text).unwrap_or_default())
    }

    /// Asks for a grid of this size, which is a torus unless other edges are given. With
    /// [`Edges::None`] it is the size of a soup's patch.
    pub fn size(self, size: Size) -> Self {
        Self { size: Some(size), ..self }
    }

    /// What lies past the grid. [`Edges::None`] asks for the unbounded plane.
    pub fn edges(self, edges: Edges) -> Self {
        Self { edges: Some(edges), ..self }
    }

    /// The rule. A two-state one keeps only the live cells of a History or Super pattern.
    pub fn rule(self, rule: Rule) -> Self {
        let max_age = self.max_age.or(rule.max_age());
        Self { rule: Some(GivenRule::Known(RuleText { rule, grid: None })), max_age, ..self }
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
    pub fn engine(mut self, engine: EngineKind) -> Self {
        self.engine.kind = engine;
        self
    }

    /// Runs the shader on the first adapter with this in its name. Each further call adds an
    /// adapter to spread the world over, and `all` adds every GPU.
    pub fn adapter(mut self, name: impl Into<String>) -> Self {
        self.engine.adapters.push(name.into());
        self
    }

    /// Cuts the world into at least so many bands of rows. No result depends on it, and a world
    /// that is too large for one allocation is cut anyway.
    pub fn slabs(mut self, count: u32) -> Self {
        self.engine.slabs = Some(count.max(1));
        self
    }

    /// The bytes that an engine on the plane may take. The default is half of what is free.
    pub fn memory(mut self, bytes: u64) -> Self {
        self.engine.memory = Some(bytes);
        self
    }

    /// Where rules are looked for, apart from a pattern's own places.
    pub(crate) fn finder(&self) -> RuleFinder {
        self.rule_access.finder()
    }

    /// Looks up the given rule now and not when the world is made, so that a form can show an error
    /// beside the rule's field.
    pub(crate) fn settle_rule(&mut self, finder: &RuleFinder) -> Result<Rule> {
        let known = self.rule.as_ref().map(|given| given.resolve(finder)).transpose()?;
        self.rule = known.map(GivenRule::Known);
        Ok(known.unwrap_or_default().rule)
    }

    pub(crate) fn selector(&self) -> EngineSelector {
        EngineSelector::new(self.engine.clone())
    }
}
