//! Finds the period of a pattern that is too large or too slow to follow by its population.
//!
//! It looks for the pattern's [`texture`] to come back. To try every period up to n², it takes n steps
//! of one generation and then n steps of n, which HashLife is quick at. A period that is found so is
//! then tested on the cells themselves, by their [`Change`].

use num_integer::Integer;
use rustc_hash::FxHashMap;

use super::census::Counts;
use super::change::{Change, likely_travels};
use super::cycle::common_period;
use super::object::{Course, Object, cells_of, ships_escape};
use super::splitter::Splitter;
use super::stepping::PlaneRun;
use super::texture::{Home, texture};
use super::velocity::Velocity;
use super::{Cycle, SparsePattern};
use crate::Result;
use crate::grid::{Point, Rect};

/// The longest period that the first round tries. Each round is as long as all before it.
const FIRST_ROUND: u64 = 1024;
/// The search ends when the pattern has more cells than this, or its textures have had this many in all.
const MAX_POPULATION: u64 = 1 << 20;
const MAX_WORK: u64 = 1 << 27;
/// The test of a period costs about as much as this many textures.
const TEST_WORK: u64 = 64;
/// The longest common period of a puffer and all that it makes.
const MAX_STRIDE: u64 = 1 << 22;
/// A ship of c/16 crosses a cell in so many generations. Slower ones are rare.
const GENERATIONS_TO_CROSS: u64 = 16;
/// At the speed of light, cells stay within a sparse pattern's coordinates for this long.
pub const MAX_GENERATIONS: u64 = 1 << 28;

pub enum Recurrence {
    /// It has become a cycle, which may be too large to be an object, and objects that never meet that
    /// or one another.
    Settles {
        generation: u64,
        core: Cycle,
        objects: Vec<Object>,
    },
    Produces(Production),
}

/// What a gun or a puffer does in each period.
pub struct Production {
    pub period: u64,
    pub travel: Point,
    pub gains: Counts,
}

pub struct RecurrenceSearch {
    run: PlaneRun,
    splitter: Splitter,
    home: Home,
    /// The longer side of the first generation's bounds.
    extent: u64,
    /// No round begins past this generation.
    last_round: u64,
    /// Each generation that was looked at, and its population.
    populations: Vec<(u64, u64)>,
    /// The cells of all the textures so far, and the cost of the tests.
    work: u64,
}

/// A pattern at the start of each of three periods in a row.
struct Periods {
    patterns: [SparsePattern; 3],
    /// The generation of the first.
    generation: u64,
    period: u64,
}

impl RecurrenceSearch {
    /// A search of at least so many generations. The rule must have a census.
    pub fn new(start: &SparsePattern, generations: u64) -> Result<Self> {
        Ok(Self {
            run: PlaneRun::new(start)?,
            splitter: Splitter::new(start.rule),
            home: Home::of(start),
            extent: start.bounds().map_or(0, |bounds| bounds.width.max(bounds.height) as u64),
            last_round: generations,
            populations: Vec::new(),
            work: 0,
        })
    }

    /// How far the pattern has been stepped.
    pub fn generation(&self) -> u64 {
        self.run.generation()
    }

    /// Whether the population rose well above all that it had in the first quarter of the search.
    pub fn was_growing(&self) -> bool {
        let most_by = |end: u64| {
            let samples = self.populations.iter().filter(|&&(generation, _)| generation <= end);
            samples.map(|&(_, population)| population).max().unwrap_or(0)
        };
        let most_early = most_by(self.generation() / 4);
        most_by(self.generation()) > most_early + most_early / 2 + 100
    }

    pub fn find(&mut self) -> Result<Option<Recurrence>> {
        while self.generation() < self.last_round && self.is_affordable()? {
            let longest = self.generation().max(FIRST_ROUND);
            let end = self.generation() + longest;
            while self.generation() < end
                && let Some(period) = self.likely_period(longest)?
            {
                if let Some(found) = self.test(period)? {
                    return Ok(Some(found));
                }
                // A long period may have a stretch in which all seems to repeat sooner.
                self.skip_while_it_repeats(period, end)?;
            }
        }
        Ok(None)
    }

    fn is_affordable(&mut self) -> Result<bool> {
        let population = self.run.population()?;
        self.populations.push((self.generation(), population));
        Ok(population <= MAX_POPULATION && self.work <= MAX_WORK)
    }

    fn texture(&mut self) -> Result<u64> {
        self.work += self.run.population()?;
        Ok(texture(self.run.tree()?, &self.home))
    }

    /// Steps for as long as the texture has this period, until about generation `end`.
    fn skip_while_it_repeats(&mut self, period: u64, end: u64) -> Result<()> {
        let first = self.texture()?;
        let stride = period * (end.isqrt() / period + 1).next_power_of_two();
        while self.generation() < end && self.is_affordable()? {
            self.run.step(stride)?;
            if self.texture()? != first {
                break;
            }
        }
        Ok(())
    }

    /// The least number of generations, up to `longest`, after which the texture comes back.
    fn likely_period(&mut self, longest: u64) -> Result<Option<u64>> {
        let long_step = longest.isqrt().next_power_of_two();
        let start = self.generation();
        let mut early_textures = FxHashMap::default();
        while self.generation() <= start + longest && self.is_affordable()? {
            let now = self.generation();
            let texture = self.texture()?;
            if let Some(then) = early_textures.get(&texture) {
                return Ok(Some(now - then));
            }
            if now < start + long_step {
                early_textures.insert(texture, now);
            }
            self.run.step(if now + 1 < start + long_step { 1 } else { long_step })?;
        }
        Ok(None)
    }

    /// What the pattern does, if it has this period or one that divides twice this.
    fn test(&mut self, likely_period: u64) -> Result<Option<Recurrence>> {
        // Two blinkers at right angles have the same texture in both their phases.
        let period = likely_period.lcm(&2);
        let generation = self.generation();
        let first = self.run.cells()?;
        self.run.step(period)?;
        let second = self.run.cells()?;
        self.run.step(period)?;
        let periods = Periods { patterns: [first, second, self.run.cells()?], generation, period };

        let [first, second, third] = &periods.patterns;
        self.work += TEST_WORK * third.population() as u64;
        for travel in likely_travels(first, second) {
            let Some(change) = self.steady_change(&periods, [second, third], travel) else {
                continue;
            };
            let Some(gains) = change.gains() else { continue };
            if gains.total() == 0 {
                match settled(&periods, travel, change.lost) {
                    Some(settled) => return Ok(Some(settled)),
                    None => continue,
                }
            }
            if !self.keeps_growing(period, &change.new)? {
                // Its ships have met something, and the search must see what comes of that.
                let later = (2 * self.generation()).min(MAX_GENERATIONS / 8);
                self.last_round = self.last_round.max(later);
                return Ok(None);
            }
            let whole = Production { period, travel, gains };
            return Ok(Some(Recurrence::Produces(self.shortest(&periods, whole))));
        }
        Ok(None)
    }

    /// The change from the first of the periods' patterns to `later[0]`, if that from the second to
    /// `later[1]` is as large, and if what is lost goes its own way.
    fn steady_change(
        &mut self,
        periods: &Periods,
        later: [&SparsePattern; 2],
        travel: Point,
    ) -> Option<Change> {
        let [first, second, _] = &periods.patterns;
        let cells_lost = |before: &SparsePattern, after: &SparsePattern| {
            before.clone().shifted(travel).without(after).population()
        };
        if later[0].is_full != first.is_full
            || cells_lost(first, later[0]) != cells_lost(second, later[1])
        {
            return None;
        }
        let change = Change::between(first, later[0], travel, &mut self.splitter, periods.period)?;
        let goes_its_way = |lost: &Object| second.contains(&lost.phase(periods.period as i64));
        change.lost.iter().all(goes_its_way).then_some(change)
    }

    /// Whether the population rises steadily, until the first ships have had the time to meet anything
    /// that is in their way.
    fn keeps_growing(&mut self, period: u64, made: &[Object]) -> Result<bool> {
        // Over this, what is made comes back to its own population too.
        let periods = made.iter().map(|object| object.cycle().period);
        let stride = periods.fold(period, common_period);
        if stride > MAX_STRIDE {
            return Ok(false);
        }
        let to_cross = GENERATIONS_TO_CROSS * self.extent;
        let end = (2 * self.generation() + to_cross).min(MAX_GENERATIONS / 4);
        let first = self.run.population()?;
        self.run.step(stride)?;
        let gain = self.run.population()?.saturating_sub(first);
        let mut strides = 1;
        loop {
            self.run.step(strides * stride)?;
            strides *= 2;
            let is_steady = self.run.population()? == first + strides * gain;
            if !is_steady || self.generation() >= end {
                return Ok(is_steady);
            }
        }
    }

    /// The production of the shortest period that divides this one.
    fn shortest(&mut self, periods: &Periods, mut production: Production) -> Production {
        for prime in prime_factors(periods.period) {
            if let Some(shorter) = self.divided(periods, &production, prime) {
                production = shorter;
            }
        }
        production
    }

    /// What is produced in a part of a period, if each of so many parts is the same.
    fn divided(&mut self, periods: &Periods, whole: &Production, parts: u64) -> Option<Production> {
        let travel = divided_travel(whole.travel, parts)?;
        if !whole.gains.total().is_multiple_of(parts) {
            return None;
        }
        let period = whole.period / parts;
        let [first, second, _] = &periods.patterns;
        let later = [&first.after(period), &second.after(period)];
        let gains = self.steady_change(periods, later, travel)?.gains()?;
        (gains.total() * parts == whole.gains.total()).then_some(Production {
            period,
            travel,
            gains,
        })
    }
}

impl Change {
    /// The objects that are gained, unless any kind has become fewer.
    fn gains(&self) -> Option<Counts> {
        Counts::of(&self.new).without(&Counts::of(&self.lost))
    }
}

/// Proves that a pattern has settled, into some objects and a core that repeats with this travel.
fn settled(periods: &Periods, travel: Point, objects: Vec<Object>) -> Option<Recurrence> {
    let first = &periods.patterns[0];
    let core = first.without(&cells_of(&objects, first));
    // No cell of the core gets further from its bounds than light would.
    let hull = core.bounds().unwrap_or(Rect::centred(1, 1)).grown(periods.period as i64);
    let course = Course { hull, velocity: Velocity { period: periods.period, travel } };
    if !ships_escape(&objects) || objects.iter().any(|object| object.course().may_meet(&course)) {
        return None;
    }
    let mut core = Cycle::with_period(core, periods.period).filter(|core| core.travel == travel)?;
    for prime in prime_factors(periods.period) {
        if let Some(shorter) = Cycle::with_period(core.first().clone(), core.period / prime) {
            core = shorter;
        }
    }
    Some(Recurrence::Settles { generation: periods.generation, core, objects })
}

fn divided_travel(travel: Point, parts: u64) -> Option<Point> {
    let parts = parts as i64;
    let divides = travel.x % parts == 0 && travel.y % parts == 0;
    divides.then_some(Point { x: travel.x / parts, y: travel.y / parts })
}

/// The primes whose product is a number, with repeats.
fn prime_factors(mut number: u64) -> Vec<u64> {
    let mut factors = Vec::new();
    let mut trial = 2;
    while number > 1 {
        if number.is_multiple_of(trial) {
            factors.push(trial);
            number /= trial;
        } else {
            trial += 1;
        }
    }
    factors
}
