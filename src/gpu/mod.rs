//! The graphics device: finding one, building shaders for it, and reading back results and errors.

mod adapter;
mod device;
mod kernel;
mod read_back;
mod render;
pub mod shader;

pub use adapter::{
    INSTALL_A_DRIVER, adapters, choose, choose_several, describe, instance, is_software,
};
pub use device::{Gpu, silence_caught_panics};
pub use kernel::{GROUPS_ACROSS, Kernel, dispatch_many};
pub use read_back::ReadBack;
pub use render::{draw_over, texture_descriptor};
