//! A tree's population, bounds, digest and turnover. Each takes time by the distinct nodes, not by the
//! cells.

use num_bigint::BigInt;
use rustc_hash::FxHashMap;

use super::leaf::{LEAF_LEVEL, LEAF_SIDE, LeafLayer};
use super::store::{Id, Store};
use super::tree::{Folded, Quadtree, Root, TREE_ORIGIN, with_stack};
use crate::grid::{BigPoint, BigRect, Digest, Turnover};
use crate::util::count::Count;
use crate::util::split_mix::mix;
use crate::{Error, Result};

/// The least density of a node that has cells. It is far above the subnormal numbers, which are slow
/// and may be rounded to 0.
pub(super) const MIN_DENSITY: f32 = 1e-20;

/// The share of a square's area that a square `levels` levels below it has.
pub(super) fn area_share(levels: u32) -> f32 {
    0.25f32.powi(levels as i32)
}

/// One of the four sides of a node.
#[derive(Clone, Copy)]
enum NodeSide {
    West,
    North,
    East,
    South,
}

impl NodeSide {
    /// Whether a quarter of a branch lies along this side.
    fn has_quarter(self, quarter: usize) -> bool {
        match self {
            Self::West => matches!(quarter, 0 | 2),
            Self::North => matches!(quarter, 0 | 1),
            Self::East => matches!(quarter, 1 | 3),
            Self::South => matches!(quarter, 2 | 3),
        }
    }
}

/// Whether a hash of cells covers their ages.
#[derive(Clone, Copy, PartialEq, Eq)]
enum AgesInHash {
    Included,
    LeftOut,
}

impl Store {
    /// Which of a leaf's cells are not dead.
    pub(super) fn occupied_bits(&self, leaf: Id) -> LeafLayer {
        if self.layers() == 1 {
            return self.leaf_layer(leaf, 0);
        }
        self.leaf(leaf).into_iter().fold(LeafLayer::default(), |any, words| {
            std::array::from_fn(|index| any[index] | words[index])
        })
    }

    /// A node's population, or `u32::MAX` if it is that or more. A branch's is kept in its record.
    pub(super) fn small_population(&self, node: Id, level: u32) -> u32 {
        if node.is_empty() {
            return 0;
        }
        if level == LEAF_LEVEL {
            return self.occupied_bits(node).iter().map(|word| word.count_ones()).sum();
        }
        if self.stored_population(node) == 0 {
            let parts = || self.quarters(node).map(|node| self.small_population(node, level - 1));
            let sum = with_stack(level, parts).into_iter().fold(0, u32::saturating_add);
            self.store_population(node, sum);
        }
        self.stored_population(node)
    }

    /// A node's exact population. `known` holds those that are too large for a record.
    fn population(&self, node: Id, level: u32, known: &mut FxHashMap<Id, Count>) -> Count {
        let small = self.small_population(node, level);
        if small < u32::MAX {
            return u64::from(small).into();
        }
        if let Some(population) = known.get(&node) {
            return population.clone();
        }
        let of_quarter = |quarter| self.population(quarter, level - 1, known);
        let parts = with_stack(level, || self.quarters(node).map(of_quarter));
        let population = parts.iter().fold(Count::ZERO, |sum, part| &sum + part);
        known.insert(node, population.clone());
        population
    }

    /// The share of a node's cells that are not dead. It is 0 only for an empty node. `known` holds
    /// the shares of the nodes whose populations are too large for a record.
    pub(super) fn density(&self, node: Id, level: u32, known: &mut FxHashMap<Id, f32>) -> f32 {
        let small = self.small_population(node, level);
        if small == 0 {
            return 0.0;
        }
        let density = if small < u32::MAX {
            small as f32 * area_share(level)
        } else if let Some(&density) = known.get(&node) {
            density
        } else {
            let of_quarter = |quarter| self.density(quarter, level - 1, known);
            let parts = with_stack(level, || self.quarters(node).map(of_quarter));
            let density = parts.iter().sum::<f32>() / 4.0;
            known.insert(node, density);
            density
        };
        density.max(MIN_DENSITY)
    }

    /// The births and deaths between two nodes of one level. `None` if either count is past 64 bits.
    fn turnover(
        &self,
        before: Id,
        now: Id,
        level: u32,
        known: &mut FxHashMap<(Id, Id), Turnover>,
    ) -> Option<Turnover> {
        if before == now {
            return Some(Turnover::default());
        }
        if let Some(&turnover) = known.get(&(before, now)) {
            return Some(turnover);
        }
        if level == LEAF_LEVEL {
            let words = self.leaf_layer(before, 0).into_iter().zip(self.leaf_layer(now, 0));
            return Some(words.map(|(before, now)| Turnover::between(before, now)).sum());
        }
        let mut sum = Turnover::default();
        for (before, now) in self.quarters(before).into_iter().zip(self.quarters(now)) {
            let part = with_stack(level, || self.turnover(before, now, level - 1, known))?;
            sum.births = sum.births.checked_add(part.births)?;
            sum.deaths = sum.deaths.checked_add(part.deaths)?;
        }
        known.insert((before, now), sum);
        Some(sum)
    }

    /// The quarters of some branches that have cells and are `wanted`, each only once.
    fn occupied_quarters(&self, branches: &[Id], wanted: impl Fn(usize) -> bool) -> Vec<Id> {
        let all = branches.iter().flat_map(|&branch| self.quarters(branch).into_iter().enumerate());
        let chosen = all.filter(|&(quarter, node)| wanted(quarter) && !node.is_empty());
        let mut nodes: Vec<Id> = chosen.map(|(_, node)| node).collect();
        nodes.sort_unstable();
        nodes.dedup();
        nodes
    }
}

impl Quadtree {
    /// The cells that are not dead.
    pub fn population(&self) -> Count {
        self.store.population(self.root().node, self.root().level, &mut FxHashMap::default())
    }

    /// The smallest rectangle around the cells.
    pub fn bounds(&self) -> Option<BigRect> {
        if self.is_empty() {
            return None;
        }
        let half = self.root().half_side();
        let reach = |side| &half - self.dead_margin(side);
        let corner = BigPoint { x: -reach(NodeSide::West), y: -reach(NodeSide::North) };
        let end = BigPoint { x: reach(NodeSide::East), y: reach(NodeSide::South) };
        Some(BigRect { corner, end }.shifted(&TREE_ORIGIN.into()))
    }

    /// The number of dead columns or rows along one side of a root that has cells.
    ///
    /// It goes down the levels, with the nodes that have the outermost cells. If their outer quarters
    /// are all empty, the margin is a quarter's side wider, and the inner quarters are the outermost.
    fn dead_margin(&self, side: NodeSide) -> BigInt {
        let mut outermost = vec![self.root().node];
        let mut margin = BigInt::ZERO;
        for quarter_level in (LEAF_LEVEL..self.root().level).rev() {
            let outer = self.store.occupied_quarters(&outermost, |at| side.has_quarter(at));
            if outer.is_empty() {
                margin.set_bit(quarter_level.into(), true);
                outermost = self.store.occupied_quarters(&outermost, |at| !side.has_quarter(at));
            } else {
                outermost = outer;
            }
        }
        // A bit for each column, and for each row, in which any of the outermost leaves has a cell.
        let mut columns = 0u32;
        let mut rows = 0u32;
        for leaf in outermost {
            let leaf_rows: [u32; LEAF_SIDE] = bytemuck::cast(self.store.occupied_bits(leaf));
            for (y, row) in leaf_rows.into_iter().enumerate() {
                columns |= row;
                rows |= u32::from(row != 0) << y;
            }
        }
        let within_leaves = match side {
            NodeSide::West => columns.trailing_zeros(),
            NodeSide::North => rows.trailing_zeros(),
            NodeSide::East => columns.leading_zeros(),
            NodeSide::South => rows.leading_zeros(),
        };
        margin + within_leaves
    }

    /// A hash of the cells' states and places.
    pub fn digest(&self) -> Digest {
        Digest::from_bits(self.hash(AgesInHash::LeftOut))
    }

    /// A hash of the cells' states, places and ages.
    pub fn fingerprint(&self) -> u64 {
        self.hash(AgesInHash::Included)
    }

    /// A node's hash mixes in each of its parts with that part's position, counted from 1. A leaf's
    /// parts are its words, and a branch's are its quarters' hashes. Parts that are 0 are left out, so
    /// dead layers make no difference.
    fn hash(&self, ages: AgesInHash) -> u64 {
        let mix_in = |hash: u64, (position, part): (u64, u64)| match part {
            0 => hash,
            _ => mix(mix(hash ^ position).wrapping_add(part)),
        };
        self.fold(0, |node| match node {
            Folded::Leaf(layers) => {
                let alive = &layers[0];
                let words = layers.as_flattened().iter().enumerate().map(|(index, &word)| {
                    // The layers after the first are a counter, which in a live cell is its age.
                    let is_counter = index >= alive.len();
                    if is_counter && ages == AgesInHash::LeftOut {
                        word & !alive[index % alive.len()]
                    } else {
                        word
                    }
                });
                (1..).zip(words).fold(LEAF_LEVEL.into(), mix_in)
            }
            Folded::Branch(level, quarters) => (1..).zip(quarters).fold(mix(level.into()), mix_in),
        })
    }

    /// The births and deaths since an earlier root of the same store.
    pub fn turnover_since(&mut self, mut before: Root) -> Result<Turnover> {
        let mut now = self.root();
        while before.level != now.level {
            let lower = if before.level < now.level { &mut before } else { &mut now };
            *lower = self.store.expanded(*lower);
        }
        let mut known = FxHashMap::default();
        self.store.turnover(before.node, now.node, now.level, &mut known).ok_or_else(|| {
            Error::Limit(
                "this generation has more births or deaths than the limit of 2^64 - 1".into(),
            )
        })
    }
}
