//! Reads the lists of values and ranges that a sweep takes.

use std::collections::HashSet;
use std::hash::Hash;

use crate::Result;
use crate::grid::Size;
use crate::rule::{GivenRule, Rule, RuleAccess, RuleFinder, list};
use crate::simulation::fields::{density, from_one, whole_number};
use crate::util::error::refuse;
use crate::util::format;

/// The most values in a range.
const MAX_VALUES: u64 = 1_000_000;

/// The values of a flag or a keyword, in order. `expand` reads one item, which may be a range.
pub fn parse<T>(
    flag: &str,
    items: &[String],
    expand: impl Fn(&str) -> Result<Vec<T>>,
) -> Result<Vec<T>> {
    let mut values = Vec::new();
    for item in items {
        let more = expand(item.trim())
            .or_else(|error| refuse!("{flag} {}: {error}", format::quoted(item)))?;
        values.extend(more);
    }
    Ok(values)
}

/// The first of the values that have each key, in order.
pub fn without_repeats<T, Key: Eq + Hash>(
    values: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> Key,
) -> Vec<T> {
    let mut seen = HashSet::new();
    values.into_iter().filter(|value| seen.insert(key(value))).collect()
}

/// Reads `N`, `FIRST..LAST` or `FIRST..LAST:STEP`, where `number` reads each part. A range includes
/// both ends.
fn range(text: &str, number: impl Fn(&str) -> Result<u64>, usual_step: u64) -> Result<Vec<u64>> {
    let Some((first, rest)) = text.split_once("..") else { return Ok(vec![number(text)?]) };
    let (last, step) = match rest.split_once(':') {
        Some((last, step)) => (last, Some(step)),
        None => (rest, None),
    };
    let first = number(first)?;
    // Rust's own `1..=10` is read too.
    let last = number(last.trim_start_matches('='))?;
    let step = step.map_or(Ok(usual_step), number)?;
    if step == 0 {
        refuse!("a step must be more than 0");
    }
    if last < first {
        refuse!("a range goes from low to high");
    }
    if (last - first) / step >= MAX_VALUES {
        refuse!("a range is limited to {MAX_VALUES} values");
    }
    Ok((first..=last).step_by(step as usize).collect())
}

pub fn seeds(text: &str) -> Result<Vec<u64>> {
    range(text, whole_number, 1)
}

/// A range of densities is counted in whole parts, so that 0.1..0.3:0.1 ends on exactly 0.3.
pub fn densities(text: &str) -> Result<Vec<f64>> {
    const PARTS: f64 = 1e12;
    const USUAL_STEP: f64 = 0.05;
    let in_parts = |density: f64| (density * PARTS).round() as u64;
    let parts = range(text, |text| density(text).map(in_parts), in_parts(USUAL_STEP))?;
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
            let doubled = std::iter::successors(Some(first), |side| side.checked_mul(2));
            doubled.take_while(|&side| side <= last).collect()
        }
        Some(_) => range(text, from_one, 1)?,
    };
    sides.into_iter().map(|side| Size::checked(side, side)).collect()
}

/// Reads rules with commas between. Each is a spelling, a name or a rule file's path.
pub fn rules(text: &str) -> Result<Vec<Rule>> {
    let finder = RuleAccess::default().finder();
    let why_no_suffix = "a sweep's grids come from its sizes and edges";
    list::split(text).iter().map(|text| rule_with_no_grid(text, &finder, why_no_suffix)).collect()
}

/// Reads a spelling, a name or a rule file's path. A grid suffix is refused, for the reason that is given.
pub fn rule_with_no_grid(text: &str, finder: &RuleFinder, why_no_suffix: &str) -> Result<Rule> {
    let given: GivenRule = text.parse()?;
    if given.grid().is_some() {
        refuse!("{why_no_suffix}; leave out the rule's suffix");
    }
    Ok(given.resolve(finder)?.rule)
}
