//! A world's beginning, which can be put into any engine any number of times.

use std::sync::Arc;

use super::painter::Painter;
use super::save::Stored;
use super::snapshot::Snapshot;
use crate::Result;
use crate::engine::{Engine, World};
use crate::error::refuse;
use crate::grid::{Cells, Fill, Point, Soup};
use crate::pattern::{About, Output, Pattern};
use crate::rule::{Dialect, Rule};

#[derive(Clone, Debug)]
pub struct Start {
    pub world: World,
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
        about: About,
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
        match self.content {
            Content::Soup { seed, .. } => Some(seed),
            _ => None,
        }
    }

    /// What a saved file says of the world: the pattern's own words, or how to make the soup again.
    pub fn about(&self) -> About {
        let (fill, seed) = match &self.content {
            Content::Pattern { pattern, .. } => return pattern.about().clone(),
            Content::Snapshot { about, .. } => return about.clone(),
            Content::Soup { fill: Fill::Density(density), seed } => {
                (format!("--density {density}"), seed)
            }
            Content::Soup { fill: Fill::Cells(count), seed } => (format!("--cells {count}"), seed),
        };
        let mut about = About::default();
        about.comments.push(format!(
            "From the teralife soup --size {} {fill} --seed {seed}",
            self.world.size
        ));
        about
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
        let Content::Snapshot { snapshot, about, .. } = &self.content else {
            refuse!("only a snapshot can be saved")
        };
        let read = &mut |rect| Ok(snapshot.read(rect, self.world.rule.planes()));
        Stored {
            world: self.world,
            generation: self.generation,
            about,
            bounds: snapshot.bounds,
            read,
        }
        .save(output)
    }

    /// Puts the first generation into an engine whose cells are all dead.
    pub fn load(&self, engine: &mut dyn Engine) -> Result<()> {
        match &self.content {
            Content::Soup { fill, seed } => engine.sow(&Soup::new(self.world.size, *fill, *seed)?),
            Content::Snapshot { snapshot, planes, .. } => {
                snapshot.bands().iter().try_for_each(|band| {
                    let mut cells = Cells::new(band.rect(), self.world.rule.planes());
                    cells.paste_planes(band, *planes);
                    engine.write(&cells)
                })
            }
            Content::Pattern { pattern, offset, dialect } => {
                let complemented = self.world.rule.is_stored_complemented(self.generation);
                if complemented {
                    engine.sow(&Soup::uniform(self.world.size, true))?;
                }
                let mut painter = Painter::new(engine, *offset, *dialect, complemented);
                pattern.paint(&mut painter)?;
                painter.flush()
            }
        }
    }
}
