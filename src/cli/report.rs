//! The report of `teralife run`, as JSON and as text.

use std::fmt;

use serde::Serialize;

use crate::Result;
use crate::analysis::Census;
use crate::grid::{BigRect, Space};
use crate::lab::experiment::RunFindings;
use crate::lab::verify::{CheckerReach, Verdict};
use crate::rule::Grid;
use crate::simulation::{Runner, Simulation};
use crate::util::count::JsonCount;
use crate::util::format;

/// What `--until-stable` has found. The period and the generation are `None` if the world did not settle.
#[derive(Serialize)]
struct StableKeys {
    period: Option<u64>,
    stable_since: Option<JsonCount>,
    /// Whether the world may have settled earlier. A resumed run cannot look back past its checkpoint.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    stable_since_is_a_bound: bool,
}

/// The JSON keys are a stable interface: add to them, and change none.
#[derive(Serialize)]
pub struct RunReport {
    width: Option<u32>,
    height: Option<u32>,
    rule: String,
    edges: String,
    /// Twisted edges or a strip in full, as a rule's suffix.
    #[serde(skip_serializing_if = "Option::is_none")]
    grid: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_age: Option<u8>,
    seed: Option<u64>,
    generation: JsonCount,
    population: JsonCount,
    bounds: Option<BigRect>,
    digest: String,
    engine: &'static str,
    adapter: Option<String>,
    slabs: usize,
    ranks: usize,
    seconds: f64,
    cell_updates_per_second: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    verified: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    checkers: Option<Vec<CheckerReach>>,
    #[serde(flatten)]
    stable: Option<StableKeys>,
    #[serde(flatten)]
    census: Option<Census>,
    // The rest is only for the text.
    #[serde(skip)]
    space: Space,
    #[serde(skip)]
    hardware: String,
    #[serde(skip)]
    verification: Option<String>,
}

impl RunReport {
    pub fn new(
        simulation: &mut Simulation,
        runner: &Runner,
        findings: RunFindings,
        census: Option<Census>,
    ) -> Result<Self> {
        let RunFindings { verdict, settled } = findings;
        let space = simulation.world().space;
        let size = space.grid().map(|grid| grid.size);
        let [width, height] = space.sides();
        let (population, bounds, digest) = match size {
            // One count of a grid gives all three.
            Some(size) => {
                let tally = simulation.reader().tally()?;
                (tally.population.into(), tally.bounds.map(BigRect::from), tally.digest(size))
            }
            None => (
                simulation.exact_population()?,
                simulation.reader().bounds()?,
                simulation.digest()?,
            ),
        };
        let stepping = runner.stepping;
        let updates = size.map(|size| size.area() as f64 * runner.stepped as f64);
        let is_resumed = simulation.start().goal().is_some();
        Ok(Self {
            width,
            height,
            rule: simulation.rule().to_string(),
            edges: simulation.edges().to_string(),
            grid: Grid::of_unusual(space).map(|grid| format!(":{grid}")),
            max_age: simulation.rule().max_age().map(u8::from),
            seed: simulation.seed(),
            generation: JsonCount(simulation.exact_generation().clone()),
            population: JsonCount(population),
            bounds,
            digest: digest.to_string(),
            engine: simulation.backend().name(),
            adapter: simulation.backend().gpu().map(|gpu| gpu.info.name.clone()),
            slabs: simulation.reader().partition().slab_tops.len(),
            ranks: simulation.backend().ranks(),
            seconds: stepping.as_secs_f64(),
            cell_updates_per_second: updates.map(|updates| format::per_second(updates, stepping)),
            stable: settled.map(|found| StableKeys {
                period: found.map(|at| at.period),
                stable_since: found
                    .map(|at| JsonCount(&simulation.start().header.generation + at.since)),
                stable_since_is_a_bound: found.is_some_and(|at| at.since == 0 && is_resumed),
            }),
            census,
            verified: verdict.as_ref().map(Verdict::is_verified),
            checkers: verdict.as_ref().map(|verdict| verdict.checkers.clone()),
            space,
            hardware: simulation.backend().describe(),
            verification: verdict.map(|verdict| verdict.compared),
        })
    }

    fn describe_world(&self) -> String {
        let edges = if self.edges == "dead" { "dead edges" } else { &self.edges };
        let grid = self.grid.as_deref().unwrap_or("");
        let max_age = self.max_age.map(|age| format!(", maximum age {age}")).unwrap_or_default();
        let seed = self.seed.map(|seed| format!(", seed {seed}")).unwrap_or_default();
        let world = match self.space {
            Space::Grid(grid) => format!("{}, {edges}", grid.size),
            Space::Strip(_) => format!("an unbounded {}", self.space),
            Space::Plane => "the unbounded plane".into(),
        };
        format!("{world}, {}{grid}{max_age}{seed}", self.rule)
    }

    fn describe_stability(&self, stable: &StableKeys) -> String {
        match (stable.period, &stable.stable_since) {
            (Some(period), Some(JsonCount(since))) => {
                let bound =
                    if stable.stable_since_is_a_bound { " or before that checkpoint" } else { "" };
                format!("since generation {since}{bound}, with period {period}")
            }
            _ if self.space.is_unbounded() => {
                "not proved yet; a larger --generations waits longer, and --until-stable=population needs no proof".into()
            }
            _ => "not yet; a larger --generations waits longer".into(),
        }
    }
}

impl fmt::Display for RunReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "world       {}", self.describe_world())?;
        writeln!(f, "generation  {}", self.generation.0)?;
        writeln!(f, "population  {}", self.population.0)?;
        if let Some(bounds) = self.bounds.as_ref().filter(|_| self.space.is_unbounded()) {
            let [width, height] = bounds.sides();
            writeln!(f, "bounds      {width}x{height}, from {}", bounds.corner)?;
        }
        writeln!(f, "digest      {}", self.digest)?;
        writeln!(f, "engine      {} ({})", self.engine, self.hardware)?;
        match (self.slabs, self.ranks) {
            (1, _) => {}
            (slabs, 1) => writeln!(f, "slabs       {slabs}")?,
            (slabs, ranks) => writeln!(f, "slabs       {slabs}, on {ranks} ranks")?,
        }
        match self.cell_updates_per_second {
            Some(rate) if rate > 0.0 => writeln!(
                f,
                "speed       {} cell updates a second, for {:.3} s",
                format::scaled(rate),
                self.seconds
            )?,
            None if self.seconds > 0.0 => writeln!(f, "time        {:.3} s", self.seconds)?,
            _ => {}
        }
        if let Some(verification) = &self.verification {
            writeln!(f, "verified    {verification}")?;
        }
        if let Some(stable) = &self.stable {
            writeln!(f, "stable      {}", self.describe_stability(stable))?;
        }
        self.census.as_ref().map_or(Ok(()), |census| census.fmt(f))
    }
}
