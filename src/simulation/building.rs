//! Takes a [`Setup`] all the way to a world with cells.

use super::setup::Setup;
use super::start::Content;
use super::world::Simulation;
use crate::analysis::SparsePattern;
use crate::engine::EngineSelector;
use crate::grid::Edges;
use crate::pattern::tlife::TlifeFile;
use crate::util::error::refuse;
use crate::{Error, Result};

impl Setup {
    /// Makes the world.
    pub fn build(&self) -> Result<Simulation> {
        let built = self.start().and_then(|start| Simulation::selected(start, &self.selector()));
        built.map_err(Error::into_public)
    }

    /// The pattern's cells as a list, for analysis. A saved world is loaded into its own space, and
    /// any other pattern onto the plane, so that no grid is allocated for it.
    pub(crate) fn sparse_pattern(&self) -> Result<PatternToAnalyse> {
        let Some(origin) = &self.pattern else { refuse!("name a pattern") };
        let source = origin.source()?;
        let edges = if TlifeFile::is_in(&source)? { None } else { Some(Edges::None) };
        let start = Self { edges, ..self.clone() }.file_start(source)?;
        let generation = start.header.generation.clone();
        let own_grid = match &start.content {
            Content::Pattern { pattern, .. } => pattern.grid().ok().flatten(),
            _ => None,
        };
        let mut world = Simulation::selected(start, &EngineSelector::cpu())?;
        let pattern = SparsePattern::of_world(world.reader(), &generation)?;
        let has_edges = own_grid.is_some() || world.edges() != Edges::None;
        let pattern = match own_grid {
            Some(grid) => pattern.joined_where_it_wraps(grid),
            None => pattern,
        };
        Ok(PatternToAnalyse { pattern, has_edges })
    }
}

/// A file's cells, for analysis on the plane.
pub struct PatternToAnalyse {
    pub pattern: SparsePattern,
    /// Whether the file's own world has edges.
    pub has_edges: bool,
}
