//! What every renderer does.

use std::sync::Arc;

use super::look::{Colouring, Look};
use crate::engine::CellReader;
use crate::simulation::Revision;
use crate::view::camera::Camera;
use crate::view::picture::Ages;
use crate::{Count, Result};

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

    /// The ages that have been recorded, if any are kept.
    fn ages(&self) -> Option<&Ages>;

    /// Records a generation for the colouring. Ages need every generation, and activity only those that
    /// are drawn.
    /// Ages are kept only for what the camera sees, and on the plane so is activity.
    fn record(
        &mut self,
        cells: &mut dyn CellReader,
        generation: &Count,
        camera: &Camera,
    ) -> Result<()>;

    /// Draws what the camera sees, and waits until that is done. `revision` tells whether the cells have
    /// changed since the last call.
    fn draw(
        &mut self,
        cells: &mut dyn CellReader,
        revision: Revision,
        camera: &Camera,
        look: &Look,
    ) -> Result<Image>;
}
