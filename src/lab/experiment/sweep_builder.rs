//! The methods of [`Sweep`] that the library's users call.

use std::num::NonZeroU8;
use std::path::Path;

use super::plot::Chart;
use super::summary::{SeedGroup, SweepSummary};
use super::sweep::Sweep;
use super::sweep_csv::SweepRow;
use super::sweep_plot::SweepPlot;
use super::value_list::without_repeats;
use crate::engine::EngineKind;
use crate::grid::{Edges, Size};
use crate::rule::Rule;
use crate::simulation::{Setup, Stability};
use crate::util::error::refuse;
use crate::util::interrupt::Interrupt;
use crate::{Error, Result};

const DEFAULT_SIDE: u32 = 256;
const DEFAULT_DENSITY: f64 = 0.3;
const DEFAULT_RUNS: u64 = 10;

/// What a [`Sweep`] has found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SweepReport {
    /// A row for each run. The seed varies fastest, and then the density, the size and the rule.
    pub runs: Vec<SweepRow>,
    /// The means over the seeds, in the same order.
    pub summary: Vec<SeedGroup>,
}

impl SweepReport {
    /// Draws the means, with their standard errors, in an `.svg` file.
    pub fn save_plot(&self, plot: SweepPlot, path: impl AsRef<Path>) -> Result<()> {
        Chart::check(path.as_ref())?;
        plot.chart(&self.summary)?.save(path.as_ref())
    }
}

impl Sweep {
    /// A sweep that steps each soup by so many generations. Like `teralife sweep`, it begins with
    /// Conway's rule, a 256x256 torus, a density of 0.3, and the seeds 1 to 10.
    ///
    /// ```
    /// # use teralife::{Size, Stability, Sweep};
    /// let sizes = [Size::new(16, 16)?, Size::new(32, 32)?];
    /// let report = Sweep::new(100_000).until_stable(Stability::World).sizes(sizes).run()?;
    /// assert_eq!((report.runs.len(), report.summary.len()), (20, 2));
    /// assert_eq!(report.runs[10].results.stable_since, Some(214));
    /// # Ok::<(), teralife::Error>(())
    /// ```
    pub fn new(generations: u64) -> Self {
        Self {
            common: Setup::new(),
            sizes: vec![Size::new(DEFAULT_SIDE, DEFAULT_SIDE).expect("the default is a size")],
            rules: vec![Rule::default()],
            densities: vec![DEFAULT_DENSITY],
            seeds: Vec::from_iter(1..=DEFAULT_RUNS),
            generations,
            until_stable: None,
            census: false,
        }
    }

    /// Ends each run sooner if it settles.
    #[must_use]
    pub fn until_stable(self, stability: Stability) -> Self {
        Self { until_stable: Some(stability), ..self }
    }

    /// The sizes of the grids.
    #[must_use]
    pub fn sizes(self, sizes: impl IntoIterator<Item = Size>) -> Self {
        Self { sizes: without_repeats(sizes, |&size| size), ..self }
    }

    /// The rules.
    #[must_use]
    pub fn rules(self, rules: impl IntoIterator<Item = Rule>) -> Self {
        Self { rules: without_repeats(rules, |&rule| rule), ..self }
    }

    /// Each cell's chance to start alive, from 0 to 1.
    #[must_use]
    pub fn densities(self, densities: impl IntoIterator<Item = f64>) -> Self {
        Self { densities: without_repeats(densities, |density| density.to_bits()), ..self }
    }

    /// The seeds to run with each combination of the others.
    #[must_use]
    pub fn seeds(self, seeds: impl IntoIterator<Item = u64>) -> Self {
        Self { seeds: without_repeats(seeds, |&seed| seed), ..self }
    }

    /// What lies past the grids. [`Edges::None`] is refused when the sweep is run.
    #[must_use]
    pub fn edges(self, edges: Edges) -> Self {
        Self { common: self.common.edges(edges), ..self }
    }

    /// The most generations that a cell may live, under two-state rules; 0 for no limit.
    #[must_use]
    pub fn max_age(mut self, generations: u8) -> Self {
        self.common.max_age = NonZeroU8::new(generations);
        self
    }

    /// Which engine steps the worlds.
    #[must_use]
    pub fn engine(self, engine: EngineKind) -> Self {
        Self { common: self.common.engine(engine), ..self }
    }

    /// Runs every combination, up to a million runs, on all the cores.
    pub fn run(&self) -> Result<SweepReport> {
        let has_its_own_age =
            |rule: &Rule| rule.max_age().is_some_and(|age| Some(age) != self.common.max_age);
        if self.rules.iter().any(has_its_own_age) {
            refuse!("all the rules of a sweep have one maximum age; give it with max_age");
        }
        let results = self.run_with(None, &Interrupt::default(), |_| {}, |_| {});
        let runs = results.map_err(Error::into_public)?.rows;
        let summary = SweepSummary::new(&runs, self.seeds.len()).into_groups();
        Ok(SweepReport { runs, summary })
    }
}
