//! The engines of the unbounded plane.
//!
//! The cells are always read from a quadtree. `hashlife` steps that tree itself. `sparse` takes its
//! leaves out as tiles, and puts back those that have changed. `auto` times both by turns.
//!
//! `engine` joins them, with `chooser` as `auto` and `evolve` as hashlife's recursion. Both step
//! through `leaf_stepper`. A range rule uses `growing_grid` instead. `small` and `lone_ship` are a
//! separate stepper, with no tree, for the many small patterns of a soup search.

mod backend;
mod background;
mod chooser;
mod engine;
mod evolve;
mod growing_grid;
mod hashlife;
mod leaf_stepper;
mod lone_ship;
mod small;
mod sparse;

#[cfg(test)]
mod tests;

pub use backend::PlaneBackend;
pub use background::Background;
pub use chooser::Method;
pub use leaf_stepper::LeafStepper;
pub use small::SmallPlane;
pub use sparse::Sparse;
