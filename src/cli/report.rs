//! The report of `teralife run`, as JSON and as text.

use std::fmt;

use serde::Serialize;

use crate::Result;
use crate::analysis::Census;
use crate::lab::experiment::{Runner, Settled};
use crate::lab::verify::{Fault, Verdict};
use crate::simulation::Simulation;
use crate::util::format;

/// The most kinds of object that the text report lists.
const MAX_OBJECTS: usize = 30;

/// What a run was asked to find out.
#[derive(Default)]
pub struct Findings {
    pub verdict: Option<Verdict>,
    /// `Some(None)` if the world did not settle.
    pub settled: Option<Option<Settled>>,
    pub census: Option<Census>,
}

impl Findings {
    pub fn fault(&self) -> Option<&Fault> {
        self.verdict.as_ref()?.fault.as_ref()
    }
}

#[derive(Serialize)]
struct Stable {
    period: Option<u64>,
    stable_since: Option<u64>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    stable_since_is_a_bound: bool,
}

/// The JSON keys are a stable interface: add to them, and change none.
#[derive(Serialize)]
pub struct Report {
    width: u32,
    height: u32,
    rule: String,
    edges: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_age: Option<u8>,
    seed: Option<u64>,
    generation: u64,
    population: u64,
    digest: String,
    engine: &'static str,
    adapter: Option<String>,
    slabs: usize,
    ranks: usize,
    seconds: f64,
    cell_updates_per_second: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    verified: Option<bool>,
    #[serde(flatten)]
    stable: Option<Stable>,
    #[serde(flatten)]
    census: Option<Census>,
    #[serde(skip)]
    hardware: String,
    #[serde(skip)]
    verification: Option<String>,
}

impl Report {
    pub fn new(simulation: &mut Simulation, runner: &Runner, findings: Findings) -> Result<Self> {
        let Findings { verdict, settled, census } = findings;
        let (size, tally) = (simulation.size(), simulation.cells().tally()?);
        let (updates, stepping) = (size.area() as f64 * runner.stepped as f64, runner.stepping);
        // A search that is resumed cannot look back past its checkpoint.
        let resumed_at = simulation.start().goal().map(|_| simulation.start().generation);
        Ok(Self {
            width: size.width(),
            height: size.height(),
            rule: simulation.rule().to_string(),
            edges: simulation.edges().to_string(),
            max_age: simulation.rule().max_age().map(u8::from),
            seed: simulation.seed(),
            generation: simulation.generation(),
            population: tally.population,
            digest: tally.digest(size).to_string(),
            engine: simulation.backend().name(),
            adapter: simulation.backend().gpu().map(|gpu| gpu.info.name.clone()),
            slabs: simulation.cells().slabs().len(),
            ranks: simulation.backend().ranks(),
            seconds: stepping.as_secs_f64(),
            cell_updates_per_second: updates / stepping.as_secs_f64().max(1e-9),
            stable: settled.map(|found| Stable {
                period: found.map(|at| at.period),
                stable_since: found.map(|at| at.since),
                stable_since_is_a_bound: found.is_some_and(|at| Some(at.since) == resumed_at),
            }),
            census,
            verified: verdict.as_ref().map(|verdict| verdict.fault.is_none()),
            hardware: simulation.backend().describe(),
            verification: verdict.as_ref().map(Verdict::to_string),
        })
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let edges = if self.edges == "dead" { "dead edges" } else { &self.edges };
        let max_age = self.max_age.map(|age| format!(", maximum age {age}")).unwrap_or_default();
        let seed = self.seed.map(|seed| format!(", seed {seed}")).unwrap_or_default();
        writeln!(
            f,
            "world       {}x{}, {edges}, {}{max_age}{seed}",
            self.width, self.height, self.rule
        )?;
        writeln!(f, "generation  {}", self.generation)?;
        writeln!(f, "population  {}", self.population)?;
        writeln!(f, "digest      {}", self.digest)?;
        writeln!(f, "engine      {} ({})", self.engine, self.hardware)?;
        match (self.slabs, self.ranks) {
            (1, _) => {}
            (slabs, 1) => writeln!(f, "slabs       {slabs}")?,
            (slabs, ranks) => writeln!(f, "slabs       {slabs}, on {ranks} ranks")?,
        }
        if self.cell_updates_per_second > 0.0 {
            let rate = format::scaled(self.cell_updates_per_second);
            writeln!(f, "speed       {rate} cell updates a second, for {:.3} s", self.seconds)?;
        }
        if let Some(verification) = &self.verification {
            writeln!(f, "verified    {verification}")?;
        }
        match self.stable {
            Some(Stable {
                period: Some(period),
                stable_since: Some(since),
                stable_since_is_a_bound,
            }) => {
                let bound = if stable_since_is_a_bound { " or before that checkpoint" } else { "" };
                writeln!(f, "stable      since generation {since}{bound}, with period {period}")?
            }
            Some(_) => writeln!(f, "stable      not yet; a larger --generations waits longer")?,
            None => {}
        }
        self.census.as_ref().map_or(Ok(()), |census| list(census, f))
    }
}

fn list(census: &Census, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let all: u64 = census.objects.iter().map(|object| object.count).sum();
    writeln!(
        f,
        "census      {} of {}, and {} in none",
        format::counted(all, "object"),
        format::counted(census.objects.len() as u64, "kind"),
        format::counted(census.other_cells, "cell")
    )?;
    for object in census.objects.iter().take(MAX_OBJECTS) {
        let share = 100.0 * object.count as f64 / all as f64;
        writeln!(
            f,
            "{:10}  {share:5.2}%  {:23}{}",
            object.count,
            object.name.unwrap_or(""),
            object.apgcode
        )?;
    }
    if census.objects.len() > MAX_OBJECTS {
        writeln!(f, "            and rarer ones, which --json lists")?;
    }
    Ok(())
}
