//! What a pattern becomes: objects that leave each other alone, a gun, a puffer, or something that
//! grows.

use std::fmt;

use serde::Serialize;

use super::cycle::Cycle;
use super::identify::Identity;
use super::lifespan::Lifespan;
use super::object::Object;
use super::object_counts::{ObjectCount, ObjectCounts};
use super::period::common_period;
use super::recurrence::{LATEST_ROUND, Production, Recurrence, RecurrenceSearch};
use super::settle_runner::{RunBudget, RunEnd, SettleRunner};
use super::sparse_pattern::SparsePattern;
use super::splitter::{SplitEffort, Splitter};
use super::walls::Walls;
use crate::Result;
use crate::grid::Point;
use crate::pattern::apgcode;
use crate::util::format;
use crate::util::interrupt::Interrupt;

/// A pattern is run for at least this many generations, if it stays small.
const LEAST_GENERATIONS: u64 = 1 << 17;
/// A pattern has exploded when it passes this many cells, and twice as many as it had at the start.
const EXPLODED_POPULATION: u64 = 1 << 19;
/// A pattern that explodes before this generation is no gun or puffer.
const EARLY_EXPLOSION: u64 = 1 << 14;
/// The steps of a tile that a [`SettleRunner`] may take, for each generation that it is given.
const WORK_A_GENERATION: u64 = 16;
/// The most kinds of object in a sentence.
const MAX_LISTED: usize = 8;

/// The ways in which a pattern can go on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum FateKind {
    /// It dies, repeats, or becomes objects that never meet.
    Settles,
    /// It repeats in place, and emits ships.
    Gun,
    /// It repeats while it moves, and leaves objects or emits ships.
    Puffer,
    /// It grows in some other way.
    Grows,
    /// None of those was found.
    #[default]
    Unknown,
}

/// What a pattern becomes.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Fate {
    /// Which way it goes on.
    #[serde(rename = "fate")]
    pub kind: FateKind,
    /// The period of the gun or the puffer, or the least common one of the objects.
    #[serde(rename = "fate_period")]
    pub period: Option<u64>,
    /// A puffer's speed.
    #[serde(rename = "fate_speed")]
    pub speed: Option<String>,
    /// The first generation that has just the objects that it settles into.
    pub lifespan: Option<u64>,
    /// The population at that generation.
    pub final_population: Option<u64>,
    /// The ships that it sends out: in all if it settles, and otherwise in each period.
    pub emits: Vec<ObjectCount>,
    /// The objects that stay in place: in all if it settles, and otherwise in each period.
    pub leaves: Vec<ObjectCount>,
    /// Whether it holds for ever, and was not only seen to hold so far.
    pub proved: bool,
    /// If it is not proved, the generations that were stepped.
    pub observed: Option<u64>,
}

impl Fate {
    /// The fate of a pattern that has this identity. One that neither died nor repeated is run
    /// further, for at least `generations`.
    pub(crate) fn of(
        pattern: &SparsePattern,
        identity: &Identity,
        generations: u64,
        interrupt: &Interrupt,
    ) -> Result<Self> {
        interrupt.check()?;
        let has_objects = pattern.rule.has_census();
        Ok(match identity {
            &Identity::Dies { generation } => {
                Self::settled(Lifespan { generation, population: 0 }, None, &[])
            }
            Identity::Repeats { since, cycle } => {
                let population = cycle.first().population() as u64;
                let lifespan = Lifespan { generation: *since, population };
                let objects = if has_objects { objects_of(cycle) } else { Vec::new() };
                Self::settled(lifespan, Some(cycle.period), &objects)
            }
            &Identity::Unknown { generations } if !has_objects => {
                Self { observed: Some(generations), ..Self::default() }
            }
            Identity::Unknown { .. } => Self::by_running(
                pattern,
                generations.clamp(LEAST_GENERATIONS, LATEST_ROUND),
                interrupt,
            )?,
        })
    }

    /// The fate of a pattern that has become these objects by generation `end`. It may also have a
    /// `core`, which repeats but may be too large to be an object.
    pub(super) fn of_objects(
        pattern: &SparsePattern,
        end: u64,
        objects: &[Object],
        core: Option<Cycle>,
    ) -> Result<Self> {
        let in_core = core.as_ref().map(objects_of).unwrap_or_default();
        let cycles = Vec::from_iter(objects.iter().map(Object::placed_cycle).chain(core));
        let walls = Walls::of(pattern);
        walls.check_run(pattern, end)?;
        for cycle in &cycles {
            walls.check_cycle(cycle, Point::default())?;
        }
        let period = cycles.iter().map(|cycle| cycle.period).reduce(common_period);
        let lifespan = Lifespan::of(pattern, end, &cycles, SparsePattern::after);
        Ok(Self::settled(lifespan, period, &[objects, &in_core].concat()))
    }

    fn settled(lifespan: Lifespan, period: Option<u64>, objects: &[Object]) -> Self {
        Self {
            kind: FateKind::Settles,
            period,
            lifespan: Some(lifespan.generation),
            final_population: Some(lifespan.population),
            proved: true,
            ..Self::with_products(ObjectCounts::of(objects))
        }
    }

    fn with_products(products: ObjectCounts) -> Self {
        let products = products.into_list().into_iter();
        let (emits, leaves) = products.partition(|object| apgcode::is_of_a_ship(&object.apgcode));
        Self { emits, leaves, ..Self::default() }
    }

    /// Most patterns settle into small objects, whatever their periods, and a [`SettleRunner`]
    /// finds that soonest. The rest are searched for one period of the whole.
    fn by_running(
        pattern: &SparsePattern,
        generations: u64,
        interrupt: &Interrupt,
    ) -> Result<Self> {
        let budget = RunBudget {
            generations,
            population: (2 * pattern.population() as u64).max(EXPLODED_POPULATION),
            work: WORK_A_GENERATION * generations,
            ends_linear_growth: true,
        };
        let mut runner = SettleRunner::new(pattern.rule);
        let end = runner.run(pattern, budget);
        interrupt.check()?;
        match end {
            RunEnd::Settles(objects) => {
                Self::of_objects(pattern, runner.generation(), &objects, None)
            }
            RunEnd::Explodes if runner.generation() < EARLY_EXPLOSION => {
                Self::of_kind(FateKind::Grows).observed_for(pattern, runner.generation())
            }
            RunEnd::Explodes | RunEnd::GrowsLinearly(_) | RunEnd::Unsettled => {
                Self::by_recurrence(pattern, generations, interrupt)
            }
        }
    }

    pub(super) fn by_recurrence(
        pattern: &SparsePattern,
        generations: u64,
        interrupt: &Interrupt,
    ) -> Result<Self> {
        let mut search = RecurrenceSearch::new(pattern, generations, interrupt)?;
        let unproved = match search.find()? {
            Some(Recurrence::Settles { generation, core, objects }) => {
                let core = Some(core).filter(|core| core.first().population() > 0);
                return Self::of_objects(pattern, generation, &objects, core);
            }
            Some(Recurrence::Produces(Production { velocity, gains })) => Self {
                kind: if velocity.travel == Point::default() {
                    FateKind::Gun
                } else {
                    FateKind::Puffer
                },
                period: Some(velocity.period),
                speed: velocity.speed(),
                ..Self::with_products(gains)
            },
            None if search.was_growing() => Self::of_kind(FateKind::Grows),
            None => Self::of_kind(FateKind::Unknown),
        };
        unproved.observed_for(pattern, search.generation())
    }

    fn of_kind(kind: FateKind) -> Self {
        Self { kind, ..Self::default() }
    }

    /// Marks it as seen for so many generations, unless the pattern meets its walls within them.
    fn observed_for(self, pattern: &SparsePattern, generations: u64) -> Result<Self> {
        let walls = Walls::of(pattern);
        // Walls are checked at every generation, which cannot keep up with HashLife for long.
        let generations =
            if walls.is_empty() { generations } else { generations.min(LEAST_GENERATIONS) };
        walls.check_run(pattern, generations)?;
        Ok(Self { observed: Some(generations), ..self })
    }
}

/// The objects that a cycle is made of. There are none if any part is too large to be one.
fn objects_of(cycle: &Cycle) -> Vec<Object> {
    let effort = SplitEffort::for_periods_to(cycle.period);
    let split = Splitter::new(cycle.first().rule).split(cycle.first(), effort);
    if split.leftovers.is_empty() { split.objects } else { Vec::new() }
}

/// Some objects in words, such as `8 × block, 4 × beehive`.
fn list(objects: &[ObjectCount]) -> String {
    let in_words = |object: &ObjectCount| {
        format!("{} × {}", object.count, object.name.unwrap_or(&object.apgcode))
    };
    let mut items = Vec::from_iter(objects.iter().take(MAX_LISTED).map(in_words));
    let unlisted = objects.len() - items.len();
    if unlisted > 0 {
        items.push(format!("and {}", format::counted(unlisted as u64, "other kind")));
    }
    items.join(", ")
}

impl Fate {
    /// What it emits and what it leaves, each as that verb and a list for people.
    pub(crate) fn products(&self) -> impl Iterator<Item = (&'static str, String)> {
        let each = if self.kind == FateKind::Settles { "" } else { " in each period" };
        let products = [("emits", &self.emits), ("leaves", &self.leaves)].into_iter();
        products
            .filter(|(_, objects)| !objects.is_empty())
            .map(move |(verb, objects)| (verb, list(objects) + each))
    }

    /// Whether it is proved, in words.
    pub(crate) fn certainty(&self) -> String {
        match self.observed {
            None => "proved".into(),
            Some(generations) => {
                format!("observed for {}, not proved", format::counted(generations, "generation"))
            }
        }
    }
}

/// A few sentences.
impl fmt::Display for Fate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let period = self.period.unwrap_or_default();
        match self.kind {
            FateKind::Settles => write!(
                f,
                "It settles at generation {}, with {}",
                format::grouped(self.lifespan.unwrap_or_default()),
                format::counted(self.final_population.unwrap_or_default(), "cell")
            )?,
            FateKind::Gun => write!(f, "It becomes a gun of period {period}")?,
            FateKind::Puffer => write!(
                f,
                "It becomes a {} puffer of period {period}",
                self.speed.as_deref().unwrap_or_default()
            )?,
            FateKind::Grows => write!(f, "It keeps growing")?,
            FateKind::Unknown => write!(f, "It does not settle")?,
        }
        write!(f, " ({}).", self.certainty())?;
        self.products().try_for_each(|(verb, list)| write!(f, " It {verb} {list}."))
    }
}
