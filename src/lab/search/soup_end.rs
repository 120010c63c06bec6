//! Runs one soup to its end, and adds what it has left to some findings.

use super::findings::{Findings, LongLived};
use super::soup_search::SoupSearch;
use crate::analysis::{Growth, Lifespan, Object, RunBudget, RunEnd, SettleRunner, SparsePattern};

/// A soup that grows linearly is set aside if its census has failed so many times. It is run for
/// twice as long before each new try.
const GROWTH_TRIES: usize = 3;

/// What has come of a soup.
enum SoupEnd {
    Settled(Vec<Object>),
    Growing(Growth),
    Exploded,
    Unsettled,
}

fn run_to_its_end(runner: &mut SettleRunner, cells: &SparsePattern, budget: RunBudget) -> SoupEnd {
    let mut end = runner.run(cells, budget);
    let mut failed_censuses = 0;
    loop {
        let trend = match end {
            RunEnd::Settles(objects) => return SoupEnd::Settled(objects),
            RunEnd::Explodes => return SoupEnd::Exploded,
            RunEnd::Unsettled => return SoupEnd::Unsettled,
            RunEnd::GrowsLinearly(trend) => trend,
        };
        if let Some(growth) = runner.growth(cells, trend) {
            return SoupEnd::Growing(growth);
        }
        failed_censuses += 1;
        if failed_censuses == GROWTH_TRIES {
            return SoupEnd::Unsettled;
        }
        end = runner.resume(cells, budget);
    }
}

/// Runs the soup with this number, and adds it to the findings. Finding its lifespan takes another
/// run, which is spared if the soup has settled before `least_lifespan`.
pub fn count_soup(
    runner: &mut SettleRunner,
    search: &SoupSearch,
    soup: u64,
    least_lifespan: u64,
    findings: &mut Findings,
) {
    let cells = &search.soup(soup);
    let budget = search.settings.effort.budget(cells.population() as u64);
    findings.soups += 1;
    match run_to_its_end(runner, cells, budget) {
        SoupEnd::Settled(objects) => {
            for object in &objects {
                findings.objects.add_one(&object.shape.apgcode, soup);
            }
            if runner.generation() >= least_lifespan {
                let Lifespan { generation, population } = runner.lifespan(cells, &objects);
                findings.add_long_lived(&[LongLived {
                    soup,
                    lifespan: generation,
                    final_population: population,
                }]);
            }
            return;
        }
        SoupEnd::Growing(Growth { codes, ash }) => {
            for code in codes.iter().chain(ash.iter().map(|object| &object.shape.apgcode)) {
                findings.objects.add_one(code, soup);
            }
            findings.growing.add_soup(soup);
            return;
        }
        SoupEnd::Exploded => findings.exploded.add_soup(soup),
        SoupEnd::Unsettled => findings.unsettled.add_soup(soup),
    }
    // The soup has been set aside.
    for ship in runner.escaped_ships(cells) {
        findings.escaped.add_one(&ship.shape.apgcode, soup);
    }
}
