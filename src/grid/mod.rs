//! The world as a grid: its size and edges, its cells, random soups, and what can be counted.

mod blocks;
pub mod capacity;
mod cells;
mod geometry;
mod region;
mod soup;
mod tally;
pub mod texel;
mod topology;

pub use blocks::Blocks;
pub use cells::{Cell, Cells, ones};
pub use geometry::{Point, Rect, Size};
pub use region::{Region, merged};
pub use soup::{Fill, Soup};
pub use tally::{Digest, Tally, Turnover};
pub use topology::{Edges, Topology};
