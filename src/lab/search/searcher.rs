//! Runs a search's soups on some threads.

use std::sync::atomic::{AtomicU64, Ordering};

use super::findings::{Batch, Findings, LongLived, Sightings};
use crate::analysis::{Census, Growth, Lifespan, RunBudget, RunEnd, SettleRunner, SparsePattern};
use crate::pattern::Symmetry;
use crate::rule::Rule;
use crate::util::error::refuse;
use crate::util::threads::{self, ThreadPool, prelude::*};
use crate::{Count, Result};

/// What one soup may take. The longest-lived soup that is known in Life takes 52,513 generations.
const BUDGET: RunBudget = RunBudget {
    generations: 1 << 17,
    population: 1 << 14,
    work: 1 << 21,
    ends_linear_growth: true,
};
/// A soup that grows linearly is set aside if its census cannot be taken at so many times.
const GROWTH_TRIES: usize = 3;

/// Which soups are run, and under what rule.
#[derive(Clone)]
pub struct Search {
    pub symmetry: Symmetry,
    /// A soup's id is this, and then its number.
    pub root: String,
    empty: SparsePattern,
}

impl Search {
    /// With no root, it has a random one.
    pub fn new(rule: Rule, symmetry: Symmetry, root: Option<String>) -> Result<Self> {
        if Census::check(rule).is_err() {
            refuse!("a search needs {}, which {rule} is not", Census::RULES);
        }
        symmetry.check(rule)?;
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-.".contains(c);
        if root
            .as_ref()
            .is_some_and(|root| !(1..=64).contains(&root.len()) || !root.chars().all(is_plain))
        {
            refuse!("a search's seed is 1 to 64 letters, digits, '_', '-' or '.'");
        }
        let random = || {
            "k_".chars().chain(std::iter::repeat_with(fastrand::alphanumeric).take(12)).collect()
        };
        Ok(Self {
            symmetry,
            root: root.unwrap_or_else(random),
            empty: SparsePattern::empty(rule, &Count::ZERO)?,
        })
    }

    pub fn rule(&self) -> Rule {
        self.empty.rule
    }

    /// The PATTERN that opens a soup.
    pub fn pattern_name(&self, soup: u64) -> String {
        self.symmetry.pattern_name(&self.id(soup))
    }

    fn id(&self, soup: u64) -> String {
        format!("{}{soup}", self.root)
    }

    pub(super) fn soup(&self, soup: u64) -> SparsePattern {
        self.empty.with_live(self.symmetry.soup(&self.id(soup), self.rule()))
    }
}

/// It remembers the objects that it has met, and so gets faster as it goes.
pub struct Searcher {
    pub search: Search,
    /// One for each thread.
    runners: Vec<SettleRunner>,
    /// It is not the global pool, which a window's engine needs meanwhile, and a forked process lacks.
    pool: ThreadPool,
}

impl Searcher {
    pub fn new(search: Search, threads: usize) -> Self {
        let pool = threads::new_pool(threads).expect("threads can be started");
        Self {
            runners: (0..threads).map(|_| SettleRunner::new(search.rule())).collect(),
            search,
            pool,
        }
    }

    /// Runs a batch from its first soup on, until it is done or told to stop.
    pub fn run(&mut self, batch: &Batch, stops: impl Fn() -> bool + Sync) -> Findings {
        let (search, next) = (&self.search, AtomicU64::new(batch.soups.start));
        let work = |runner: &mut SettleRunner| {
            let mut findings = Findings::default();
            while !stops()
                && let soup = next.fetch_add(1, Ordering::Relaxed)
                && batch.soups.contains(&soup)
            {
                let least_lifespan = batch.least_lifespan.max(findings.least_lifespan());
                run_soup(runner, &search.soup(soup), soup, least_lifespan, &mut findings);
            }
            findings
        };
        let shares: Vec<Findings> =
            self.pool.install(|| self.runners.par_iter_mut().with_max_len(1).map(work).collect());
        let mut all = Findings::default();
        shares.iter().for_each(|share| all.add(share));
        all
    }
}

/// Follows a soup to its end. If that is linear growth, it has its census too, if one can be taken.
fn follow(runner: &mut SettleRunner, cells: &SparsePattern) -> (RunEnd, Option<Growth>) {
    let mut end = runner.run(cells, BUDGET);
    let mut tries = 1;
    while let RunEnd::GrowsLinearly(trend) = end {
        let growth = runner.growth(cells, trend);
        if growth.is_some() || tries == GROWTH_TRIES {
            return (end, growth);
        }
        end = runner.resume(cells, BUDGET);
        tries += 1;
    }
    (end, None)
}

fn run_soup(
    runner: &mut SettleRunner,
    cells: &SparsePattern,
    soup: u64,
    least_lifespan: u64,
    findings: &mut Findings,
) {
    let mut one = Findings { soups: 1, ..Findings::default() };
    let mut count = |apgcode: &str| findings.add_object(apgcode, 1, &[soup]);
    match follow(runner, cells) {
        (RunEnd::Settles(objects), _) => {
            objects.iter().for_each(|object| count(&object.shape.apgcode));
            if runner.generation() >= least_lifespan {
                let Lifespan { generation, population } = runner.lifespan(cells, &objects);
                let long = LongLived { soup, lifespan: generation, final_population: population };
                one.longest.push(long);
            }
        }
        (RunEnd::GrowsLinearly(_), Some(Growth { codes, ash })) => {
            codes.iter().for_each(|code| count(code));
            ash.iter().for_each(|object| count(&object.shape.apgcode));
            one.growing = Sightings::of(soup);
        }
        (RunEnd::GrowsLinearly(_), None) | (RunEnd::Unsettled, _) => {
            one.unsettled = Sightings::of(soup)
        }
        (RunEnd::Explodes, _) => one.exploded = Sightings::of(soup),
    }
    findings.add(&one);
}
