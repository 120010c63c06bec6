//! Reads the fields that several formats have: coordinates, generations and rules.
//!
//! Each method takes the `line` that comes next in the reader, and the `part` of it that holds the
//! field. The part must be a slice of the line, since its address gives an error's column.

use num_bigint::BigInt;

use super::RuleLine;
use super::text::{TextReader, after, offset};
use crate::grid::quadtree::MAX_LEVEL;
use crate::grid::{MAX_COORDINATE, Point};
use crate::rule::RuleText;
use crate::util::format;
use crate::{Count, Result};

impl TextReader<'_> {
    /// Reads a coordinate within [`MAX_COORDINATE`].
    pub fn coordinate(&self, line: &str, part: &str) -> Result<i64> {
        let within = |value: &i64| (-MAX_COORDINATE..=MAX_COORDINATE).contains(value);
        part.trim().parse().ok().filter(within).ok_or_else(|| {
            let cause = format!("{} is not a whole number within ±2^60", format::quoted(part));
            self.error_in(line, part, cause)
        })
    }

    /// Reads a coordinate as far out as the plane reaches.
    pub fn big_coordinate(&self, line: &str, part: &str) -> Result<BigInt> {
        let within = |value: &BigInt| value.bits() < u64::from(MAX_LEVEL) - 2;
        part.trim().parse().ok().filter(within).ok_or_else(|| {
            let (shown, limit) = (format::quoted(part), Count::MAX_EXPONENT);
            self.error_in(line, part, format!("{shown} is not a whole number within ±2^{limit}"))
        })
    }

    /// Reads a generation, whose digits may be grouped by commas.
    pub fn generation(&self, line: &str, part: &str) -> Result<Count> {
        part.trim().replace(',', "").parse().map_err(|_| {
            let (shown, limit) = (format::quoted(part), Count::MAX_EXPONENT);
            self.error_in(line, part, format!("{shown} is not a generation from 0 to 2^{limit}"))
        })
    }

    /// Reads a point that is written as `x y`.
    pub fn point(&self, line: &str, part: &str) -> Result<Point> {
        let mut numbers = part.split([' ', '\t', ',']).filter(|number| !number.is_empty());
        match [numbers.next(), numbers.next(), numbers.next()] {
            [Some(x), Some(y), None] => {
                Ok(Point { x: self.coordinate(line, x)?, y: self.coordinate(line, y)? })
            }
            [.., extra] => {
                Err(self.error_in(line, extra.unwrap_or(part), "expected two numbers, x and y"))
            }
        }
    }

    /// Records the text and position of a rule, unless it is blank. It is parsed later.
    pub fn rule(&self, line: &str, part: &str) -> Option<RuleLine> {
        let part = part.trim();
        (!part.is_empty())
            .then(|| RuleLine { text: part.into(), place: self.place(offset(line, part)) })
    }
}

/// The rule in a line that begins `#R` or `#r`. The space may be missing, as in `#rB36/S23`, but a
/// comment may begin so too, as in `#revised`.
pub fn rule_after_tag(line: &str) -> Option<&str> {
    let rest = after(line, "#r")?;
    // As in `#rule = B36/S23`.
    if let Some(after_word) = after(rest, "ule") {
        let rule = after_word.trim_start_matches([' ', '\t', '=', ':']);
        if RuleText::needs_no_file(rule) {
            return Some(rule);
        }
    }
    // As in `#rMyTable`, but not `#README`.
    let looks_like_a_name = !rest.contains(' ')
        && rest.starts_with(|c: char| c.is_ascii_uppercase() || c.is_ascii_digit())
        && rest.contains(|c: char| !c.is_ascii_uppercase());
    let is_a_rule =
        rest.starts_with([' ', '\t']) || looks_like_a_name || RuleText::needs_no_file(rest);
    is_a_rule.then_some(rest)
}

pub fn begins_with_a_number(line: &str) -> bool {
    line.strip_prefix(['-', '+']).unwrap_or(line).starts_with(|c: char| c.is_ascii_digit())
}
