//! Views with one byte for each pixel, from any engine: what the terminal, the web page and picture
//! files show. Each byte is a `Shade`, which is an index into a table of colours.

mod ages;
mod animation;
mod core;
mod letters;
mod period_loop;
mod raster;
mod scale;
mod shades;
mod spec;

pub use ages::Ages;
pub use animation::{Animation, DEFAULT_RATE};
pub use core::core_of;
pub use letters::write_letters;
pub use period_loop::record_loop;
pub use raster::{PictureFormat, Raster};
pub use scale::Scale;
pub use shades::{Shading, states_of_shades};
pub use spec::{PictureSpec, Style};
