//! The CPU engine: bit-packed tiles, stepped many generations at a time in the cache, on all cores.
//!
//! A *pass* is one such run of generations. Read `tile` first, for the layout of the cells and for
//! the words *stream*, *group* and *line*.
//!
//! | job | modules |
//! |---|---|
//! | implement the engines' traits | `engine`, `devices` |
//! | hold the cells, and count them | `tile`, `tile_grid`, `counting` |
//! | decide which rows a pass steps | `activity`, `schedule` |
//! | take a tile through a pass | `pass`, `scratch`, `pass_counts`; `narrow` for a small world |
//! | step some rows by one generation | `stepper`, which picks `totalistic`, `jit`, `program`, `lookup` or `range` |
//! | step 64x64 cells, for the plane's engines | `patch`, `patch_layout`, `patch_lookup`, `small_tile` |
//! | step many small worlds together | `bundles` |
//! | say how fast it could be at best | `limit` |
//!
//! The inner loops are compiled once for each instruction set, inside `dispatch!`. A function gets
//! those instructions only if it is inlined there, which is why so many are `#[inline(always)]`.

mod activity;
mod bundles;
mod counting;
mod devices;
mod engine;
mod jit;
mod limit;
mod lookup;
mod narrow;
mod pass;
mod pass_counts;
mod patch;
mod patch_layout;
mod patch_lookup;
mod program;
mod range;
mod schedule;
mod scratch;
mod small_tile;
mod stepper;
mod tile;
mod tile_grid;
mod totalistic;
mod vector;

pub use bundles::CpuBundleStepper;
pub use devices::Cpu;
pub use engine::CpuEngine;
pub use limit::limit_of_the_processor;
pub use narrow::has_a_narrow_kernel;
pub use patch::PatchStepper;
pub use patch_layout::{MIDDLE, PATCH_DEPTH, PATCH_SIDE, PatchLayer, mask_of};
pub use patch_lookup::step_small_leaves;
pub use small_tile::{TILE_DEPTH, TILE_SIDE, TileChange, TileLayer};
pub use tile::TILE_WIDTH;
pub use vector::levels;
