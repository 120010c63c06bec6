//! A rule as files and flags give it: perhaps with Golly's suffix for a bounded grid.

use std::fmt;
use std::str::FromStr;

use super::finder::RuleFinder;
use super::parsed::Parsed;
use super::value::Rule;
use crate::grid::{Axis, Edges, Space, Twist};
use crate::util::format;
use crate::{Error, Result};

/// What a suffix such as `:T300,200` says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    pub edges: Edges,
    /// Width and height; `None` where the suffix leaves a side unbounded.
    pub sides: [Option<u64>; 2],
    /// Which side has the `*` or the shift.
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

    /// Reads a suffix without its colon.
    fn parse(text: &str) -> Parsed<Self> {
        let mut letters = text.chars();
        let kind = edges_of(letters.next())?;
        let (width, height) = SuffixSide::parse_both(letters.as_str())?;
        if width.is_marked() && height.is_marked() {
            return Err("only one side may have a * or a shift".into());
        }
        let (along, marked) =
            if width.is_marked() { (Axis::Width, width) } else { (Axis::Height, height) };
        let is_shifted = marked.shift != 0;
        let edges = match kind {
            // With no `*`, the height is the twisted side.
            Edges::Klein if along == Axis::Width && !marked.is_twisted => {
                return Err("the shift of a Klein bottle follows its *".into());
            }
            Edges::Klein => kind,
            _ if marked.is_twisted => return Err("only a Klein bottle has a *".into()),
            Edges::Torus if is_shifted => Edges::ShiftedTorus,
            _ if is_shifted => return Err("only a torus or a Klein bottle has a shift".into()),
            Edges::Sphere if width.length != height.length => {
                return Err("a sphere is square".into());
            }
            _ => kind,
        };
        let sides = [width.length, height.length].map(|side| (side > 0).then_some(side));
        if edges.is_twisted() && sides.contains(&None) {
            return Err("a side of 0 is only for an unshifted torus or dead edges".into());
        }
        Ok(Self { edges, sides, twist: Twist { along, shift: marked.shift } })
    }
}

/// The edges that a suffix's first letter stands for.
fn edges_of(letter: Option<char>) -> Parsed<Edges> {
    match letter.map(|letter| letter.to_ascii_uppercase()) {
        Some('T') => Ok(Edges::Torus),
        Some('P') => Ok(Edges::Dead),
        Some('K') => Ok(Edges::Klein),
        Some('C') => Ok(Edges::CrossSurface),
        Some('S') => Ok(Edges::Sphere),
        _ => Err("it starts with T (torus), P (dead edges), K (Klein bottle), \
                  C (cross-surface) or S (sphere)"
            .into()),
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
struct SuffixSide {
    /// 0 if the side is unbounded.
    length: u64,
    /// Whether it has a `*`.
    is_twisted: bool,
    shift: i64,
}

impl SuffixSide {
    /// Reads a width and a height. One side alone gives a square, and any mark is the width's.
    fn parse_both(text: &str) -> Parsed<(Self, Self)> {
        if let Some((width, height)) = text.split_once(',') {
            return Ok((Self::parse(width)?, Self::parse(height)?));
        }
        let width = Self::parse(text)?;
        Ok((width, Self { length: width.length, is_twisted: false, shift: 0 }))
    }

    fn parse(text: &str) -> Parsed<Self> {
        let (side, shift) = text.split_at(text.find(['+', '-']).unwrap_or(text.len()));
        let before_star = side.trim().strip_suffix('*');
        Ok(Self {
            length: number_or_zero(before_star.unwrap_or(side))?,
            is_twisted: before_star.is_some(),
            shift: number_or_zero(shift)?,
        })
    }

    fn is_marked(self) -> bool {
        self.is_twisted || self.shift != 0
    }
}

fn number_or_zero<T: FromStr + Default>(text: &str) -> Parsed<T> {
    match text.trim() {
        "" => Ok(T::default()),
        text => text.parse().map_err(|_| "write the width and the height, as in :T300,200".into()),
    }
}

/// The rule's own text, without any suffix.
pub(super) fn before_suffix(text: &str) -> &str {
    text.split_once(':').map_or(text, |(rule, _)| rule).trim()
}

/// A rule, and the grid that it asks for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RuleText {
    pub rule: Rule,
    pub grid: Option<Grid>,
}

/// The rule and the grid are read separately, so that a flag can replace either one that is faulty.
impl RuleText {
    /// The rule that a text gives before any suffix.
    pub fn rule_in(text: &str, finder: &RuleFinder) -> Result<Rule> {
        finder.rule(before_suffix(text))
    }

    /// Whether a text gives a rule that needs no file, before any suffix. Nothing is compiled.
    pub fn needs_no_file(text: &str) -> bool {
        RuleFinder::check_needs_no_file(before_suffix(text)).is_ok()
    }

    /// The grid that a text's suffix gives.
    pub fn grid_in(text: &str) -> Result<Option<Grid>> {
        let suffix = text.split_once(':').map_or("", |(_, suffix)| suffix);
        if suffix.trim().is_empty() {
            return Ok(None);
        }
        Grid::parse(suffix.trim()).map(Some).map_err(|reason| {
            let shown = format::quoted(&format!(":{suffix}"));
            Error::Input(format!("{shown} is not a grid: {reason}"))
        })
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
