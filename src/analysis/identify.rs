//! Finds whether a pattern repeats, how, and under what apgcode.

use std::collections::HashMap;
use std::fmt;

use super::SparsePattern;
use crate::grid::Point;
use crate::pattern::apgcode;

/// The generations that are searched, unless more are asked for.
pub const GENERATIONS: u64 = 2048;
/// A pattern that is wider or taller than this has no apgcode.
const MAX_APGCODE_SIDE: i64 = 4096;

/// What becomes of a pattern.
#[derive(Clone, Debug)]
pub enum Fate {
    Dies {
        generation: u64,
    },
    Repeats(Cycle),
    /// It neither died nor repeated within `generations`.
    Unknown {
        generations: u64,
    },
}

/// A pattern that comes back to its own shape.
#[derive(Clone, Debug)]
pub struct Cycle {
    /// The generations before it first has that shape.
    pub since: u64,
    pub period: u64,
    /// How far it moves in a period.
    pub travel: Point,
    first: SparsePattern,
}

/// Steps a pattern until it repeats, for at most `generations`. The search ends sooner for a
/// growing pattern: the budget is `generations` steps of twice the initial population, or of 512
/// cells if that is more.
pub fn identify(sparse: &SparsePattern, generations: u64) -> Fate {
    let generations = generations.min(1 << 29);
    let mut budget = generations * (2 * sparse.population() as u64).max(512);
    let mut seen = HashMap::new();
    for (generation, sparse) in (0..=generations).zip(sparse.generations()) {
        if sparse.population() == 0 {
            return Fate::Dies { generation };
        }
        if let Some(since) = seen.insert(sparse.fingerprint(), generation) {
            // Fingerprints can collide, so the cells are compared over one more period.
            let (period, later) = (generation - since, sparse.after(generation - since));
            if let Some(travel) = later.travel_from(&sparse) {
                return Fate::Repeats(Cycle { since, period, travel, first: sparse });
            }
        }
        match budget.checked_sub(sparse.population() as u64) {
            Some(left) => budget = left,
            None => return Fate::Unknown { generations: generation },
        }
    }
    Fate::Unknown { generations }
}

impl Fate {
    pub fn cycle(&self) -> Option<&Cycle> {
        if let Self::Repeats(cycle) = self { Some(cycle) } else { None }
    }

    pub fn kind(&self) -> &'static str {
        match self {
            Self::Dies { .. } => "dies out",
            Self::Repeats(cycle) if cycle.travel != Point::default() => "spaceship",
            Self::Repeats(cycle) if cycle.period == 1 => "still life",
            Self::Repeats(_) => "oscillator",
            Self::Unknown { .. } => "none",
        }
    }
}

/// One sentence.
impl fmt::Display for Fate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cycle = match self {
            Self::Dies { generation } => {
                return write!(f, "It dies out after {generation} generations.");
            }
            Self::Unknown { generations } => {
                return write!(f, "It does not repeat within {generations} generations.");
            }
            Self::Repeats(cycle) => cycle,
        };
        match cycle.since {
            0 => write!(f, "It is ")?,
            since => write!(f, "From generation {since} it is ")?,
        }
        match (cycle.speed(), cycle.period) {
            (Some(speed), period) => write!(f, "a {speed} spaceship of period {period}")?,
            (None, 1) => write!(f, "a still life")?,
            (None, period) => write!(f, "an oscillator of period {period}")?,
        }
        let (code, name) = cycle.names().unzip();
        name.flatten().map_or(Ok(()), |name| write!(f, ", the {name}"))?;
        match code {
            Some(code) if code.len() <= 200 => write!(f, ": {code}"),
            _ => write!(f, "."),
        }
    }
}

impl Cycle {
    /// Each generation of one period.
    pub fn phases(&self) -> impl Iterator<Item = SparsePattern> {
        self.first.generations().take(self.period as usize)
    }

    /// A ship's speed as people write it: `c/4 diagonal`, `2c/5 orthogonal` or `(2,1)c/6 oblique`.
    pub fn speed(&self) -> Option<String> {
        let [x, y] = [self.travel.x, self.travel.y].map(i64::unsigned_abs);
        let common = (1..=self.period).rfind(|d| [x, y, self.period].iter().all(|n| n % d == 0))?;
        let (far, near, period) = (x.max(y) / common, x.min(y) / common, self.period / common);
        let (cells, direction) = match (far, near) {
            (0, _) => return None,
            (_, 0) => (far.to_string(), "orthogonal"),
            _ if far == near => (far.to_string(), "diagonal"),
            _ => (format!("({far},{near})"), "oblique"),
        };
        let over = if period == 1 { String::new() } else { format!("/{period}") };
        Some(format!("{}c{over} {direction}", if cells == "1" { "" } else { &cells }))
    }

    /// Its apgcode, and its common name if it has one.
    pub fn names(&self) -> Option<(String, Option<&'static str>)> {
        let code = self.apgcode()?;
        let name = super::names::name(self.first.rule, &code);
        Some((code, name))
    }

    /// The canonical apgcode: the shortest over phases and orientations, then the first in order.
    /// Under an anisotropic rule, the pattern is not rotated or reflected.
    pub fn apgcode(&self) -> Option<String> {
        let (rule, bounds) = (self.first.rule, self.first.bounds()?);
        if !rule.is_plain() || bounds.width.max(bounds.height) > MAX_APGCODE_SIDE {
            return None;
        }
        let turned = |phase: &SparsePattern, way: u8| -> Vec<Point> {
            let turn = |Point { x, y }: Point| {
                let (x, y) = if way & 4 == 0 { (x, y) } else { (y, x) };
                Point { x: if way & 1 == 0 { x } else { -x }, y: if way & 2 == 0 { y } else { -y } }
            };
            phase.points().map(turn).collect()
        };
        let ways = if rule.is_isotropic() { 8 } else { 1 };
        // A code is read back at generation 0, so it must be of a phase with that background.
        let phases = self.phases().filter(|phase| phase.is_full == rule.is_stored_complemented(0));
        let codes = phases
            .flat_map(|phase| (0..ways).map(move |way| apgcode::encode(&turned(&phase, way))));
        let code = codes.min_by(|a, b| (a.len(), a).cmp(&(b.len(), b)))?;
        Some(match self.period {
            period if self.travel != Point::default() => format!("xq{period}_{code}"),
            1 => format!("xs{}_{code}", self.first.population()),
            period => format!("xp{period}_{code}"),
        })
    }
}
