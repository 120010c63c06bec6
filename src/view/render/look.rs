//! How a world is to look, and what follows from that for every renderer.

use serde::{Deserialize, Serialize};

use crate::Count;
use crate::view::camera::Camera;
use crate::view::density::Exposure;
use crate::view::palette::Palette;

/// Grid lines begin to show at this many logical pixels a cell.
const GRID_FADES_IN_FROM: f64 = 6.0;
/// They are opaque at this many pixels more.
const GRID_FADES_IN_OVER: f64 = 4.0;
/// Ages are kept only for a view of up to this many cells, which is 8192².
const MAX_CELLS_WITH_AGES: i64 = 1 << 26;
/// At their dimmest, the copies of a torus are this far towards the colour outside a world.
const MAX_COPY_DIMMING: f32 = 0.75;
/// The copies are at their dimmest once the view is longer than the world by one part in this many.
const COPY_DIMMING_RATE: f32 = 5.0;

/// How a world is to look.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Look {
    pub palette: Palette,
    /// Whether there are grid lines, close up.
    pub grid: bool,
    /// Whether the living and the dead swap colours.
    pub inverted: bool,
    pub exposure: Exposure,
}

impl Look {
    /// The opacity of the grid lines, from 0 to 1.
    pub(super) fn grid_opacity(&self, camera: &Camera) -> f32 {
        if !self.grid {
            return 0.0;
        }
        let logical_pixels_a_cell = camera.pixels_a_cell() / camera.scale_factor();
        ((logical_pixels_a_cell - GRID_FADES_IN_FROM) / GRID_FADES_IN_OVER).clamp(0.0, 1.0) as f32
    }
}

/// The width of a grid line in physical pixels. It is about one logical pixel.
pub(super) fn grid_line_width(camera: &Camera) -> u32 {
    camera.scale_factor().round().max(1.0) as u32
}

/// How far the copies of a torus are dimmed. They are not, unless the view is longer than the world.
pub(super) fn copy_dimming(camera: &Camera) -> f32 {
    let seen = camera.seen();
    let grid = camera.space().rect();
    let worlds_in_view =
        (seen.width as f32 / grid.width as f32).max(seen.height as f32 / grid.height as f32);
    MAX_COPY_DIMMING * (COPY_DIMMING_RATE * (worlds_in_view - 1.0)).clamp(0.0, 1.0)
}

/// What a cell's colour says.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Colouring {
    #[default]
    State,
    /// How long a live cell has been alive.
    Age,
    /// Whether anything near it has changed lately.
    Activity,
    /// How lately a dead cell has died.
    Trails,
}

impl Colouring {
    /// The colouring after this one, going round at the end.
    pub fn next(self) -> Self {
        match self {
            Self::State => Self::Age,
            Self::Age => Self::Activity,
            Self::Activity => Self::Trails,
            Self::Trails => Self::State,
        }
    }

    pub fn needs_ages(self) -> bool {
        matches!(self, Self::Age | Self::Trails)
    }

    /// Whether this colouring needs ages, and the view has few enough cells for them to be kept.
    pub fn tracks_ages_in(self, camera: &Camera) -> bool {
        if !self.needs_ages() {
            return false;
        }
        let Some(seen) = camera.exactly_seen().near() else { return false };
        let Some(seen) = camera.space().clip_to_one_copy(seen) else { return false };
        seen.width.saturating_mul(seen.height) <= MAX_CELLS_WITH_AGES
    }
}

/// What a generation does to a heat map, which is the record for colouring by activity.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum HeatUpdate {
    Skip,
    /// The cells are compared with those that were last recorded.
    Continue,
    /// The record is forgotten, and begins again with these cells.
    Restart,
}

impl HeatUpdate {
    /// Cells are compared only over an even number of generations, so that blinkers count as settled.
    pub fn for_generation(generation: &Count, last_recorded: Option<&Count>) -> Self {
        let Some(last_recorded) = last_recorded.filter(|&last| last <= generation) else {
            return Self::Restart;
        };
        let gap = generation - last_recorded;
        let is_odd = gap.wrapping_u64() % 2 == 1;
        if gap.is_zero() || is_odd { Self::Skip } else { Self::Continue }
    }
}
