//! Questions about a pattern as it would be on the open plane.

mod identify;

pub use identify::{Cycle, cycle};
