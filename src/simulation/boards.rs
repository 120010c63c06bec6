//! Steps many boards in one call. A *board* is a grid's cells as an array of states.

use super::regions::check_rule_has_states;
use super::setup::Setup;
use crate::engine::{Bundle, EngineExt, EngineSelector, Ensemble, EnsembleStepper, GridSpec};
use crate::grid::Cells;
use crate::util::engine_note::EngineNote;
use crate::util::error::refuse;
use crate::util::threads::prelude::*;
use crate::{Error, Result};

impl Setup {
    /// Steps many boards of this setup's size, edges and rule, and returns them as they are after
    /// so many generations. The boards follow each other, and each is its cells'
    /// [states](crate::Cell::state), row by row. For small boards, that is far faster than a
    /// [`Simulation`](crate::Simulation) for each.
    ///
    /// ```
    /// # use teralife::{Edges, Setup, Size};
    /// let blinker = [0, 0, 0, 1, 1, 1, 0, 0, 0];
    /// let corner = [1, 1, 0, 1, 0, 0, 0, 0, 0];
    /// let setup = Setup::new().size(Size::new(3, 3)?).edges(Edges::Dead);
    /// let stepped = setup.step_boards(&[blinker, corner].concat(), 1)?;
    /// assert_eq!(stepped[..9], [0, 1, 0, 0, 1, 0, 0, 1, 0]);
    /// assert_eq!(stepped[9..], [1, 1, 0, 1, 1, 0, 0, 0, 0]);
    /// # Ok::<(), teralife::Error>(())
    /// ```
    pub fn step_boards(&self, boards: &[u8], generations: u64) -> Result<Vec<u8>> {
        let mut stepped = vec![0; boards.len()];
        self.step_boards_into(boards, &mut stepped, generations, &|| true)
            .map_err(Error::into_public)?;
        Ok(stepped)
    }

    /// Does the work of [`Setup::step_boards`] for as long as `goes_on` is true. `stepped` must be as
    /// long as `boards`. Returns any notes on why a GPU was not used.
    pub(crate) fn step_boards_into(
        &self,
        boards: &[u8],
        stepped: &mut [u8],
        generations: u64,
        goes_on: &dyn Fn() -> bool,
    ) -> Result<Vec<EngineNote>> {
        if self.pattern.is_some() {
            refuse!("boards bring their own cells, so their setup has no pattern");
        }
        let world = self.start()?.world().require_a_grid()?;
        let area = world.size.area();
        if !(boards.len() as u64).is_multiple_of(area) {
            refuse!("{} cells are no whole number of {} boards", boards.len(), world.size);
        }
        let count = (boards.len() as u64 / area) as usize;
        if count == 0 {
            return Ok(Vec::new());
        }
        let selector = self.selector();
        let job = BoardsJob { world, generations, goes_on };
        let ensemble = Ensemble { world, worlds: count, generations, is_in_arrays: true };
        match EnsembleStepper::chosen(&selector, ensemble)? {
            Some(stepper) => {
                job.step_together(&stepper, boards, stepped)?;
                Ok(selector.take_notes())
            }
            None => job.step_one_by_one(&selector, boards, stepped),
        }
    }
}

/// What is to be done with each board.
struct BoardsJob<'a> {
    world: GridSpec,
    generations: u64,
    goes_on: &'a dyn Fn() -> bool,
}

impl BoardsJob<'_> {
    fn step_together(
        &self,
        stepper: &EnsembleStepper,
        boards: &[u8],
        stepped: &mut [u8],
    ) -> Result<()> {
        let world = self.world;
        let area = world.size.area() as usize;
        let round_cells = area * stepper.worlds_in_a_round(self.generations);
        let bundle_cells = area * Bundle::MEMBERS;
        let pack = |boards: &[u8]| {
            check_rule_has_states(world.rule, boards)?;
            Ok(Bundle::from_boards(world, boards))
        };
        let unpack = |(boards, bundle): (&mut [u8], Bundle)| bundle.copy_boards_to(boards);
        for (boards, stepped) in boards.chunks(round_cells).zip(stepped.chunks_mut(round_cells)) {
            let mut bundles: Vec<_> =
                boards.par_chunks(bundle_cells).map(pack).collect::<Result<_>>()?;
            stepper.step(&mut bundles, self.generations, self.goes_on)?;
            stepped.par_chunks_mut(bundle_cells).zip(bundles).for_each(unpack);
        }
        Ok(())
    }

    /// Puts each board through one ordinary engine.
    fn step_one_by_one(
        &self,
        selector: &EngineSelector,
        boards: &[u8],
        stepped: &mut [u8],
    ) -> Result<Vec<EngineNote>> {
        check_rule_has_states(self.world.rule, boards)?;
        let mut selected = selector.make_engine(self.world.into())?;
        let engine = &mut *selected.engine;
        let grid = self.world.size.rect();
        let area = self.world.size.area() as usize;
        for (board, stepped) in boards.chunks(area).zip(stepped.chunks_mut(area)) {
            engine.write(&Cells::from_states(grid, self.world.rule.layers(), board))?;
            engine.step_while(self.generations, self.goes_on)?;
            engine.read(grid)?.copy_states_to(stepped);
        }
        Ok(selected.notes)
    }
}
