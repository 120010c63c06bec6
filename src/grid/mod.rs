//! A world's size and edges, its cells on a grid or in a tree, random soups, and what can be counted.

mod big;
mod blocks;
pub mod capacity;
mod cells;
mod default_grid;
mod geometry;
pub mod quadtree;
mod region;
mod soup;
mod states;
mod tally;
pub mod texel;
mod topology;

pub use big::{BigPoint, BigRect};
pub use blocks::Blocks;
pub use cells::{Cell, Cells, ones};
pub use default_grid::DefaultGrid;
pub use geometry::{MAX_COORDINATE, Point, Rect, Size};
pub use region::{Region, merged};
pub use soup::{Fill, Soup};
pub use tally::{Digest, Tally, Turnover};
pub use topology::{Axis, Edges, Topology, Twist};
