//! Parses a request's query parameters.

use std::sync::Arc;

use super::board::Board;
use super::http_error::{HttpError, HttpResult};
use super::limits::Limits;
use crate::Result;
use crate::grid::{Size, Space};
use crate::pattern::{Ending, Source, library};
use crate::simulation::fields::{self, Field};
use crate::simulation::{Content, Setup, Start};
use crate::util::error::refuse;
use crate::util::format;

/// A board's size when nothing says otherwise. Shared links depend on it.
const DEFAULT_SIZE: &str = "64x40";
/// The parameters that are not among the `SETTINGS`.
const OPTIONS: [&str; 6] = ["generation", "auto", "world", "shared", "token", "start_with"];
/// The parameters that describe a new board, in the order in which they are blamed for a conflict.
const SETTINGS: [&str; 8] =
    ["max_age", "seed", "cells", "density", "size", "edges", "rule", "pattern"];

#[derive(Clone, Default)]
pub struct QueryParams {
    pub generations: Option<u64>,
    /// The seconds between reloads.
    pub auto: Option<f64>,
    /// Whether it asks for the world that the server was started with.
    pub wants_given: bool,
    /// The name of a board that someone has shared.
    pub shared: Option<String>,
    /// Which button of the page's form was pressed, if it comes from there.
    start_with: Option<StartWith>,
    settings: Vec<(&'static str, Setting)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum StartWith {
    Soup,
    Pattern,
}

#[derive(Clone)]
enum Setting {
    Text(Field, String),
    Pattern(Arc<Source>),
}

impl QueryParams {
    /// Ignores empty form fields, and unknown parameters such as other sites add to links, unless
    /// one looks like a misspelling.
    pub fn parse(parameters: &[(String, String)], limits: &Limits) -> HttpResult<Self> {
        let mut query = Self::default();
        let given = Vec::from_iter(parameters.iter().filter(|(_, value)| !value.trim().is_empty()));
        let names = || OPTIONS.into_iter().chain(SETTINGS);
        for name in names() {
            let mut values = given.iter().filter(|(key, _)| key == name).map(|(_, value)| value);
            let read = match (values.next(), values.next()) {
                (Some(value), None) => query.set(name, value, limits),
                (Some(_), Some(_)) => Err(HttpError::bad_request("it is given twice")),
                _ => Ok(()),
            };
            read.map_err(|error| error.in_field(name))?;
        }
        for (key, _) in given.iter().filter(|(key, _)| names().all(|name| name != key)) {
            // Other sites often add `share` to a link, so it is not taken for a misspelt `shared`.
            if let Some(name) = format::nearest(key, names().filter(|&name| name != "shared")) {
                let why = format!("{} is no parameter; did you mean {name}?", format::quoted(key));
                return Err(HttpError::bad_request(why));
            }
        }
        Ok(query)
    }

    fn set(&mut self, name: &'static str, text: &str, limits: &Limits) -> HttpResult<()> {
        let refusal = |why| Err(HttpError::bad_request(why));
        match (name, text.trim()) {
            ("generation", value) => {
                self.generations = Some(limits.check_generations(fields::whole_number(value)?)?)
            }
            ("auto", value) => match value.parse() {
                Ok(seconds @ 0.0..=86_400.0) => self.auto = Some(seconds),
                _ => return refusal("write the seconds between reloads, from 0 to 86400"),
            },
            ("world", "server") => self.wants_given = true,
            ("world", _) => return refusal("only 'server' is one"),
            ("shared", value) => self.shared = Some(value.into()),
            ("token", _) => {}
            ("start_with", "soup") => self.start_with = Some(StartWith::Soup),
            ("start_with", "pattern") => self.start_with = Some(StartWith::Pattern),
            ("start_with", _) => return refusal("write 'soup' or 'pattern'"),
            ("pattern", _) if self.start_with == Some(StartWith::Soup) => {}
            ("seed" | "cells" | "density", _) if self.start_with == Some(StartWith::Pattern) => {}
            ("density", _) if self.has("cells") => {
                return refusal("give a density or a number of cells, not both");
            }
            ("edges", "auto") => {}
            ("pattern", _) => self.add_pattern(source(text)?),
            _ => {
                let field = Field::named(name).expect("every name is known");
                // The text is checked by itself now, so that an error names this field.
                let mut alone = Setup::new();
                alone.set(field, text)?;
                if let Some(size) = alone.size {
                    limits.check_size(size)?;
                }
                self.settings.push((name, Setting::Text(field, text.into())));
            }
        }
        Ok(())
    }

    fn has(&self, name: &str) -> bool {
        self.settings.iter().any(|&(own, _)| own == name)
    }

    fn add_pattern(&mut self, source: Source) {
        self.settings.retain(|&(name, _)| name != "pattern");
        self.settings.push(("pattern", Setting::Pattern(source.into())));
    }

    /// Adds an uploaded pattern to the parameters.
    pub fn with_upload(mut self, bytes: &[u8]) -> Self {
        self.add_pattern(Source::memory("the pattern", bytes));
        self
    }

    /// Adds the text of the page's pattern field, which may be too long for an address.
    pub fn with_text(mut self, text: &str, limits: &Limits) -> HttpResult<Self> {
        if !text.trim().is_empty() {
            self.set("pattern", text, limits).map_err(|error| error.in_field("pattern"))?;
        }
        Ok(self)
    }

    /// The new board that it describes, if it does.
    pub fn start(&self, limits: &Limits) -> HttpResult<Option<Start>> {
        if self.start_with == Some(StartWith::Pattern) && !self.has("pattern") {
            return Err(HttpError::bad_request("type or paste a pattern first").in_field("pattern"));
        }
        if self.settings.is_empty() && self.start_with.is_none() {
            return Ok(None);
        }
        let mut start =
            self.start_without(None, limits).map_err(|error| self.blame(error, limits))?;
        if self.start_with.is_some() {
            check_is_whole(&mut start)
                .map_err(|error| HttpError::from(error).in_field("pattern"))?;
        }
        if self.start_with == Some(StartWith::Pattern) {
            start.notes.extend(self.note_on_the_form());
        }
        Ok(Some(start))
    }

    /// Says which of the form's settings have overridden a pattern's own. They may be left from an
    /// earlier board.
    fn note_on_the_form(&self) -> Option<String> {
        let given =
            Vec::from_iter(self.settings.iter().filter_map(|(name, setting)| match setting {
                Setting::Text(_, text) => {
                    Some(format!("{} {}", name.replace("max_", "maximum "), text.trim()))
                }
                Setting::Pattern(_) => None,
            }));
        (!given.is_empty()).then(|| {
            format!("the pattern has the form's settings in place of its own: {}", given.join(", "))
        })
    }

    /// The board that the settings describe, with the one of this name ignored.
    fn start_without(&self, left_out: Option<&str>, limits: &Limits) -> HttpResult<Start> {
        let mut setup = Setup::new();
        setup.default_size = Some(DEFAULT_SIZE.parse()?);
        setup.reads_no_rule_files = true;
        for (_, setting) in self.settings.iter().filter(|&&(name, _)| Some(name) != left_out) {
            match setting {
                Setting::Text(field, text) => setup.set(*field, text)?,
                Setting::Pattern(source) => {
                    setup = setup.source(
                        Source::clone(source).with_memory_limit(Board::max_tree_bytes(limits)),
                    )
                }
            }
        }
        let start = setup.start()?;
        check_sides(&start, limits)?;
        Ok(start)
    }

    /// Puts an error in the field of the first setting without which there would be none, or else
    /// in the last.
    fn blame(&self, error: HttpError, limits: &Limits) -> HttpError {
        let mut names = self.settings.iter().map(|&(name, _)| name);
        let last = names.next_back();
        match names.find(|&name| self.start_without(Some(name), limits).is_ok()).or(last) {
            Some(name) => error.in_field(name),
            None => error,
        }
    }

    /// The board of a first visit.
    pub fn random_start(limits: &Limits) -> Result<Start> {
        let usual = DEFAULT_SIZE.parse::<Size>()?;
        let [width, height] = [usual.width(), usual.height()].map(|side| side.min(limits.side));
        Setup::new().size(Size::new(width, height)?).start()
    }
}

/// Applies the limit on a board's side. A pattern on the plane is limited only by its memory.
fn check_sides(start: &Start, limits: &Limits) -> HttpResult<()> {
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

/// Refuses text that was more likely pasted by mistake than meant to replace a board.
fn check_is_whole(start: &mut Start) -> Result<()> {
    let Content::Pattern { pattern, .. } = &start.content else { return Ok(()) };
    match pattern.ending() {
        _ if pattern.bounds().is_none() => refuse!("no pattern with live cells was found"),
        Ending::Unmarked => {
            start.notes.push("the pattern has no closing '!', so it may be cut short; Undo brings back the last board".into())
        }
        Ending::Whole => {}
    }
    Ok(())
}

/// A built-in pattern, an apgcode, a soup or a pattern's text. It is never a file.
fn source(text: &str) -> Result<Source> {
    let word = text.trim();
    let is_a_name =
        !word.contains(['!', '$', '\n', '*']) && !word.chars().all(|c| matches!(c, 'O' | '.'));
    match Source::built_in(word) {
        Some(source) => source,
        None if is_a_name => {
            let guess = library::nearest(word).map(|name| format!("; did you mean {name}?"));
            refuse!(
                "{} is no built-in pattern, apgcode or RLE{}",
                format::quoted(word),
                guess.unwrap_or_default()
            )
        }
        None if word.starts_with('#') && !word.contains('\n') => {
            Ok(Source::memory("the pattern", with_line_breaks(word).as_bytes()))
        }
        None => Ok(Source::memory("the pattern", text.as_bytes())),
    }
}

/// Restores the lines of an RLE's comments, which are lost when it is pasted into an address bar.
fn with_line_breaks(rle: &str) -> String {
    let size_line = rle.rfind("x = ").or_else(|| rle.rfind("x="));
    let (comments, rest) = rle.split_at(size_line.or_else(|| rle.rfind(' ')).unwrap_or(0));
    format!("{}\n{rest}", comments.replace(" #", "\n#"))
}
