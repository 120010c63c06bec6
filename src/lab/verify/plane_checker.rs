//! The engines that an unbounded world is compared with, each of which may be left behind.

use std::sync::Arc;
use std::time::Duration;

use super::fault::REFERENCE;
use super::verdict::CheckerReach;
use crate::engine::plane::{AlgorithmChoice, PlaneBackend};
use crate::engine::reference::ReferenceBackend;
use crate::engine::{Backend, Engine, EngineExt, SlabBackend, TIME_SLICE};
use crate::simulation::{Runner, Simulation};
use crate::util::count::JsonCount;
use crate::util::time::Instant;
use crate::util::{format, memory};
use crate::{Count, Error, Result};

/// A checker is left behind once it has taken `ALLOWANCE` plus `SLOWDOWN` times the world's own
/// time.
const ALLOWANCE: Duration = Duration::from_secs(5);
const SLOWDOWN: u32 = 20;
/// It is also left behind if it needs more than 1/`MEMORY_SHARES` of the memory that is free at the
/// start.
const MEMORY_SHARES: u64 = 5;

pub struct PlaneChecker {
    /// Its backend's name.
    pub name: &'static str,
    /// What a sentence calls it.
    pub title: &'static str,
    /// `None` once it has been left behind.
    engine: Option<Box<dyn Engine>>,
    /// The time that its stepping has taken.
    spent: Duration,
    /// The last generation that it caught up with.
    generation: Count,
    /// At how many generations it has matched every cell.
    matches: u64,
    /// The last of those generations.
    last_match: Option<Count>,
}

impl PlaneChecker {
    /// The checkers for a simulation that is at its start.
    pub fn all_for(simulation: &Simulation) -> Result<Vec<Self>> {
        let sparse = (AlgorithmChoice::Sparse, "the sparse engine");
        let hashlife = (AlgorithmChoice::Hashlife, "the hashlife engine");
        let second_hashlife = (AlgorithmChoice::Hashlife, "a second hashlife engine");
        let cpu = (AlgorithmChoice::Dense(Arc::new(SlabBackend::cpu())), "the cpu engine");
        let reference = (AlgorithmChoice::Dense(Arc::new(ReferenceBackend)), REFERENCE);
        let own_engine = simulation.backend().name();
        let chosen = if simulation.world().needs_a_dense_engine() {
            if own_engine == "gpu" { vec![cpu, reference] } else { vec![reference] }
        } else {
            match own_engine {
                "sparse" => vec![hashlife],
                // A second HashLife is the same code, but its other steps can show a fault in what
                // was remembered.
                "hashlife" => vec![sparse, second_hashlife],
                _ => vec![sparse, hashlife],
            }
        };
        chosen
            .into_iter()
            .map(|(algorithm, title)| Self::new(simulation, algorithm, title))
            .collect()
    }

    fn new(
        simulation: &Simulation,
        algorithm: AlgorithmChoice,
        title: &'static str,
    ) -> Result<Self> {
        let backend = PlaneBackend { algorithm, memory: Some(memory::available() / MEMORY_SHARES) };
        let mut engine = backend.engine(simulation.world())?;
        simulation.start().load(&mut *engine)?;
        Ok(Self {
            name: backend.name(),
            title,
            engine: Some(engine),
            spent: Duration::ZERO,
            generation: simulation.exact_generation().clone(),
            matches: 0,
            last_match: None,
        })
    }

    /// Steps its engine to generation `stop`, and lends that. `None` if it is left behind, now or
    /// earlier.
    pub fn catch_up(
        &mut self,
        stop: &Count,
        runner: &Runner,
    ) -> Result<Option<&mut Box<dyn Engine>>> {
        let mut left = stop - &self.generation;
        // A single generation comes first, so that its steps are not those that the world took.
        let mut longest_step = Count::from(1);
        while !left.is_zero() {
            let Some(engine) = &mut self.engine else { break };
            if runner.interrupt.is_requested() {
                return Err(Error::Interrupted(format!(
                    "stopped by a signal at generation {stop}"
                )));
            }
            let clock = Instant::now();
            let stepped = engine.advance_by(&longest_step, TIME_SLICE);
            self.spent += clock.elapsed();

            let is_too_large =
                stepped.as_ref().is_err_and(|error| matches!(error.cause(), Error::Limit(_)));
            let is_too_slow = self.spent > ALLOWANCE + SLOWDOWN * runner.stepping;
            if is_too_large || is_too_slow {
                self.engine = None;
            } else {
                left = &left - &stepped?;
                longest_step = left.clone();
            }
        }
        if self.engine.is_some() {
            self.generation = stop.clone();
        }
        Ok(self.engine.as_mut())
    }

    /// Records that it matches every cell at the generation that it has caught up with.
    pub fn record_match(&mut self) {
        self.matches += 1;
        self.last_match = Some(self.generation.clone());
    }

    pub fn has_matched_at(&self, generation: &Count) -> bool {
        self.last_match.as_ref() == Some(generation)
    }

    pub fn reach(&self) -> CheckerReach {
        CheckerReach { engine: self.name, generation: self.last_match.clone().map(JsonCount) }
    }

    /// What it has matched, in words. `None` if that is nothing.
    pub fn summary(&self) -> Option<String> {
        if self.matches == 0 {
            return None;
        }
        let how_far = match self.engine {
            Some(_) => ", the first and last among them".into(),
            None => format!(
                " up to {}, past which it is too slow or too large",
                self.generation.brief()
            ),
        };
        let generations = format::counted(self.matches, "generation");
        Some(format!("every cell matches {} at {generations}{how_far}", self.title))
    }
}
