//! Compares a pattern with itself a period later, as a camera that moves with it would.
//!
//! To that camera a gun or a puffer is the same again, and so is all that it has made: each object has
//! taken the place of an older one. Only the oldest are new, and only the ash of its start is lost.

use std::cmp::Reverse;
use std::hash::{BuildHasher, Hash, Hasher};

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::SparsePattern;
use super::clusters::Clusters;
use super::object::Object;
use super::sparse_pattern::{Entry, Key, point};
use super::splitter::Splitter;
use crate::grid::Point;

/// The most travels that are worth trying.
const MAX_TRAVELS: usize = 8;
/// A part of a lost object may by chance land on a like cell. So the cells that are linked to a lost
/// one count as lost too, by steps of each of these lengths in turn.
const REACHES: [i64; 3] = [1, 2, 4];

/// How far some parts of a pattern have moved between two times, the largest parts first.
pub fn likely_travels(before: &SparsePattern, after: &SparsePattern) -> Vec<Point> {
    let later_shapes = shapes(after);
    let mut cells_by_travel = FxHashMap::from_iter([(0, 0)]);
    for (shape, copies) in shapes(before) {
        // The copies of what a puffer makes grow in number, and those of its own parts do not.
        if let Some(later) = later_shapes.get(&shape).filter(|later| later.cells == copies.cells) {
            *cells_by_travel.entry(later.first - copies.first).or_default() += copies.cells;
        }
    }
    let mut travels = Vec::from_iter(cells_by_travel);
    travels.sort_unstable_by_key(|&(travel, cells)| (Reverse(cells), travel));
    travels.into_iter().take(MAX_TRAVELS).map(|(travel, _)| point(travel)).collect()
}

/// The clusters of one shape.
struct Copies {
    /// The first cell of the first.
    first: Key,
    /// The cells of them all.
    cells: usize,
}

/// A pattern's clusters of touching cells, by a hash of their shape.
fn shapes(pattern: &SparsePattern) -> FxHashMap<u64, Copies> {
    let mut shapes = FxHashMap::default();
    for cluster in Clusters::of(pattern.entries(), 1).iter() {
        let first = cluster[0].0;
        let mut hasher = FxBuildHasher.build_hasher();
        cluster.iter().for_each(|&(key, state)| (key - first, state).hash(&mut hasher));
        shapes.entry(hasher.finish()).or_insert(Copies { first, cells: 0 }).cells += cluster.len();
    }
    shapes
}

/// The objects in which two times differ.
pub struct Change {
    /// Those of the earlier time that the later one lacks, at their own places.
    pub lost: Vec<Object>,
    pub new: Vec<Object>,
}

impl Change {
    /// `None` if they differ in any cell that is in no object, with a period of up to `longest`.
    pub fn between(
        before: &SparsePattern,
        after: &SparsePattern,
        travel: Point,
        splitter: &mut Splitter,
        longest: u64,
    ) -> Option<Self> {
        let moved = before.clone().shifted(travel);
        let differing = moved.without(after).union(&after.without(&moved));
        let both = moved.union(after);
        REACHES.into_iter().find_map(|reach| {
            let clusters = Clusters::of(both.entries(), reach);
            let differs = |cluster: &&[Entry]| cluster.iter().any(|cell| differing.has(cell));
            let same = clusters.iter().filter(|cluster| !differs(cluster));
            let same = both.with_unsorted(same.flatten().copied());
            let lost = moved.without(&same).shifted(travel.negated());
            Some(Self {
                lost: splitter.split_whole(&lost, longest)?,
                new: splitter.split_whole(&after.without(&same), longest)?,
            })
        })
    }
}
