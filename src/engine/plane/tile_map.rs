//! A map of square tiles that covers only the parts of the plane where something is.
//!
//! Both the sparse engine and the small plane keep their cells in one. They have different kernels,
//! and so tiles of different sizes and layouts, but they step in the same way. A *pass* is a fixed
//! number of generations, few enough that a tile's next state depends only on the nine tiles around
//! and including it. A pass steps only the tiles that are *awake*. A tile that changes wakes those
//! of the nine that the change can reach, and any of them that is missing is added. All other tiles
//! rest, since the same cells as last time would give the same result.
//!
//! The nine *directions* from a tile are numbered in reading order: 0 is north-west, 4 is the tile
//! itself and 8 is south-east. A *reach* has a bit for each direction.

use std::collections::HashMap;
use std::hash::BuildHasher;
use std::ops::{Index, IndexMut};

use bytemuck::Zeroable;

use crate::grid::{Point, Rect, ones};

/// A tile's index in its map. It may be given to another tile once this one is removed.
pub type TileNumber = u32;

/// A tile that is always dead and never awake, and stands for every tile that the map lacks.
pub const MISSING: TileNumber = 0;

const DIRECTIONS: usize = 9;

/// All that is kept for a tile, but for its cells.
#[derive(Clone, Copy, Default)]
pub struct MapTile<Note> {
    /// Its column and row, counted in tiles.
    pub place: Point,
    /// The tile in each direction, or [`MISSING`]. A kernel finds its neighbours here, with no hashing.
    pub around: [TileNumber; DIRECTIONS],
    /// True exactly while it is in [`TileMap::awake`].
    is_awake: bool,
    /// Whatever the map's owner keeps for each tile. It is the default in a new tile.
    pub note: Note,
}

impl<Note> MapTile<Note> {
    pub fn is_awake(&self) -> bool {
        self.is_awake
    }
}

/// Tiles whose cells are a `Layer` for each of the rule's layers.
#[derive(Clone)]
pub struct TileMap<Layer, Note, Hasher> {
    layers: usize,
    /// Indexed by number, so it includes [`MISSING`] and the free tiles.
    tiles: Vec<MapTile<Note>>,
    /// The layers of each of `tiles` in turn. Those of [`MISSING`] and of free tiles are dead.
    cells: Vec<Layer>,
    /// The number of each tile that is in use.
    numbers: HashMap<Point, TileNumber, Hasher>,
    /// The numbers of removed tiles, which are used again before the map grows.
    free: Vec<TileNumber>,
    awake: Vec<TileNumber>,
    hull: Rect,
}

impl<Layer, Note, Hasher> TileMap<Layer, Note, Hasher>
where
    Layer: Copy + Zeroable,
    Note: Copy + Default,
    Hasher: BuildHasher + Default,
{
    pub fn new(layers: usize) -> Self {
        Self {
            layers,
            tiles: vec![MapTile::default()],
            cells: vec![Layer::zeroed(); layers],
            numbers: HashMap::default(),
            free: Vec::new(),
            awake: Vec::new(),
            hull: Rect::centred(1, 1),
        }
    }

    /// Removes every tile, and keeps the memory for the next pattern.
    pub fn clear(&mut self) {
        self.tiles.truncate(1);
        self.cells.truncate(self.layers);
        self.numbers.clear();
        self.free.clear();
        self.awake.clear();
        self.hull = Rect::centred(1, 1);
    }

    #[inline]
    pub fn layers(&self) -> usize {
        self.layers
    }

    /// The number of tiles that are in use.
    pub fn count(&self) -> usize {
        self.numbers.len()
    }

    /// A rectangle of places outside which there is no tile. It does not shrink as tiles are removed.
    #[inline]
    pub fn hull(&self) -> Rect {
        self.hull
    }

    #[inline]
    pub fn find(&self, place: Point) -> Option<TileNumber> {
        self.numbers.get(&place).copied()
    }

    /// The place and number of each tile that is in use, in no particular order.
    pub fn in_use(&self) -> impl Iterator<Item = (Point, TileNumber)> {
        self.numbers.iter().map(|(&place, &tile)| (place, tile))
    }

    /// Every tile with its layers, in order of number. [`MISSING`] and the free tiles are included.
    pub fn all(&self) -> impl Iterator<Item = (&MapTile<Note>, &[Layer])> {
        self.tiles.iter().zip(self.cells.chunks_exact(self.layers))
    }

    /// The layers of every tile, one tile after another in order of number.
    #[inline]
    pub fn all_cells(&self) -> &[Layer] {
        &self.cells
    }

    #[inline]
    pub fn cells(&self, tile: TileNumber) -> &[Layer] {
        &self.cells[tile as usize * self.layers..][..self.layers]
    }

    #[inline]
    pub fn cells_mut(&mut self, tile: TileNumber) -> &mut [Layer] {
        &mut self.cells[tile as usize * self.layers..][..self.layers]
    }

    /// Adds a dead, resting tile at a place that has none.
    pub fn add(&mut self, place: Point) -> TileNumber {
        let tile = self.free.pop().unwrap_or_else(|| {
            self.tiles.push(MapTile::default());
            self.cells.resize(self.tiles.len() * self.layers, Layer::zeroed());
            self.tiles.len() as TileNumber - 1
        });
        self.numbers.insert(place, tile);
        self.hull = Rect::new(place, 1, 1).including(Some(self.hull));
        let around = std::array::from_fn(|direction| {
            self.find(place_beside(place, direction)).unwrap_or(MISSING)
        });
        self[tile] = MapTile { place, around, ..MapTile::default() };
        self.point_neighbours_at(around, tile);
        tile
    }

    /// Removes a tile, which must be dead and resting.
    pub fn remove(&mut self, tile: TileNumber) {
        let MapTile { place, around, .. } = self[tile];
        self.numbers.remove(&place);
        self.point_neighbours_at(around, MISSING);
        self.free.push(tile);
    }

    /// Tells the tiles `around` a place that `tile` is now at that place.
    #[inline]
    fn point_neighbours_at(&mut self, around: [TileNumber; DIRECTIONS], tile: TileNumber) {
        for (direction, neighbour) in around.into_iter().enumerate() {
            if neighbour != MISSING {
                self[neighbour].around[way_back(direction)] = tile;
            }
        }
    }

    /// The tiles that the next pass steps, in the order in which they were woken.
    #[inline]
    pub fn awake(&self) -> &[TileNumber] {
        &self.awake
    }

    /// A bit for each direction from a tile in which there is one that is awake.
    #[inline(always)]
    pub fn awake_around(&self, tile: TileNumber) -> u32 {
        let mut awake = 0;
        for (direction, near) in self[tile].around.into_iter().enumerate() {
            awake |= u32::from(self[near].is_awake) << direction;
        }
        awake
    }

    /// Wakes the tiles that a reach from `tile` names, and adds any that are missing.
    #[inline]
    pub fn wake_around(&mut self, tile: TileNumber, reach: u32) {
        for direction in ones(reach.into()) {
            let neighbour = self.tile_beside(tile, direction as usize);
            self.wake(neighbour);
        }
    }

    /// The tile in a direction from another. It is added if it is missing.
    #[inline(always)]
    pub fn tile_beside(&mut self, tile: TileNumber, direction: usize) -> TileNumber {
        match self[tile].around[direction] {
            MISSING => self.add(place_beside(self[tile].place, direction)),
            neighbour => neighbour,
        }
    }

    #[inline(always)]
    pub fn wake(&mut self, tile: TileNumber) {
        if !self[tile].is_awake {
            self[tile].is_awake = true;
            self.awake.push(tile);
        }
    }

    /// Puts every tile to rest, once a pass has stepped those that were awake.
    #[inline]
    pub fn rest_all(&mut self) {
        for tile in self.awake.drain(..) {
            self.tiles[tile as usize].is_awake = false;
        }
    }
}

impl<Layer, Note, Hasher> Index<TileNumber> for TileMap<Layer, Note, Hasher> {
    type Output = MapTile<Note>;

    #[inline]
    fn index(&self, tile: TileNumber) -> &MapTile<Note> {
        &self.tiles[tile as usize]
    }
}

impl<Layer, Note, Hasher> IndexMut<TileNumber> for TileMap<Layer, Note, Hasher> {
    #[inline]
    fn index_mut(&mut self, tile: TileNumber) -> &mut MapTile<Note> {
        &mut self.tiles[tile as usize]
    }
}

#[inline]
fn place_beside(place: Point, direction: usize) -> Point {
    let direction = direction as i64;
    Point { x: place.x + direction % 3 - 1, y: place.y + direction / 3 - 1 }
}

/// The direction that is opposite to another.
#[inline]
pub fn way_back(direction: usize) -> usize {
    DIRECTIONS - 1 - direction
}
