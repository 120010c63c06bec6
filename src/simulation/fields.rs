//! Settings as people type them: in a flag, a link, a form or an answer to a question.

use std::num::NonZeroU8;
use std::time::Duration;

use super::setup::Setup;
use crate::grid::Fill;
use crate::util::error::refuse;
use crate::{Count, Result};

/// A setting of a new world that a form, a menu or a link has a field for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Size,
    Density,
    Cells,
    Seed,
    Rule,
    Edges,
    MaxAge,
}

impl Field {
    /// The field that has this name. The names are those of the flags, with `_` in place of `-`.
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "size" => Self::Size,
            "density" => Self::Density,
            "cells" => Self::Cells,
            "seed" => Self::Seed,
            "rule" => Self::Rule,
            "edges" => Self::Edges,
            "max_age" => Self::MaxAge,
            _ => return None,
        })
    }
}

impl Setup {
    /// Reads a field's text into its setting. Blank text leaves the setting as it is.
    pub(crate) fn set(&mut self, field: Field, text: &str) -> Result<()> {
        let text = text.trim();
        if text.is_empty() {
            return Ok(());
        }
        match field {
            Field::Size => self.size = Some(text.parse()?),
            Field::Density => self.fill = Some(Fill::Density(density(text)?)),
            Field::Cells => self.fill = Some(Fill::Cells(whole_number(text)?)),
            Field::Seed => self.seed = Some(whole_number(text)?),
            Field::Rule => self.rule = Some(text.parse()?),
            Field::Edges => self.edges = Some(text.parse()?),
            Field::MaxAge => self.max_age = Some(age(text)?),
        }
        Ok(())
    }
}

/// Reads a number of at most 64 bits, in any of the spellings of a [`Count`], such as `2^20`.
pub fn whole_number(text: &str) -> Result<u64> {
    let Ok(number) = text.parse::<Count>() else { refuse!("write a whole number, such as 42") };
    let Some(number) = number.to_u64() else {
        refuse!("that is too large; write at most 19 digits")
    };
    Ok(number)
}

/// Reads `4096`, `16MiB`, `500MB` or `1.5G`, which is 1.5 GiB.
pub fn bytes(text: &str) -> Result<u64> {
    let config = parse_size::Config::new();
    let config = if text.ends_with(['b', 'B']) { config } else { config.with_binary() };
    config
        .parse_size(text.trim())
        .or_else(|_| refuse!("write a number of bytes, such as 16MiB or 2GB"))
}

/// Reads a maximum age.
pub fn age(text: &str) -> Result<NonZeroU8> {
    text.parse().or_else(|_| refuse!("an age is from 1 to 255"))
}

/// Reads `0.3` or `30%`.
pub fn density(text: &str) -> Result<f64> {
    // Dividing by 100 could round. With an exponent, 33.3% is the very number that 0.333 is.
    let number = match text.strip_suffix('%') {
        Some(percent) => format!("{}e-2", percent.trim()),
        None => text.into(),
    };
    match number.parse() {
        Ok(density @ 0.0..=1.0) => Ok(density),
        Ok(percent @ ..=100.0) if percent > 1.0 && !text.ends_with('%') => {
            refuse!("a density is from 0 to 1, or from 0% to 100%; did you mean {percent}%?")
        }
        _ => refuse!("a density is from 0 to 1, or from 0% to 100%"),
    }
}

/// Reads `0.5`, which is seconds, or `60s`, `250ms`, `1.5h` or `1h 30m`.
pub fn duration(text: &str) -> Result<Duration> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let Some(duration) = seconds.or_else(|| humantime::parse_duration(text).ok()) else {
        refuse!("write a time such as 60s, 0.5s, 250ms or 2h")
    };
    Ok(duration)
}

/// Reads a number from 1 up, of at most 64 bits.
pub fn from_one(text: &str) -> Result<u64> {
    match whole_number(text) {
        Ok(number @ 1..) => Ok(number),
        _ => refuse!("write a whole number from 1 up"),
    }
}

/// Reads a number from 1 up, of any size.
pub fn count_from_one(text: &str) -> Result<Count> {
    match text.parse::<Count>() {
        Ok(count) if !count.is_zero() => Ok(count),
        _ => refuse!("write a whole number from 1 up"),
    }
}
