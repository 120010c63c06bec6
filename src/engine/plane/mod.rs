//! The engines of unbounded worlds: the plane, and strips.
//!
//! The cells' home is a quadtree. `hashlife` steps that tree itself, with `evolve` as its recursion.
//! `sparse` takes its leaves out as tiles, and puts back those that have changed. Both step through
//! `leaf_stepper`. `growing_grid` copies the cells into an engine for grids, and back, and
//! `placement` says where that grid lies.
//!
//! `engine` joins them, and `chooser` times them by turns for `auto`. `small` and `lone_ship` are a
//! separate stepper, with no tree, for the many small patterns of a soup search.

mod algorithm;
mod backend;
mod background;
mod chooser;
mod engine;
mod evolve;
mod growing_grid;
mod hashlife;
mod leaf_stepper;
mod lone_ship;
mod placement;
mod small;
mod sparse;

#[cfg(test)]
mod tests;

pub use algorithm::{AlgorithmChoice, LazyGpu};
pub use backend::PlaneBackend;
pub use background::Background;
pub use leaf_stepper::{LeafStepper, join_around};
pub use small::SmallPlane;
pub use sparse::Sparse;
