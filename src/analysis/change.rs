//! Compares a pattern with itself a period later, as a camera that moves with it would.
//!
//! To that camera a gun or a puffer is the same again, and so is all that it has made: each object
//! has taken the place of an older one. Only the oldest are new, and only the ash of its start is
//! lost.

use std::cmp::Reverse;
use std::hash::{BuildHasher, Hash, Hasher};

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::clusters::Clusters;
use super::object::Object;
use super::object_counts::ObjectCounts;
use super::sparse_cell::{Key, SparseCell, point};
use super::sparse_pattern::SparsePattern;
use super::splitter::Splitter;
use crate::grid::Point;

/// The most travels that are worth trying.
const MAX_TRAVELS: usize = 8;
/// A part of a lost object may by chance land on a like cell. So the cells that are linked to a
/// lost one count as lost too, by steps of each of these lengths in turn.
const REACHES: [i64; 3] = [1, 2, 4];

/// Guesses how far a pattern has moved between two times. Each shape that has as many copies at
/// both times votes, with all its cells, for the distance that its first copy has moved. The best
/// guess comes first, and standing still needs no votes.
pub fn likely_travels(before: &SparsePattern, after: &SparsePattern) -> Vec<Point> {
    let later_shapes = copies_by_shape(after);
    let mut votes: FxHashMap<Key, usize> = FxHashMap::from_iter([(0, 0)]);
    for (shape, copies) in copies_by_shape(before) {
        // The copies of what a puffer makes grow in number, and those of its own parts do not.
        if let Some(later) = later_shapes.get(&shape).filter(|later| later.cells == copies.cells) {
            *votes.entry(later.first - copies.first).or_default() += copies.cells;
        }
    }
    let mut travels = Vec::from_iter(votes);
    travels.sort_unstable_by_key(|&(travel, votes)| (Reverse(votes), travel));
    travels.into_iter().take(MAX_TRAVELS).map(|(travel, _)| point(travel)).collect()
}

/// The clusters that have one shape.
struct Copies {
    /// The first cell of the first cluster.
    first: Key,
    /// How many cells they have in all.
    cells: usize,
}

/// A pattern's clusters of touching cells, by a hash of their shape.
fn copies_by_shape(pattern: &SparsePattern) -> FxHashMap<u64, Copies> {
    let mut shapes = FxHashMap::default();
    for cluster in Clusters::of(pattern.sorted_cells(), 1).iter() {
        let first = cluster[0];
        let mut hasher = FxBuildHasher.build_hasher();
        for cell in cluster {
            cell.relative_to(first).hash(&mut hasher);
        }
        let copies = shapes.entry(hasher.finish()).or_insert(Copies { first: first.key, cells: 0 });
        copies.cells += cluster.len();
    }
    shapes
}

/// The objects in which a pattern differs between two times.
pub struct Change {
    /// Those of the earlier time that the later one lacks, at their places in the earlier time.
    pub lost: Vec<Object>,
    /// Those of the later time that the earlier one lacks.
    pub new: Vec<Object>,
}

impl Change {
    /// The change from `before`, moved by `travel`, to `after`. `None` if they differ in any cell
    /// that is in no object with a period of up to `longest`.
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
            let clusters = Clusters::of(both.sorted_cells(), reach);
            let differs = |cluster: &[SparseCell]| cluster.iter().any(|cell| differing.has(cell));
            let unchanged = clusters.iter().filter(|cluster| !differs(cluster));
            let unchanged = both.with_unsorted(unchanged.flatten().copied());
            let lost = moved.without(&unchanged).shifted(travel.negated());
            Some(Self {
                lost: splitter.only_objects(&lost, longest)?,
                new: splitter.only_objects(&after.without(&unchanged), longest)?,
            })
        })
    }

    /// The objects that are gained. `None` if any kind has become fewer.
    pub fn gains(&self) -> Option<ObjectCounts> {
        ObjectCounts::of(&self.new).without(&ObjectCounts::of(&self.lost))
    }
}
