//! What a pattern becomes: objects that leave each other alone, a gun, a puffer, or something that grows.

use std::fmt;

use serde::Serialize;

use super::census::Counts;
use super::cycle::speed;
use super::object::{Object, ships_escape};
use super::splitter::{Effort, Split, Splitter};
use super::walls::Walls;
use super::{Budget, Follower, Identity, ObjectCount, RunEnd, SparsePattern};
use crate::Result;
use crate::grid::Point;
use crate::util::format;

/// A pattern is followed for at least this many generations, if it stays small.
const GENERATIONS: u64 = 1 << 17;
/// Objects this near the cells that are active may be parts of a gun or a puffer.
const NEAR: i64 = 100;
/// In some phases a puffer's trail cannot be split, so this many are tried.
const STARTS: u64 = 4;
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
    /// The population then.
    pub final_population: Option<u64>,
    /// The ships: in all if it settles, and otherwise in each period.
    pub emits: Vec<ObjectCount>,
    /// The same for the objects that stay.
    pub leaves: Vec<ObjectCount>,
    /// Whether it holds for ever, and was not only seen to hold so far.
    pub proved: bool,
    /// If it is not proved, the generations that were stepped.
    pub observed: Option<u64>,
}

impl Fate {
    /// The pattern is followed for longer if `generations` is more than the usual number.
    pub(crate) fn of(
        pattern: &SparsePattern,
        identity: &Identity,
        generations: u64,
    ) -> Result<Self> {
        let has_objects = pattern.rule.has_apgcodes();
        Ok(match identity {
            &Identity::Dies { generation } => Self::settled(generation, 0, &[]),
            Identity::Repeats { since, cycle } => {
                let effort = Effort::of(cycle.period);
                let split =
                    has_objects.then(|| Splitter::new(pattern.rule).split(cycle.first(), effort));
                let whole = split.filter(|split| split.others.is_empty());
                let objects = whole.map(|split| split.objects).unwrap_or_default();
                let population = cycle.first().population() as u64;
                Self { period: Some(cycle.period), ..Self::settled(*since, population, &objects) }
            }
            &Identity::Unknown { generations } if !has_objects => {
                Self { observed: Some(generations), ..Self::default() }
            }
            Identity::Unknown { .. } => {
                Self::followed(pattern, generations.clamp(GENERATIONS, 1 << 28))?
            }
        })
    }

    /// The fate of a pattern that a follower has just seen settle into these objects.
    pub(super) fn of_objects(
        follower: &Follower,
        pattern: &SparsePattern,
        objects: &[Object],
    ) -> Result<Self> {
        let walls = Walls::of(pattern);
        walls.check_run(pattern, follower.generation())?;
        objects.iter().try_for_each(|object| walls.check_cycle(object.cycle(), object.at))?;
        let (lifespan, population) = follower.lifespan(pattern, objects);
        Ok(Self::settled(lifespan, population, objects))
    }

    fn settled(lifespan: u64, population: u64, objects: &[Object]) -> Self {
        let lcm = |a: u64, b: u64| {
            a.saturating_mul((1..b).find(|times| (a % b * times).is_multiple_of(b)).unwrap_or(b))
        };
        let [leaves, emits] = count(objects).map(|counts| counts.into_list());
        Self {
            kind: FateKind::Settles,
            period: objects.iter().map(|object| object.cycle().period).reduce(lcm),
            lifespan: Some(lifespan),
            final_population: Some(population),
            emits,
            leaves,
            proved: true,
            ..Self::default()
        }
    }

    fn followed(pattern: &SparsePattern, generations: u64) -> Result<Self> {
        let population = (2 * pattern.population() as u64).max(1 << 19);
        let mut budget =
            Budget { generations, population, work: 64 * generations, ends_linear_growth: true };
        let mut follower = Follower::new(pattern.rule);
        let mut end = follower.follow(pattern, budget);
        if matches!(end, RunEnd::GrowsLinearly { .. })
            && has_far_collision(follower.split_after(pattern, 0))
        {
            budget.ends_linear_growth = false;
            end = follower.follow(pattern, budget);
        }
        let of_kind = |kind| Self { kind, ..Self::default() };
        let unproved = match end {
            RunEnd::Settles(objects) => return Self::of_objects(&follower, pattern, &objects),
            // After a period of its population, it may be mirrored or turned by a quarter.
            RunEnd::GrowsLinearly { period } => (0..STARTS)
                .find_map(|start| Self::gun_or_puffer(&mut follower, pattern, start, 4 * period))
                .unwrap_or(of_kind(FateKind::Grows)),
            RunEnd::Unsettled if !follower.was_growing() => of_kind(FateKind::Unknown),
            RunEnd::Unsettled | RunEnd::Explodes => of_kind(FateKind::Grows),
        };
        Walls::of(pattern).check_run(pattern, follower.generation())?;
        Ok(Self { observed: Some(follower.generation()), ..unproved })
    }

    /// Finds the shortest divisor of `longest` after which the active cells have their shape again,
    /// and the objects have gained their share. It looks from `start` generations on.
    fn gun_or_puffer(
        follower: &mut Follower,
        pattern: &SparsePattern,
        start: u64,
        longest: u64,
    ) -> Option<Self> {
        let first = follower.split_after(pattern, start);
        let first_active = active_cells(&first)?;
        let before = count(&first.objects);
        let mut change_after = |period: u64| {
            let later = follower.split_after(pattern, start + period);
            let travel = active_cells(&later)?.travel_from(&first_active)?;
            let [leaves, emits] = count(&later.objects);
            Some((travel, [leaves.without(&before[0])?, emits.without(&before[1])?]))
        };
        let total = |gains: &[Counts; 2]| gains.iter().map(Counts::total).sum::<u64>();
        let in_all = total(&change_after(longest)?.1);
        for period in (1..=longest).filter(|&period| in_all > 0 && longest.is_multiple_of(period)) {
            if in_all.is_multiple_of(longest / period)
                && let Some((travel, gains)) = change_after(period)
                && total(&gains) * (longest / period) == in_all
            {
                let [leaves, emits] = gains.map(Counts::into_list);
                let kind =
                    if travel == Point::default() { FateKind::Gun } else { FateKind::Puffer };
                return Some(Self {
                    kind,
                    period: Some(period),
                    speed: speed(travel, period),
                    emits,
                    leaves,
                    ..Self::default()
                });
            }
        }
        None
    }
}

/// The cells that are in no object, if there are any.
fn active_cells(split: &Split) -> Option<SparsePattern> {
    let mut cells = Vec::from_iter(split.others.iter().flat_map(SparsePattern::entries).copied());
    cells.sort_unstable();
    split.others.first().map(|other| other.with(cells))
}

/// Whether a ship is going to meet something, far from the active cells. That may change everything.
fn has_far_collision(mut split: Split) -> bool {
    let Some(active) = active_cells(&split).and_then(|cells| cells.bounds()) else { return false };
    split.objects.retain(|object| active.grown(NEAR).intersection(object.hull()).is_none());
    !ships_escape(&split.objects)
}

/// Counts the objects that stay, and the ships.
fn count(objects: &[Object]) -> [Counts; 2] {
    let mut counts = <[Counts; 2]>::default();
    objects.iter().for_each(|object| counts[usize::from(object.cycle().moves())].add(object, None));
    counts
}

/// Such as `8 × block, 4 × beehive`.
fn list(objects: &[ObjectCount]) -> String {
    let listed = objects
        .iter()
        .take(MAX_LISTED)
        .map(|object| format!("{} × {}", object.count, object.name.unwrap_or(&object.apgcode)));
    let rest = objects.len().checked_sub(MAX_LISTED).filter(|&rest| rest > 0);
    let rest = rest.map(|rest| format!("and {}", format::counted(rest as u64, "other kind")));
    Vec::from_iter(listed.chain(rest)).join(", ")
}

impl Fate {
    /// What it emits and what it leaves, each as a list for people.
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
        let [period, lifespan, population] =
            [self.period, self.lifespan, self.final_population].map(Option::unwrap_or_default);
        match self.kind {
            FateKind::Settles => write!(
                f,
                "It settles at generation {}, with {}",
                format::grouped(lifespan),
                format::counted(population, "cell")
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
