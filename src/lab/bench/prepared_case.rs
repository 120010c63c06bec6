//! A case with its first cells, and the ways in which one engine is timed on it.

use std::time::Duration;

use super::cases::{ASH_GENERATION, BenchWorld, GridCase};
use super::row::{BenchComparison, BenchRow};
use crate::Result;
use crate::engine::cpu::{CpuEngine, levels, limit_of_the_processor};
use crate::engine::{Backend, Counting, Engine, EngineExt, EngineKind, SlabBackend};
use crate::grid::{Cells, Digest};
use crate::simulation::Start;
use crate::util::time::Instant;

/// Ash is put into an engine this many generations before it is timed, so that the engine has found
/// which areas it can skip.
const WARM_UP: u64 = 240;
/// Two engines that step side by side take turns of this many generations, which are whole passes.
const TURN: u64 = 120;

pub struct PreparedCase<'a> {
    pub case: &'a GridCase,
    pub start: Start,
    /// For a case of ash, its soup at `WARM_UP` generations before the timing starts.
    ash: Option<Cells>,
}

/// How long one run took, and the digest of the cells that it ended with.
#[derive(Clone)]
pub struct TimedRun {
    pub time: Duration,
    pub digest: Digest,
}

impl<'a> PreparedCase<'a> {
    pub fn new(case: &'a GridCase) -> Result<Self> {
        let mut ash = None;
        if case.world == BenchWorld::Ash {
            let mut soup = case.setup()?.engine(EngineKind::Cpu).build()?;
            soup.step(ASH_GENERATION - WARM_UP)?;
            ash = Some(soup.reader().read(case.size.rect())?);
        }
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

    /// Runs the case once, and times its stepping. With no generations to step, the fill and the
    /// tally are timed.
    pub fn time_once(&self, engine: &mut dyn Engine) -> Result<TimedRun> {
        let whole_clock = Instant::now();
        self.load(engine)?;
        let clock = Instant::now();
        engine.step(self.case.generations)?;
        let stepping = clock.elapsed();
        let digest = engine.tally()?.digest(self.case.size);
        let time = if self.case.generations == 0 { whole_clock.elapsed() } else { stepping };
        Ok(TimedRun { time, digest })
    }

    /// The digest by the CPU engine on other instructions and tiles than it would choose. With no
    /// adapter, that is what the CPU engine is checked against.
    pub fn cross_check_digest(&self) -> Result<Digest> {
        const UNUSUAL_TILE_ROWS: u32 = 333;
        let second_best_level = levels().get(1).copied().unwrap_or(levels()[0]);
        let grid = self.start.world().require_a_grid()?;
        let mut engine = CpuEngine::shaped(grid, UNUSUAL_TILE_ROWS, second_best_level);
        Ok(self.time_once(&mut engine)?.digest)
    }

    /// Times the world in slabs, beside the world in one piece. `None` if the two come out
    /// differently.
    pub fn in_slabs_and_whole(&self, backend: &SlabBackend) -> Result<Option<BenchRow>> {
        const SLABS: u32 = 8;
        let in_slabs = backend.clone().with_slabs(Some(SLABS)).engine(self.start.world())?;
        let whole = backend.engine(self.start.world())?;
        self.side_by_side(backend.name(), in_slabs, whole, BenchComparison::ShareOfOneSlab)
    }

    /// Times an engine that skips what has settled, beside one that does not. `None` if the two
    /// come out differently.
    pub fn with_and_without_skipping(&self, backend: &SlabBackend) -> Result<Option<BenchRow>> {
        let skipping = backend.clone().with_slabs(None).engine(self.start.world())?;
        let mut not_skipping = backend.engine(self.start.world())?;
        not_skipping.stop_skipping();
        self.side_by_side(
            backend.name(),
            skipping,
            not_skipping,
            BenchComparison::ShareOfNoSkipping,
        )
    }

    /// Times an engine that counts every generation, as `--stats` has it do, beside one that does not.
    /// `None` if the two come out differently.
    pub fn with_and_without_counting(&self, backend: &SlabBackend) -> Result<Option<BenchRow>> {
        let mut counting = backend.engine(self.start.world())?;
        counting.start_counting(Counting::Population)?;
        let not_counting = backend.engine(self.start.world())?;
        self.side_by_side(backend.name(), counting, not_counting, |share| {
            BenchComparison::TimesStepping(share.recip())
        })
    }

    /// Times the cpu engine, and the processor's limit, by turns. `None` if the engine's cells are wrong.
    pub fn beside_the_limit(&self) -> Result<Option<BenchRow>> {
        const TURNS: usize = 3;
        let backend = SlabBackend::cpu();
        let mut engine = backend.engine(self.start.world())?;
        let mut best = self.time_once(&mut *engine)?;
        let mut limit = 0.0f64;
        for _ in 0..TURNS {
            limit = limit.max(limit_of_the_processor());
            best.time = best.time.min(self.time_once(&mut *engine)?.time);
        }
        if best.digest != self.cross_check_digest()? {
            return Ok(None);
        }
        let row = self.case.row(backend.name(), best.time, Some(best.digest));
        let share = row.cell_updates_per_second / limit;
        Ok(Some(BenchRow { comparison: Some(BenchComparison::ShareOfTheLimit(share)), ..row }))
    }

    /// Steps two engines by turns. The row is the `subject`'s, with its speed as a share of the
    /// `control`'s.
    fn side_by_side(
        &self,
        engine_name: &'static str,
        mut subject: Box<dyn Engine>,
        mut control: Box<dyn Engine>,
        comparison: fn(f64) -> BenchComparison,
    ) -> Result<Option<BenchRow>> {
        self.load(&mut *subject)?;
        self.load(&mut *control)?;
        let mut subject_time = Duration::ZERO;
        let mut control_time = Duration::ZERO;
        for done in (0..self.case.generations).step_by(TURN as usize) {
            let turn = TURN.min(self.case.generations - done);
            subject_time += time_step(&mut *subject, turn)?;
            control_time += time_step(&mut *control, turn)?;
        }
        let tally = subject.tally()?;
        let is_miscounted =
            subject.take_counts()?.last().is_some_and(|last| last.population != tally.population);
        if is_miscounted || tally != control.tally()? {
            return Ok(None);
        }
        let share = control_time.div_duration_f64(subject_time);
        let row = self.case.row(engine_name, subject_time, Some(tally.digest(self.case.size)));
        Ok(Some(BenchRow { comparison: Some(comparison(share)), ..row }))
    }
}

fn time_step(engine: &mut dyn Engine, generations: u64) -> Result<Duration> {
    let clock = Instant::now();
    engine.step(generations)?;
    Ok(clock.elapsed())
}
