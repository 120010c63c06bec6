//! From cells to pixels.
//!
//! A [`camera::Camera`] says which cells each pixel shows. There are then two ways to get the pixels:
//!
//! - Cells that are on a GPU are drawn by `view.wgsl`, straight from the engine's textures.
//! - On any engine, the `sampler` reads what is in view on the CPU.
//!
//! [`render`] draws for the window, in full colour, by whichever way suits the engine. [`picture`] uses
//! the sampler to give one byte for each pixel, for files, the terminal and the web page.

pub mod camera;
pub mod density;
pub mod palette;
pub mod picture;
pub mod render;
mod sampler;

pub use sampler::PixelBlocks;
