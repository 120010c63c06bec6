//! Checks a large world against the reference in small squares. A square's state after N
//! generations depends only on the cells within N times the rule's range of it.

use super::reference::Reference;
use super::{CellReader, CellReaderExt, GridSpec, Partition, WorldSpec};
use crate::Result;
use crate::grid::{Cell, Cells, Point, Rect, Size};

/// The side of a patch.
const SIDE: i64 = 64;
/// So many patches lie anywhere, and at most so many more lie on the cuts between slabs.
const RANDOM_PATCHES: usize = 6;

/// The generations that a square is predicted for: `usual` under a rule of range 1, fewer for a
/// longer range, and one with twisted edges.
pub fn depth(world: WorldSpec, usual: u64) -> u64 {
    if world.space.edges().is_twisted() { 1 } else { usual.div_ceil(world.rule.range().into()) }
}

/// Some squares of the `checker`, stepped by `generations` with the reference. They lie where the
/// checker has a seam, where the `subject` that it checks has one, and at random.
pub fn predict(
    world: GridSpec,
    subject: &Partition,
    checker: &mut dyn CellReader,
    generations: u64,
    seed: u64,
) -> Result<Vec<Cells>> {
    let on_grid = |rect: Rect| world.space().clip(rect).unwrap_or(rect);
    let reach = generations as i64 * i64::from(world.rule.range());
    let mut predictions = Vec::new();
    for middle in middles(world.size, subject, &checker.partition(), seed) {
        let square = Rect::centred(SIDE, SIDE).shifted(middle);
        let past = square.grown(reach);
        // Past a twisted edge the reference needs the ring of cells that is just outside the grid.
        let past = if world.edges.is_twisted() { past } else { on_grid(past) };
        let future = Reference::future(&checker.read_with_ring(past)?, world.rule, generations)?;
        predictions.push(future.cropped(on_grid(square)));
    }
    Ok(predictions)
}

/// The middles of the patches.
fn middles(size: Size, subject: &Partition, checker: &Partition, seed: u64) -> Vec<Point> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut anywhere = || [random.u32(..size.width()), random.u32(..size.height())];
    // Each place is a column and a row. First come two corners of the grid, and a place on two of
    // its edges.
    let [_, row] = anywhere();
    let [column, _] = anywhere();
    let mut places = vec![[0, 0], [size.width(), size.height()], [0, row], [column, 0]];
    places.extend(&subject.tile_corners);
    places.extend(&checker.tile_corners);
    let cuts = subject.slab_tops.iter().copied().skip(1);
    for row in fastrand::Rng::with_seed(seed).choose_multiple(cuts, RANDOM_PATCHES) {
        let [column, _] = anywhere();
        places.push([column, row]);
    }
    places.extend((0..RANDOM_PATCHES).map(|_| anywhere()));
    let point =
        |[column, row]: [u32; 2]| size.point(column.min(size.width()), row.min(size.height()));
    places.into_iter().map(point).collect()
}

/// The first cell that is not as predicted, and what it should be.
pub fn first_wrong(
    predictions: &[Cells],
    engine: &mut dyn CellReader,
) -> Result<Option<(Point, Cell)>> {
    for predicted in predictions {
        if let Some(at) = predicted.first_difference(&engine.read_around(predicted.rect())?) {
            return Ok(Some((engine.world().space.cell_at(at).unwrap_or(at), predicted.get(at))));
        }
    }
    Ok(None)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::cpu::CpuEngine;
    use crate::engine::{Engine, EngineExt, GridSpec};
    use crate::grid::Edges;
    use crate::testing;

    #[test]
    fn patches_pass_a_right_engine_and_catch_a_wrong_cell_on_the_seam() {
        for (size, edges) in
            [("300x200", Edges::Torus), ("300x200", Edges::Dead), ("9x500", Edges::Torus)]
        {
            let world = GridSpec { edges, ..testing::world(size, "B3/S23") };
            let mut engine = CpuEngine::new(world).unwrap();
            engine.fill_random(&testing::soup(world, 1)).unwrap();
            let predictions = predict(world, &Partition::default(), &mut engine, 20, 1).unwrap();
            engine.step(20).unwrap();
            assert_eq!(first_wrong(&predictions, &mut engine).unwrap(), None);

            let corner = world.size.point(0, 0);
            let mut cell = engine.read(Rect::new(corner, 1, 1)).unwrap();
            let right = cell.get(corner);
            cell.complement();
            engine.write(&cell).unwrap();
            assert_eq!(first_wrong(&predictions, &mut engine).unwrap(), Some((corner, right)));
        }
    }
}
