//! Reads the parameters of the page's address, or of its form.

use super::board_settings::BoardSettings;
use super::error::{PageError, PageErrors, PageResult, RequestResult};
use super::limits::BoardLimits;
use super::pattern_field::source_of_text;
use crate::pattern::{Ending, Source};
use crate::rule::RuleAccess;
use crate::simulation::{Content, Start, fields};
use crate::util::format;

/// The parameters that do not describe a new board. They are read first, since `start_with` says
/// which of the settings apply.
const OPTIONS: [&str; 6] = ["generation", "auto", "world", "shared", "token", "start_with"];
/// The parameters that describe a new board. Of two that conflict, the later is blamed.
const SETTINGS: [&str; 8] =
    ["pattern", "rule", "edges", "size", "cells", "density", "seed", "max_age"];

const MAY_BE_CUT_SHORT: &str =
    "the pattern has no closing '!', so it may be cut short; Undo brings back the last board";

/// What an address or a form asks for.
#[derive(Default)]
pub struct QueryParams {
    pub generations: Option<u64>,
    /// The seconds between reloads.
    pub auto: Option<f64>,
    /// Whether the visitor asks for the world that the host offers.
    pub wants_offered_world: bool,
    /// The name of a board that someone has shared.
    pub shared: Option<String>,
    /// The new board that the parameters describe, if they describe one.
    pub start: Option<Start>,
}

/// The parameters that have been read so far.
#[derive(Default)]
struct QueryReader {
    query: QueryParams,
    /// Which button of the page's form was pressed, if the parameters come from the form.
    start_with: Option<StartWith>,
    settings: BoardSettings,
}

/// The form sends all its fields. Each of its buttons ignores those that belong to another.
#[derive(Clone, Copy, PartialEq, Eq)]
enum StartWith {
    Soup,
    Nothing,
    Pattern,
}

impl QueryParams {
    /// Reads pairs of a name and a value. An `upload` takes the place of the parameter `pattern`.
    ///
    /// Empty fields are ignored. So are unknown parameters, such as other sites add to links, unless one
    /// looks like a misspelling.
    pub fn read(
        parameters: &[(String, String)],
        upload: Option<Source>,
        limits: &BoardLimits,
        rules: &RuleAccess,
    ) -> RequestResult<Self> {
        let given = Vec::from_iter(parameters.iter().filter(|(_, value)| !value.trim().is_empty()));
        let mut reader = QueryReader::default();
        let mut errors = Vec::new();
        for name in known_names() {
            let values = given.iter().filter(|(key, _)| key == name).map(|(_, value)| value);
            let read = match Vec::from_iter(values)[..] {
                [] => Ok(()),
                [value] => reader.set(name, value, limits),
                _ => Err(PageError::input("it is given twice")),
            };
            errors.extend(read.err().map(|error| error.in_field(name)));
        }
        errors.extend(given.iter().filter_map(|(key, _)| check_spelling(key).err()));
        if let Some(upload) = upload {
            reader.settings.set_pattern(upload);
        }

        if !errors.is_empty() {
            errors.extend(reader.settings.conflicts(&errors, limits, rules));
            return Err(PageErrors(errors));
        }
        let start = reader.start(limits, rules)?;
        Ok(Self { start, ..reader.query })
    }
}

impl QueryReader {
    fn set(&mut self, name: &'static str, text: &str, limits: &BoardLimits) -> PageResult<()> {
        let refusal = |why| Err(PageError::input(why));
        match (name, text.trim()) {
            ("generation", value) => {
                let generations = fields::whole_number(value)?;
                limits.check_generations(generations)?;
                self.query.generations = Some(generations);
            }
            ("auto", value) => match value.parse() {
                Ok(seconds @ 0.0..=86_400.0) => self.query.auto = Some(seconds),
                _ => return refusal("write the seconds between reloads, from 0 to 86400"),
            },
            ("world", "server") => self.query.wants_offered_world = true,
            ("world", _) => return refusal("only 'server' is one"),
            ("shared", value) => self.query.shared = Some(value.into()),
            // The server has checked it already.
            ("token", _) => {}
            ("start_with", "soup") => self.start_with = Some(StartWith::Soup),
            ("start_with", "pattern") => self.start_with = Some(StartWith::Pattern),
            ("start_with", "nothing") => {
                self.start_with = Some(StartWith::Nothing);
                self.settings.start_empty();
            }
            ("start_with", _) => return refusal("write 'soup', 'nothing' or 'pattern'"),
            ("pattern", _) if !self.is_for(StartWith::Pattern) => {}
            ("seed" | "cells" | "density", _) if !self.is_for(StartWith::Soup) => {}
            ("density", _) if self.settings.has("cells") => {
                return refusal("give a density or a number of cells, not both");
            }
            ("edges", "auto") => {}
            ("pattern", _) => self.settings.set_pattern(source_of_text(text)?),
            _ => self.settings.add_text(name, text, limits)?,
        }
        Ok(())
    }

    /// Whether the fields of one of the form's buttons apply. In a link, all do.
    fn is_for(&self, button: StartWith) -> bool {
        self.start_with.is_none_or(|pressed| pressed == button)
    }

    /// The new board that the parameters describe, if they describe one.
    fn start(&self, limits: &BoardLimits, rules: &RuleAccess) -> RequestResult<Option<Start>> {
        match self.start_with {
            Some(button) => self.start_from_the_form(button, limits, rules).map(Some),
            None if self.settings.is_empty() => Ok(None),
            None => self.settings.start(limits, rules).map(Some),
        }
    }

    /// The form gets more checks than a link does, since it is easy to send it by mistake.
    fn start_from_the_form(
        &self,
        button: StartWith,
        limits: &BoardLimits,
        rules: &RuleAccess,
    ) -> RequestResult<Start> {
        let pattern_refusal = |why| Err(PageError::input(why).in_field("pattern").into());
        if button == StartWith::Pattern && !self.settings.has("pattern") {
            return pattern_refusal("type or paste a pattern first");
        }
        let mut start = self.settings.start(limits, rules)?;
        if let Content::Pattern { pattern, .. } = &start.content {
            if pattern.bounds().is_none() {
                return pattern_refusal("no pattern with live cells was found");
            }
            match pattern.ending() {
                Ending::Unmarked => start.notes.push(MAY_BE_CUT_SHORT.into()),
                Ending::Whole => {}
            }
        }
        // The form's other fields may be left over from an earlier board.
        let overrides = self.settings.in_words();
        if button == StartWith::Pattern && !overrides.is_empty() {
            start.notes.push(format!(
                "the pattern has the form's settings in place of its own: {}",
                overrides.join(", ")
            ));
        }
        Ok(start)
    }
}

fn known_names() -> impl Iterator<Item = &'static str> {
    OPTIONS.into_iter().chain(SETTINGS)
}

/// Refuses an unknown parameter whose name is close to a known one.
fn check_spelling(key: &str) -> PageResult<()> {
    if known_names().any(|name| name == key) {
        return Ok(());
    }
    // Other sites often add `share` to a link, so it is not taken for a misspelt `shared`.
    let candidates = known_names().filter(|&name| name != "shared");
    let Some(name) = format::nearest(key, candidates) else { return Ok(()) };
    Err(PageError::input(format!("{} is no parameter; did you mean {name}?", format::quoted(key))))
}
