//! The middle of the window: the world's image, what is drawn over it, and the pointer's tools.

mod floating_clip;
mod image;
mod neighbour_counts;
mod overlays;
mod tools;
mod world_view;

pub use floating_clip::FloatingClip;
pub use image::WorldImage;
pub use tools::Tools;
pub use world_view::{FitReason, WorldView, exposure};
