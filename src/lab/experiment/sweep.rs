//! Runs a soup for every combination of some settings.
//!
//! The runs are numbered, and a run's number gives its settings. Small worlds that only go on for some
//! generations are run together, as ensembles. Other small worlds are run side by side, one to a
//! core, and then the large ones one after another. Each row goes to the sweep's file as its
//! run ends, so a sweep that is stopped and started again does only the missing runs.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;

use super::soup_ensemble::final_tallies;
use super::sweep_csv::{RunResults, SweepCsv, SweepRow, SweepSettings};
use super::sweep_ledger::{FinishedRun, SweepLedger};
use crate::analysis::Census;
use crate::analysis::period::Settled;
use crate::engine::{EngineKind, EngineSelector, Ensemble, EnsembleStepper};
use crate::grid::{Edges, Fill, Size, Soup, Tally};
use crate::rule::Rule;
use crate::simulation::{Runner, Setup, Simulation, Stability};
use crate::util::error::refuse;
use crate::util::interrupt::Interrupt;
use crate::util::threads;
use crate::util::time::Instant;
use crate::{Error, Result};

/// Worlds of up to this many cells run one to a core.
const SMALL_AREA: u64 = 1 << 22;
const MAX_RUNS: u128 = 1_000_000;

/// A soup for every combination of some sizes, rules, densities and seeds. It needs the feature `lab`.
pub struct Sweep {
    /// What all the runs share.
    pub(crate) common: Setup,
    pub(crate) sizes: Vec<Size>,
    pub(crate) rules: Vec<Rule>,
    pub(crate) densities: Vec<f64>,
    pub(crate) seeds: Vec<u64>,
    pub(crate) generations: u64,
    pub(crate) until_stable: Option<Stability>,
    /// Whether each run ends with a census.
    pub(crate) census: bool,
}

pub struct SweepResults {
    /// A row for each run, in the order of their numbers.
    pub rows: Vec<SweepRow>,
    /// If they were asked for, the sum over the seeds for each combination of the other settings.
    pub censuses: Vec<Census>,
    /// The cell updates that were done.
    pub updates: f64,
    /// Why the file lacks some of the rows, if it does.
    pub failure: Option<Error>,
}

/// One value from each of a sweep's lists.
struct Combination {
    rule: Rule,
    size: Size,
    density: f64,
    seed: u64,
}

impl Sweep {
    /// Validates the sweep, and returns the number of runs.
    pub(crate) fn check(&self) -> Result<usize> {
        if self.common.edges == Some(Edges::None) {
            refuse!(
                "a sweep compares densities, so its worlds are bounded: their edges are torus or dead"
            );
        }
        if self.common.engine.kind.needs_the_plane() {
            refuse!("a sweep's worlds are bounded, so its engine is auto, gpu or cpu");
        }
        let lengths = [self.sizes.len(), self.rules.len(), self.densities.len(), self.seeds.len()];
        let runs: u128 = lengths.into_iter().map(|length| length as u128).product();
        if runs == 0 {
            refuse!("a sweep needs at least one size, one rule, one density and one seed");
        }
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

    /// What sets the run with this number apart. The seed varies fastest, and then the density, the
    /// size and the rule.
    fn combination(&self, mut number: usize) -> Combination {
        let mut pick = |count: usize| {
            let index = number % count;
            number /= count;
            index
        };
        let seed = self.seeds[pick(self.seeds.len())];
        let density = self.densities[pick(self.densities.len())];
        let size = self.sizes[pick(self.sizes.len())];
        let rule = self.rules[pick(self.rules.len())];
        Combination { rule, size, density, seed }
    }

    /// The settings of the run with this number.
    fn run_at(&self, number: usize) -> (Setup, SweepSettings) {
        let Combination { rule, size, density, seed } = self.combination(number);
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
        let setup =
            self.common.clone().size(size).rule(rule).fill(Fill::Density(density)).seed(seed);
        (setup, settings)
    }

    /// Whether a run takes one core, and not the GPU or all the cores.
    fn runs_on_one_core(&self, number: usize) -> bool {
        let is_small = self.combination(number).size.area() <= SMALL_AREA;
        let engine = &self.common.engine;
        is_small && engine.kind != EngineKind::Gpu && engine.adapters.is_empty()
    }

    /// Does the runs that are missing from the file. The file holds no census, so that needs them all.
    /// `note` is told of GPUs that cannot be used, and `progress` how many runs are done.
    pub(crate) fn run_with(
        &self,
        path: Option<&Path>,
        interrupt: &Interrupt,
        note: impl Fn(String),
        progress: impl Fn(u64),
    ) -> Result<SweepResults> {
        let runs = self.check()?;
        let selector = self.checked_selector()?;
        selector.take_notes().iter().map(ToString::to_string).for_each(&note);
        let mut ledger = self.open_ledger(path, runs, &note)?;

        let to_do = (0..runs).filter(|&number| ledger.rows[number].is_none() || self.census);
        let to_do = Vec::from_iter(to_do);
        ledger.done = (runs - to_do.len()) as u64;
        progress(ledger.done);

        let record = |number, run| {
            ledger.record(number, run, &note);
            progress(ledger.done);
        };
        match self.run_all(&to_do, &selector, interrupt, record) {
            Err(Error::Interrupted(_)) if ledger.file.is_some() && !self.census => {
                let done = ledger.done;
                return Err(Error::Interrupted(format!(
                    "stopped by a signal after {done} of {runs} runs; the same command goes on from there"
                )));
            }
            result => result?,
        }
        let SweepLedger { rows, censuses, updates, failure, .. } = ledger;
        Ok(SweepResults { rows: rows.into_iter().flatten().collect(), censuses, updates, failure })
    }

    /// The selector that all the runs share. A world that is too large for it is refused here,
    /// before any run is made.
    fn checked_selector(&self) -> Result<EngineSelector> {
        let mut selector = self.common.selector();
        selector.small_area = SMALL_AREA;
        for &size in &self.sizes {
            for &rule in &self.rules {
                let start = self.common.clone().size(size).rule(rule).start()?;
                selector.memory_needed(start.world())?;
            }
        }
        Ok(selector)
    }

    /// A ledger with the rows that the file already has of this sweep's runs.
    fn open_ledger(
        &self,
        path: Option<&Path>,
        runs: usize,
        note: impl Fn(String),
    ) -> Result<SweepLedger> {
        let has_tables = self.rules.iter().any(|rule| rule.table_digest().is_some());
        let (file, earlier_rows) =
            path.map(|path| SweepCsv::open(path, has_tables)).transpose()?.unzip();
        let mut earlier_rows = earlier_rows.unwrap_or_default();
        let earlier_row = |number| {
            // Making a key takes longer than a small run does.
            if earlier_rows.is_empty() {
                return None;
            }
            earlier_rows.remove(&self.run_at(number).1.key())
        };
        let rows = (0..runs).map(earlier_row).collect();
        self.notes_on_changed_tables(&earlier_rows).for_each(note);
        let seeds = self.seeds.len();
        let groups_with_a_census = if self.census { runs / seeds } else { 0 };
        Ok(SweepLedger {
            rows,
            censuses: vec![Census::default(); groups_with_a_census],
            seeds,
            file,
            failure: None,
            done: 0,
            updates: 0.0,
            told: HashSet::new(),
        })
    }

    /// A note for each of the sweep's rules that these rows name, but with another table.
    fn notes_on_changed_tables(
        &self,
        rows: &HashMap<String, SweepRow>,
    ) -> impl Iterator<Item = String> {
        let has_changed = |rule: &&Rule| {
            let name = rule.to_string();
            let digest = table_digest(**rule);
            rows.values().any(|SweepRow { settings, .. }| {
                settings.rule == name && settings.table_digest != digest
            })
        };
        self.rules.iter().filter(has_changed).map(|rule| {
            format!("the file has rows of {rule} with another table_digest; they stay in it, and are not used")
        })
    }

    /// Does these runs, whose numbers ascend. `record` is called on this thread.
    fn run_all(
        &self,
        numbers: &[usize],
        selector: &EngineSelector,
        interrupt: &Interrupt,
        mut record: impl FnMut(usize, FinishedRun),
    ) -> Result<()> {
        let runs_alike = self.seeds.len() * self.densities.len();
        let have_one_size_and_rule = |a: &usize, b: &usize| a / runs_alike == b / runs_alike;
        let mut small = Vec::new();
        let mut large = Vec::new();
        for alike in numbers.chunk_by(have_one_size_and_rule) {
            match self.ensemble_stepper(alike, selector)? {
                Some(stepper) => {
                    self.run_together(alike, &stepper, selector, interrupt, &mut record)?;
                }
                None if self.runs_on_one_core(alike[0]) => small.extend(alike),
                None => large.extend(alike),
            }
        }
        self.run_parallel(&small, selector, threads::count(), interrupt, &mut record)?;
        self.run_parallel(&large, selector, 1, interrupt, record)
    }

    /// The stepper for some runs of one size and rule, unless they are to be run one by one.
    ///
    /// A run that waits to be stable is never in an ensemble, since all would wait for the slowest.
    fn ensemble_stepper(
        &self,
        numbers: &[usize],
        selector: &EngineSelector,
    ) -> Result<Option<EnsembleStepper>> {
        if self.until_stable.is_some() || self.census {
            return Ok(None);
        }
        let (setup, _) = self.run_at(numbers[0]);
        let ensemble = Ensemble {
            world: setup.start()?.world().require_a_grid()?,
            worlds: numbers.len(),
            generations: self.generations,
            is_in_arrays: false,
        };
        EnsembleStepper::chosen(selector, ensemble)
    }

    /// Does some runs of one size and rule as an ensemble. Each is given an equal share of the time.
    fn run_together(
        &self,
        numbers: &[usize],
        stepper: &EnsembleStepper,
        selector: &EngineSelector,
        interrupt: &Interrupt,
        mut record: impl FnMut(usize, FinishedRun),
    ) -> Result<()> {
        let size = stepper.world().size;
        let generations = self.generations;
        let soup_of = |run: &SweepSettings| Soup::new(size, Fill::Density(run.density), run.seed);
        let (_, shared) = self.run_at(numbers[0]);
        let settings_of = |&number: &usize| {
            let Combination { density, seed, .. } = self.combination(number);
            SweepSettings { density, seed, ..shared.clone() }
        };
        for round in numbers.chunks(stepper.worlds_in_a_round(generations)) {
            interrupt.check()?;
            let settings = Vec::from_iter(round.iter().map(settings_of));
            let soups: Vec<_> = settings.iter().map(soup_of).collect::<Result<_>>()?;
            let clock = Instant::now();
            let tallies =
                final_tallies(stepper, &soups, generations, &|| !interrupt.is_requested())?;
            let seconds = clock.elapsed().as_secs_f64() / round.len() as f64;
            for ((&number, settings), tally) in round.iter().zip(settings).zip(tallies) {
                let results = run_results(size, generations, &tally, None, seconds);
                let notes = selector.take_notes().iter().map(ToString::to_string).collect();
                let row = SweepRow { settings, results };
                record(number, FinishedRun { row, census: None, stepped: generations, notes });
            }
        }
        Ok(())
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
                // Each worker takes the next run that no other has taken.
                let work = move || {
                    while let Some(&number) = numbers.get(next.fetch_add(1, Ordering::Relaxed)) {
                        let run = self.run_one(number, selector, interrupt);
                        if sender.send((number, run)).is_err() || interrupt.is_requested() {
                            break;
                        }
                    }
                };
                scope.spawn(move || pool.install(work));
            }
            let mut left = numbers.len();
            for (number, run) in ended {
                record(number, run?);
                left -= 1;
            }
            if left == 0 { Ok(()) } else { Err(Error::stopped()) }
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
            None => {
                runner.step(&mut life, self.generations)?;
                None
            }
        };
        let tally = life.reader().tally()?;
        let seconds = runner.stepping.as_secs_f64();
        let results = run_results(life.size(), life.generation(), &tally, settled, seconds);
        let census = self
            .census
            .then(|| Census::of(life.reader(), &results.generation.into(), 0))
            .transpose()?;
        let notes = life.notes().to_vec();
        Ok(FinishedRun {
            row: SweepRow { settings, results },
            census,
            stepped: runner.stepped,
            notes,
        })
    }
}

fn run_results(
    size: Size,
    generation: u64,
    tally: &Tally,
    settled: Option<Settled>,
    seconds: f64,
) -> RunResults {
    RunResults {
        generation,
        population: tally.population,
        final_density: tally.population as f64 / size.area() as f64,
        period: settled.map(|settled| settled.period),
        stable_since: settled.map(|settled| settled.since),
        digest: tally.digest(size).to_string(),
        seconds,
    }
}

/// A rule table's hash, as the file has it. The `t` keeps a spreadsheet from taking it for a number.
fn table_digest(rule: Rule) -> Option<String> {
    rule.table_digest().map(|digest| format!("t{digest:016x}"))
}
