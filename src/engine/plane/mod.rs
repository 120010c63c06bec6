//! The engines of unbounded worlds: the plane, and strips.
//!
//! The cells' home is a quadtree, and there are three ways to step them:
//!
//! - `hashlife` steps the tree itself. The stream engine is a variant of it.
//! - `sparse` takes the tree's leaves out as tiles, and puts back those that have changed. Both it and
//!   `hashlife` step cells through `leaf_stepper`.
//! - `growing_grid` copies the cells into an engine for grids, on the CPU or a GPU, and back.
//!   `placement` says where that grid lies.
//!
//! `engine` joins them into one `Engine`, `backend` makes that engine, and `chooser` times the
//! algorithms by turns for `auto`, guided by `estimates`. `background` says what lies far from the
//! pattern.
//!
//! `small` and `lone_ship` are a separate stepper, with no tree, for the many small patterns of a soup
//! search. `tile_map` holds the tiles of both `small` and `sparse`.

mod algorithm;
mod backend;
mod background;
mod chooser;
mod engine;
mod estimates;
mod growing_grid;
mod hashlife;
mod leaf_stepper;
mod lone_ship;
mod placement;
mod small;
mod sparse;
mod tile_map;

#[cfg(test)]
mod tests;

pub use algorithm::{AlgorithmChoice, LazyGpu};
pub use backend::PlaneBackend;
pub use background::Background;
pub use leaf_stepper::{LeafStepper, join_around};
pub use small::SmallPlane;
pub use sparse::Sparse;
