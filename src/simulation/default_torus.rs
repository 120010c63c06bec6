//! Opens a `.tlife` file in which version 0.1 had a torus stand in for the plane.

use std::sync::Arc;

use crate::Result;
use crate::engine::plane::Background;
use crate::grid::quadtree::Quadtree;
use crate::grid::{Cell, Cells, Space};
use crate::pattern::tlife::TlifeFile;

/// Moves the file's cells to the plane, unless they had reached the torus's edge. Any other file
/// stays as it is.
pub fn move_to_the_plane(saved: &mut TlifeFile) -> Result<()> {
    let Some(origin) = saved.header.origin_on_the_plane.take() else { return Ok(()) };
    let (rule, torus) = (saved.header.rule, saved.header.space.rect());
    let mut tree = Quadtree::new(rule.planes());
    saved.each_block(|block| {
        tree.write(&origin, &block);
        Ok(())
    })?;
    // A torus holds literal cells, and the plane those that differ from the background.
    let background = Background::at(rule, &saved.header.generation);
    if background.cell(rule) != Cell::DEAD {
        for band in torus.bands() {
            let mut cells: Cells = tree.read(&origin, band);
            background.exchange(rule, &mut cells);
            tree.write(&origin, &cells);
        }
    }
    saved.header.space = Space::Plane;
    saved.tree = Some(Arc::new(tree));
    Ok(())
}
