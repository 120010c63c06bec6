//! Finds what becomes of a pattern that is too large or too slow to judge by its population: a gun,
//! a puffer, or something that settles into more than small objects.
//!
//! The pattern runs on HashLife, in rounds that each double its age. In a round, the search for a
//! [world's period](super::period::world) waits for the pattern's [signature](super::signature) to
//! come back. A period that is found so is then tested on the cells themselves, by their [`Change`]
//! across it.

use num_integer::Integer;

use super::change::{Change, likely_travels};
use super::cycle::Cycle;
use super::object::{Course, Object, cells_of, ships_escape};
use super::object_counts::ObjectCounts;
use super::period::common_period;
use super::period::world::{WorldPeriodSearch, prime_factors};
use super::signature::Signer;
use super::sparse_pattern::SparsePattern;
use super::splitter::Splitter;
use super::stepping::PlaneRun;
use super::velocity::Velocity;
use crate::Result;
use crate::grid::{Point, Rect};
use crate::util::interrupt::Interrupt;

/// The longest period that the first round tries. Each round is as long as all before it.
const FIRST_ROUND: u64 = 1024;
/// The search ends when the pattern has more cells than this.
const MAX_POPULATION: u64 = 1 << 20;
/// The search ends after this much work, where a signature costs 1 for each of the pattern's cells.
const MAX_WORK: u64 = 1 << 27;
/// The test of a period costs about as much as this many signatures.
const TEST_WORK: u64 = 64;
/// The longest common period of a puffer and all that it makes.
const MAX_COMMON_PERIOD: u64 = 1 << 22;
/// A ship of c/16 crosses a cell in so many generations. Slower ones are rare.
const GENERATIONS_TO_CROSS: u64 = 16;
/// A pattern was growing if its population rose by half, and by so many cells more.
const LEAST_GROWTH: u64 = 100;
/// At the speed of light, cells stay within a sparse pattern's coordinates for this long.
const MAX_GENERATIONS: u64 = 1 << 28;
/// No round begins past this generation, which leaves time for the round and for its tests.
pub const LATEST_ROUND: u64 = MAX_GENERATIONS / 8;
/// A gun or a puffer is watched for collisions until this generation at the latest.
const LATEST_WATCH: u64 = MAX_GENERATIONS / 4;

/// The way in which a pattern comes back.
pub enum Recurrence {
    /// By `generation` it has become a `core` that repeats, which may be too large to be an object,
    /// and `objects` that never meet the core or one another.
    Settles {
        generation: u64,
        core: Cycle,
        objects: Vec<Object>,
    },
    Produces(Production),
}

/// What a gun or a puffer does in each period.
pub struct Production {
    pub velocity: Velocity,
    /// The objects that it makes.
    pub gains: ObjectCounts,
}

pub struct RecurrenceSearch {
    run: PlaneRun,
    splitter: Splitter,
    signer: Signer,
    /// The longer side of the first generation's bounds.
    extent: u64,
    /// No round begins past this generation.
    last_round: u64,
    /// The population at each generation that was looked at.
    samples: Vec<PopulationSample>,
    /// The cost of all the signatures and tests so far.
    work: u64,
    interrupt: Interrupt,
}

struct PopulationSample {
    generation: u64,
    population: u64,
}

/// A pattern at the start of each of three periods in a row.
struct ThreePeriods {
    first: SparsePattern,
    second: SparsePattern,
    third: SparsePattern,
    /// The generation of `first`.
    generation: u64,
    period: u64,
}

impl RecurrenceSearch {
    /// A search of at least so many generations. The rule must have a census.
    pub fn new(start: &SparsePattern, generations: u64, interrupt: &Interrupt) -> Result<Self> {
        Ok(Self {
            run: PlaneRun::new(start)?,
            splitter: Splitter::new(start.rule),
            signer: Signer::new(start),
            extent: start.bounds().map_or(0, |bounds| bounds.width.max(bounds.height) as u64),
            last_round: generations,
            samples: Vec::new(),
            work: 0,
            interrupt: interrupt.clone(),
        })
    }

    /// How far the pattern has been stepped.
    pub fn generation(&self) -> u64 {
        self.run.generation()
    }

    /// Whether the population rose well above all that it had in the first quarter of the search.
    pub fn was_growing(&self) -> bool {
        let peak_by = |end: u64| {
            let samples = self.samples.iter().filter(|sample| sample.generation <= end);
            samples.map(|sample| sample.population).max().unwrap_or(0)
        };
        let early_peak = peak_by(self.generation() / 4);
        peak_by(self.generation()) > early_peak + early_peak / 2 + LEAST_GROWTH
    }

    pub fn find(&mut self) -> Result<Option<Recurrence>> {
        while self.generation() < self.last_round && self.sample_and_check_limits()? {
            let longest = self.generation().max(FIRST_ROUND);
            let round_end = self.generation() + longest;
            while self.generation() < round_end {
                let Some(period) = self.likely_period(longest)? else { break };
                if let Some(found) = self.test(period)? {
                    return Ok(Some(found));
                }
                // A long period may have a stretch in which all seems to repeat sooner.
                self.skip_while_it_repeats(period, round_end)?;
            }
        }
        Ok(None)
    }

    /// Records the population. Returns whether the search is within its limits, and so may go on.
    fn sample_and_check_limits(&mut self) -> Result<bool> {
        self.interrupt.check()?;
        let population = self.run.population()?;
        self.samples.push(PopulationSample { generation: self.generation(), population });
        Ok(population <= MAX_POPULATION && self.work <= MAX_WORK)
    }

    fn signature(&mut self) -> Result<u64> {
        self.work += self.run.population()?;
        Ok(self.signer.signature(self.run.tree()?))
    }

    /// The least number of generations, up to `longest`, after which the signature comes back.
    fn likely_period(&mut self, longest: u64) -> Result<Option<u64>> {
        let start = self.generation();
        let mut search = WorldPeriodSearch::bounded(start, longest);
        while self.generation() <= start + longest && self.sample_and_check_limits()? {
            let now = self.generation();
            if let Some(earlier) = search.record(now, self.signature()?) {
                return Ok(Some(now - earlier));
            }
            self.run.step(search.next_step(now))?;
        }
        Ok(None)
    }

    /// Steps for as long as the signature has this period, until about generation `end`.
    fn skip_while_it_repeats(&mut self, period: u64, end: u64) -> Result<()> {
        let first = self.signature()?;
        // A whole number of periods, which is longer than the square root of `end`.
        let stride = period * (end.isqrt() / period + 1).next_power_of_two();
        while self.generation() < end && self.sample_and_check_limits()? {
            self.run.step(stride)?;
            if self.signature()? != first {
                break;
            }
        }
        Ok(())
    }

    /// What the pattern does, if it has this period or one that divides twice this.
    fn test(&mut self, likely_period: u64) -> Result<Option<Recurrence>> {
        // Two blinkers at right angles have the same signature in both their phases.
        let period = likely_period.lcm(&2);
        let periods = ThreePeriods::step(&mut self.run, period)?;
        self.work += TEST_WORK * periods.third.population() as u64;

        for travel in likely_travels(&periods.first, &periods.second) {
            let change = self.steady_change(&periods, &periods.second, &periods.third, travel);
            let Some(change) = change else { continue };
            let Some(gains) = change.gains() else { continue };
            if gains.total() == 0 {
                if let Some(settled) = periods.prove_settled(travel, change.lost) {
                    return Ok(Some(settled));
                }
            } else if self.keeps_growing(period, &change.new)? {
                let production = Production { velocity: Velocity { period, travel }, gains };
                return Ok(Some(Recurrence::Produces(
                    self.with_least_period(&periods, production),
                )));
            } else {
                // Its ships have met something, and the search must see what comes of that.
                let later = (2 * self.generation()).min(LATEST_ROUND);
                self.last_round = self.last_round.max(later);
                return Ok(None);
            }
        }
        Ok(None)
    }

    /// The change from the first period's pattern to `after_first`, if that is what a gun or a
    /// puffer would make: the second period's pattern loses as many cells on its way to
    /// `after_second`, and each lost object is still there, and has only gone its own way.
    fn steady_change(
        &mut self,
        periods: &ThreePeriods,
        after_first: &SparsePattern,
        after_second: &SparsePattern,
        travel: Point,
    ) -> Option<Change> {
        let ThreePeriods { first, second, period, .. } = periods;
        let cells_lost = |before: &SparsePattern, after: &SparsePattern| {
            before.clone().shifted(travel).without(after).population()
        };
        if after_first.is_full != first.is_full
            || cells_lost(first, after_first) != cells_lost(second, after_second)
        {
            return None;
        }
        let change = Change::between(first, after_first, travel, &mut self.splitter, *period)?;
        let goes_its_way = |lost: &Object| second.contains(&lost.phase(*period as i64));
        change.lost.iter().all(goes_its_way).then_some(change)
    }

    /// Whether the population rises steadily, until the first ships have had the time to meet
    /// anything that is in their way. The pattern has made these objects in one period.
    fn keeps_growing(&mut self, period: u64, made: &[Object]) -> Result<bool> {
        // Over this stride, what is made comes back to its own population too.
        let stride = made.iter().map(|object| object.cycle().period).fold(period, common_period);
        if stride > MAX_COMMON_PERIOD {
            return Ok(false);
        }
        let time_to_cross = GENERATIONS_TO_CROSS * self.extent;
        let end = (2 * self.generation() + time_to_cross).min(LATEST_WATCH);
        let first_population = self.run.population()?;
        self.run.step(stride)?;
        let gain = self.run.population()?.saturating_sub(first_population);
        // The strides that have been stepped. Each step doubles them.
        let mut strides = 1;
        loop {
            self.interrupt.check()?;
            self.run.step(strides * stride)?;
            strides *= 2;
            let is_steady = self.run.population()? == first_population + strides * gain;
            if !is_steady || self.generation() >= end {
                return Ok(is_steady);
            }
        }
    }

    /// Divides a production's period for as long as each part of it does the same.
    fn with_least_period(
        &mut self,
        periods: &ThreePeriods,
        mut production: Production,
    ) -> Production {
        for prime in prime_factors(periods.period) {
            if let Some(shorter) = self.divided(periods, &production, prime) {
                production = shorter;
            }
        }
        production
    }

    /// What is produced in a part of a period, if each of so many parts is the same.
    fn divided(
        &mut self,
        periods: &ThreePeriods,
        whole: &Production,
        parts: u64,
    ) -> Option<Production> {
        let travel = divided_travel(whole.velocity.travel, parts)?;
        if !whole.gains.total().is_multiple_of(parts) {
            return None;
        }
        let period = whole.velocity.period / parts;
        let after_first = periods.first.after(period);
        let after_second = periods.second.after(period);
        let gains = self.steady_change(periods, &after_first, &after_second, travel)?.gains()?;
        let is_an_equal_part = gains.total() * parts == whole.gains.total();
        is_an_equal_part.then_some(Production { velocity: Velocity { period, travel }, gains })
    }
}

impl ThreePeriods {
    /// Steps a run by two periods.
    fn step(run: &mut PlaneRun, period: u64) -> Result<Self> {
        let generation = run.generation();
        let first = run.cells()?;
        run.step(period)?;
        let second = run.cells()?;
        run.step(period)?;
        let third = run.cells()?;
        Ok(Self { first, second, third, generation, period })
    }

    /// Proves that the pattern has settled, into these objects and a core that repeats with this
    /// travel.
    fn prove_settled(&self, travel: Point, objects: Vec<Object>) -> Option<Recurrence> {
        let core = self.first.without(&cells_of(&objects, &self.first));
        // No cell of the core gets further from its bounds than light would.
        let hull = core.bounds().unwrap_or(Rect::centred(1, 1)).grown(self.period as i64);
        let course = Course { hull, velocity: Velocity { period: self.period, travel } };
        let may_meet_the_core = |object: &Object| object.course().may_meet(&course);
        if !ships_escape(&objects) || objects.iter().any(may_meet_the_core) {
            return None;
        }
        let mut core =
            Cycle::with_period(core, self.period).filter(|core| core.travel == travel)?;
        for prime in prime_factors(self.period) {
            if let Some(shorter) = Cycle::with_period(core.first().clone(), core.period / prime) {
                core = shorter;
            }
        }
        Some(Recurrence::Settles { generation: self.generation, core, objects })
    }
}

/// One of so many equal parts of a travel, if that is a whole number of cells.
fn divided_travel(travel: Point, parts: u64) -> Option<Point> {
    let parts = parts as i64;
    let divides = travel.x % parts == 0 && travel.y % parts == 0;
    divides.then_some(Point { x: travel.x / parts, y: travel.y / parts })
}
