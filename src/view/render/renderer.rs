//! What both renderers do.

use std::sync::Arc;

use crate::engine::CellReader;
use crate::grid::Size;
use crate::simulation::Revision;
use crate::view::camera::Camera;
use crate::view::palette::Palette;
use crate::{Count, Error, Result};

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

/// What a live cell's colour says.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Colouring {
    #[default]
    State,
    Age,
    Activity,
}

/// What a new generation does to a renderer's record of ages or of activity.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Update {
    Skip,
    Continue,
    Restart,
}

impl Colouring {
    /// Refuses a world whose ages would take too much memory.
    pub(super) fn check(self, size: Size) -> Result<()> {
        let cells = u64::from(size.width().next_multiple_of(128)) * u64::from(size.height());
        if self == Self::Age && cells > 1 << 26 {
            return Err(Error::Limit(
                "colour by age is limited to worlds of 8192x8192 cells".into(),
            ));
        }
        Ok(())
    }

    /// Ages start again unless this is the very next generation. Activity is compared only over even
    /// gaps, so that blinkers count as settled.
    pub(super) fn update(self, last: Option<&Count>, generation: &Count) -> Update {
        let gap = last.filter(|&last| last <= generation).map(|last| generation - last);
        match (self, gap.map(|gap| gap.to_u64().unwrap_or(2 + gap.wrapping_u64() % 2))) {
            (Self::State, _) | (_, Some(0)) => Update::Skip,
            (Self::Age, Some(1)) => Update::Continue,
            (Self::Age, _) | (Self::Activity, None) => Update::Restart,
            (Self::Activity, Some(gap)) if gap % 2 == 1 => Update::Skip,
            (Self::Activity, Some(_)) => Update::Continue,
        }
    }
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
    /// If that fails, cells are coloured by their state.
    fn set_colouring(&mut self, cells: &mut dyn CellReader, colouring: Colouring) -> Result<()>;

    /// Shows the colouring a generation. Ages need every one, and activity those that are drawn.
    /// On the plane, both are kept only for what the camera sees.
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
