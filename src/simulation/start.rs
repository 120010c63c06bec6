//! A world's beginning, which can be put into any engine any number of times.

use std::sync::Arc;

use super::own_file::OwnFile;
use super::{file_background, loading};
use crate::engine::{Engine, EngineExt, Snapshot, WorldSpec};
use crate::grid::{BigPoint, BigRect, Fill, Kept, Size, Space};
use crate::pattern::tlife::{RunTarget, TlifeFile, WorldHeader};
use crate::pattern::{Metadata, Pattern};
use crate::rule::RuleHold;
use crate::{Count, Result};

/// A world's first generation. It is cheap to clone, since its cells are shared or made on demand.
#[derive(Clone, Debug)]
pub struct Start {
    pub header: WorldHeader,
    /// The file that the world came from, or was last saved in.
    pub file: Option<OwnFile>,
    pub content: Content,
    /// What had to be assumed or passed over.
    pub notes: Vec<String>,
    /// Keeps the header's rule valid, if a server's visitor gave it.
    pub _rule_hold: RuleHold,
}

impl From<&WorldHeader> for WorldSpec {
    fn from(header: &WorldHeader) -> Self {
        Self { space: header.space, rule: header.rule }
    }
}

/// Where a start's cells come from.
#[derive(Clone, Debug)]
pub enum Content {
    /// Random cells: all of a grid, or a patch of this size in an unbounded world.
    Soup { size: Size, fill: Fill, seed: u64 },
    /// Cells of an earlier world, and what the start's rule keeps of them.
    Snapshot { snapshot: Arc<Snapshot>, kept: Kept },
    /// A `.tlife` file, and what the start's rule keeps of its cells.
    Saved { saved: Arc<TlifeFile>, kept: Kept },
    /// A file of any other format. `offset` is where the file's (0, 0) lies in the world.
    Pattern { pattern: Arc<Pattern>, offset: BigPoint },
}

impl Content {
    pub fn empty() -> Self {
        Self::Snapshot { snapshot: Arc::default(), kept: Kept::Layers(1) }
    }
}

impl Start {
    /// A start that has no file of its own.
    pub fn new(header: WorldHeader, content: Content, notes: Vec<String>) -> Self {
        Self { _rule_hold: header.rule.hold(), header, file: None, content, notes }
    }

    /// An empty world at generation 0.
    pub fn empty(WorldSpec { space, rule }: WorldSpec) -> Self {
        let metadata = Metadata::default();
        let header = WorldHeader { space, rule, generation: Count::ZERO, seed: None, metadata };
        Self::new(header, Content::empty(), Vec::new())
    }

    pub fn world(&self) -> WorldSpec {
        WorldSpec::from(&self.header)
    }

    pub fn is_soup(&self) -> bool {
        matches!(self.content, Content::Soup { .. })
    }

    /// Whether it is from a `.tlife` file.
    pub fn is_saved(&self) -> bool {
        self.saved_file().is_some()
    }

    pub(super) fn is_an_autosave(&self) -> bool {
        self.saved_file().is_some_and(|saved| saved.extras.autosave.is_some())
    }

    /// If it is from a checkpoint, where the run that wrote the checkpoint was going.
    pub fn goal(&self) -> Option<&RunTarget> {
        self.saved_file()?.extras.goal.as_ref()
    }

    fn saved_file(&self) -> Option<&TlifeFile> {
        match &self.content {
            Content::Saved { saved, .. } => Some(saved),
            _ => None,
        }
    }

    /// Roughly the memory that its metadata and any snapshot take.
    pub fn bytes(&self) -> u64 {
        let cells = match &self.content {
            Content::Snapshot { snapshot, .. } => snapshot.bytes(),
            _ => 0,
        };
        self.header.metadata.bytes() + cells
    }

    /// The longer side of the first cells' bounds, clamped to `u64::MAX`.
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

    /// Puts the first generation into an engine that has had other cells.
    pub fn reload(&self, engine: &mut dyn Engine) -> Result<()> {
        // A soup replaces every cell by itself.
        if !self.is_soup() {
            engine.clear()?;
        }
        self.load(engine)
    }

    /// Puts the first generation into an engine whose cells are all dead.
    pub fn load(&self, engine: &mut dyn Engine) -> Result<()> {
        engine.set_generation(&self.header.generation);
        match &self.content {
            Content::Soup { size, fill, seed } => loading::write_soup(engine, *size, *fill, *seed),
            Content::Snapshot { snapshot, kept } => {
                loading::write_snapshot(engine, snapshot, *kept)
            }
            Content::Saved { saved, kept } => loading::write_saved(engine, saved, *kept),
            Content::Pattern { pattern, offset } => self.load_pattern(engine, pattern, offset),
        }
    }

    /// A pattern streams straight into a grid. For an unbounded world it is first read into a tree.
    fn load_pattern(
        &self,
        engine: &mut dyn Engine,
        pattern: &Pattern,
        offset: &BigPoint,
    ) -> Result<()> {
        if let Some(grid) = self.world().grid()
            && let Some(offset) = offset.near()
        {
            return file_background::load_grid(engine, grid, pattern, offset);
        }
        let rule = self.header.rule;
        let tree = file_background::tree_for(rule, pattern, offset)?;
        if self.header.space == Space::Plane
            && let Some(own_tree) = engine.tree_mut()?
        {
            own_tree.replace_by(tree);
            return Ok(());
        }
        loading::write_tree(engine, &tree, Kept::Layers(rule.layers()))
    }
}
