//! A rule as files and flags give it: perhaps with Golly's suffix for a bounded grid.

use std::fmt;
use std::str::FromStr;

use super::{Parsed, Rule, RuleFinder};
use crate::grid::{Axis, Edges, Space, Twist};
use crate::util::format;
use crate::{Error, Result};

/// What a suffix such as `:T300,200` says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    pub edges: Edges,
    /// Width and height; `None` where the suffix leaves a side unbounded.
    pub sides: [Option<u64>; 2],
    pub twist: Twist,
}

impl Grid {
    /// The suffix of a space. The plane has none.
    pub fn of(space: Space) -> Option<Self> {
        let twist = match space {
            Space::Grid(topology) => topology.twist,
            Space::Strip(_) => Twist::default(),
            Space::Plane => return None,
        };
        Some(Self {
            edges: space.edges(),
            sides: space.sides().map(|side| side.map(u64::from)),
            twist,
        })
    }

    /// The suffix of a space that a width, a height and a word for its edges do not describe.
    pub fn of_unusual(space: Space) -> Option<Self> {
        Self::of(space).filter(|grid| grid.edges.is_twisted() || space.is_unbounded())
    }

    fn parse(text: &str) -> Parsed<Self> {
        let mut letters = text.chars();
        let mut edges = match letters.next().map(|kind| kind.to_ascii_uppercase()) {
            Some('T') => Edges::Torus,
            Some('P') => Edges::Dead,
            Some('K') => Edges::Klein,
            Some('C') => Edges::CrossSurface,
            Some('S') => Edges::Sphere,
            _ => {
                return Err("it starts with T (torus), P (dead edges), K (Klein bottle), \
                            C (cross-surface) or S (sphere)"
                    .into());
            }
        };
        let [width, height] = match letters.as_str().split_once(',') {
            Some((width, height)) => [Side::parse(width)?, Side::parse(height)?],
            None => Side::parse(letters.as_str())
                .map(|side| [side, Side { is_twisted: false, shift: 0, ..side }])?,
        };
        let sides = [width.length, height.length].map(|side| (side > 0).then_some(side));
        let along = if width.is_twisted || width.shift != 0 { Axis::Width } else { Axis::Height };
        let (marked, other) = if along == Axis::Width { (width, height) } else { (height, width) };
        if other.is_twisted || other.shift != 0 {
            return Err("only one side may have a * or a shift".into());
        }
        match edges {
            Edges::Klein if marked.shift != 0 && !marked.is_twisted && along == Axis::Width => {
                return Err("the shift of a Klein bottle follows its *".into());
            }
            Edges::Klein => {}
            _ if marked.is_twisted => return Err("only a Klein bottle has a *".into()),
            Edges::Torus if marked.shift != 0 => edges = Edges::ShiftedTorus,
            _ if marked.shift != 0 => {
                return Err("only a torus or a Klein bottle has a shift".into());
            }
            Edges::Sphere if sides[0] != sides[1] => return Err("a sphere is square".into()),
            _ => {}
        }
        if edges.is_twisted() && sides.contains(&None) {
            return Err("a side of 0 is only for an unshifted torus or dead edges".into());
        }
        Ok(Self { edges, sides, twist: Twist { along, shift: marked.shift } })
    }
}

/// The suffix without its colon.
impl fmt::Display for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [width, height] = self.sides.map(|side| side.unwrap_or(0));
        let shift =
            if self.twist.shift == 0 { String::new() } else { format!("{:+}", self.twist.shift) };
        let (kind, mark) = match self.edges {
            Edges::Torus => ('T', String::new()),
            Edges::ShiftedTorus => ('T', shift),
            Edges::Dead => ('P', String::new()),
            Edges::Klein => ('K', format!("*{shift}")),
            Edges::CrossSurface => ('C', String::new()),
            Edges::Sphere => return write!(f, "S{width}"),
            Edges::None => return Ok(()),
        };
        match self.twist.along {
            Axis::Width => write!(f, "{kind}{width}{mark},{height}"),
            Axis::Height => write!(f, "{kind}{width},{height}{mark}"),
        }
    }
}

/// One side in a suffix, such as `20*+1`.
#[derive(Clone, Copy)]
struct Side {
    length: u64,
    is_twisted: bool,
    shift: i64,
}

impl Side {
    fn parse(text: &str) -> Parsed<Self> {
        let (side, shift) = text.split_at(text.find(['+', '-']).unwrap_or(text.len()));
        let (length, is_twisted) =
            side.trim().strip_suffix('*').map_or((side, false), |length| (length, true));
        let or_zero = |text: &'_ str| {
            if text.trim().is_empty() { "0".to_owned() } else { text.trim().to_owned() }
        };
        match (or_zero(length).parse(), or_zero(shift).parse()) {
            (Ok(length), Ok(shift)) => Ok(Self { length, is_twisted, shift }),
            _ => Err("write the width and the height, as in :T300,200".into()),
        }
    }
}

/// The rule's own text, and its grid. They fail separately, so that a flag can replace either.
pub(super) fn split(text: &str) -> (&str, Result<Option<Grid>>) {
    let (rule, suffix) = text.split_once(':').unwrap_or((text, ""));
    let grid = Some(suffix.trim()).filter(|suffix| !suffix.is_empty()).map(Grid::parse).transpose();
    let refusal = |reason| {
        Error::Input(format!("{} is not a grid: {reason}", format::quoted(&format!(":{suffix}"))))
    };
    (rule.trim(), grid.map_err(refusal))
}

/// A rule, and the grid that it asks for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RuleText {
    pub rule: Rule,
    pub grid: Option<Grid>,
}

impl RuleText {
    /// The rule that a text gives before any suffix.
    pub fn rule_in(text: &str, finder: &RuleFinder) -> Result<Rule> {
        finder.rule(split(text).0)
    }

    /// The grid that a text's suffix gives.
    pub fn grid_in(text: &str) -> Result<Option<Grid>> {
        split(text).1
    }
}

/// Reads a rule that needs no file.
impl FromStr for RuleText {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let rule = Self::rule_in(text, &RuleFinder::default())?;
        Ok(Self { rule, grid: Self::grid_in(text)? })
    }
}

impl fmt::Display for RuleText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.grid {
            Some(grid) => write!(f, "{}:{grid}", self.rule),
            None => write!(f, "{}", self.rule),
        }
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
            ("Life:T30+7,20", "B3/S23:T30+7,20"),
            ("Life:t30,20-5", "B3/S23:T30,20-5"),
            ("Life:K30*+1,20", "B3/S23:K30*+1,20"),
            ("Life:K30,20", "B3/S23:K30,20*"),
            ("Life:C8", "B3/S23:C8,8"),
            ("Life:S8", "B3/S23:S8"),
        ] {
            assert_eq!(text.parse::<RuleText>().unwrap().to_string(), canonical);
        }
    }

    #[test]
    fn a_bad_suffix_is_refused_with_its_cause() {
        for (suffix, name) in [
            ("K30*,20*", "only one side"),
            ("K30+1,20", "follows its *"),
            ("T30*,20", "only a Klein bottle"),
            ("C8+1,8", "has a shift"),
            ("S8,9", "square"),
            ("T30+7,0", "a side of 0"),
            ("Q8", "not a grid"),
            ("Tx,3", "not a grid"),
        ] {
            let refusal = format!("B3/S23:{suffix}").parse::<RuleText>().unwrap_err();
            assert!(refusal.to_string().contains(name), "{refusal}");
        }
    }
}
