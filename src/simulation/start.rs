//! A world's beginning, which can be put into any engine any number of times.

use std::sync::Arc;

use super::pattern_loader::PatternLoader;
use super::save::Stored;
use super::snapshot::Snapshot;
use crate::Result;
use crate::engine::{Engine, WorldSpec};
use crate::grid::{Cells, Fill, Point, Soup};
use crate::pattern::tlife::{Goal, Saved};
use crate::pattern::{Metadata, Output, Pattern};
use crate::rule::{Dialect, Rule};
use crate::util::error::refuse;

#[derive(Clone, Debug)]
pub struct Start {
    pub world: WorldSpec,
    pub generation: u64,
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
        metadata: Metadata,
        seed: Option<u64>,
        planes: usize,
    },
    /// A `.tlife` file, of which so many `planes` count.
    Saved {
        saved: Arc<Saved>,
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
    pub fn seed(&self) -> Option<u64> {
        match &self.content {
            Content::Soup { seed, .. } => Some(*seed),
            Content::Snapshot { seed, .. } => *seed,
            Content::Saved { saved, .. } => saved.header.seed,
            Content::Pattern { .. } => None,
        }
    }

    /// Only a checkpoint has one.
    pub fn goal(&self) -> Option<&Goal> {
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

    /// The same world, beginning from these cells at this generation.
    pub fn resumed(&self, generation: u64, snapshot: Arc<Snapshot>) -> Self {
        let (metadata, seed, planes) = (self.metadata(), self.seed(), self.world.rule.planes());
        let content = Content::Snapshot { snapshot, metadata, seed, planes };
        Self { world: self.world, generation, content, notes: Vec::new() }
    }

    /// What a saved file says of the world: the pattern's own words, or how to make the soup again.
    pub fn metadata(&self) -> Metadata {
        let (fill, seed) = match &self.content {
            Content::Pattern { pattern, .. } => return pattern.metadata().clone(),
            Content::Snapshot { metadata, .. } => return metadata.clone(),
            Content::Saved { saved, .. } => return saved.header.metadata.clone(),
            Content::Soup { fill: Fill::Density(density), seed } => {
                (format!("--density {density}"), seed)
            }
            Content::Soup { fill: Fill::Cells(count), seed } => (format!("--cells {count}"), seed),
        };
        let mut metadata = Metadata::default();
        metadata.comments.push(format!(
            "From the teralife soup --size {} {fill} --seed {seed}",
            self.world.size
        ));
        metadata
    }

    /// A snapshot's live cells under another rule.
    pub fn under(mut self, rule: Rule) -> Self {
        if let Content::Snapshot { planes, .. } = &mut self.content {
            *planes = 1;
        }
        self.world.rule = rule.with_max_age(self.world.rule.max_age()).unwrap_or(rule);
        self
    }

    /// Saves a snapshot. Returns a note on what the format does not hold, if anything.
    pub fn save(&self, output: &Output) -> Result<Option<String>> {
        let Content::Snapshot { snapshot, metadata, seed, .. } = &self.content else {
            refuse!("only a snapshot can be saved")
        };
        let read = &mut |rect| Ok(snapshot.read(rect, self.world.rule.planes()));
        Stored {
            world: self.world,
            generation: self.generation,
            seed: *seed,
            goal: None,
            metadata,
            bounds: snapshot.bounds,
            read,
        }
        .save(output)
    }

    /// Puts the first generation into an engine that has had other cells.
    pub fn reload(&self, engine: &mut dyn Engine) -> Result<()> {
        if !self.is_soup() {
            engine.fill_random(&Soup::uniform(self.world.size, false))?;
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
                snapshot.bands().iter().try_for_each(|band| write_planes(engine, band, *planes))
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
    let WorldSpec { size, rule, .. } = engine.world();
    let is_on_grid = size.rect().intersection(cells.rect()) == Some(cells.rect());
    if is_on_grid && [cells.planes(), rule.planes()] == [planes; 2] {
        return engine.write(cells);
    }
    let mut kept = Cells::new(cells.rect(), rule.planes());
    kept.paste_planes(cells, planes);
    engine.write_around(&kept)
}
