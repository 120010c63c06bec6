//! Steps many soups of one size and rule together, for a sweep.

use crate::Result;
use crate::engine::{Bundle, EnsembleStepper};
use crate::grid::{Cells, Soup, Tally};
use crate::util::threads::prelude::*;

/// The tally of each soup after so many generations. The soups are one of the stepper's rounds.
pub fn final_tallies(
    stepper: &EnsembleStepper,
    soups: &[Soup],
    generations: u64,
    goes_on: &dyn Fn() -> bool,
) -> Result<Vec<Tally>> {
    let world = stepper.world();
    let grid = world.size.rect();
    let area = world.size.area() as usize;
    let pack = |soups: &[Soup]| {
        let mut boards = vec![0; soups.len() * area];
        for (soup, board) in soups.iter().zip(boards.chunks_mut(area)) {
            soup.cells(grid, 1).copy_states_to(board);
        }
        Bundle::from_boards(world, &boards)
    };
    let mut bundles: Vec<_> = soups.par_chunks(Bundle::MEMBERS).map(pack).collect();
    stepper.step(&mut bundles, generations, goes_on)?;

    let tally =
        |board: &[u8]| Tally::of(&Cells::from_states(grid, world.rule.layers(), board), world.size);
    let tally_members = |bundle: &Bundle| {
        let mut boards = vec![0; Bundle::MEMBERS * area];
        bundle.copy_boards_to(&mut boards);
        Vec::from_iter(boards.chunks(area).map(tally))
    };
    let tallies_by_bundle: Vec<_> = bundles.par_iter().map(tally_members).collect();
    Ok(tallies_by_bundle.into_iter().flatten().take(soups.len()).collect())
}
