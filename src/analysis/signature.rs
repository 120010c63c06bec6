//! A pattern's *signature*: a hash that comes back with a gun's or a puffer's period, though the
//! pattern grows.
//!
//! A *corner* is a live cell that touches none before it in reading order, so each object has at
//! least one. Its *surroundings* are the 8x8 cells around it. Once a pattern only adds more copies
//! of what it has made already, the set of its corners' surroundings repeats, wherever they are and
//! however many there are of each.
//!
//! That set also repeats while gliders merely fly from one reflector to the next. To tell those
//! times apart, the hash covers the places of some corners too: those near where the pattern began,
//! which is where a gun is, and those near a few *landmarks*. A landmark has surroundings that
//! occur only once, so it moves with a puffer.

use rustc_hash::FxHashMap;

use super::sparse_cell::key;
use super::sparse_pattern::SparsePattern;
use super::vicinity::Vicinity;
use crate::engine::plane::join_around;
use crate::grid::quadtree::{LEAF_SIDE, LeafLayer, Quadtree};
use crate::grid::{Point, Rect, ones};
use crate::util::split_mix::mix;

/// The side of a corner's surroundings, which therefore fill a `u64`.
const SURROUNDINGS_SIDE: usize = 8;
/// A leaf lies this far from the corner of the patch around it.
const LEAF_OFFSET: usize = LEAF_SIDE / 2;
/// The most landmarks that are used.
const LANDMARKS: usize = 4;
/// Places count within these distances of a landmark, and of the first generation's cells. The
/// signature cannot repeat until the first ships have flown so far.
const MAX_LANDMARK_RADIUS: i64 = 1024;
const START_DISTANCE: i64 = 64;

struct PatternCorner {
    at: Point,
    /// A hash of the cells around it.
    surroundings: u64,
}

/// Takes the signatures of one pattern's generations.
pub struct Signer {
    /// The places that are near the first generation's cells.
    near_the_start: Vicinity,
    /// How far around a landmark the corners' places count.
    landmark_radius: i64,
}

impl Signer {
    pub fn new(start: &SparsePattern) -> Self {
        let longer_side = start.bounds().map_or(1, |bounds| bounds.width.max(bounds.height));
        Self {
            near_the_start: Vicinity::of(start.points(), START_DISTANCE),
            landmark_radius: longer_side.min(MAX_LANDMARK_RADIUS),
        }
    }

    /// The signature of a later generation. It is a sum of hashes, so their order does not matter.
    pub fn signature(&self, tree: &Quadtree) -> u64 {
        let corners = corners(tree);
        // Each kind of surroundings, with its place if it occurs only once.
        let mut kinds = FxHashMap::default();
        for corner in &corners {
            kinds
                .entry(corner.surroundings)
                .and_modify(|place| *place = None)
                .or_insert(Some(corner.at));
        }
        let landmarks = kinds
            .iter()
            .filter_map(|(&surroundings, &place)| Some(PatternCorner { at: place?, surroundings }));
        let mut landmarks = Vec::from_iter(landmarks);
        landmarks.sort_unstable_by_key(|landmark| landmark.surroundings);

        let mut signature = kinds.into_keys().fold(0, u64::wrapping_add);
        for landmark in landmarks.iter().take(LANDMARKS) {
            let square = Rect::new(landmark.at, 1, 1).grown(self.landmark_radius);
            let near = corners.iter().filter(|corner| square.contains(corner.at));
            signature = signature.wrapping_add(hash_of_places(near, landmark.at));
        }
        let near_the_start =
            corners.iter().filter(|corner| self.near_the_start.contains(corner.at));
        signature.wrapping_add(hash_of_places(near_the_start, Point::default()))
    }
}

/// A hash of some corners, and of their places from an origin.
fn hash_of_places<'a>(corners: impl Iterator<Item = &'a PatternCorner>, origin: Point) -> u64 {
    let hash =
        |corner: &PatternCorner| mix(corner.surroundings ^ key(corner.at.minus(origin)) as u64);
    corners.map(hash).fold(0, u64::wrapping_add)
}

fn corners(tree: &Quadtree) -> Vec<PatternCorner> {
    let places = tree.leaves(usize::MAX).expect("a sparse pattern is near (0, 0)");
    let live_cells = |(place, leaf)| (place, tree.store.leaf_layer(leaf, 0));
    let leaves = FxHashMap::from_iter(places.into_iter().map(live_cells));
    let empty = LeafLayer::default();
    let mut patch = [0; 2 * LEAF_SIDE];
    let mut corners = Vec::new();
    for place in leaves.keys() {
        // The nine leaves that this one is the middle of, in reading order.
        let around = std::array::from_fn(|index| {
            let offset = Point { x: index as i64 % 3 - 1, y: index as i64 / 3 - 1 };
            leaves.get(&place.plus(offset)).unwrap_or(&empty)
        });
        join_around(around, &mut patch);
        let origin = Point { x: place.x * LEAF_SIDE as i64, y: place.y * LEAF_SIDE as i64 };
        add_corners(&patch, origin, &mut corners);
    }
    corners
}

/// Adds the corners of the leaf in the middle of a patch. That leaf's first cell is at `origin`.
fn add_corners(patch: &[u64; 2 * LEAF_SIDE], origin: Point, corners: &mut Vec<PatternCorner>) {
    // Where the surroundings of the leaf's first cell start in the patch.
    let margin = LEAF_OFFSET - SURROUNDINGS_SIDE / 2;
    for y in 0..LEAF_SIDE {
        let row = patch[y + LEAF_OFFSET];
        let above = patch[y + LEAF_OFFSET - 1];
        let touches_an_earlier_cell = row << 1 | above << 1 | above | above >> 1;
        let corners_in_the_leaf = ((row & !touches_an_earlier_cell) >> LEAF_OFFSET) as u32;
        for x in ones(corners_in_the_leaf.into()) {
            let rows = std::array::from_fn::<_, SURROUNDINGS_SIDE, _>(|down| {
                (patch[y + margin + down] >> (x as usize + margin)) as u8
            });
            let at = origin.plus(Point { x, y: y as i64 });
            corners.push(PatternCorner { at, surroundings: mix(u64::from_le_bytes(rows)) });
        }
    }
}
