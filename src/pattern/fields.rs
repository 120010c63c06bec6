//! Reads the fields that several formats have: coordinates, generations and rules.
//!
//! Each method takes the `line` that comes next in the reader, and the `part` of it that holds the
//! field. The part must be a slice of the line, since its address gives an error's column.

use num_bigint::BigInt;

use super::RuleLine;
use super::text::{TextReader, after, offset};
use crate::grid::MAX_COORDINATE;
use crate::grid::quadtree::MAX_LEVEL;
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

    /// The same, for a coordinate of any size.
    pub fn big_coordinate(&self, line: &str, part: &str) -> Result<BigInt> {
        let within = |value: &BigInt| value.bits() < u64::from(MAX_LEVEL) - 2;
        part.trim().parse().ok().filter(within).ok_or_else(|| {
            let (shown, limit) = (format::quoted(part), Count::MAX_EXPONENT);
            self.error_in(line, part, format!("{shown} is not a whole number within ±2^{limit}"))
        })
    }

    pub fn generation(&self, line: &str, part: &str) -> Result<Count> {
        part.trim().replace(',', "").parse().map_err(|_| {
            let (shown, limit) = (format::quoted(part), Count::MAX_EXPONENT);
            self.error_in(line, part, format!("{shown} is not a generation from 0 to 2^{limit}"))
        })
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
    let labelled = after(rest, "ule").map(|rule| rule.trim_start_matches([' ', '\t', '=', ':']));
    let is_known = |text: &&str| is_known_rule(text);
    let is_one_name = !rest.contains(' ')
        && rest.starts_with(|c: char| c.is_ascii_uppercase() || c.is_ascii_digit())
        && rest.contains(|c: char| !c.is_ascii_uppercase());
    labelled
        .filter(is_known)
        .or((rest.starts_with([' ', '\t']) || is_one_name || is_known(&rest)).then_some(rest))
}

/// Whether this is a rule that needs no file.
pub fn is_known_rule(text: &str) -> bool {
    RuleText::needs_no_file(text)
}
