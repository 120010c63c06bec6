//! Runs a soup for every combination of some settings.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;

use super::Stability;
use super::sweep_csv::{RunResults, SweepCsv, SweepRow, SweepSettings};
use crate::analysis::Census;
use crate::engine::{EngineKind, EngineSelector};
use crate::grid::{Edges, Fill, Size};
use crate::rule::Rule;
use crate::simulation::{Runner, Setup, Simulation};
use crate::util::error::refuse;
use crate::util::interrupt::Interrupt;
use crate::util::threads;
use crate::{Error, Result};

/// Worlds of up to this many cells run one to a core.
const SMALL_AREA: u64 = 1 << 22;
const MAX_RUNS: u128 = 1_000_000;

/// Every combination of some settings.
pub struct Sweep {
    /// What all the runs share.
    pub common: Setup,
    pub sizes: Vec<Size>,
    pub rules: Vec<Rule>,
    pub densities: Vec<f64>,
    pub seeds: Vec<u64>,
    pub generations: u64,
    pub until_stable: Option<Stability>,
    /// Whether each run ends with a census.
    pub census: bool,
}

pub struct SweepResults {
    /// Every run's, in order.
    pub rows: Vec<SweepRow>,
    /// If they were asked for, the sum over the seeds for each combination of the other settings.
    pub censuses: Vec<Census>,
    /// The cell updates that were done.
    pub updates: f64,
    /// Why the file lacks some of the rows, if it does.
    pub failure: Option<Error>,
}

struct FinishedRun {
    row: SweepRow,
    census: Option<Census>,
    stepped: u64,
    /// Why it was not on the GPU that was to be expected.
    notes: Vec<String>,
}

impl Sweep {
    /// Validates the sweep, and returns the number of runs.
    pub fn check(&self) -> Result<usize> {
        if self.common.edges == Some(Edges::None) {
            refuse!(
                "a sweep compares densities, so its worlds are bounded: their edges are torus or dead"
            );
        }
        let runs: u128 =
            [self.sizes.len(), self.rules.len(), self.densities.len(), self.seeds.len()]
                .map(|count| count as u128)
                .iter()
                .product();
        if runs > MAX_RUNS {
            return Err(Error::Limit(format!(
                "{runs} runs are past the limit of {MAX_RUNS} in one sweep"
            )));
        }
        for rule in &self.rules {
            let rule = rule.with_max_age(self.common.max_age)?;
            if self.census {
                Census::check(rule)?;
            }
        }
        Ok(runs as usize)
    }

    /// The settings of the run with this number. The seed varies fastest, and then the density.
    fn run_at(&self, mut number: usize) -> (Setup, SweepSettings) {
        let mut pick = |count: usize| {
            let index = number % count;
            number /= count;
            index
        };
        let seed = self.seeds[pick(self.seeds.len())];
        let density = self.densities[pick(self.densities.len())];
        let size = self.sizes[pick(self.sizes.len())];
        let rule = self.rules[pick(self.rules.len())];
        let settings = SweepSettings {
            width: size.width(),
            height: size.height(),
            rule: rule.to_string(),
            edges: self.common.edges.unwrap_or_default().to_string(),
            max_age: self.common.max_age.map(u8::from),
            density,
            seed,
            generations: self.generations,
            until_stable: self.until_stable.map(|stability| stability.name().into()),
            table_digest: table_digest(rule),
        };
        (
            self.common.clone().size(size).rule(rule).fill(Fill::Density(density)).seed(seed),
            settings,
        )
    }

    /// Does the runs that are missing from the file; or all, for a census, which is not in the file.
    /// `note` is told of GPUs that cannot be used, and `progress` how many runs are done.
    pub fn run(
        &self,
        path: Option<&Path>,
        note: impl Fn(String),
        progress: impl Fn(u64),
    ) -> Result<SweepResults> {
        let runs = self.check()?;
        let mut selector = self.common.selector();
        selector.small_area = SMALL_AREA;
        // A world that is too large is refused before any run is made.
        for &size in &self.sizes {
            for &rule in &self.rules {
                selector
                    .memory_needed(self.common.clone().size(size).rule(rule).start()?.world())?;
            }
        }
        selector.take_notes().iter().map(ToString::to_string).for_each(&note);
        let has_tables = self.rules.iter().any(|rule| rule.table_digest().is_some());
        let (mut file, mut done) = match path {
            Some(path) => {
                SweepCsv::open(path, has_tables).map(|(file, done)| (Some(file), done))?
            }
            None => (None, HashMap::new()),
        };
        let mut rows: Vec<_> =
            (0..runs).map(|number| done.remove(&self.run_at(number).1.key())).collect();
        self.notes_on_changed_tables(&done).for_each(&note);
        let missing = (0..runs).filter(|&number| rows[number].is_none() || self.census);
        let mut censuses =
            vec![Census::default(); if self.census { runs / self.seeds.len() } else { 0 }];
        let (small, large): (Vec<_>, Vec<_>) = missing.partition(|&number| {
            let is_small = self.run_at(number).0.size.is_some_and(|size| size.area() <= SMALL_AREA);
            is_small
                && self.common.engine.kind != EngineKind::Gpu
                && self.common.engine.adapters.is_empty()
        });
        let mut count = (runs - small.len() - large.len()) as u64;
        let mut updates = 0.0;
        let mut failure = None;
        let mut told = HashSet::new();
        progress(count);

        let interrupt = Interrupt::catch()?;
        for (numbers, workers) in [(small, threads::count()), (large, 1)] {
            let record = |number: usize, FinishedRun { row, census, stepped, notes }| {
                notes.into_iter().filter(|text| told.insert(text.clone())).for_each(&note);
                if let Some(open) = file.as_mut().filter(|_| rows[number].is_none())
                    && let Err(error) = open.append(&row)
                {
                    note(format!("{error}; the sweep goes on without it"));
                    file = None;
                    failure = Some(error);
                }
                if let Some(census) = census {
                    let sum = &mut censuses[number / self.seeds.len()];
                    *sum = Census::sum([std::mem::take(sum), census]);
                }
                updates += f64::from(row.0.width) * f64::from(row.0.height) * stepped as f64;
                rows[number] = Some(row);
                count += 1;
                progress(count);
            };
            match self.run_parallel(&numbers, &selector, workers, &interrupt, record) {
                Err(Error::Interrupted(_)) if file.is_some() && !self.census => {
                    return Err(Error::Interrupted(format!(
                        "stopped by a signal after {count} of {runs} runs; the same command goes on from there"
                    )));
                }
                result => result?,
            }
        }
        Ok(SweepResults { rows: rows.into_iter().flatten().collect(), censuses, updates, failure })
    }

    /// A note on each rule whose name is in some rows, though they may be of another rule.
    fn notes_on_changed_tables(
        &self,
        rows: &HashMap<String, SweepRow>,
    ) -> impl Iterator<Item = String> {
        let has_changed = |rule: &&Rule| {
            let (name, digest) = (rule.to_string(), table_digest(**rule));
            rows.values()
                .any(|(settings, _)| settings.rule == name && settings.table_digest != digest)
        };
        self.rules.iter().filter(has_changed).map(|rule| {
            format!("the file has rows of {rule} with another table_digest; they stay in it, and are not used")
        })
    }

    /// Does these runs on `workers` threads, which share the cores. `record` is called on this thread.
    fn run_parallel(
        &self,
        numbers: &[usize],
        selector: &EngineSelector,
        workers: usize,
        interrupt: &Interrupt,
        mut record: impl FnMut(usize, FinishedRun),
    ) -> Result<()> {
        let next = &AtomicUsize::new(0);
        let (sender, ended) = mpsc::channel();
        let cores = threads::count() / workers;
        threads::dedicated_scope(|scope| {
            for sender in std::iter::repeat_n(sender, workers) {
                let pool = threads::new_pool(cores)?;
                scope.spawn(move || {
                    pool.install(|| {
                        while let Some(&number) = numbers.get(next.fetch_add(1, Ordering::Relaxed))
                        {
                            let run = self.run_one(number, selector, interrupt);
                            if sender.send((number, run)).is_err() || interrupt.is_requested() {
                                break;
                            }
                        }
                    })
                });
            }
            let mut left = numbers.len();
            for (number, run) in ended {
                record(number, run?);
                left -= 1;
            }
            if left == 0 { Ok(()) } else { Err(Error::Interrupted("stopped by a signal".into())) }
        })
    }

    fn run_one(
        &self,
        number: usize,
        selector: &EngineSelector,
        interrupt: &Interrupt,
    ) -> Result<FinishedRun> {
        let (setup, settings) = self.run_at(number);
        let mut life = Simulation::selected(setup.start()?, selector)?;
        let mut runner = Runner { interrupt: interrupt.clone(), ..Runner::default() };
        let settled = match self.until_stable {
            Some(stability) => stability.seek(&mut life, &mut runner, self.generations)?,
            None => runner.step(&mut life, self.generations).map(|()| None)?,
        };
        let (size, tally) = (life.size(), life.cells().tally()?);
        let results = RunResults {
            generation: life.generation(),
            population: tally.population,
            final_density: tally.population as f64 / size.area() as f64,
            period: settled.map(|settled| settled.period),
            stable_since: settled.map(|settled| settled.since),
            digest: tally.digest(size).to_string(),
            seconds: runner.stepping.as_secs_f64(),
        };
        let census = self
            .census
            .then(|| Census::of(life.cells(), &results.generation.into(), 0))
            .transpose()?;
        let notes = life.notes().to_vec();
        Ok(FinishedRun { row: (settings, results), census, stepped: runner.stepped, notes })
    }
}

/// The letter keeps a spreadsheet from taking it for a number.
fn table_digest(rule: Rule) -> Option<String> {
    rule.table_digest().map(|digest| format!("t{digest:016x}"))
}
