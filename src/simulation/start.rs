//! A world's beginning, which can be put into any engine any number of times.

use std::sync::Arc;

use super::pattern_loader::PatternLoader;
use crate::Result;
use crate::engine::{Engine, Snapshot, WorldSpec};
use crate::grid::{Cells, Fill, Point, Soup};
use crate::pattern::tlife::{RunTarget, TlifeFile};
use crate::pattern::{Metadata, Pattern};
use crate::rule::Dialect;

#[derive(Clone, Debug)]
pub struct Start {
    pub world: WorldSpec,
    pub generation: u64,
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
    Soup {
        fill: Fill,
        seed: u64,
    },
    /// Cells of an earlier world, of which so many `planes` count.
    Snapshot {
        snapshot: Arc<Snapshot>,
        planes: usize,
    },
    /// A `.tlife` file, of which so many `planes` count.
    Saved {
        saved: Arc<TlifeFile>,
        planes: usize,
    },
    /// `offset` is where the file's (0, 0) lies on the grid.
    Pattern {
        pattern: Arc<Pattern>,
        offset: Point,
        dialect: Dialect,
    },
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
        match &self.content {
            Content::Soup { fill, seed } => {
                engine.fill_random(&Soup::new(self.world.size, *fill, *seed)?)
            }
            Content::Snapshot { snapshot, planes, .. } => {
                snapshot.pieces().iter().try_for_each(|piece| write_planes(engine, piece, *planes))
            }
            Content::Saved { saved, planes } => {
                saved.each_block(|block| write_planes(engine, &block, *planes))
            }
            Content::Pattern { pattern, offset, dialect } => {
                let complemented = self.world.rule.is_stored_complemented(self.generation);
                if complemented {
                    engine.fill_random(&Soup::uniform(self.world.size, true))?;
                }
                let mut loader = PatternLoader::new(engine, *offset, *dialect, complemented);
                pattern.paint(&mut loader)?;
                loader.flush()
            }
        }
    }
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
