//! A rule as files and flags give it: perhaps with Golly's suffix for a bounded grid.

use std::fmt;
use std::str::FromStr;

use super::Rule;
use super::parse::{Dialect, parse};
use crate::grid::{Edges, Size};
use crate::util::error::refuse;
use crate::util::format;
use crate::{Error, Result};

/// What a suffix such as `:T300,200` says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    pub edges: Edges,
    /// Width and height; `None` where the suffix leaves a side unbounded.
    pub sides: [Option<u64>; 2],
}

impl Grid {
    pub fn new(size: Size, edges: Edges) -> Self {
        Self { edges, sides: [size.width(), size.height()].map(|side| Some(side.into())) }
    }

    fn parse(text: &str) -> Result<Self> {
        let suffix = format::quoted(&format!(":{text}"));
        let remedy = "use :Tw,h for a torus or :Pw,h for dead edges";
        let mut letters = text.chars();
        let unsupported = match letters.next().map(|kind| kind.to_ascii_uppercase()) {
            Some('K') => "a Klein bottle",
            Some('C') => "a cross-surface",
            Some('S') => "a sphere",
            Some('T') if text.contains(['+', '-']) => "a torus with shifted edges",
            kind => {
                let sides = letters.as_str();
                let (width, height) = sides.split_once(',').unwrap_or((sides, sides));
                let side = |text: &str| if text.is_empty() { Ok(0) } else { text.trim().parse() };
                let (Some('T' | 'P'), Ok(width), Ok(height)) = (kind, side(width), side(height))
                else {
                    refuse!("{suffix} is not a grid; {remedy}");
                };
                let edges = if kind == Some('T') { Edges::Torus } else { Edges::Dead };
                return Ok(Self { edges, sides: [width, height].map(|s| (s > 0).then_some(s)) });
            }
        };
        refuse!("the grid {suffix} is {unsupported}, which is not supported; {remedy}")
    }
}

/// A rule, what its files' states mean, and the grid that it asks for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RuleText {
    pub rule: Rule,
    pub dialect: Dialect,
    pub grid: Option<Grid>,
}

impl RuleText {
    /// Parses the rule and the grid suffix separately, so that a flag can replace one that is not
    /// supported.
    pub fn halves(text: &str) -> (Result<(Rule, Dialect)>, Result<Option<Grid>>) {
        let (rule, suffix) = text.split_once(':').unwrap_or((text, ""));
        let suffix = Some(suffix.trim()).filter(|suffix| !suffix.is_empty());
        (parse(rule), suffix.map(Grid::parse).transpose())
    }
}

impl FromStr for RuleText {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (rule, grid) = Self::halves(text);
        let (rule, dialect) = rule?;
        Ok(Self { rule, dialect, grid: grid? })
    }
}

impl fmt::Display for RuleText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.rule)?;
        let Some(Grid { edges, sides }) = self.grid else { return Ok(()) };
        let kind = match edges {
            Edges::Torus => 'T',
            Edges::Dead => 'P',
            Edges::None => return Ok(()),
        };
        write!(f, ":{kind}{},{}", sides[0].unwrap_or(0), sides[1].unwrap_or(0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn suffixes_give_edges_and_sides() {
        for (text, canonical) in [
            ("b3s23:t8", "B3/S23:T8,8"),
            ("Life:P30,20", "B3/S23:P30,20"),
            ("23/3:T0,5", "B3/S23:T0,5"),
            ("B3/S23: T30, 20", "B3/S23:T30,20"),
        ] {
            assert_eq!(text.parse::<RuleText>().unwrap().to_string(), canonical);
        }
    }

    #[test]
    fn other_surfaces_are_refused_by_name() {
        for (suffix, name) in [
            ("K30*,20", "Klein"),
            ("C8,8", "cross-surface"),
            ("S8", "sphere"),
            ("T30+7,20", "shifted"),
            ("Q8", "not a grid"),
            ("Tx,3", "not a grid"),
        ] {
            let refusal = format!("B3/S23:{suffix}").parse::<RuleText>().unwrap_err();
            assert!(refusal.to_string().contains(name), "{refusal}");
        }
    }
}
