//! A hash that comes back with a gun's or a puffer's period, though the pattern grows.
//!
//! A *corner* is a live cell that touches none before it in reading order, and its *window* is the 8x8
//! square around it. Once a pattern only adds more copies of what it has made already, the set of its
//! windows repeats, wherever they are and however many there are of each.
//!
//! That set also repeats while gliders merely fly from one reflector to the next. To tell those times
//! apart, the hash has the places of the corners too: around where the pattern began, which holds a gun,
//! and around a few windows that occur only once, which move with a puffer.

use rustc_hash::FxHashMap;

use super::SparsePattern;
use super::sparse_pattern::key;
use super::vicinity::Vicinity;
use crate::engine::plane::join_around;
use crate::grid::quadtree::{LEAF_SIDE, LeafLayer, Quadtree};
use crate::grid::{Point, Rect, ones};
use crate::util::split_mix::mix;

const WINDOW_SIDE: usize = 8;
/// A leaf lies this far from the corner of the patch around it.
const LEAF_OFFSET: usize = LEAF_SIDE / 2;
/// The windows that occur only once and are looked around.
const LANDMARKS: usize = 4;
/// Places count within these distances of a landmark, and of the first generation's cells. The texture
/// cannot repeat until the first ships have flown so far.
const MAX_RADIUS: i64 = 1024;
const HOME_DISTANCE: i64 = 64;

struct Corner {
    at: Point,
    /// A hash of it.
    window: u64,
}

/// What a pattern's first generation says about where to look.
pub struct Home {
    vicinity: Vicinity,
    /// How far around a landmark the corners' places count.
    radius: i64,
}

impl Home {
    pub fn of(start: &SparsePattern) -> Self {
        let longer_side = start.bounds().map_or(1, |bounds| bounds.width.max(bounds.height));
        Self {
            vicinity: Vicinity::of(start.points(), HOME_DISTANCE),
            radius: longer_side.min(MAX_RADIUS),
        }
    }
}

pub fn texture(tree: &Quadtree, home: &Home) -> u64 {
    let corners = corners(tree);
    // For each window, its place if it has only one.
    let mut windows = FxHashMap::default();
    for corner in &corners {
        windows.entry(corner.window).and_modify(|place| *place = None).or_insert(Some(corner.at));
    }
    let mut landmarks =
        Vec::from_iter(windows.iter().filter_map(|(&window, &place)| Some((window, place?))));
    landmarks.sort_unstable_by_key(|&(window, _)| window);
    let around_landmarks = landmarks.iter().take(LANDMARKS).map(|&(_, at)| {
        let square = Rect::new(at, 1, 1).grown(home.radius);
        layout(corners.iter().filter(|corner| square.contains(corner.at)), at)
    });
    let at_home = corners.iter().filter(|corner| home.vicinity.contains(corner.at));
    let layouts = around_landmarks.chain([layout(at_home, Point::default())]);
    windows.into_keys().chain(layouts).fold(0, u64::wrapping_add)
}

/// A hash of some corners, and of their places from an origin.
fn layout<'a>(corners: impl Iterator<Item = &'a Corner>, origin: Point) -> u64 {
    let hash = |corner: &Corner| mix(corner.window ^ key(corner.at.plus(origin.negated())) as u64);
    corners.map(hash).fold(0, u64::wrapping_add)
}

fn corners(tree: &Quadtree) -> Vec<Corner> {
    let places = tree.leaves(usize::MAX).expect("a sparse pattern is near (0, 0)");
    let live_cells = |(place, leaf)| (place, tree.store.leaf_layer(leaf, 0));
    let leaves = FxHashMap::from_iter(places.into_iter().map(live_cells));
    let empty = LeafLayer::default();
    let mut patch = [0; 2 * LEAF_SIDE];
    let mut corners = Vec::new();
    for place in leaves.keys() {
        let around = std::array::from_fn(|side| {
            let offset = Point { x: side as i64 % 3 - 1, y: side as i64 / 3 - 1 };
            leaves.get(&place.plus(offset)).unwrap_or(&empty)
        });
        join_around(around, &mut patch);
        let origin = Point { x: place.x * LEAF_SIDE as i64, y: place.y * LEAF_SIDE as i64 };
        add_corners(&patch, origin, &mut corners);
    }
    corners
}

/// Adds the corners of the leaf in the middle of a patch. That leaf's first cell is at `origin`.
fn add_corners(patch: &[u64; 2 * LEAF_SIDE], origin: Point, corners: &mut Vec<Corner>) {
    let margin = LEAF_OFFSET - WINDOW_SIDE / 2;
    for y in 0..LEAF_SIDE {
        let (above, row) = (patch[y + LEAF_OFFSET - 1], patch[y + LEAF_OFFSET]);
        let touched = row << 1 | above << 1 | above | above >> 1;
        let own_corners = ((row & !touched) >> LEAF_OFFSET) as u32;
        for x in ones(own_corners.into()) {
            let window = std::array::from_fn::<_, WINDOW_SIDE, _>(|down| {
                (patch[y + margin + down] >> (x as usize + margin)) as u8
            });
            let at = origin.plus(Point { x, y: y as i64 });
            corners.push(Corner { at, window: mix(u64::from_le_bytes(window)) });
        }
    }
}
