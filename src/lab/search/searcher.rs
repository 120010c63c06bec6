//! Runs a search's soups on some threads.

use std::sync::atomic::{AtomicU64, Ordering};

use super::findings::{Findings, LongLived, SearchBatch};
use super::soup_search::SoupSearch;
use crate::analysis::{Growth, Lifespan, Object, RunBudget, RunEnd, SettleRunner, SparsePattern};
use crate::util::threads::{self, ThreadPool, prelude::*};

/// What one soup may take. The longest-lived soup that is known in Life takes 52,513 generations.
const BUDGET: RunBudget = RunBudget {
    generations: 1 << 17,
    population: 1 << 14,
    work: 1 << 21,
    ends_linear_growth: true,
};
/// A soup that grows linearly is set aside if its census has failed so many times. It is run for
/// twice as long before each new try.
const GROWTH_TRIES: usize = 3;

/// Runs the soups of one search. It remembers the objects that it has met, and so gets faster as it
/// goes.
pub struct Searcher {
    pub search: SoupSearch,
    /// One for each thread.
    runners: Vec<SettleRunner>,
    /// A pool of its own, since a window's engine needs the global pool meanwhile, and a forked
    /// process has none.
    pool: ThreadPool,
}

impl Searcher {
    pub fn new(search: SoupSearch, thread_count: usize) -> Self {
        let pool = threads::new_pool(thread_count).expect("threads can be started");
        let runners = (0..thread_count).map(|_| SettleRunner::new(search.rule())).collect();
        Self { search, runners, pool }
    }

    /// Runs a batch until it is done, or until `should_stop` says so. Each thread takes the next
    /// soup, and finishes every soup that it takes, so the soups that were run are always the
    /// batch's first.
    pub fn run(&mut self, batch: &SearchBatch, should_stop: impl Fn() -> bool + Sync) -> Findings {
        let search = &self.search;
        let next_soup = AtomicU64::new(batch.soups.start);
        let run_soups = |runner: &mut SettleRunner| {
            let mut findings = Findings::default();
            while !should_stop() {
                let soup = next_soup.fetch_add(1, Ordering::Relaxed);
                if !batch.soups.contains(&soup) {
                    break;
                }
                let least_lifespan = batch.least_lifespan.max(findings.least_lifespan());
                count_soup(runner, &search.soup(soup), soup, least_lifespan, &mut findings);
            }
            findings
        };
        let by_thread: Vec<Findings> = self
            .pool
            .install(|| self.runners.par_iter_mut().with_max_len(1).map(run_soups).collect());
        let mut all = Findings::default();
        for findings in &by_thread {
            all.add(findings);
        }
        all
    }
}

/// What has come of a soup.
enum SoupEnd {
    Settled(Vec<Object>),
    Growing(Growth),
    Exploded,
    Unsettled,
}

fn run_to_its_end(runner: &mut SettleRunner, cells: &SparsePattern) -> SoupEnd {
    let mut end = runner.run(cells, BUDGET);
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
        end = runner.resume(cells, BUDGET);
    }
}

/// Runs the soup with this number, and adds it to the findings. Finding its lifespan takes another
/// run, which is spared if the soup has settled before `least_lifespan`.
fn count_soup(
    runner: &mut SettleRunner,
    cells: &SparsePattern,
    soup: u64,
    least_lifespan: u64,
    findings: &mut Findings,
) {
    findings.soups += 1;
    match run_to_its_end(runner, cells) {
        SoupEnd::Settled(objects) => {
            for object in &objects {
                findings.add_object(&object.shape.apgcode, 1, &[soup]);
            }
            if runner.generation() >= least_lifespan {
                let Lifespan { generation, population } = runner.lifespan(cells, &objects);
                findings.add_long_lived(&[LongLived {
                    soup,
                    lifespan: generation,
                    final_population: population,
                }]);
            }
        }
        SoupEnd::Growing(Growth { codes, ash }) => {
            for code in codes.iter().chain(ash.iter().map(|object| &object.shape.apgcode)) {
                findings.add_object(code, 1, &[soup]);
            }
            findings.growing.add_soup(soup);
        }
        SoupEnd::Exploded => findings.exploded.add_soup(soup),
        SoupEnd::Unsettled => findings.unsettled.add_soup(soup),
    }
}
