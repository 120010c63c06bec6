//! The graphics device: finding one, building shaders for it, and reading back results and errors.
//!
//! A browser lets nothing block, so whatever has to wait for the device is a future: opening it,
//! allocating, compiling and downloading. A caller that needs the answer passes the future to
//! [`wait`].
//!
//! | job | modules |
//! |---|---|
//! | find a device and open it | `adapter`, `driver`, `opening`, `device` |
//! | assemble and compile shaders | `shader`, `pipeline`, `kernel` |
//! | make buffers and textures | `allocation` |
//! | send work, and show that it has run | `submission`, `proof` |
//! | get results | `download`, `waiting` |

mod adapter;
mod allocation;
mod device;
mod download;
mod driver;
mod kernel;
mod opening;
mod pipeline;
mod proof;
pub mod shader;
mod submission;
mod waiting;

pub use adapter::{
    AdapterSearch, choose, choose_several, describe, find_adapters, in_order_for_rank, instance,
    is_software, name,
};
pub use device::Gpu;
pub use download::Download;
pub use driver::{hidden_gpu_note, how_to_install_a_driver};
pub use kernel::{GROUP_SIZE, GROUPS_ACROSS, Kernel, dispatch_invocations, dispatch_many};
pub use submission::{Commands, draw_over};
pub use waiting::{set_suspender, silence_caught_panics, wait};
#[cfg(test)]
pub use {
    opening::{subgroup_probe_source, usable_limits},
    proof::source as proof_source,
    waiting::poll_until_ready,
};
