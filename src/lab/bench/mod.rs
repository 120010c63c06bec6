//! The benchmark: fixed worlds, timed on every engine, with every result checked.

mod balls;
mod baseline;
mod cases;
mod chaos;
mod golly;
mod kernels;
mod plane;
mod process;
mod soups;

use std::collections::HashMap;
use std::time::Duration;

use crate::Result;
use crate::util::time::Instant;

use crate::engine::cpu::{CpuEngine, levels};
use crate::engine::{Backend, Engine, EngineExt, EngineKind, SlabBackend};
use crate::grid::{Cells, Digest};
use crate::simulation::Start;
pub use balls::{BallsRow, time_balls};
use cases::{ASH_GENERATION, Case, Workload};
pub use cases::{BenchRow, Comparison, GROUPS, cases};
pub use chaos::{CHAOS_SIDE, ChaosRow, time_chaos};
use golly::Golly;
pub use kernels::{KERNEL_SIDES, KernelBench, KernelRow, strip_heights};
pub use plane::{PlaneBench, PlaneRow, mean_ratio};
pub use soups::{SoupsRow, time_soups};

#[cfg(test)]
pub use baseline::source as baseline_source;

/// A case is run up to three times on an engine, until it has taken this long in total.
const MIN_TIME: Duration = Duration::from_secs(1);
/// Ash is put into an engine this many generations before it is timed, so that the engine has found
/// which areas it can skip.
const WARM_UP: u64 = 240;
/// Two engines that step side by side take turns of this many generations, which are whole passes.
const TURN: u64 = 120;

pub struct Bench {
    backends: Vec<SlabBackend>,
    /// Each engine's rate on the first case of the rules group.
    life_rates: HashMap<&'static str, f64>,
}

/// A case with its first cells.
struct PreparedCase<'a> {
    case: &'a Case,
    start: Start,
    ash: Option<Cells>,
}

impl Bench {
    pub fn new(shader: Option<SlabBackend>) -> Self {
        let backends = shader.into_iter().chain([SlabBackend::cpu()]).collect();
        Self { backends, life_rates: HashMap::new() }
    }

    /// Times a case on every engine. `None` if any result is wrong.
    pub fn run(&mut self, case: &Case) -> Result<Option<Vec<BenchRow>>> {
        let prepared = PreparedCase::new(case)?;
        if matches!(case.group, "slabs" | "skipping") {
            return self.backends.iter().map(|backend| prepared.side_by_side(backend)).collect();
        }
        let mut golly = Golly::for_case(case)?;
        let mut rows = self.time_interleaved(&prepared, golly.as_mut())?;
        if let Some(gpu) = self.backends[0].gpu().filter(|_| case.group == "baseline") {
            let (time, digest) = baseline::run(gpu, &prepared.start, case.generations)?;
            rows.push(case.row("baseline", time, Some(digest)));
        }
        // The rows must all agree. A single row is checked against a second run on the CPU.
        let expected = match &rows[..] {
            [_, second, ..] => second.digest.clone(),
            _ => Some(prepared.cross_check_digest()?.to_string()),
        };
        if rows.iter().any(|row| row.digest != expected) {
            return Ok(None);
        }

        if let Some(golly) = golly {
            let Some(time) = golly.checked_time()? else { return Ok(None) };
            for row in &mut rows {
                row.comparison =
                    Some((golly.comparison)(row.cell_updates_per_second / golly.case.rate(time)));
            }
            rows.push(golly.case.row(golly.name, time, None));
        }
        self.compare(&prepared, &mut rows)?;
        Ok(Some(rows))
    }

    /// Gives each engine's row its group's comparison.
    fn compare(&mut self, prepared: &PreparedCase<'_>, rows: &mut [BenchRow]) -> Result<()> {
        let fresh = match prepared.case.group {
            "ash" => self.time_interleaved(&PreparedCase::new(&prepared.case.fresh())?, None)?,
            _ => Vec::new(),
        };
        for (index, (row, backend)) in rows.iter_mut().zip(&self.backends).enumerate() {
            let rate = row.cell_updates_per_second;
            row.comparison = match row.group {
                "ash" => {
                    Some(Comparison::TimesFreshSoup(rate / fresh[index].cell_updates_per_second))
                }
                "rules" => Some(Comparison::ShareOfLife(
                    rate / *self.life_rates.entry(row.engine).or_insert(rate),
                )),
                "thin" => Some(Comparison::Bytes(backend.memory_needed(prepared.start.world())?)),
                _ => row.comparison,
            };
        }
        Ok(())
    }

    /// Each engine's best time. Taking turns shares any noise from other programs fairly.
    fn time_interleaved(
        &self,
        prepared: &PreparedCase<'_>,
        mut golly: Option<&mut Golly>,
    ) -> Result<Vec<BenchRow>> {
        let mut timings = vec![Vec::new(); self.backends.len()];
        let engines = self.backends.iter().map(|backend| backend.engine(prepared.start.world()));
        let mut engines = engines.collect::<Result<Vec<_>>>()?;
        // A lone pattern needs an engine that is still empty, and timing a fill needs untouched
        // memory.
        let is_once =
            matches!(prepared.case.workload, Workload::Lone(_)) || prepared.case.generations == 0;
        let rounds = if is_once { 1 } else { 3 };
        for _ in 0..rounds {
            for (engine, timings) in engines.iter_mut().zip(&mut timings) {
                let spent: Duration = timings.iter().map(|(time, _)| time).sum();
                if golly.is_some() || spent < MIN_TIME {
                    timings.push(prepared.time_once(&mut **engine)?);
                }
            }
            if let Some(golly) = &mut golly {
                golly.run()?;
            }
        }
        let best = self.backends.iter().zip(timings).filter_map(|(backend, timings)| {
            let (time, digest) = timings.into_iter().min_by_key(|&(time, _)| time)?;
            Some(prepared.case.row(backend.name(), time, Some(digest)))
        });
        Ok(best.collect())
    }
}

impl<'a> PreparedCase<'a> {
    fn new(case: &'a Case) -> Result<Self> {
        let make_ash = || {
            let mut soup = case.setup()?.engine(EngineKind::Cpu).build()?;
            soup.step(ASH_GENERATION - WARM_UP)?;
            soup.cells().read(case.size.rect())
        };
        let ash = (case.workload == Workload::Ash).then(make_ash).transpose()?;
        Ok(Self { case, start: case.setup()?.start()?, ash })
    }

    /// Does the untimed setup of an engine.
    fn load(&self, engine: &mut dyn Engine) -> Result<()> {
        match &self.ash {
            Some(ash) => engine.write(ash)?,
            None => self.start.load(engine)?,
        }
        engine.prepare(self.case.generations)?;
        engine.step(if self.ash.is_some() { WARM_UP } else { 0 })
    }

    /// Runs the case once. With no generations to step, the fill and the tally are timed.
    fn time_once(&self, engine: &mut dyn Engine) -> Result<(Duration, Digest)> {
        let whole_clock = Instant::now();
        self.load(engine)?;
        let clock = Instant::now();
        engine.step(self.case.generations)?;
        let stepping = clock.elapsed();
        let digest = engine.tally()?.digest(self.case.size);
        Ok((if self.case.generations == 0 { whole_clock.elapsed() } else { stepping }, digest))
    }

    /// With no adapter, the CPU engine is checked against itself on other instructions and tiles.
    fn cross_check_digest(&self) -> Result<Digest> {
        let level = levels().get(1).copied().unwrap_or(levels()[0]);
        Ok(self
            .time_once(&mut CpuEngine::shaped(self.start.world().require_a_grid()?, 333, level))?
            .1)
    }

    /// Steps the world in eight slabs and in one, or with skipping and without, by turns. `None` if
    /// the two come out differently.
    fn side_by_side(&self, backend: &SlabBackend) -> Result<Option<BenchRow>> {
        let (world, is_cut) = (self.start.world(), self.case.group == "slabs");
        let mut engines = [
            backend.clone().with_slabs(is_cut.then_some(8)).engine(world)?,
            backend.engine(world)?,
        ];
        if !is_cut {
            engines[1].stop_skipping();
        }
        for engine in &mut engines {
            self.load(&mut **engine)?;
        }
        let mut times = [Duration::ZERO; 2];
        for done in (0..self.case.generations).step_by(TURN as usize) {
            for (engine, time) in engines.iter_mut().zip(&mut times) {
                let clock = Instant::now();
                engine.step(TURN.min(self.case.generations - done))?;
                *time += clock.elapsed();
            }
        }
        let tally = engines[0].tally()?;
        let share = times[1].div_duration_f64(times[0]);
        let comparison = if is_cut {
            Comparison::ShareOfOneSlab(share)
        } else {
            Comparison::ShareOfNoSkipping(share)
        };
        let row = self.case.row(backend.name(), times[0], Some(tally.digest(self.case.size)));
        Ok((tally == engines[1].tally()?)
            .then_some(BenchRow { comparison: Some(comparison), ..row }))
    }
}
