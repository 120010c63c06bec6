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
        let mut bundle = Bundle::new(world);
        let mut states = vec![0; area];
        for (member, soup) in soups.iter().enumerate() {
            soup.cells(grid, 1).copy_states_to(&mut states);
            bundle.fill_member(member, &states);
        }
        bundle
    };
    let mut bundles: Vec<_> = soups.par_chunks(Bundle::MEMBERS).map(pack).collect();
    stepper.step(&mut bundles, generations, goes_on)?;

    let tally = |index: usize| {
        let mut states = vec![0; area];
        bundles[index / Bundle::MEMBERS].read_member(index % Bundle::MEMBERS, &mut states);
        Tally::of(&Cells::from_states(grid, world.rule.layers(), &states), world.size)
    };
    Ok((0..soups.len()).into_par_iter().map(tally).collect())
}
