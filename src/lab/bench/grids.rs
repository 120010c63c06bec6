//! Times a case on a grid on every engine, checks that they agree, and works out its group's
//! comparison.

use std::collections::HashMap;
use std::time::Duration;

use super::baseline;
use super::cases::{BenchWorld, GridCase};
use super::golly::Golly;
use super::prepared_case::{PreparedCase, TimedRun};
use super::row::{BenchComparison, BenchRow};
use crate::Result;
use crate::engine::gpu::race::{measure_rate, timed_engine};
use crate::engine::gpu::tuned_plan;
use crate::engine::{Backend, SlabBackend};
use crate::gpu::is_software;
use crate::grid::Size;
use crate::util::time::Instant;

/// A case is run up to `ROUNDS` times on an engine, until it has taken `MIN_TIME` in total.
const ROUNDS: usize = 3;
const MIN_TIME: Duration = Duration::from_secs(1);
/// A GPU is woken by stepping a soup of this side for this long.
const WAKING_SIDE: u32 = 4096;
const WAKING_TIME: Duration = Duration::from_millis(300);

pub struct Bench {
    /// The GPU's, if there is one, and then the CPU's.
    backends: Vec<SlabBackend>,
    /// Each engine's rate on the first case of the rules group, which is Life.
    life_rates: HashMap<&'static str, f64>,
}

impl Bench {
    pub fn new(on_gpu: Option<SlabBackend>) -> Self {
        let backends = on_gpu.into_iter().chain([SlabBackend::cpu()]).collect();
        Self { backends, life_rates: HashMap::new() }
    }

    /// Times a case on every engine. Their rows come first, in the order of the backends, and then
    /// those of the baseline or of Golly. `None` if any result is wrong.
    pub fn run(&mut self, case: &GridCase) -> Result<Option<Vec<BenchRow>>> {
        let prepared = PreparedCase::new(case)?;
        self.wake_the_gpu()?;
        match case.group {
            "slabs" => {
                return self
                    .backends
                    .iter()
                    .map(|backend| prepared.in_slabs_and_whole(backend))
                    .collect();
            }
            "skipping" => {
                return self
                    .backends
                    .iter()
                    .map(|backend| prepared.with_and_without_skipping(backend))
                    .collect();
            }
            "stats" => {
                return self
                    .backends
                    .iter()
                    .map(|backend| prepared.with_and_without_counting(backend))
                    .collect();
            }
            "limit" => return Ok(prepared.beside_the_limit()?.map(|row| vec![row])),
            _ => {}
        }
        let mut golly = Golly::for_case(case)?;
        let mut rows = self.time_by_turns(&prepared, golly.as_mut())?;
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
                let times_golly = row.cell_updates_per_second / golly.case.rate(time);
                row.comparison = Some((golly.peer.comparison)(times_golly));
            }
            rows.push(golly.case.row(golly.peer.name, time, None));
        }
        self.add_comparisons(&prepared, &mut rows)?;
        Ok(Some(rows))
    }

    /// A GPU slows its clock while the CPU's programs take their turns, and a case may be over before
    /// the clock is back up. So the GPU is first given a spell of other work.
    fn wake_the_gpu(&self) -> Result<()> {
        let Some(gpu) = self.backends[0].gpu().filter(|gpu| !is_software(&gpu.info)) else {
            return Ok(());
        };
        let size = Size::new(WAKING_SIDE, WAKING_SIDE)?;
        let mut engine = timed_engine(gpu, size, tuned_plan(gpu, size)?)?;
        let clock = Instant::now();
        while clock.elapsed() < WAKING_TIME {
            measure_rate(&mut engine)?;
        }
        Ok(())
    }

    /// Gives each engine's row the comparison of its group, if that is not one with Golly.
    fn add_comparisons(
        &mut self,
        prepared: &PreparedCase<'_>,
        rows: &mut [BenchRow],
    ) -> Result<()> {
        match prepared.case.group {
            "ash" => {
                let fresh_rows =
                    self.time_by_turns(&PreparedCase::new(&prepared.case.fresh())?, None)?;
                for (row, fresh) in rows.iter_mut().zip(fresh_rows) {
                    let times_fresh = row.cell_updates_per_second / fresh.cell_updates_per_second;
                    row.comparison = Some(BenchComparison::TimesFreshSoup(times_fresh));
                }
            }
            "edges" => {
                let torus = prepared.case.on_a_torus();
                let torus_rows = self.time_by_turns(&PreparedCase::new(&torus)?, None)?;
                for (row, torus) in rows.iter_mut().zip(torus_rows) {
                    row.comparison =
                        Some(BenchComparison::ShareOfATorus(torus.seconds / row.seconds));
                }
            }
            "rules" => {
                for row in rows {
                    let rate = row.cell_updates_per_second;
                    let life_rate = *self.life_rates.entry(row.engine).or_insert(rate);
                    row.comparison = Some(BenchComparison::ShareOfLife(rate / life_rate));
                }
            }
            "thin" => {
                for (row, backend) in rows.iter_mut().zip(&self.backends) {
                    let bytes = backend.memory_needed(prepared.start.world())?;
                    row.comparison = Some(BenchComparison::Bytes(bytes));
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// A row with each engine's best time. Taking turns shares any noise from other programs
    /// fairly.
    fn time_by_turns(
        &self,
        prepared: &PreparedCase<'_>,
        mut golly: Option<&mut Golly>,
    ) -> Result<Vec<BenchRow>> {
        let mut runs_by_engine: Vec<Vec<TimedRun>> = vec![Vec::new(); self.backends.len()];
        let engines = self.backends.iter().map(|backend| backend.engine(prepared.start.world()));
        let mut engines = engines.collect::<Result<Vec<_>>>()?;
        // A lone pattern needs an engine that is still empty, and timing a fill needs untouched
        // memory.
        let is_once =
            matches!(prepared.case.world, BenchWorld::Lone(_)) || prepared.case.generations == 0;
        let rounds = if is_once { 1 } else { ROUNDS };
        for _ in 0..rounds {
            for (engine, runs) in engines.iter_mut().zip(&mut runs_by_engine) {
                let spent: Duration = runs.iter().map(|run| run.time).sum();
                // Beside Golly, each has as many runs as Golly has.
                if golly.is_some() || spent < MIN_TIME {
                    runs.push(prepared.time_once(&mut **engine)?);
                }
            }
            if let Some(golly) = &mut golly {
                golly.run()?;
                self.wake_the_gpu()?;
            }
        }
        let rows = self.backends.iter().zip(runs_by_engine).filter_map(|(backend, runs)| {
            let best = runs.into_iter().min_by_key(|run| run.time)?;
            Some(prepared.case.row(backend.name(), best.time, Some(best.digest)))
        });
        Ok(rows.collect())
    }
}
