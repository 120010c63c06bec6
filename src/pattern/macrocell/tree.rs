//! A macrocell file's nodes, and the cells that they stand for.

use std::convert::Infallible;

use crate::Result;
use crate::grid::quadtree::{self, Id, LeafCanvas, LeafLayer, Quadtree, Root, with_stack};
use crate::grid::{BigPoint, Cell, Point};
use crate::pattern::allowance::Allowance;
use crate::pattern::canvas::{Canvas, Measure};
use crate::util::error::refuse;

/// A two-state file's leaves are 8x8. They are smaller than those of a [`Quadtree`].
pub const FILE_LEAF_LEVEL: u32 = 3;

/// Four of anything are in the order north-west, north-east, south-west, south-east.
#[derive(Clone, Copy)]
pub enum MacrocellNode {
    /// A byte for each row, with the leftmost cell in its lowest bit.
    Leaf([u8; 8]),
    /// A level-1 node's four cells.
    States([u8; 4]),
    /// The numbers of earlier nodes, each one level lower, or 0 for an empty quarter.
    Quarters { level: u32, quarters: [u32; 4] },
}

impl MacrocellNode {
    fn level(self) -> u32 {
        match self {
            Self::Leaf(_) => FILE_LEAF_LEVEL,
            Self::States(_) => 1,
            Self::Quarters { level, .. } => level,
        }
    }
}

/// A file's nodes, unexpanded. The last is the root.
#[derive(Default)]
pub struct MacrocellTree {
    /// Node number `n` is at index `n - 1`.
    nodes: Vec<MacrocellNode>,
    /// Whether each node has any cell. Painting never descends into one that has none.
    occupied: Vec<bool>,
}

impl MacrocellTree {
    pub fn push(&mut self, node: MacrocellNode) {
        self.push_ignoring(node, |_| false);
    }

    /// Adds a node, which counts as empty if all its cells are in ignored states.
    fn push_ignoring(&mut self, node: MacrocellNode, is_ignored: impl Fn(u8) -> bool) {
        self.occupied.push(match node {
            MacrocellNode::Leaf(rows) => rows != [0; 8],
            MacrocellNode::States(states) => {
                states.into_iter().any(|state| state > 0 && !is_ignored(state))
            }
            MacrocellNode::Quarters { quarters, .. } => {
                quarters.into_iter().any(|number| self.occupied_node(number).is_some())
            }
        });
        self.nodes.push(node);
    }

    /// The number of the last node, or 0 if there is none.
    pub fn last_number(&self) -> u32 {
        self.nodes.len() as u32
    }

    /// The level of a node. Node 0 has every level, and so gives `None`.
    pub fn level_of(&self, number: u32) -> Option<u32> {
        Some(self.nodes[(number as usize).checked_sub(1)?].level())
    }

    fn root_level(&self) -> u32 {
        self.level_of(self.last_number()).unwrap_or(1)
    }

    /// The node of this number, unless it is empty.
    fn occupied_node(&self, number: u32) -> Option<MacrocellNode> {
        let index = (number as usize).checked_sub(1)?;
        self.occupied[index].then(|| self.nodes[index])
    }

    /// Refuses a file that has lost its last lines. Its last node is then a mere part, and an earlier
    /// one is as large or larger. Smaller unused nodes prove nothing, since scripts leave them.
    pub fn check_is_whole(&self) -> Result<()> {
        let Some((last, earlier)) = self.nodes.split_last() else { return Ok(()) };
        let levels_and_numbers = earlier.iter().map(|node| node.level()).zip(1usize..);
        match levels_and_numbers.max() {
            Some((level, number)) if level >= last.level() => refuse!(
                "it is cut short: its last node does not hold node {number}; \
                 copy it again, or end it with the line '{} 0 0 0 {number}' to open that part alone",
                level + 1
            ),
            _ => Ok(()),
        }
    }

    /// Measures the cells without visiting each, since a few lines can describe any number of them.
    /// That takes a tree of the cells that are not dead, which it also returns.
    pub fn measure(&self, allowance: Allowance) -> Result<(Measure, Quadtree)> {
        let highest_state = self.highest_state();
        let tree = self.quadtree(1, |state| state.min(1), allowance)?;
        let all = tree.bounds();
        let odd = match highest_state {
            0 | 1 => all.clone(),
            _ => self.quadtree(1, |state| state % 2, allowance)?.bounds(),
        };
        if all.as_ref().is_some_and(|all| all.near().is_none()) {
            return Ok((
                Measure { bounds: None, odd_bounds: None, highest_state, is_far: true },
                tree,
            ));
        }
        let [bounds, odd_bounds] = [all, odd].map(|bounds| bounds?.near());
        Ok((Measure { bounds, odd_bounds, highest_state, is_far: false }, tree))
    }

    /// The highest state among the root's cells.
    fn highest_state(&self) -> u8 {
        let mut by_number: Vec<u8> = vec![0];
        for node in &self.nodes {
            by_number.push(match *node {
                MacrocellNode::Leaf(rows) => u8::from(rows != [0; 8]),
                MacrocellNode::States(states) => states.into_iter().fold(0, u8::max),
                MacrocellNode::Quarters { quarters, .. } => {
                    quarters.into_iter().map(|number| by_number[number as usize]).fold(0, u8::max)
                }
            });
        }
        by_number[self.nodes.len()]
    }

    /// The cells as a tree for the plane. `state_of` changes each state into one that fits so many
    /// layers.
    pub fn quadtree(
        &self,
        layers: usize,
        state_of: impl Fn(u8) -> u8,
        mut allowance: Allowance,
    ) -> Result<Quadtree> {
        let root = self.last_number();
        let level = self.root_level();
        if level <= quadtree::LEAF_LEVEL {
            // The whole file is no larger than a leaf, but it lies across the origin.
            let mut canvas = LeafCanvas::new(layers, &BigPoint::ORIGIN);
            let mut put =
                |at, which, state| canvas.set_many(at, which, Cell::from_state(state_of(state)));
            self.each_cell(root, root_corner(level), &mut put);
            return Ok(canvas.into_tree());
        }
        let mut tree = Quadtree::new(layers);
        let mut ids_by_number = vec![Id::EMPTY];
        let mut leaf = vec![LeafLayer::default(); layers];
        for (number, node) in (1..).zip(&self.nodes) {
            ids_by_number.push(match *node {
                MacrocellNode::Quarters { level: quadtree::LEAF_LEVEL, .. } => {
                    self.fill_leaf(number, &state_of, &mut leaf);
                    tree.store.add_leaf(&leaf)
                }
                MacrocellNode::Quarters { quarters, .. } => {
                    tree.store.add_branch(quarters.map(|number| ids_by_number[number as usize]))
                }
                // A node within a leaf has no counterpart in the tree.
                MacrocellNode::Leaf(_) | MacrocellNode::States(_) => Id::EMPTY,
            });
            allowance.check(tree.store.bytes())?;
        }
        tree.set_root(Root { node: ids_by_number[root as usize], level });
        Ok(tree)
    }

    /// Sets the layers of a quadtree's leaf to the cells of a node of the same size.
    fn fill_leaf(&self, number: u32, state_of: impl Fn(u8) -> u8, leaf: &mut [LeafLayer]) {
        leaf.fill(LeafLayer::default());
        self.each_cell(number, Point::default(), &mut |at, which, state| {
            let cell = Cell::from_state(state_of(state));
            let (word, shift) = place_in_leaf(at);
            for (layer, words) in leaf.iter_mut().enumerate() {
                if cell.in_layer(layer) {
                    words[word] |= which << shift;
                }
            }
        });
    }

    /// Gives the canvas every cell. They must all be within 2^60 of the centre.
    pub fn paint(self, canvas: &mut dyn Canvas) -> Result<()> {
        // Ignored states may extend far past the canvas, so nodes with only those become empty.
        let mut tree = Self::default();
        for node in self.nodes {
            tree.push_ignoring(node, |state| canvas.ignores(state));
        }
        let mut put = |at, which, state| canvas.put(at, which, state);
        tree.try_each_cell(tree.last_number(), root_corner(tree.root_level()), &mut put)
    }

    fn each_cell(&self, number: u32, corner: Point, put: &mut impl FnMut(Point, u64, u8)) {
        let Ok(()) = self.try_each_cell::<Infallible>(number, corner, &mut |at, which, state| {
            put(at, which, state);
            Ok(())
        });
    }

    /// Calls `put`, as [`Canvas::put`] is called, for the cells of a node with this top-left corner.
    /// Coordinates wrap at 64 bits, which leaves those of cells near the centre right, however large
    /// the root is.
    fn try_each_cell<E>(
        &self,
        number: u32,
        corner: Point,
        put: &mut impl FnMut(Point, u64, u8) -> std::result::Result<(), E>,
    ) -> std::result::Result<(), E> {
        let at = |offset: Point| Point {
            x: corner.x.wrapping_add(offset.x),
            y: corner.y.wrapping_add(offset.y),
        };
        match self.occupied_node(number) {
            None => {}
            Some(MacrocellNode::Leaf(rows)) => {
                for (y, row) in (0..).zip(rows).filter(|&(_, row)| row != 0) {
                    put(at(Point { x: 0, y }), row.into(), 1)?;
                }
            }
            Some(MacrocellNode::States(states)) => {
                for (offset, state) in quarter_offsets(1).into_iter().zip(states) {
                    if state != 0 {
                        put(at(offset), 1, state)?;
                    }
                }
            }
            Some(MacrocellNode::Quarters { level, quarters }) => {
                for (offset, quarter) in quarter_offsets(level).into_iter().zip(quarters) {
                    with_stack(level, || self.try_each_cell(quarter, at(offset), put))?;
                }
            }
        }
        Ok(())
    }
}

/// The word of a quadtree's [`LeafLayer`] that has a cell, and the cell's bit in it. A word holds two
/// rows of 32 cells.
pub fn place_in_leaf(at: Point) -> (usize, i64) {
    (at.y as usize / 2, at.x + at.y % 2 * 32)
}

/// Where the quarters of a node begin within it, modulo 2^64.
pub fn quarter_offsets(level: u32) -> [Point; 4] {
    let half = 1i64.unbounded_shl(level - 1);
    [(0, 0), (half, 0), (0, half), (half, half)].map(|(x, y)| Point { x, y })
}

/// The root's top-left corner, modulo 2^64. Its south-east quarter starts at (0, 1).
fn root_corner(level: u32) -> Point {
    let [.., south_east] = quarter_offsets(level);
    Point { x: 0i64.wrapping_sub(south_east.x), y: 1i64.wrapping_sub(south_east.y) }
}
