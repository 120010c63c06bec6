//! The graphics device: finding one, building shaders for it, and reading back results and errors.

mod adapter;
mod allocation;
mod device;
mod driver;
mod kernel;
mod pipeline;
mod proof;
mod read_back;
pub mod shader;
mod submission;

pub use adapter::{
    AdapterSearch, adapters, choose, choose_several, describe, in_order_for_rank, instance,
    is_software, name,
};
pub use device::{Gpu, silence_caught_panics};
pub use driver::{hidden_gpu_note, how_to_install_a_driver};
pub use kernel::{GROUPS_ACROSS, Kernel, dispatch_many};
pub use read_back::ReadBack;
pub use submission::{Commands, draw_over};
#[cfg(test)]
pub use {device::usable_limits, proof::source as proof_source};
