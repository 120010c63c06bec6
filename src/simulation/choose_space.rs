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

/// The length of a grid's side that neither the settings nor a suffix give.
const DEFAULT_SIDE: u64 = 4096;

/// What a grid must have room for.
pub enum Extent {
    /// No cells.
    Empty,
    /// Cells with these bounds, which are to be centred.
    Centred(Rect),
    /// Cells with these bounds, which have their own place.
    Placed(BigRect),
    /// Cells that are too far apart for 64-bit coordinates.
    TooLarge,
}

impl Extent {
    /// The cells' bounds, if they have a place of their own.
    fn own_place(&self) -> Result<Option<Rect>> {
        match self {
            Self::Empty | Self::Centred(_) => Ok(None),
            Self::Placed(bounds) => bounds.near().map(Some).ok_or_else(too_far),
            Self::TooLarge => Err(too_far()),
        }
    }

    /// The least width and height of a grid with these edges that holds the cells.
    fn sides_needed(&self, edges: Edges) -> Result<[u64; 2]> {
        let sides = |rect: Rect| [rect.width as u64, rect.height as u64];
        let [width, height] = match (self, self.own_place()?) {
            (Self::Centred(bounds), _) => sides(*bounds),
            // Where the world repeats, cells that lie off the grid wrap around onto it.
            (_, Some(place)) if edges.repeats() => sides(place),
            (_, Some(place)) => place.centred_hull(),
            (_, None) => [0, 0],
        };
        // A sphere is square.
        Ok(if edges == Edges::Sphere { [width.max(height); 2] } else { [width, height] })
    }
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
        // A plane that was asked for by name never becomes a grid. If the rule cannot be on it, the
        // world is refused later.
        let was_demanded = self.edges == Some(Edges::None);
        if was_demanded || (WorldSpec { space, rule }).has_a_uniform_background() {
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
        let edges = self.choose_edges(suffix);
        let (bounded, length) = match sides_of(suffix) {
            [None, None] => return Ok(self.implies_the_plane(suffix).then_some(Space::Plane)),
            [Some(_), Some(_)] => return Ok(None),
            [Some(width), None] => (Axis::Width, width),
            [None, Some(height)] => (Axis::Height, height),
        };
        // A size in the settings bounds both sides, and a strip cannot be twisted.
        if self.size.is_some() || edges.is_twisted() {
            return Ok(None);
        }
        let length = Size::checked(length, length)?.width();
        Ok(Some(Space::Strip(Strip { bounded, length, is_tube: edges == Edges::Torus })))
    }

    /// Whether a world is on the plane, when no suffix gives it a side.
    fn implies_the_plane(&self, suffix: Option<Grid>) -> bool {
        if self.edges.is_some() {
            return false;
        }
        let is_a_plain_soup = self.pattern.is_none() && suffix.is_none();
        // A plain soup is on a torus unless its engine has none. A size is then that of its patch.
        if is_a_plain_soup { self.engine.kind.needs_the_plane() } else { self.size.is_none() }
    }

    /// The edges in the settings, or else the suffix's, or else a torus.
    fn choose_edges(&self, suffix: Option<Grid>) -> Edges {
        self.edges.or(suffix.map(|suffix| suffix.edges)).unwrap_or_default()
    }

    /// A grid that has room for some cells.
    fn choose_grid(
        &self,
        suffix: Option<Grid>,
        extent: &Extent,
        notes: &mut Vec<String>,
    ) -> Result<Topology> {
        let edges = self.choose_edges(suffix);
        let needed = extent.sides_needed(edges)?;
        let size = self.choose_size(suffix, needed)?;
        let [width, height] = needed;
        if width > size.width().into() || height > size.height().into() {
            refuse!(
                LargerWorld => "the pattern needs a {width}x{height} world, and this one is {size}"
            );
        }
        if extent.own_place()?.is_some_and(|place| size.rect().intersection(place) != Some(place)) {
            notes.push(
                "the pattern's own position is off the grid, so it wraps around the torus".into(),
            );
        }
        // A suffix's twist is of no use with other edges than its own.
        let twist = suffix.filter(|suffix| suffix.edges == edges).map(|suffix| suffix.twist);
        Ok(Topology { size, edges, twist: twist.unwrap_or_default() })
    }

    /// The size in the settings, or else the suffix's. A side that neither gives has the default
    /// length, or twice what is `needed` if that is more.
    fn choose_size(&self, suffix: Option<Grid>, needed: [u64; 2]) -> Result<Size> {
        if let Some(size) = self.size {
            return Ok(size);
        }
        let given = sides_of(suffix);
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

/// The width and the height that a suffix gives. An unbounded side is `None`.
fn sides_of(suffix: Option<Grid>) -> [Option<u64>; 2] {
    suffix.map_or([None; 2], |suffix| suffix.sides)
}

/// Under a range rule, Golly raises a short or unbounded side to twice the range.
fn as_golly_reads_it(suffix: Grid, rule: Rule) -> Grid {
    if !rule.is_range_rule() {
        return suffix;
    }
    let raised = |side: Option<u64>| Some(side.unwrap_or(0).max(2 * u64::from(rule.range())));
    Grid { sides: suffix.sides.map(raised), ..suffix }
}

fn too_far() -> Error {
    Error::Limit("the pattern lies past the limit of 2^60 from the centre of a grid".into())
        .with_remedy(Remedy::Plane)
}
