//! A tree's population, bounds and digest. Each takes time by the distinct nodes, not by the cells.

use num_bigint::BigInt;
use rustc_hash::FxHashMap;

use super::store::{Id, LEAF_LEVEL, LEAF_SIDE, LeafLayer, Store};
use super::tree::{Folded, Quadtree, Root, TREE_ORIGIN, with_stack};
use crate::grid::{BigPoint, BigRect, Digest, Turnover};
use crate::util::count::Count;
use crate::util::split_mix::mix;
use crate::{Error, Result};

/// The least density of a node that has cells. It is far above the subnormal numbers, which are slow
/// and may be rounded to 0.
pub(super) const MIN_DENSITY: f32 = 1e-20;

impl Store {
    /// Which of a leaf's cells are not dead.
    pub(super) fn occupied_bits(&self, leaf: Id) -> LeafLayer {
        (1..self.layers()).fold(self.leaf_layer(leaf, 0), |any, plane| {
            let own = self.leaf_layer(leaf, plane);
            std::array::from_fn(|word| any[word] | own[word])
        })
    }

    /// A node's population, or `u32::MAX` if it is that or more.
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

    fn population(&self, node: Id, level: u32, known: &mut FxHashMap<Id, Count>) -> Count {
        match (self.small_population(node, level), known.get(&node)) {
            (small, _) if small < u32::MAX => u64::from(small).into(),
            (_, Some(known)) => known.clone(),
            (_, None) => {
                let part = |node| self.population(node, level - 1, known);
                let parts = with_stack(level, || self.quarters(node).map(part));
                let sum = parts.iter().fold(Count::ZERO, |sum, part| &sum + part);
                known.insert(node, sum.clone());
                sum
            }
        }
    }

    /// The share of a node's cells that are not dead. It is 0 only for an empty one.
    pub(super) fn density(&self, node: Id, level: u32, known: &mut FxHashMap<Id, f32>) -> f32 {
        let share = match (self.small_population(node, level), known.get(&node)) {
            (0, _) => return 0.0,
            (small, _) if small < u32::MAX => small as f32 * 0.25f32.powi(level as i32),
            (_, Some(&known)) => known,
            (_, None) => {
                let part = |node| self.density(node, level - 1, known);
                let share = with_stack(level, || self.quarters(node).map(part)).iter().sum::<f32>();
                known.insert(node, share / 4.0);
                share / 4.0
            }
        };
        share.max(MIN_DENSITY)
    }

    /// The births and deaths between two nodes of one level, unless either is past 64 bits.
    fn turnover(
        &self,
        nodes @ [before, now]: [Id; 2],
        level: u32,
        known: &mut FxHashMap<[Id; 2], Turnover>,
    ) -> Option<Turnover> {
        if before == now {
            return Some(Turnover::default());
        }
        if let Some(&turnover) = known.get(&nodes) {
            return Some(turnover);
        }
        if level == LEAF_LEVEL {
            let words = self.leaf_layer(before, 0).into_iter().zip(self.leaf_layer(now, 0));
            return Some(words.map(|(before, now)| Turnover::between(before, now)).sum());
        }
        let mut sum = Turnover::default();
        for pair in self.quarters(before).into_iter().zip(self.quarters(now)) {
            let part = with_stack(level, || self.turnover(pair.into(), level - 1, known))?;
            sum.births = sum.births.checked_add(part.births)?;
            sum.deaths = sum.deaths.checked_add(part.deaths)?;
        }
        known.insert(nodes, sum);
        Some(sum)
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
        let half = BigInt::from(1) << (self.root().level - 1);
        let corner = BigPoint::from([0, 1].map(|axis| self.margin(axis, 0) - &half));
        let end = BigPoint::from([0, 1].map(|axis| &half - self.margin(axis, 1)));
        Some(BigRect { corner, end }.shifted(&TREE_ORIGIN.into()))
    }

    /// The dead columns (axis 0) or rows at the start (side 0) or the end of the root.
    fn margin(&self, axis: usize, side: usize) -> BigInt {
        let (mut outermost, mut margin) = (vec![self.root().node], BigInt::ZERO);
        for level in (LEAF_LEVEL..self.root().level).rev() {
            let halves = |side: usize| -> Vec<Id> {
                let quarters =
                    outermost.iter().flat_map(|&node| (0..).zip(self.store.quarters(node)));
                let own = quarters.filter(|&(at, node)| at >> axis & 1 == side && !node.is_empty());
                own.map(|(_, node): (usize, Id)| node).collect()
            };
            let outer = halves(side);
            margin.set_bit(level.into(), outer.is_empty());
            outermost = if outer.is_empty() { halves(1 - side) } else { outer };
            outermost.sort_unstable();
            outermost.dedup();
        }
        // A bit for each column or row of the outermost leaves that has a cell.
        let mut lines = 0u32;
        for leaf in outermost {
            let rows: [u32; LEAF_SIDE] = bytemuck::cast(self.store.occupied_bits(leaf));
            for (y, row) in rows.into_iter().enumerate() {
                lines |= if axis == 0 { row } else { u32::from(row != 0) << y };
            }
        }
        margin + if side == 0 { lines.trailing_zeros() } else { lines.leading_zeros() }
    }

    /// A hash of the cells' states and places.
    pub fn digest(&self) -> Digest {
        Digest::from_bits(self.hash(false))
    }

    /// A hash that also covers the cells' ages.
    pub fn fingerprint(&self) -> u64 {
        self.hash(true)
    }

    /// Each node's hash is made of its parts' that are not dead, each with its place in the node.
    fn hash(&self, has_ages: bool) -> u64 {
        let add = |hash: u64, (place, part): (u64, u64)| match part {
            0 => hash,
            _ => mix(mix(hash ^ place).wrapping_add(part)),
        };
        self.fold(0, |node| match node {
            Folded::Leaf(layers) => {
                let words = layers.as_flattened().iter().enumerate().map(|(index, &word)| {
                    let is_counter = index >= layers[0].len();
                    // A live cell's counter is its age.
                    let alive = layers[0][index % layers[0].len()];
                    if is_counter && !has_ages { word & !alive } else { word }
                });
                (1..).zip(words).fold(LEAF_LEVEL.into(), add)
            }
            Folded::Branch(level, quarters) => (1..).zip(quarters).fold(mix(level.into()), add),
        })
    }

    /// The births and deaths since an earlier root of the same store.
    pub fn turnover_since(&mut self, mut before: Root) -> Result<Turnover> {
        let mut now = self.root();
        while before.level != now.level {
            let lower = if before.level < now.level { &mut before } else { &mut now };
            *lower = self.store.expanded(*lower);
        }
        let turnover =
            self.store.turnover([before.node, now.node], now.level, &mut Default::default());
        turnover.ok_or_else(|| {
            Error::Limit(
                "this generation has more births or deaths than the limit of 2^64 - 1".into(),
            )
        })
    }
}
