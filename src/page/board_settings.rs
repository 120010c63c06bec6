//! The settings of a new board, and the `Start` that they describe.

use std::sync::Arc;

use super::error::PageResult;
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

/// The settings that were given, each at most once, in the order in which they are blamed for a
/// conflict.
#[derive(Clone, Default)]
pub struct BoardSettings(Vec<Setting>);

#[derive(Clone)]
struct Setting {
    /// The name of its parameter.
    name: &'static str,
    value: SettingValue,
}

#[derive(Clone)]
enum SettingValue {
    Text(Field, String),
    Pattern(Arc<Source>),
}

impl BoardSettings {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.iter().any(|setting| setting.name == name)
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
        self.0.push(Setting { name, value: SettingValue::Text(field, text.into()) });
        Ok(())
    }

    /// Adds a pattern, in place of any other.
    pub fn set_pattern(&mut self, source: Source) {
        self.0.retain(|setting| setting.name != "pattern");
        self.0.push(Setting { name: "pattern", value: SettingValue::Pattern(source.into()) });
    }

    /// Every setting but the pattern, in words, such as "maximum age 9".
    pub fn in_words(&self) -> Vec<String> {
        let in_words = |setting: &Setting| match &setting.value {
            SettingValue::Text(_, text) => {
                Some(format!("{} {}", setting.name.replace("max_", "maximum "), text.trim()))
            }
            SettingValue::Pattern(_) => None,
        };
        self.0.iter().filter_map(in_words).collect()
    }

    /// The board that the settings describe. An error names the field that is to blame.
    pub fn start(&self, limits: &BoardLimits, rules: &RuleAccess) -> PageResult<Start> {
        self.start_without(None, limits, rules).map_err(|error| {
            match self.field_to_blame(limits, rules) {
                Some(name) => error.in_field(name),
                None => error,
            }
        })
    }

    /// The first setting without which there would be no error, or else the last setting.
    fn field_to_blame(&self, limits: &BoardLimits, rules: &RuleAccess) -> Option<&'static str> {
        let (last, earlier) = self.0.split_last()?;
        let is_the_cause =
            |setting: &&Setting| self.start_without(Some(setting.name), limits, rules).is_ok();
        Some(earlier.iter().find(is_the_cause).unwrap_or(last).name)
    }

    /// The board that the settings describe, ignoring any setting that is named `left_out`.
    fn start_without(
        &self,
        left_out: Option<&str>,
        limits: &BoardLimits,
        rules: &RuleAccess,
    ) -> PageResult<Start> {
        let mut setup = Setup::new();
        setup.default_size = Some(DEFAULT_SIZE.parse()?);
        setup.rule_access = rules.clone();
        for setting in self.0.iter().filter(|setting| Some(setting.name) != left_out) {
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
        Ok(start)
    }
}

/// A random board of the default size, or of the largest that is allowed if that is smaller.
pub fn random_start(limits: &BoardLimits) -> Result<Start> {
    let default: Size = DEFAULT_SIZE.parse()?;
    let size = Size::new(default.width().min(limits.side), default.height().min(limits.side))?;
    Setup::new().size(size).start()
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
