//! A world's space, its cells on a grid or in a tree, random soups, and what can be counted.
//!
//! - Where things are: `geometry` has sizes, points and rectangles, and `big` has them at any size.
//!   `topology` is a bounded grid with its edges, and `space` is a grid, a strip or the plane.
//! - What is there: `cells` is a rectangle of cells, `states` turns one into bytes, `texel` is the
//!   order in which the engines keep cells, and `quadtree` holds those of an unbounded world. `soup`
//!   makes random cells, and `tree_cells` is a rectangle of any size.
//! - What is done to cells: `kept` converts them for another rule, `turn` turns them, and `paste_mode`
//!   lays them over others.
//! - What is asked of an engine: a `tally`, its occupied `region`, and counts by `blocks`. `capacity`
//!   refuses a world that would not fit.

mod big;
mod blocks;
pub mod capacity;
mod cells;
mod geometry;
mod kept;
mod paste_mode;
pub mod quadtree;
mod region;
mod soup;
mod space;
mod states;
mod tally;
pub mod texel;
mod topology;
mod tree_cells;
mod turn;

pub use big::{BigPoint, BigRect};
pub use blocks::Blocks;
pub use cells::{Cell, Cells, ones};
pub use geometry::{MAX_COORDINATE, Point, Rect, Size};
pub use kept::Kept;
pub use paste_mode::PasteMode;
pub use region::{Region, merged};
pub use soup::{Fill, Soup};
pub use space::{Space, Strip};
pub use tally::{Digest, Tally, Turnover};
pub use topology::{Axis, Edges, Topology, Twist};
pub use tree_cells::TreeCells;
pub use turn::Turn;
