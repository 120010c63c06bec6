//! The benchmark: fixed worlds, timed on every engine, with every result checked.

mod balls;
mod baseline;
mod cases;
mod golly;

use std::collections::HashMap;
use std::time::{Duration, Instant};

use crate::Result;
use crate::engine::Engine;
use crate::engine::cpu::{CpuEngine, levels};
use crate::engine::{Backend, EngineKind, SlabBackend};
use crate::grid::{Cells, Digest, Size};
use crate::simulation::Start;
pub use balls::{BallsRow, time_balls};
use cases::{ASH_GENERATION, Case, Workload};
pub use cases::{BenchRow, Comparison, GROUPS, cases};
use golly::QuickLife;

#[cfg(test)]
pub use baseline::source as baseline_source;

/// A case is run again, up to three times, until it has had this long on an engine.
const ENOUGH: Duration = Duration::from_secs(1);
/// Ash is put into an engine this many generations before it is timed, so that the engine knows of
/// it what one that had stepped it from the start would.
const LEAD_IN: u64 = 240;
/// Two engines that step side by side take turns of this many generations, which are whole passes.
const TURN: u64 = 120;

pub struct Bench {
    backends: Vec<SlabBackend>,
    /// Each engine's rate on the first case of the rules group.
    life_rates: HashMap<&'static str, f64>,
}

/// A case with its first cells.
struct Trial<'a> {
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
        let trial = Trial::new(case)?;
        if matches!(case.group, "slabs" | "skipping") {
            return self.backends.iter().map(|backend| trial.side_by_side(backend)).collect();
        }
        let mut quicklife = if case.group == "headline" { QuickLife::find()? } else { None };
        let mut rows = self.take_turns(&trial, quicklife.as_mut())?;
        if let Some(gpu) = self.backends[0].gpu().filter(|_| case.group == "baseline") {
            let (time, digest) = baseline::run(gpu, &trial.start, case.generations)?;
            rows.push(case.row("baseline", time, Some(digest)));
        }
        let expected = match &rows[..] {
            [_, second, ..] => second.digest.clone(),
            _ => Some(trial.second_opinion()?.to_string()),
        };
        if rows.iter().any(|row| row.digest != expected) {
            return Ok(None);
        }

        if let Some(quicklife) = quicklife {
            let Some(time) = quicklife.checked_time()? else { return Ok(None) };
            let mut peers_case = case.clone();
            (peers_case.size, peers_case.generations) =
                (Size::new(golly::SIDE, golly::SIDE)?, golly::GENERATIONS);
            for row in &mut rows {
                row.comparison = Some(Comparison::TimesQuicklife(
                    row.cell_updates_per_second / peers_case.rate(time),
                ));
            }
            rows.push(peers_case.row("QuickLife", time, None));
        }
        self.compare(&trial, &mut rows)?;
        Ok(Some(rows))
    }

    /// Gives each engine's row the figure that its group is about.
    fn compare(&mut self, trial: &Trial<'_>, rows: &mut [BenchRow]) -> Result<()> {
        let fresh = match trial.case.group {
            "ash" => self.take_turns(&Trial::new(&trial.case.fresh())?, None)?,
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
                "thin" => Some(Comparison::Bytes(backend.memory_needed(trial.start.world)?)),
                _ => row.comparison,
            };
        }
        Ok(())
    }

    /// Each engine's best time. Taking turns shares any noise from other programs fairly.
    fn take_turns(
        &self,
        trial: &Trial<'_>,
        mut peer: Option<&mut QuickLife>,
    ) -> Result<Vec<BenchRow>> {
        let mut laps = vec![Vec::new(); self.backends.len()];
        let engines = self.backends.iter().map(|backend| backend.engine(trial.start.world));
        let mut engines = engines.collect::<Result<Vec<_>>>()?;
        // A lone pattern needs an engine that is still empty, and sowing one whose memory is new.
        let is_once =
            matches!(trial.case.workload, Workload::Lone(_)) || trial.case.generations == 0;
        for _ in 0..if is_once { 1 } else { 3 } {
            for (engine, laps) in engines.iter_mut().zip(&mut laps) {
                let spent: Duration = laps.iter().map(|(time, _)| time).sum();
                if peer.is_some() || spent < ENOUGH {
                    laps.push(trial.lap(&mut **engine)?);
                }
            }
            peer.iter_mut().try_for_each(|peer| peer.run())?;
        }
        let best = self.backends.iter().zip(laps).filter_map(|(backend, laps)| {
            let (time, digest) = laps.into_iter().min_by_key(|&(time, _)| time)?;
            Some(trial.case.row(backend.name(), time, Some(digest)))
        });
        Ok(best.collect())
    }
}

impl<'a> Trial<'a> {
    fn new(case: &'a Case) -> Result<Self> {
        let make_ash = || {
            let mut soup = case.setup()?.engine(EngineKind::Cpu).build()?;
            soup.step(ASH_GENERATION - LEAD_IN)?;
            soup.cells().read(case.size.rect())
        };
        let ash = (case.workload == Workload::Ash).then(make_ash).transpose()?;
        Ok(Self { case, start: case.setup()?.start()?, ash })
    }

    /// Brings an engine to where the clock starts.
    fn load(&self, engine: &mut dyn Engine) -> Result<()> {
        match &self.ash {
            Some(ash) => engine.write(ash)?,
            None => self.start.load(engine)?,
        }
        engine.prepare(self.case.generations)?;
        engine.step(if self.ash.is_some() { LEAD_IN } else { 0 })
    }

    /// Runs the case once. With no generations to step, it is the sowing and the tally that are timed.
    fn lap(&self, engine: &mut dyn Engine) -> Result<(Duration, Digest)> {
        let whole_clock = Instant::now();
        self.load(engine)?;
        let clock = Instant::now();
        engine.step(self.case.generations)?;
        let (stepping, digest) = (clock.elapsed(), engine.tally()?.digest(self.case.size));
        Ok((if self.case.generations == 0 { whole_clock.elapsed() } else { stepping }, digest))
    }

    /// With no adapter, the CPU engine is checked against itself on other instructions and tiles.
    fn second_opinion(&self) -> Result<Digest> {
        let level = levels().get(1).copied().unwrap_or(levels()[0]);
        Ok(self.lap(&mut CpuEngine::shaped(self.start.world, 333, level))?.1)
    }

    /// Steps the world in eight slabs and in one, or with skipping and without, by turns. `None` if
    /// the two come out differently.
    fn side_by_side(&self, backend: &SlabBackend) -> Result<Option<BenchRow>> {
        let (world, is_cut) = (self.start.world, self.case.group == "slabs");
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
        let (tally, share) = (engines[0].tally()?, times[1].div_duration_f64(times[0]));
        let comparison = if is_cut {
            Comparison::ShareOfOneSlab(share)
        } else {
            Comparison::ShareOfNoSkipping(share)
        };
        let row = self.case.row(backend.name(), times[0], Some(tally.digest(world.size)));
        Ok((tally == engines[1].tally()?)
            .then_some(BenchRow { comparison: Some(comparison), ..row }))
    }
}
