//! The GPU engine: two textures of bit-packed cells, stepped from one into the other by a shader.
//!
//! | job | modules |
//! |---|---|
//! | the engine, as futures that a browser can poll | `engine` |
//! | the engine for native callers, which waits for those futures | `blocking`, `devices` |
//! | decide whether a world fits, and how it is cut up and stored | `capacity`, `plan`, `layout`, `folding` |
//! | hold the cells, and copy them | `textures`, `transfer` |
//! | choose a step kernel's parameters | `shape`, `tuning`, `race`, `kernel_cache`, `kernel_stats` |
//! | assemble and compile the kernel | `preamble`, `rule_function`, `one_generation`, `range_plan`, `tables`, `kernels` |
//! | submit passes | `stepping`, `jobs`, `in_flight`, `border` |
//! | fill and count the cells | `soup`, `counting`, `tallying`, `block_counting`, `generation_log` |
//! | step many small worlds together | `bundles` |
//! | check an adapter before its first use | `self_test` |

mod block_counting;
mod blocking;
mod border;
mod bundles;
mod capacity;
mod counting;
mod devices;
mod engine;
mod folding;
mod generation_log;
mod in_flight;
mod jobs;
mod kernel_cache;
mod kernel_stats;
mod kernels;
mod layout;
mod one_generation;
mod plan;
pub mod preamble;
pub mod race;
mod range_plan;
mod rule_function;
mod self_test;
mod shape;
mod soup;
mod stepping;
mod tables;
mod tallying;
mod textures;
mod transfer;
mod tuning;

#[cfg(test)]
mod tests;

pub use bundles::GpuBundles;
pub use capacity::{fits_a_texture, host_bytes_needed};
pub use devices::Gpus;
pub use engine::GpuEngine;
pub use kernel_stats::{HardwareKernel, hardware_kernels};
pub use plan::{Plan, TILE_ROW_UNIT};
pub use self_test::{compare_bundles, open_tested, self_test, step_small_worlds};
pub use shape::{KernelShape, SHORT_PASSES};
pub use textures::Textures;
pub use tuning::{candidates, step_source, tuned_plan};
