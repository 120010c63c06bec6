//! A world's beginning, which can be put into any engine any number of times.

use std::sync::Arc;

use super::file_background;
use super::own_file::OwnFile;
use crate::engine::{Engine, EngineExt, Snapshot, WorldSpec};
use crate::grid::quadtree::Quadtree;
use crate::grid::{
    BigPoint, BigRect, Cell, Cells, Fill, Kept, Point, Size, Soup, Space, ones, texel,
};
use crate::pattern::tlife::{RunTarget, TlifeFile};
use crate::pattern::{Metadata, Pattern};
use crate::util::error::refuse;
use crate::{Count, Result};

#[derive(Clone, Debug)]
pub struct Start {
    pub world: WorldSpec,
    pub generation: Count,
    /// The seed of the soup that the world first was.
    pub seed: Option<u64>,
    /// What a saved file is to say of the world.
    pub metadata: Metadata,
    /// The file that the world came from, or was last saved in.
    pub file: Option<OwnFile>,
    pub content: Content,
    /// What had to be assumed or passed over.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug)]
pub enum Content {
    /// In an unbounded world, a patch of this size.
    Soup { size: Size, fill: Fill, seed: u64 },
    /// Cells of an earlier world, and what is kept of them.
    Snapshot { snapshot: Arc<Snapshot>, kept: Kept },
    /// A `.tlife` file, and what is kept of its cells.
    Saved { saved: Arc<TlifeFile>, kept: Kept },
    /// `offset` is where the file's (0, 0) lies in the world.
    Pattern { pattern: Arc<Pattern>, offset: BigPoint },
}

impl Content {
    pub fn empty() -> Self {
        Self::Snapshot { snapshot: Arc::default(), kept: Kept::Layers(1) }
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
        let (generation, seed, metadata, notes) = Default::default();
        Self { world, generation, seed, metadata, file: None, content: Content::empty(), notes }
    }

    /// About the memory of its text and of any snapshot.
    pub fn bytes(&self) -> u64 {
        let cells = match &self.content {
            Content::Snapshot { snapshot, .. } => snapshot.bytes(),
            _ => 0,
        };
        self.metadata.bytes() + cells
    }

    /// The longer side of the first cells' bounds, or `u64::MAX` if that is less.
    pub fn longer_side(&self) -> u64 {
        let bounds = match &self.content {
            Content::Soup { size, .. } => Some(size.rect().into()),
            Content::Snapshot { snapshot, .. } => snapshot.bounds(),
            Content::Saved { saved, .. } => saved.bounds(),
            Content::Pattern { pattern, .. } if pattern.is_far() => return u64::MAX,
            Content::Pattern { pattern, .. } => pattern.bounds().map(BigRect::from),
        };
        bounds.map_or(0, |bounds| bounds.longer_side().try_into().unwrap_or(u64::MAX))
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
            Content::Snapshot { snapshot, kept } => {
                snapshot.tree.iter().try_for_each(|tree| write_tree(engine, tree, *kept))?;
                snapshot.pieces().iter().try_for_each(|piece| write_kept(engine, piece, *kept))
            }
            Content::Saved { saved, kept } => match &saved.tree {
                Some(tree) => write_tree(engine, tree, *kept),
                None => saved.each_block(|block| write_kept(engine, &block, *kept)),
            },
            Content::Pattern { pattern, offset } => match self.world.grid().zip(offset.near()) {
                Some((grid, offset)) => file_background::load_grid(engine, grid, pattern, offset),
                None => {
                    let tree = file_background::tree_for(self.world.rule, pattern, offset)?;
                    write_tree(engine, &tree, Kept::Layers(self.world.rule.layers()))
                }
            },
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

/// Writes what is kept of some cells, which may be those of another rule.
fn write_kept(engine: &mut dyn Engine, cells: &Cells, kept: Kept) -> Result<()> {
    let WorldSpec { space, rule } = engine.world();
    let is_all_kept = cells.layers() == rule.layers() && kept == Kept::Layers(rule.layers());
    let cells = if is_all_kept { cells } else { &kept.of(cells, rule.layers()) };
    match (space, cells.bounds()) {
        (Space::Grid(_) | Space::Plane, _) => engine.write_around(cells),
        // On a tube, the dead cells around these could wrap onto others.
        (Space::Strip(_), Some(bounds)) => {
            check_fit(space, &bounds.into())?;
            engine.write_around(&cells.cropped(bounds))
        }
        (Space::Strip(_), None) => Ok(()),
    }
}

/// Writes what is kept of a tree's cells.
fn write_tree(engine: &mut dyn Engine, tree: &Quadtree, kept: Kept) -> Result<()> {
    let space = engine.world().space;
    let is_within = match (space, tree.bounds()) {
        (Space::Strip(_), Some(bounds)) => check_fit(space, &bounds)?,
        _ => true,
    };
    if let Some(own) = engine.tree_mut()?.filter(|_| is_within) {
        own.copy_from(tree, kept);
        return Ok(());
    }
    let (region, origin) = tree.region()?;
    region.rects().try_for_each(|rect| write_kept(engine, &tree.read(&origin, rect), kept))
}

/// Refuses cells that a strip has no room for. Returns whether they lie within it, and so need not
/// be wrapped around a tube.
fn check_fit(strip: Space, bounds: &BigRect) -> Result<bool> {
    let all = BigRect::from(strip.rect());
    let axis = usize::from(strip.sides()[0].is_none());
    let span = |rect: &BigRect| rect.corner.axes()[axis].clone()..rect.end.axes()[axis].clone();
    let is_within = span(&all).start <= span(bounds).start && span(bounds).end <= span(&all).end;
    let can_wrap =
        strip.wraps()[axis] && bounds.near().is_some() && bounds.sides()[axis] <= all.sides()[axis];
    if !is_within && !can_wrap {
        let [width, height] = bounds.sides();
        refuse!(LargerWorld => "the pattern is {width}x{height} from {}, which does not fit a {strip}", bounds.corner);
    }
    Ok(is_within)
}
