//! Reads and writes rectangles of a world as arrays of states.

use std::ops::Range;

use super::world::Simulation;
use crate::engine::{CellReaderExt, EngineExt};
use crate::grid::{BigPoint, Cells, Point, Rect, Size};
use crate::rule::Rule;
use crate::util::error::refuse;
use crate::{Error, Result};

impl Simulation {
    /// The [states](crate::Cell::state) of a rectangle's cells, row by row. (`x`, `y`) is its
    /// top-left cell. A torus takes any rectangle, and past other edges all cells are dead.
    ///
    /// ```
    /// # use teralife::{Setup, Size};
    /// let mut life = Setup::new().pattern("blinker").build()?;
    /// life.write_region(10, 0, Size::new(2, 2)?, &[1, 1, 1, 0])?;
    /// life.step(1)?;
    /// assert_eq!(life.read_region(9, 0, Size::new(3, 2)?)?, [0, 1, 1, 0, 1, 1]);
    /// # Ok::<(), teralife::Error>(())
    /// ```
    pub fn read_region(&mut self, x: i64, y: i64, size: Size) -> Result<Vec<u8>> {
        let mut states = Vec::new();
        let length = usize::try_from(size.area()).unwrap_or(usize::MAX);
        if states.try_reserve_exact(length).is_err() {
            return Err(Error::Limit(format!("the memory cannot hold a region of {size}")));
        }
        states.resize(length, 0);
        self.read_states(&Point { x, y }.into(), size, &mut states).map_err(Error::into_public)?;
        Ok(states)
    }

    /// Replaces a rectangle's cells by these states, row by row. Live ones have age 1. If it is
    /// refused, no cell has changed.
    pub fn write_region(&mut self, x: i64, y: i64, size: Size, states: &[u8]) -> Result<()> {
        self.write_states(&Point { x, y }.into(), size, states).map_err(Error::into_public)
    }

    /// Fills an array of zeros with a rectangle's states, row by row. Its corner may be at any distance.
    pub(crate) fn read_states(
        &mut self,
        corner: &BigPoint,
        size: Size,
        states: &mut [u8],
    ) -> Result<()> {
        for (band, indices) in bands(size) {
            self.reader().read_from(corner, band)?.copy_states_to(&mut states[indices]);
        }
        Ok(())
    }

    /// Replaces a rectangle's cells by these states, row by row. Its corner may be at any distance.
    pub(crate) fn write_states(
        &mut self,
        corner: &BigPoint,
        size: Size,
        states: &[u8],
    ) -> Result<()> {
        let world = self.world();
        check_states(size, states, world.rule)?;
        let (_, near) = world.space.far_and_near(corner);
        if !world.space.covers(Rect::new(near, size.width().into(), size.height().into())) {
            refuse!("a region of {size} at {corner} reaches outside the {}", world.space);
        }
        self.note_edit();
        for (band, indices) in bands(size) {
            let cells = Cells::from_states(band, world.rule.layers(), &states[indices]);
            self.engine_to_change().write_from(corner, cells)?;
        }
        Ok(())
    }
}

/// Refuses states that are not one for each cell of a rectangle, or that the rule lacks.
pub(super) fn check_states(size: Size, states: &[u8], rule: Rule) -> Result<()> {
    if states.len() as u64 != size.area() {
        refuse!("a region of {size} has {} cells, not {}", size.area(), states.len());
    }
    check_rule_has_states(rule, states)
}

/// Refuses an array that has a state which the rule lacks.
pub(super) fn check_rule_has_states(rule: Rule, states: &[u8]) -> Result<()> {
    let highest = states.iter().copied().max().unwrap_or(0);
    if u16::from(highest) >= rule.states() {
        refuse!("{rule} has no state {highest}");
    }
    Ok(())
}

/// Cuts a rectangle whose corner is (0, 0) into bands, each with the indices of its cells in an array
/// of the whole.
fn bands(size: Size) -> impl Iterator<Item = (Rect, Range<usize>)> {
    let whole = Rect::new(Point::default(), size.width().into(), size.height().into());
    let row_start = move |row: i64| (row * whole.width) as usize;
    whole.bands().map(move |band| (band, row_start(band.top)..row_start(band.bottom())))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::{Edges, EngineKind, Fill, Setup, testing};

    proptest! {
        #![proptest_config(testing::cases(40))]

        #[test]
        fn a_region_is_its_cells_one_by_one(rule in testing::any_rule(), is_plane: bool, x in -99..99i64, width in 1..80u32, seed: u64) {
            let setup = Setup::new().size(Size::new(90, 7).unwrap()).rule(rule).fill(Fill::Density(0.5)).seed(seed);
            let setup = if is_plane { setup.edges(Edges::None) } else { setup.engine(EngineKind::Cpu) };
            let mut life = setup.build().unwrap();
            let size = Size::new(width, 5).unwrap();
            let mut random = fastrand::Rng::with_seed(seed);
            let states = Vec::from_iter((0..size.area()).map(|_| random.u16(..rule.states()) as u8));
            life.write_region(x, 1, size, &states).unwrap();
            for (at, &state) in Rect::new(Point { x, y: 1 }, width.into(), 5).points().zip(&states) {
                prop_assert_eq!(life.cell(at.x, at.y).unwrap().state(), state);
            }
            prop_assert_eq!(life.read_region(x, 1, size).unwrap(), states);
        }
    }

    #[test]
    fn a_region_that_is_refused_changes_nothing() {
        let setup = Setup::new().pattern("block").size(Size::new(8, 8).unwrap()).edges(Edges::Dead);
        let mut life = setup.engine(EngineKind::Cpu).build().unwrap();
        let size = Size::new(2, 1).unwrap();
        for (x, states) in [(3, &[1, 1][..]), (0, &[1, 2]), (0, &[0]), (i64::MAX, &[1, 1])] {
            assert!(matches!(life.write_region(x, 0, size, states), Err(Error::Input(_))));
        }
        assert_eq!(life.population().unwrap(), 4);
    }
}
