//! Views of a world in the host's memory, for any engine: what the terminal, the web page and
//! picture files show.

mod ages;
mod core;
mod file;
mod letters;
mod period_loop;
mod shades;
mod shot;

pub use ages::Ages;
pub use core::core_of;
pub use file::{Animation, DEFAULT_RATE, Kind, Raster};
pub use letters::write_letters;
pub use period_loop::record_loop;
pub use shades::Shading;
pub use shot::{Scale, Shot, Style};
