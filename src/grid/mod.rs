//! A world's space, its cells on a grid or in a tree, random soups, and what can be counted.

mod big;
mod blocks;
pub mod capacity;
mod cells;
mod geometry;
mod kept;
pub mod quadtree;
mod region;
mod soup;
mod space;
mod states;
mod tally;
pub mod texel;
mod topology;

pub use big::{BigPoint, BigRect};
pub use blocks::Blocks;
pub use cells::{Cell, Cells, ones};
pub use geometry::{MAX_COORDINATE, Point, Rect, Size};
pub use kept::Kept;
pub use region::{Region, merged};
pub use soup::{Fill, Soup};
pub use space::{Space, Strip};
pub use tally::{Digest, Tally, Turnover};
pub use topology::{Axis, Edges, Topology, Twist};
