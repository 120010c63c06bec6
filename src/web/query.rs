//! Parses a request's query parameters.

use super::limits::Limits;
use crate::grid::Size;
use crate::pattern::{Source, library};
use crate::rule::RuleFinder;
use crate::simulation::fields::{self, Field};
use crate::simulation::{Setup, Start};
use crate::util::error::refuse;
use crate::util::format;
use crate::util::remedy::Remedy;
use crate::{Error, Result};

/// A board's size when nothing says otherwise. Shared links depend on it.
const DEFAULT_SIZE: &str = "64x40";
const NAMES: [&str; 13] = [
    "generation",
    "auto",
    "world",
    "token",
    "size",
    "cells",
    "density",
    "seed",
    "rule",
    "edges",
    "max_age",
    "all_states",
    "pattern",
];

#[derive(Default)]
pub struct QueryParams {
    pub generations: Option<u64>,
    /// The seconds between reloads.
    pub auto: Option<f64>,
    /// Whether it asks for the world that the server was started with.
    pub wants_given: bool,
    setup: Setup,
    /// The parameters that describe a new board.
    settings: Vec<String>,
}

impl QueryParams {
    /// Ignores empty form fields, and unknown parameters such as other sites add to links, unless
    /// one looks like a misspelling.
    pub fn parse(parameters: &[(String, String)], limits: &Limits) -> Result<Self> {
        let mut query = Self::default();
        query.setup.default_size = Some(DEFAULT_SIZE.parse::<Size>()?);
        query.setup.reads_no_rule_files = true;
        let given: Vec<_> =
            parameters.iter().filter(|(_, value)| !value.trim().is_empty()).collect();
        for name in NAMES {
            let mut values = given.iter().filter(|(key, _)| key == name).map(|(_, value)| value);
            match (values.next(), values.next()) {
                (Some(value), None) => {
                    query.set(name, value, limits).map_err(|error| parameter_error(name, error))?
                }
                (Some(_), Some(_)) => refuse!("{name}: it is given twice"),
                _ => {}
            }
        }
        for (key, _) in given.iter().filter(|(key, _)| !NAMES.contains(&key.as_str())) {
            if let Some(name) = format::nearest(key, NAMES.into_iter()) {
                refuse!("{} is no parameter; did you mean {name}?", format::quoted(key));
            }
        }
        Ok(query)
    }

    fn set(&mut self, name: &str, text: &str, limits: &Limits) -> Result<()> {
        let value = text.trim();
        match name {
            "generation" => {
                self.generations = Some(limits.check_generations(fields::whole_number(value)?)?)
            }
            "auto" => match value.parse() {
                Ok(seconds @ 0.0..=86_400.0) => self.auto = Some(seconds),
                _ => refuse!("write the seconds between reloads, from 0 to 86400"),
            },
            "world" if value == "server" => self.wants_given = true,
            "world" => refuse!("only 'server' is one"),
            "token" => {}
            _ => {
                self.describe(name, text, limits)?;
                self.settings.push(name.into());
            }
        }
        Ok(())
    }

    fn describe(&mut self, name: &str, text: &str, limits: &Limits) -> Result<()> {
        let setup = &mut self.setup;
        let field = match name {
            "size" => Field::Size,
            "cells" => Field::Cells,
            "density" if setup.fill.is_some() => refuse!("give it or cells, not both"),
            "density" => Field::Density,
            "seed" => Field::Seed,
            "rule" => Field::Rule,
            "edges" => Field::Edges,
            "max_age" => Field::MaxAge,
            "all_states" => Field::AllStates,
            _ => return source(text).map(|source| *setup = setup.clone().source(source)),
        };
        setup.set(field, text)?;
        setup.size.map_or(Ok(()), |size| limits.check_size(size))
    }

    /// Adds an uploaded pattern to the parameters.
    pub fn with_pattern(mut self, bytes: &[u8]) -> Self {
        self.settings.push("pattern".into());
        Self { setup: self.setup.pattern_text(bytes), ..self }
    }

    /// The new board that it describes, if it does.
    pub fn start(&self, limits: &Limits) -> Result<Option<Start>> {
        if self.settings.is_empty() {
            return Ok(None);
        }
        if self.settings.iter().any(|name| name == "rule" || name == "pattern") {
            RuleFinder::check_visitors_share()?;
        }
        let start = self
            .setup
            .start()
            .and_then(|start| limits.check_size(start.world.size).map(|()| start));
        // Each setting is valid alone, so the error names them all.
        start.map(Some).map_err(|error| parameter_error(&self.settings.join(", "), error))
    }

    /// The board of a first visit.
    pub fn random_start(limits: &Limits) -> Result<Start> {
        let usual = DEFAULT_SIZE.parse::<Size>()?;
        let [width, height] = [usual.width(), usual.height()].map(|side| side.min(limits.side));
        Setup::new().size(Size::new(width, height)?).start()
    }
}

/// A built-in pattern, an apgcode or a pattern's text. It is never a file.
fn source(text: &str) -> Result<Source> {
    let word = text.trim();
    let is_a_name =
        !word.contains(['!', '$', '\n', '*']) && !word.chars().all(|c| matches!(c, 'O' | '.'));
    match Source::built_in(word) {
        Some(source) => Ok(source),
        None if is_a_name => {
            let guess = library::nearest(word).map(|name| format!("; did you mean {name}?"));
            refuse!(
                "{} is no built-in pattern, apgcode or RLE{}",
                format::quoted(word),
                guess.unwrap_or_default()
            )
        }
        None => Ok(Source::memory("the pattern", text.as_bytes())),
    }
}

/// Prefixes the error with these parameters' names, and words its remedy in terms of parameters.
fn parameter_error(names: &str, error: Error) -> Error {
    let why = error.with_remedy_text(|remedy| match remedy {
        Remedy::LargestSquare(side) => format!("the largest square that fits is size={side}"),
        Remedy::PatternsOwnRule => "give the pattern's own rule with rule=".into(),
        other => other.to_string(),
    });
    Error::Input(format!("{names}: {why}"))
}
