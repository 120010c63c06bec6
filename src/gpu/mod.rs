//! The graphics device: finding one, building shaders for it, and reading back results and errors.

mod adapter;
mod device;
mod read_back;
pub mod shader;

pub use adapter::{
    INSTALL_A_DRIVER, adapters, choose, choose_several, describe, instance, is_software,
};
pub use device::{
    GROUPS_ACROSS, Gpu, Kernel, dispatch_many, draw_over, silence_caught_panics, texture_descriptor,
};
pub use read_back::ReadBack;
