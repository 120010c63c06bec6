//! What both renderers do.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::engine::CellReader;
use crate::simulation::Revision;
use crate::view::camera::Camera;
use crate::view::palette::Palette;
use crate::view::picture::Ages;
use crate::{Count, Result};

/// How a world is to look.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Look {
    pub palette: Palette,
    /// Whether there are grid lines, close up.
    pub grid: bool,
    /// Whether the living and the dead change colours.
    pub inverted: bool,
}

impl Look {
    /// The opacity of the grid lines. They fade in from six logical pixels a cell.
    pub(super) fn grid_opacity(&self, camera: &Camera) -> f32 {
        ((camera.pixels_a_cell() / camera.scale_factor() - 6.0) / 4.0).clamp(0.0, self.grid.into())
            as f32
    }
}

/// What a cell's colour says.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Colouring {
    #[default]
    State,
    Age,
    Activity,
    /// Dead cells fade.
    Trails,
}

/// What a new generation does to a renderer's record of ages or of activity.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Update {
    Skip,
    Continue,
    Restart,
}

impl Colouring {
    pub fn needs_ages(self) -> bool {
        matches!(self, Self::Age | Self::Trails)
    }

    /// Whether it needs ages, and this view has few enough cells for them to be kept: 8192².
    pub fn tracks_ages_in(self, camera: &Camera) -> bool {
        let seen =
            camera.exactly_seen().near().and_then(|seen| camera.space().clip_to_one_copy(seen));
        self.needs_ages()
            && seen.is_some_and(|seen| seen.width.saturating_mul(seen.height) <= 1 << 26)
    }

    /// Ages start again unless this is the very next generation. Activity is compared only over even
    /// gaps, so that blinkers count as settled.
    pub(super) fn update(self, last: Option<&Count>, generation: &Count) -> Update {
        let gap = last.filter(|&last| last <= generation).map(|last| generation - last);
        // Of a gap that is past 64 bits, only the parity matters.
        let gap = gap.map(|gap| gap.to_u64().unwrap_or(2 + gap.wrapping_u64() % 2));
        match (self, gap) {
            (Self::State, _) | (_, Some(0)) => Update::Skip,
            (Self::Age | Self::Trails, Some(1)) => Update::Continue,
            (Self::Age | Self::Trails, _) | (Self::Activity, None) => Update::Restart,
            (Self::Activity, Some(gap)) if gap % 2 == 1 => Update::Skip,
            (Self::Activity, Some(_)) => Update::Continue,
        }
    }
}

/// How far the copies of a torus are dimmed. They are not, unless the view is longer than the world.
pub(super) fn copy_dimming(camera: &Camera) -> f32 {
    let (seen, grid) = (camera.seen(), camera.space().rect());
    let lengths =
        (seen.width as f32 / grid.width as f32).max(seen.height as f32 / grid.height as f32);
    0.75 * (5.0 * (lengths - 1.0)).clamp(0.0, 1.0)
}

/// The pixels of a camera's viewport, in sRGB.
pub enum Image {
    /// In reading order. Each is the bytes red, green, blue and 255.
    Pixels(Vec<u32>),
    /// An `Rgba8Unorm` texture on the screen's device. It is drawn into again once it is dropped.
    Texture(Arc<wgpu::TextureView>),
}

/// Draws one world. Every call is given that world's cells.
pub trait Renderer {
    /// Chooses the colouring. If that fails, cells are coloured by their state.
    fn set_colouring(&mut self, cells: &mut dyn CellReader, colouring: Colouring) -> Result<()>;

    /// The ages that it has recorded, if it keeps any.
    fn ages(&self) -> Option<&Ages>;

    /// Records a generation for the colouring. Ages need every one, and activity those that are drawn.
    /// Ages are kept only for what the camera sees, and on the plane so is activity.
    fn record(
        &mut self,
        cells: &mut dyn CellReader,
        generation: &Count,
        camera: &Camera,
    ) -> Result<()>;

    /// Draws what the camera sees, and waits until that is done.
    fn draw(
        &mut self,
        cells: &mut dyn CellReader,
        revision: Revision,
        camera: &Camera,
        look: &Look,
    ) -> Result<Image>;
}
