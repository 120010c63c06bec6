//! How bright a block of cells is from afar. `view.wgsl` repeats this.
//!
//! A block's *share* is the part of its cells that are not dead. Its *tone* is how far its colour is
//! from the dead colour, at 0, to the live one, at 1. The tone follows the share, so that a region looks
//! about as bright from afar as it does close up.

use num_traits::ToPrimitive;

use crate::engine::CellReaderExt;
use crate::grid::{BigRect, Space};
use crate::{Count, Result, Simulation};

/// Below 1, because bright dots on a dark ground look brighter than their share of the area.
pub const EXPONENT: f32 = 0.6;

/// The least tone of a pixel when one, two, three or all of the four blocks about it have cells. A lone
/// glider thus stays in sight, and evenly spread ash gets next to no help.
pub const LEAST_TONES: [f32; 4] = [0.75, 0.45, 0.12, 0.08];

/// Blocks with this share are bright enough by themselves. The least tone fades to 0 towards it.
pub const AMPLE_SHARE: f32 = 0.16;

/// The least tone of a block that is [lit](Exposure::Lit).
pub const LIT_TONE: f32 = 0.85;

/// How bright the blocks that have few cells are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exposure {
    /// They are dim, unless they stand alone. That shows the texture of a soup.
    ByDensity,
    /// Every block that has a cell is bright. That shows the lines of a sparse pattern.
    Lit,
}

impl Exposure {
    /// Cells count as sparse if fewer than one in this many are alive. Ash has 1 in 35.
    const SPARSE_BELOW_ONE_IN: u64 = 100;
    /// A grid of more cells than this that is not sparse is taken for a soup, such as one from a file.
    const LARGE_GRID: u64 = 1 << 20;

    /// The exposure for a world whose user has chosen none. A soup or a large grid is shown by its
    /// density, unless it is sparse. Any other world is lit.
    pub fn usual(
        space: Space,
        is_a_soup: bool,
        population: &Count,
        bounds: Option<BigRect>,
    ) -> Self {
        let filled = match space {
            Space::Grid(grid) if is_a_soup || grid.size.area() > Self::LARGE_GRID => {
                Some(grid.size.rect().into())
            }
            Space::Grid(_) => None,
            Space::Strip(_) | Space::Plane => bounds.filter(|_| is_a_soup),
        };
        let Some([width, height]) = filled.map(|rect| rect.sides()) else { return Self::Lit };
        let least_population = (width * height / Self::SPARSE_BELOW_ONE_IN).to_u64();
        let is_dense = least_population.is_some_and(|least| population.saturating_u64() >= least);
        if is_dense { Self::ByDensity } else { Self::Lit }
    }

    /// The [usual](Self::usual) exposure for a simulation as it is now.
    pub fn suiting(simulation: &mut Simulation) -> Result<Self> {
        let (population, bounds) = simulation.reader().population_and_bounds()?;
        Ok(Self::usual(simulation.world().space, simulation.seed().is_some(), &population, bounds))
    }

    /// The least tone of a pixel, given the shares of the four blocks about it.
    #[inline]
    pub fn least_tone(self, shares: [f32; 4]) -> f32 {
        if self == Self::Lit {
            return LIT_TONE;
        }
        let occupied = shares.iter().filter(|&&share| share > 0.0).count();
        let fullest = shares.into_iter().fold(0.0, larger);
        let help_needed = larger(1.0 - fullest / AMPLE_SHARE, 0.0);
        LEAST_TONES[occupied.max(1) - 1] * help_needed
    }
}

/// A view takes on the hue of the ramp of densities over this many halvings of its scale.
const HALVINGS_TO_FULL_HUE: f64 = 3.0;

pub fn tone(share: f32) -> f32 {
    share.powf(EXPONENT)
}

/// `f32::max` for numbers that are never NaN. In a browser, that is a call to a library.
#[inline]
pub fn larger(one: f32, other: f32) -> f32 {
    if one > other { one } else { other }
}

/// Where a tone lies on a palette's ramp of densities, from 0 to 1.
///
/// The ramp's five stops, numbered 0 to 4, are at the tones 0, 1/8, 1/4, 1/2 and 1. So it is linear up
/// to the first stop, and from there each doubling of the tone is one stop further.
pub fn ramp_place(tone: f32) -> f32 {
    let stop = if tone < 0.125 { 8.0 * tone } else { 4.0 + tone.log2() };
    stop / 4.0
}

/// How much of the ramp's hue a view has: none at a pixel a cell, and all from eight cells a pixel.
pub fn hue_strength(pixels_a_cell: f64) -> f32 {
    let halvings = -pixels_a_cell.log2();
    (halvings / HALVINGS_TO_FULL_HUE).clamp(0.0, 1.0) as f32
}
