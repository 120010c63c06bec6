//! From cells to pixels.

pub mod camera;
pub mod density;
pub mod palette;
pub mod picture;
mod plane_cells;
pub mod render;
