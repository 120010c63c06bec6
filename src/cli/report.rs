//! What `teralife run` says of a world, as JSON and for people.

use std::fmt;
use std::time::Duration;

use serde::Serialize;

use crate::simulation::Simulation;
use crate::verify::Verdict;
use crate::{Result, words};

/// The JSON keys are a promise: add to them, and change none.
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
    seconds: f64,
    cell_updates_per_second: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    verified: Option<bool>,
    #[serde(skip)]
    hardware: String,
    #[serde(skip)]
    verification: Option<String>,
}

impl Report {
    /// The report on a simulation that took `stepping` to come from generation `first`.
    pub fn new(
        simulation: &mut Simulation,
        first: u64,
        stepping: Duration,
        verdict: Option<&Verdict>,
    ) -> Result<Self> {
        let (size, tally) = (simulation.size(), simulation.engine().tally()?);
        let updates = size.area() as f64 * (simulation.generation() - first) as f64;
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
            seconds: stepping.as_secs_f64(),
            cell_updates_per_second: updates / stepping.as_secs_f64().max(1e-9),
            verified: verdict.map(|verdict| verdict.fault.is_none()),
            hardware: simulation.backend().describe(),
            verification: verdict.map(Verdict::to_string),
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
        if self.cell_updates_per_second > 0.0 {
            let rate = words::scaled(self.cell_updates_per_second);
            writeln!(f, "speed       {rate} cell updates a second, for {:.3} s", self.seconds)?;
        }
        self.verification
            .iter()
            .try_for_each(|verification| writeln!(f, "verified    {verification}"))
    }
}
