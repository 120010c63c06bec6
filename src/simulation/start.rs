//! A world's beginning, which can be put into any engine any number of times.

use std::sync::Arc;

use super::pattern_loader::PatternLoader;
use crate::engine::{Engine, Snapshot, WorldSpec};
use crate::grid::quadtree::Quadtree;
use crate::grid::{BigPoint, Cell, Cells, DefaultGrid, Fill, Point, Size, Soup, ones, texel};
use crate::pattern::tlife::{RunTarget, TlifeFile};
use crate::pattern::{Metadata, Pattern};
use crate::rule::Dialect;
use crate::{Count, Result};

#[derive(Clone, Debug)]
pub struct Start {
    pub world: WorldSpec,
    pub generation: Count,
    pub default_grid: Option<DefaultGrid>,
    /// The seed of the soup that the world first was.
    pub seed: Option<u64>,
    /// What a saved file is to say of the world.
    pub metadata: Metadata,
    pub content: Content,
    /// What had to be assumed or passed over.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug)]
pub enum Content {
    /// On the plane, a patch of this size.
    Soup { size: Size, fill: Fill, seed: u64 },
    /// Cells of an earlier world, of which so many `planes` count.
    Snapshot { snapshot: Arc<Snapshot>, planes: usize },
    /// A `.tlife` file, of which so many `planes` count.
    Saved { saved: Arc<TlifeFile>, planes: usize },
    /// `offset` is where the file's (0, 0) lies on the grid.
    Pattern { pattern: Arc<Pattern>, offset: BigPoint, dialect: Dialect },
}

impl Content {
    pub fn empty() -> Self {
        Self::Snapshot { snapshot: Arc::default(), planes: 1 }
    }
}

impl Start {
    /// Only a checkpoint has one.
    pub fn goal(&self) -> Option<&RunTarget> {
        if let Content::Saved { saved, .. } = &self.content {
            saved.header.goal.as_ref()
        } else {
            None
        }
    }

    /// An empty world at generation 0.
    pub fn empty(world: WorldSpec) -> Self {
        let (generation, default_grid, seed, metadata, notes) = Default::default();
        Self { world, generation, default_grid, seed, metadata, content: Content::empty(), notes }
    }

    /// About the memory of its text and of any snapshot.
    pub fn bytes(&self) -> u64 {
        let cells = match &self.content {
            Content::Snapshot { snapshot, .. } => snapshot.bytes(),
            _ => 0,
        };
        self.metadata.bytes() + cells
    }

    pub fn is_saved(&self) -> bool {
        matches!(self.content, Content::Saved { .. })
    }

    pub fn is_soup(&self) -> bool {
        matches!(self.content, Content::Soup { .. })
    }

    /// Puts the first generation into an engine that has had other cells.
    pub fn reload(&self, engine: &mut dyn Engine) -> Result<()> {
        if !self.is_soup() {
            engine.clear()?;
        }
        self.load(engine)
    }

    /// Puts the first generation into an engine whose cells are all dead.
    pub fn load(&self, engine: &mut dyn Engine) -> Result<()> {
        engine.set_generation(&self.generation);
        match &self.content {
            Content::Soup { size, fill, seed } => {
                engine.fill_random(&Soup::new(*size, *fill, *seed)?)?;
                let has_own_states =
                    self.world.rule.file_text().is_some() && self.world.rule.states() > 2;
                if has_own_states { scatter_states(engine, *size, *seed) } else { Ok(()) }
            }
            Content::Snapshot { snapshot, planes, .. } => {
                snapshot.tree.iter().try_for_each(|tree| write_tree(engine, tree, *planes))?;
                snapshot.pieces().iter().try_for_each(|piece| write_planes(engine, piece, *planes))
            }
            Content::Saved { saved, planes } => match &saved.tree {
                Some(tree) => write_tree(engine, tree, *planes),
                None => saved.each_block(|block| write_planes(engine, &block, *planes)),
            },
            Content::Pattern { pattern, offset, dialect } => {
                let planes = self.world.rule.planes();
                let Some(offset) = offset.near().filter(|_| !self.world.is_plane()) else {
                    return write_tree(engine, &pattern.tree(planes, *dialect, offset)?, planes);
                };
                let complemented = self.world.is_inverted(&self.generation);
                if complemented {
                    engine.fill_random(&Soup::uniform(self.world.size, true))?;
                }
                let mut loader = PatternLoader::new(engine, offset, *dialect, complemented);
                pattern.paint(&mut loader)?;
                loader.flush()
            }
        }
    }
}

/// Gives each live cell of a soup any state but 0, all equally likely.
fn scatter_states(engine: &mut dyn Engine, size: Size, seed: u64) -> Result<()> {
    let choices = u32::from(engine.world().rule.states() - 1);
    for band in size.rect().bands() {
        let mut cells = engine.read(band)?;
        for y in band.top..band.bottom() {
            for left in (band.left..band.right()).step_by(64) {
                for x in ones(cells.bits(0, Point { x: left, y })).map(|bit| left + bit) {
                    let words = [seed as u32, (seed >> 32) as u32, y as u32, x as u32];
                    let state = 1 + words.into_iter().fold(1, |hash, word| texel::mix(hash ^ word))
                        % choices;
                    cells.set(Point { x, y }, Cell::from_state(state as u8));
                }
            }
        }
        engine.write(&cells)?;
    }
    Ok(())
}

/// Writes the first so many planes of some cells, which may be those of another rule.
fn write_planes(engine: &mut dyn Engine, cells: &Cells, planes: usize) -> Result<()> {
    let rule = engine.world().rule;
    if [cells.planes(), rule.planes()] == [planes; 2] {
        return engine.write_around(cells);
    }
    let mut kept = Cells::new(cells.rect(), rule.planes());
    kept.paste_planes(cells, planes);
    engine.write_around(&kept)
}

/// Writes the first so many planes of a tree's cells.
fn write_tree(engine: &mut dyn Engine, tree: &Quadtree, planes: usize) -> Result<()> {
    if let Some(own) = engine.plane_mut() {
        own.copy_from(tree, planes);
        return Ok(());
    }
    let (region, origin) = tree.region()?;
    region.rects().try_for_each(|rect| write_planes(engine, &tree.read(&origin, rect), planes))
}
