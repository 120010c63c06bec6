//! Opens the `.tlife` files in which version 0.1 let a torus stand in for the plane.
//!
//! That version ran every pattern on a torus, and recorded where the pattern's own (0, 0) was, and
//! whether the pattern had reached an edge. If it had not, its cells are what the plane would hold.

use std::sync::Arc;

use crate::Result;
use crate::engine::WorldSpec;
use crate::engine::plane::Background;
use crate::grid::quadtree::Quadtree;
use crate::grid::{BigPoint, Space};
use crate::pattern::tlife::{DefaultTorus, TlifeFile};

/// Gives the file's cells the pattern's own coordinates. They move to the plane, unless they had
/// reached the torus's edge or a grid is needed. Any other file stays as it is.
pub fn migrate(saved: &mut TlifeFile, wants_a_grid: bool) -> Result<()> {
    let Some(DefaultTorus { origin, reached_edge }) = saved.extras.default_torus.take() else {
        return Ok(());
    };
    let plane = WorldSpec { space: Space::Plane, rule: saved.header.rule };
    if !reached_edge && !wants_a_grid && plane.has_a_uniform_background() {
        move_to_the_plane(saved, &origin)
    } else if origin != BigPoint::ORIGIN {
        roll(saved, &origin)
    } else {
        Ok(())
    }
}

fn move_to_the_plane(saved: &mut TlifeFile, origin: &BigPoint) -> Result<()> {
    let rule = saved.header.rule;
    let mut tree = Quadtree::new(rule.layers());
    saved.each_chunk(|cells| {
        tree.write(origin, &cells);
        Ok(())
    })?;
    // A torus holds literal cells, and the plane those that differ from the background.
    let background = Background::at(rule, &saved.header.generation);
    background.exchange_in_tree(rule, &mut tree, origin, saved.header.space.rect());
    saved.header.space = Space::Plane;
    saved.tree = Some(Arc::new(tree));
    Ok(())
}

/// Moves the cells around their torus.
fn roll(saved: &mut TlifeFile, offset: &BigPoint) -> Result<()> {
    let torus = saved.header.space;
    let (_, offset) = torus.far_and_near(offset);
    let mut tree = Quadtree::new(saved.header.rule.layers());
    saved.each_chunk(|cells| {
        torus.scatter(&cells.moved_by(offset), |piece| {
            tree.write(&BigPoint::ORIGIN, piece);
            Ok(())
        })
    })?;
    saved.tree = Some(Arc::new(tree));
    Ok(())
}
