//! The world as a grid: its size and edges, its cells, random soups, and what can be counted.

mod cells;
mod geometry;
mod soup;
mod tally;
pub mod texel;

pub use cells::{Cell, Cells};
pub use geometry::{Edges, Point, Rect, Size};
pub use soup::{Fill, Soup};
pub use tally::{Digest, Tally};
