//! The settings of a new board, and the `Start` that they describe.

use super::error::{PageError, PageErrors, PageResult, RequestResult};
use super::limits::BoardLimits;
use crate::Result;
use crate::grid::{Size, Space};
use crate::pattern::Source;
use crate::rule::RuleAccess;
use crate::simulation::fields::Field;
use crate::simulation::{Content, Setup, Start};
use crate::util::format;

/// A board's size when nothing says otherwise. Shared links depend on it.
const DEFAULT_SIZE: &str = "64x40";

/// The settings that were given, each at most once.
#[derive(Default)]
pub struct BoardSettings {
    /// Of two that conflict, the later is blamed.
    given: Vec<Setting>,
    /// Whether the board is to have no cells, in place of a soup.
    is_blank: bool,
}

struct Setting {
    /// The name of its parameter.
    name: &'static str,
    value: SettingValue,
}

enum SettingValue {
    Text(Field, String),
    Pattern(Box<Source>),
}

impl BoardSettings {
    pub fn is_empty(&self) -> bool {
        self.given.is_empty()
    }

    pub fn has(&self, name: &str) -> bool {
        self.given.iter().any(|setting| setting.name == name)
    }

    /// Adds the [`Field`] of this name. Its text is checked by itself now, so that an error is blamed
    /// on the right field.
    pub fn add_text(
        &mut self,
        name: &'static str,
        text: &str,
        limits: &BoardLimits,
    ) -> PageResult<()> {
        let field = Field::named(name).expect("every setting but the pattern is a field");
        let mut alone = Setup::new();
        alone.set(field, text)?;
        if let Some(size) = alone.size {
            limits.check_size(size)?;
        }
        self.given.push(Setting { name, value: SettingValue::Text(field, text.into()) });
        Ok(())
    }

    /// Adds a pattern, in place of any other.
    pub fn set_pattern(&mut self, source: Source) {
        self.given.retain(|setting| setting.name != "pattern");
        let value = SettingValue::Pattern(source.into());
        self.given.insert(0, Setting { name: "pattern", value });
    }

    /// Asks for a board with no cells.
    pub fn start_empty(&mut self) {
        self.is_blank = true;
    }

    /// Every setting but the pattern, in words, such as "maximum age 9".
    pub fn in_words(&self) -> Vec<String> {
        let in_words = |setting: &Setting| match &setting.value {
            SettingValue::Text(_, text) => {
                Some(format!("{} {}", setting.name.replace("max_", "maximum "), text.trim()))
            }
            SettingValue::Pattern(_) => None,
        };
        self.given.iter().rev().filter_map(in_words).collect()
    }

    /// The board that the settings describe. Each error names the field that is to blame.
    pub fn start(&self, limits: &BoardLimits, rules: &RuleAccess) -> RequestResult<Start> {
        let all = Vec::from_iter(&self.given);
        self.start_from(&all, limits, rules).map_err(|error| match all[..] {
            [] => error.into(),
            [only] => error.in_field(only.name).into(),
            _ => {
                let conflicts = self.conflicts(&[], limits, rules);
                if conflicts.is_empty() { error.into() } else { PageErrors(conflicts) }
            }
        })
    }

    /// An error for each setting that does not go with the others. `known` has the errors of the fields
    /// that could not be read, and so are not among the settings.
    pub fn conflicts(
        &self,
        known: &[PageError],
        limits: &BoardLimits,
        rules: &RuleAccess,
    ) -> Vec<PageError> {
        let is_unread = |name| known.iter().any(|error| error.field == Some(name));
        let can_be_judged = |setting: &&Setting| setting.name != "cells" || !is_unread("size");
        // A pattern may need another rule than its own, so those two are first tried together.
        let (pair, others): (Vec<_>, Vec<_>) =
            self.given.iter().partition(|setting| ["pattern", "rule"].contains(&setting.name));
        let is_pair_sound = pair.len() == 2 && self.start_from(&pair, limits, rules).is_ok();
        let (mut accepted, untried) =
            if is_pair_sound { (pair, others) } else { (Vec::new(), [pair, others].concat()) };

        let mut errors = Vec::new();
        for setting in untried.into_iter().filter(can_be_judged) {
            accepted.push(setting);
            if let Err(error) = self.start_from(&accepted, limits, rules) {
                accepted.pop();
                errors.push(error.in_field(setting.name));
            }
        }
        errors
    }

    /// The board that some of the settings describe.
    fn start_from(
        &self,
        settings: &[&Setting],
        limits: &BoardLimits,
        rules: &RuleAccess,
    ) -> PageResult<Start> {
        let mut setup = Setup::new();
        setup.default_size = Some(default_size(limits)?);
        setup.rule_access = rules.clone();
        for setting in settings {
            match &setting.value {
                SettingValue::Text(field, text) => setup.set(*field, text)?,
                SettingValue::Pattern(source) => {
                    let source = Source::clone(source).with_memory_limit(limits.tree_bytes());
                    setup = setup.source(source);
                }
            }
        }
        let start = setup.start()?;
        check_sides(&start, limits)?;
        Ok(if self.is_blank { Start::empty(start.world()) } else { start })
    }
}

/// A random board of the default size.
pub fn random_start(limits: &BoardLimits) -> Result<Start> {
    Setup::new().size(default_size(limits)?).start()
}

/// [`DEFAULT_SIZE`], or the largest size that is allowed if that is smaller.
fn default_size(limits: &BoardLimits) -> Result<Size> {
    let default: Size = DEFAULT_SIZE.parse()?;
    Size::new(default.width().min(limits.side), default.height().min(limits.side))
}

/// Applies the limit on a board's side. A pattern on the plane is limited only by its memory.
fn check_sides(start: &Start, limits: &BoardLimits) -> PageResult<()> {
    match (start.world().space, &start.content) {
        (Space::Grid(grid), _) => limits.check_size(grid.size),
        (_, &Content::Soup { size, .. }) => limits.check_size(size),
        (Space::Strip(strip), _) => {
            let side = start.longer_side().max(strip.length.into());
            limits.check_side(side, &format!("a strip {} cells across", format::grouped(side)))
        }
        (Space::Plane, _) => Ok(()),
    }
}
