//! A copy of a simulation at one generation, to save or to go on from while the original runs.

use std::sync::Arc;

use super::Simulation;
use super::file_background;
use super::own_file::OwnFile;
use super::save::{SaveData, SavedCells};
use super::start::{Content, Start};
use crate::engine::{Snapshot, WorldSpec};
use crate::grid::{Kept, Space};
use crate::pattern::{Metadata, Output};
use crate::{Count, Result};

pub struct WorldCopy {
    world: WorldSpec,
    generation: Count,
    seed: Option<u64>,
    metadata: Metadata,
    file: Option<OwnFile>,
    snapshot: Snapshot,
}

impl WorldCopy {
    pub fn of(simulation: &mut Simulation) -> Result<Self> {
        Ok(Self {
            world: simulation.world(),
            generation: simulation.exact_generation().clone(),
            seed: simulation.seed(),
            metadata: simulation.start().metadata.clone(),
            file: simulation.start().file.clone(),
            snapshot: simulation.snapshot()?,
        })
    }

    /// Returns a note on what the format does not hold, if anything.
    pub fn save(&self, output: &Output) -> Result<Option<String>> {
        let &Self { world, seed, ref metadata, ref snapshot, .. } = self;
        let generation = self.generation.clone();
        let read = &mut |rect| Ok(snapshot.read(rect, world.rule.layers()));
        let cells = match &snapshot.tree {
            Some(tree) => SavedCells::Tree(tree),
            None => SavedCells::Grid { region: snapshot.region.clone(), read },
        };
        let file = self.file.as_ref();
        SaveData { world, generation, seed, goal: None, autosave: None, metadata, file, cells }
            .save(output)
    }

    /// A world that begins as this copy.
    pub fn into_start(self) -> Start {
        let world = self.world;
        self.start_with(world, Kept::Layers(world.rule.layers()), Vec::new())
    }

    /// A world with another rule or grid that begins as this copy, with notes on what it leaves out.
    pub fn into_start_in(mut self, world: WorldSpec) -> Result<Start> {
        world.check()?;
        let (old, new, mut notes) = (self.world.rule, world.rule, Vec::new());
        file_background::check_change(self.world, world, &self.generation)?;
        let kept = new.keeps_of(old);
        if kept == Kept::Layers(1) && old.states() > 2 {
            notes.push("Only the cells in state 1 are kept. Undo brings back the others.".into());
        }
        let has_new_edges = world.space != self.world.space && world.space != Space::Plane;
        if has_new_edges && self.snapshot.crop(world.space.rect())? {
            notes.push("The cells outside the new grid are cut off. Undo brings them back.".into());
        }
        Ok(self.start_with(world, kept, notes))
    }

    fn start_with(self, world: WorldSpec, kept: Kept, notes: Vec<String>) -> Start {
        let Self { generation, seed, metadata, file, snapshot, .. } = self;
        let content = Content::Snapshot { snapshot: Arc::new(snapshot), kept };
        Start { world, generation, seed, metadata, file, content, notes }
    }
}
