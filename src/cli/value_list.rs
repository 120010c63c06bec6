//! Reads the lists of values and ranges that `teralife sweep` takes.

use std::collections::HashSet;

use crate::Result;
use crate::grid::Size;
use crate::simulation::fields::{density, from_one, whole_number};
use crate::util::error::refuse;
use crate::util::format;

/// The most values in a range.
const MAX_VALUES: u64 = 1_000_000;

/// A flag's values, each once, in order.
pub fn parse<T: ToString>(
    flag: &str,
    items: &[String],
    expand: impl Fn(&str) -> Result<Vec<T>>,
) -> Result<Vec<T>> {
    let mut values = Vec::new();
    let mut seen = HashSet::new();
    for item in items {
        let more = expand(item.trim())
            .or_else(|error| refuse!("{flag} {}: {error}", format::quoted(item)))?;
        values.extend(more.into_iter().filter(|value| seen.insert(value.to_string())));
    }
    Ok(values)
}

/// Reads `N`, `FIRST..LAST` or `FIRST..LAST:STEP`.
fn range(text: &str, number: impl Fn(&str) -> Result<u64>, usual_step: u64) -> Result<Vec<u64>> {
    let Some((first, rest)) = text.split_once("..") else { return Ok(vec![number(text)?]) };
    let (last, step) = rest.split_once(':').map_or((rest, None), |(last, step)| (last, Some(step)));
    let (first, last) = (number(first)?, number(last.trim_start_matches('='))?);
    match step.map_or(Ok(usual_step), number)? {
        0 => refuse!("a step must be more than 0"),
        _ if last < first => refuse!("a range goes from low to high"),
        step if (last - first) / step >= MAX_VALUES => {
            refuse!("a range is limited to {MAX_VALUES} values")
        }
        step => Ok((first..=last).step_by(step as usize).collect()),
    }
}

pub fn seeds(text: &str) -> Result<Vec<u64>> {
    range(text, whole_number, 1)
}

/// Counts in integers, so that 0.1..0.3:0.1 ends on exactly 0.3.
pub fn densities(text: &str) -> Result<Vec<f64>> {
    const PARTS: f64 = 1e12;
    let parts = range(
        text,
        |text| density(text).map(|value| (value * PARTS).round() as u64),
        (0.05 * PARTS) as u64,
    )?;
    Ok(parts.into_iter().map(|parts| parts as f64 / PARTS).collect())
}

/// A range with no step doubles its side each time.
pub fn sizes(text: &str) -> Result<Vec<Size>> {
    let sides = match text.split_once("..") {
        None => return Ok(vec![text.parse()?]),
        Some((first, last)) if !last.contains(':') => {
            let (first, last) = (from_one(first)?, from_one(last)?);
            if last < first {
                refuse!("a range goes from low to high");
            }
            std::iter::successors(Some(first), |side| {
                side.checked_mul(2).filter(|&side| side <= last)
            })
            .collect()
        }
        Some(_) => range(text, from_one, 1)?,
    };
    sides.into_iter().map(|side| Size::checked(side, side)).collect()
}
