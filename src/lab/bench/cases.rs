//! The worlds that are timed, and the rows of results.

use std::fmt;
use std::time::Duration;

use serde::Serialize;

use crate::Result;
use crate::grid::{Digest, Fill, Size};
use crate::simulation::Setup;

pub const GROUPS: [&str; 19] = [
    "headline", "sizes", "ash", "skipping", "lone", "rules", "ranges", "tables", "sowing",
    "baseline", "slabs", "thin", "balls", "plane", "hashlife", "loops", "chaos", "search",
    "kernels",
];

/// A rule of ten times Bosco's range, under which a soup keeps changing everywhere.
const RANGE_50: &str = "R50,C0,M1,S2866..5100,B2866..5100,NM";
/// Ash is a soup at this generation.
pub const ASH_GENERATION: u64 = 30_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Workload {
    Soup,
    Ash,
    /// A built-in pattern, alone.
    Lone(&'static str),
}

/// One world to time.
#[derive(Clone, Debug)]
pub struct Case {
    pub group: &'static str,
    pub workload: Workload,
    rule: &'static str,
    max_age: u8,
    density: f64,
    pub size: Size,
    pub generations: u64,
}

/// The cases of these groups, or of all if none is named, that have no more cells than a square of
/// this side.
pub fn cases(groups: &[String], max_side: u32) -> Vec<Case> {
    use Workload::*;
    let size = |width, height| Size::new(width, height).expect("a size");
    let case = |group, workload, side, generations| Case {
        group,
        workload,
        rule: "B3/S23",
        max_age: 0,
        density: 0.5,
        size: size(side, side),
        generations,
    };
    let by_rule = |rule| Case { rule, ..case("rules", Soup, 8192, 256) };
    let mut cases = vec![case("headline", Soup, 16384, 1024)];
    cases.extend([256, 1024, 4096].map(|side| case("sizes", Soup, side, 1024)));
    cases.extend([16384, 65536].map(|side| case("sizes", Soup, side, 64)));
    cases.extend([4096, 16384].map(|side| case("ash", Ash, side, 1024)));
    cases.extend([case("ash", Soup, 8192, ASH_GENERATION), case("skipping", Soup, 16384, 960)]);
    cases.extend([8192, 65536].map(|side| case("lone", Lone("acorn"), side, 5206)));
    cases.extend(["B3/S23", "B36/S23", "B1358/S02467", "/2/3", "B3/S2-i34q"].map(by_rule));
    cases.extend([
        Case { max_age: 10, ..by_rule("B3/S23") },
        Case { rule: "Bosco", density: 0.35, ..case("ranges", Soup, 2048, 100) },
        Case { rule: RANGE_50, ..case("ranges", Soup, 2048, 100) },
        Case { rule: "WireWorld", density: 0.75, ..case("tables", Soup, 512, 30) },
        Case { rule: "Cyclic", density: 0.875, ..case("tables", Soup, 512, 30) },
        case("sowing", Soup, 65536, 0),
        case("baseline", Soup, 1024, 32),
        case("slabs", Soup, 65536, 360),
        case("slabs", Lone("glider"), 60000, 256),
        Case { size: size(1, 1_000_000), ..case("thin", Soup, 1, 32) },
        Case { size: size(1_000_000, 1), ..case("thin", Soup, 1, 32) },
    ]);
    cases.retain(|case| {
        case.size.area() <= u64::from(max_side).pow(2)
            && (groups.is_empty() || groups.iter().any(|group| group == case.group))
    });
    cases
}

impl Case {
    pub fn setup(&self) -> Result<Setup> {
        let setup = Setup::new().size(self.size).rule(self.rule.parse()?).max_age(self.max_age);
        Ok(match self.workload {
            Workload::Lone(name) => setup.pattern(name),
            Workload::Soup | Workload::Ash => setup.fill(Fill::Density(self.density)).seed(1),
        })
    }

    /// The same case, timed on a new soup's first generations.
    pub fn fresh(&self) -> Self {
        Self { workload: Workload::Soup, generations: 1024, ..self.clone() }
    }

    /// Cell updates a second.
    pub fn rate(&self, time: Duration) -> f64 {
        self.size.area() as f64 * self.generations as f64 / time.as_secs_f64().max(1e-9)
    }

    pub fn row(&self, engine: &'static str, time: Duration, digest: Option<Digest>) -> BenchRow {
        let (width, height) = (self.size.width(), self.size.height());
        BenchRow {
            group: self.group,
            world: match self.workload {
                Workload::Soup => "soup",
                Workload::Ash => "ash",
                Workload::Lone(name) => name,
            },
            rule: if self.max_age > 0 {
                format!("max age {}", self.max_age)
            } else {
                self.rule.into()
            },
            side: width,
            height: (height != width).then_some(height),
            generations: self.generations,
            engine,
            seconds: time.as_secs_f64(),
            cell_updates_per_second: self.rate(time),
            digest: digest.map(|digest| digest.to_string()),
            comparison: None,
        }
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the {} case of size {} under {}", self.group, self.size, self.rule)
    }
}

/// One engine's time for one case. The field names are a stable interface.
#[derive(Clone, Debug, Serialize)]
pub struct BenchRow {
    pub group: &'static str,
    pub world: &'static str,
    pub rule: String,
    pub side: u32,
    /// Set only if the world is not square. `side` is then its width.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub height: Option<u32>,
    pub generations: u64,
    pub engine: &'static str,
    pub seconds: f64,
    pub cell_updates_per_second: f64,
    pub(super) digest: Option<String>,
    #[serde(flatten)]
    pub comparison: Option<Comparison>,
}

/// The ratio or size that a group measures. In JSON it is one more key of the row.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Comparison {
    TimesQuicklife(f64),
    TimesBgolly(f64),
    TimesFreshSoup(f64),
    ShareOfLife(f64),
    ShareOfNoSkipping(f64),
    ShareOfOneSlab(f64),
    /// The memory of the engine's cells.
    Bytes(u64),
}
