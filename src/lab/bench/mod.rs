//! The benchmark: fixed worlds, timed on every engine, with every result checked.
//!
//! Its cases are in [`GROUPS`], which `teralife bench --only` chooses from. `grids` times most
//! groups. `balls`, `chaos` and `kernels` time the groups of those names, `soups` times `search`,
//! and `plane` times `plane`, `hashlife`, `loops`, `giants` and `streams`.

mod balls;
mod baseline;
mod cases;
mod chaos;
mod golly;
mod grids;
mod kernels;
mod plane;
mod plane_cases;
mod prepared_case;
mod process;
mod row;
mod soups;

pub use balls::{BallsRow, time_balls};
#[cfg(test)]
pub use baseline::source as baseline_source;
pub use cases::{GROUPS, cases};
pub use chaos::{CHAOS_SIDE, ChaosRow, time_chaos};
pub use grids::Bench;
pub use kernels::{KERNEL_SIDES, KernelBench, KernelRow, strip_heights};
pub use plane::{PlaneBench, PlaneRow, mean_ratio};
pub use plane_cases::PlaneCase;
pub use row::{BenchComparison, BenchRow};
pub use soups::{SoupsRow, time_soups};
