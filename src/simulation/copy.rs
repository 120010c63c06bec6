//! A copy of a simulation at one generation, to save or to go on from while the original runs.

use std::sync::Arc;

use super::Simulation;
use super::save::{SaveData, SavedCells};
use super::start::{Content, Start};
use crate::engine::{Snapshot, WorldSpec};
use crate::grid::DefaultGrid;
use crate::pattern::{Metadata, Output};
use crate::util::error::refuse;
use crate::{Count, Result};

pub struct WorldCopy {
    world: WorldSpec,
    generation: Count,
    default_grid: Option<DefaultGrid>,
    seed: Option<u64>,
    metadata: Metadata,
    snapshot: Snapshot,
}

impl WorldCopy {
    pub fn of(simulation: &mut Simulation) -> Result<Self> {
        Ok(Self {
            world: simulation.world(),
            generation: simulation.exact_generation().clone(),
            default_grid: simulation.default_grid()?,
            seed: simulation.seed(),
            metadata: simulation.start().metadata.clone(),
            snapshot: simulation.snapshot()?,
        })
    }

    /// Returns a note on what the format does not hold, if anything.
    pub fn save(&self, output: &Output) -> Result<Option<String>> {
        let &Self { world, seed, ref metadata, ref snapshot, .. } = self;
        let (generation, default_grid) = (self.generation.clone(), self.default_grid.clone());
        let read = &mut |rect| Ok(snapshot.read(rect, world.rule.planes()));
        let cells = match &snapshot.tree {
            Some(tree) => SavedCells::Plane(tree),
            None => SavedCells::Grid { region: snapshot.region.clone(), read },
        };
        SaveData { world, generation, seed, goal: None, default_grid, metadata, cells }.save(output)
    }

    /// A world that begins as this copy.
    pub fn into_start(self) -> Start {
        let (world, planes) = (self.world, self.world.rule.planes());
        self.start_with(world, planes, Vec::new())
    }

    /// A world with another rule or grid that begins as this copy, with notes on what it leaves out.
    pub fn into_start_in(mut self, world: WorldSpec) -> Result<Start> {
        world.check()?;
        let (old, new, mut notes) = (self.world.rule, world.rule, Vec::new());
        if world.is_plane() != self.world.is_plane() && old.births_on_zero() {
            refuse!("under birth on zero, a world cannot move between a grid and the plane");
        }
        let keeps_planes = old.max_age() == new.max_age() && old.states() <= new.states();
        if !keeps_planes && old.states() > 2 {
            notes.push("Only the cells in state 1 are kept. Undo brings back the others.".into());
        }
        if !world.is_plane() && self.snapshot.crop(world.size.rect())? {
            notes.push("The cells outside the new grid are cut off. Undo brings them back.".into());
        }
        self.default_grid.take_if(|_| world.topology() != self.world.topology());
        Ok(self.start_with(world, if keeps_planes { old.planes() } else { 1 }, notes))
    }

    fn start_with(self, world: WorldSpec, planes: usize, notes: Vec<String>) -> Start {
        let Self { generation, default_grid, seed, metadata, snapshot, .. } = self;
        let content = Content::Snapshot { snapshot: Arc::new(snapshot), planes };
        Start { world, generation, default_grid, seed, metadata, content, notes }
    }
}
