//! Decides which space a world gets, from the settings and from what its file asks for.
//!
//! | given | space |
//! |---|---|
//! | a pattern, with no grid of its own and no size or edges | the plane |
//! | a grid suffix, a size or edges | that grid, in which a side of 0 is unbounded |
//! | a rule that cannot be in the unbounded space that those give | a grid, with a note |
//! | no pattern | a torus |

use super::setup::Setup;
use crate::engine::WorldSpec;
use crate::grid::{Axis, BigRect, Edges, Rect, Size, Space, Strip, Topology};
use crate::rule::{Grid, Rule};
use crate::util::error::refuse;
use crate::util::remedy::Remedy;
use crate::{Error, Result};

/// A side that needs a length, when nothing gives it one.
const DEFAULT_SIDE: u64 = 4096;

/// What a grid must have room for.
pub enum Extent {
    Empty,
    /// Cells with these bounds, which are to be centred.
    Centred(Rect),
    /// Cells with these bounds, which have their own place.
    Placed(BigRect),
    /// Cells that are too far apart for 64-bit coordinates.
    TooLarge,
}

impl Setup {
    /// The space for some cells under a rule. `suffix` is the grid that a file or a rule asks for.
    pub(super) fn choose_space(
        &self,
        rule: Rule,
        suffix: Option<Grid>,
        extent: &Extent,
        notes: &mut Vec<String>,
    ) -> Result<Space> {
        let suffix = suffix.map(|suffix| as_golly_reads_it(suffix, rule));
        let Some(space) = self.unbounded_space(suffix)? else {
            return self.choose_grid(suffix, extent, notes).map(Space::Grid);
        };
        if (WorldSpec { space, rule }).has_a_uniform_background() || self.edges == Some(Edges::None)
        {
            return Ok(space);
        }
        let grid = Space::Grid(self.choose_grid(suffix, extent, notes)?);
        notes.push(format!(
            "{rule} changes empty space, so no side can be unbounded; the world is {}",
            grid.size_label()
        ));
        Ok(grid)
    }

    /// The size of a soup: all of a grid, or the patch that it is in an unbounded world.
    pub(super) fn soup_size(&self, rule: Rule, suffix: Option<Grid>) -> Result<Size> {
        self.choose_size(suffix.map(|suffix| as_golly_reads_it(suffix, rule)), [0; 2])
    }

    /// The plane or a strip, if the settings and the suffix leave a side unbounded.
    fn unbounded_space(&self, suffix: Option<Grid>) -> Result<Option<Space>> {
        if self.edges == Some(Edges::None) {
            return Ok(Some(Space::Plane));
        }
        let sides = suffix.map_or([None; 2], |suffix| suffix.sides);
        let edges = self.edges.or(suffix.map(|suffix| suffix.edges)).unwrap_or_default();
        let (bounded, length) = match sides {
            [None, None] => {
                let is_plane = match self.pattern {
                    Some(_) => self.size.is_none(),
                    None if suffix.is_some() => self.size.is_none(),
                    None => self.engine.kind.needs_the_plane(),
                };
                return Ok((is_plane && self.edges.is_none()).then_some(Space::Plane));
            }
            _ if self.size.is_some() || edges.is_twisted() => return Ok(None),
            [Some(_), Some(_)] => return Ok(None),
            [Some(width), None] => (Axis::Width, width),
            [None, Some(height)] => (Axis::Height, height),
        };
        let length = Size::checked(length, length)?.width();
        Ok(Some(Space::Strip(Strip { bounded, length, is_tube: edges == Edges::Torus })))
    }

    /// A grid that has room for some cells.
    fn choose_grid(
        &self,
        suffix: Option<Grid>,
        extent: &Extent,
        notes: &mut Vec<String>,
    ) -> Result<Topology> {
        let edges = self.edges.or(suffix.map(|suffix| suffix.edges)).unwrap_or_default();
        let twist = suffix.filter(|suffix| suffix.edges == edges).map(|suffix| suffix.twist);
        let (bounds, is_placed) = match extent {
            Extent::Empty => (None, false),
            Extent::Centred(bounds) => (Some(*bounds), false),
            Extent::Placed(bounds) => (Some(bounds.near().ok_or_else(too_far)?), true),
            Extent::TooLarge => return Err(too_far()),
        };
        let own_place = bounds.filter(|_| is_placed);
        let needed = match own_place.filter(|_| !edges.repeats()) {
            Some(place) => place.centred_hull(),
            None => bounds.map_or([0; 2], |bounds| [bounds.width as u64, bounds.height as u64]),
        };
        let needed = if edges == Edges::Sphere { [needed[0].max(needed[1]); 2] } else { needed };
        let size = self.choose_size(suffix, needed)?;
        let [width, height] = needed;
        if width > size.width().into() || height > size.height().into() {
            refuse!(
                LargerWorld => "the pattern needs a {width}x{height} world, and this one is {size}"
            );
        }
        if own_place.is_some_and(|place| size.rect().intersection(place) != Some(place)) {
            notes.push(
                "the pattern's own position is off the grid, so it wraps around the torus".into(),
            );
        }
        Ok(Topology { size, edges, twist: twist.unwrap_or_default() })
    }

    /// A side that is not given is the usual one, or twice what is `needed` if that is more.
    fn choose_size(&self, suffix: Option<Grid>, needed: [u64; 2]) -> Result<Size> {
        if let Some(size) = self.size {
            return Ok(size);
        }
        let given = suffix.map_or([None; 2], |suffix| suffix.sides);
        let usual = self
            .default_size
            .map_or([DEFAULT_SIDE; 2], |size| [size.width(), size.height()].map(u64::from));
        let [width, height] =
            [0, 1].map(|side| given[side].unwrap_or(usual[side].max(2 * needed[side])));
        Size::checked(width, height).map_err(|error| match needed {
            [0, 0] => error,
            [width, height] => {
                Error::Limit(format!("the pattern is {width}x{height}, and {error}"))
            }
        })
    }
}

/// Under a range rule, Golly raises a short or unbounded side to twice the range.
fn as_golly_reads_it(suffix: Grid, rule: Rule) -> Grid {
    let raised = |side: Option<u64>| Some(side.unwrap_or(0).max(2 * u64::from(rule.range())));
    match rule.range_rule() {
        Some(_) => Grid { sides: suffix.sides.map(raised), ..suffix },
        None => suffix,
    }
}

fn too_far() -> Error {
    Error::Limit("the pattern lies past the limit of 2^60 from the centre of a grid".into())
        .with_remedy(Remedy::Plane)
}
