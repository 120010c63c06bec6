//! A copy of a simulation at one generation, to save or to go on from while the original runs.

use std::sync::Arc;

use super::Simulation;
use super::save::{SaveData, SavedCells};
use super::start::{Content, Start};
use crate::engine::{Snapshot, WorldSpec};
use crate::grid::DefaultGrid;
use crate::pattern::{Metadata, Output};
use crate::rule::Rule;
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
        let (rule, planes) = (self.world.rule, self.world.rule.planes());
        self.start_with(rule, planes)
    }

    /// A world that begins as its live cells, under another rule. Any maximum age stays if it can.
    pub fn into_start_under(self, rule: Rule) -> Start {
        let rule = rule.with_max_age(self.world.rule.max_age()).unwrap_or(rule);
        self.start_with(rule, 1)
    }

    fn start_with(self, rule: Rule, planes: usize) -> Start {
        let Self { world, generation, default_grid, seed, metadata, snapshot } = self;
        let content = Content::Snapshot { snapshot: Arc::new(snapshot), planes };
        Start {
            world: WorldSpec { rule, ..world },
            generation,
            default_grid,
            seed,
            metadata,
            content,
            notes: Vec::new(),
        }
    }
}
