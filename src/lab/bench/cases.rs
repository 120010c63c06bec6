//! The worlds on grids that are timed.

use std::fmt;
use std::time::Duration;

use super::row::BenchRow;
use crate::Result;
use crate::grid::{Digest, Edges, Fill, Size};
use crate::simulation::Setup;
use crate::util::format;

/// Every group that `--only` can name. Those up to `thin` are cases on grids.
pub const GROUPS: [&str; 24] = [
    "headline", "limit", "sizes", "ash", "skipping", "lone", "rules", "ranges", "tables", "edges",
    "stats", "sowing", "baseline", "slabs", "thin", "balls", "plane", "hashlife", "loops",
    "giants", "streams", "chaos", "search", "kernels",
];

/// A rule of ten times Bosco's range, under which a soup keeps changing everywhere.
const RANGE_50: &str = "R50,C0,M1,S2866..5100,B2866..5100,NM";
/// Ash is a soup at this generation.
pub const ASH_GENERATION: u64 = 30_000;
/// The acorn settles at this generation.
const ACORN_LIFESPAN: u64 = 5206;
/// Ash is compared with a new soup's first generations, of which there are so many.
const FRESH_GENERATIONS: u64 = 1024;

/// What a case's grid holds when the timing starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BenchWorld {
    Soup,
    Ash,
    /// A built-in pattern, alone.
    Lone(&'static str),
}

/// One world to time.
#[derive(Clone, Debug)]
pub struct GridCase {
    pub group: &'static str,
    pub world: BenchWorld,
    rule: &'static str,
    /// 0 for none.
    max_age: u8,
    /// The share of a soup that is alive.
    density: f64,
    pub size: Size,
    edges: Edges,
    /// The generations that are timed. With none, the making of the soup is timed.
    pub generations: u64,
}

/// The cases of these groups, or of all groups if none is named. Those with more cells than a
/// square of `max_side` are left out.
pub fn cases(groups: &[String], max_side: u32) -> Vec<GridCase> {
    let is_named =
        |case: &GridCase| groups.is_empty() || groups.iter().any(|group| group == case.group);
    let fits = |case: &GridCase| case.size.area() <= u64::from(max_side).pow(2);
    all_cases().into_iter().filter(|case| is_named(case) && fits(case)).collect()
}

fn all_cases() -> Vec<GridCase> {
    use BenchWorld::*;
    let size = |width, height| Size::new(width, height).expect("a size");
    // Life on a square. A case of another rule or shape starts from one of these.
    let case = |group, world, side, generations| GridCase {
        group,
        world,
        rule: "B3/S23",
        max_age: 0,
        density: 0.5,
        size: size(side, side),
        edges: Edges::Torus,
        generations,
    };
    let by_rule = |rule| GridCase { rule, ..case("rules", Soup, 8192, 256) };
    let twisted = |edges| GridCase { edges, ..case("edges", Soup, 8192, 480) };
    let mut cases = vec![case("headline", Soup, 16384, 1024), case("limit", Soup, 16384, 1024)];
    cases.extend([256, 1024, 4096].map(|side| case("sizes", Soup, side, 1024)));
    cases.extend([16384, 65536].map(|side| case("sizes", Soup, side, 64)));
    cases.extend([4096, 16384].map(|side| case("ash", Ash, side, 1024)));
    cases.extend([case("ash", Soup, 8192, ASH_GENERATION), case("skipping", Soup, 16384, 960)]);
    cases.extend([8192, 65536].map(|side| case("lone", Lone("acorn"), side, ACORN_LIFESPAN)));
    cases.extend(["B3/S23", "B36/S23", "B1358/S02467", "/2/3", "B3/S2-i34q"].map(by_rule));
    cases.extend([
        GridCase { max_age: 10, ..by_rule("B3/S23") },
        GridCase { rule: "Bosco", density: 0.35, ..case("ranges", Soup, 2048, 100) },
        GridCase { rule: RANGE_50, ..case("ranges", Soup, 2048, 100) },
        GridCase { rule: "WireWorld", density: 0.75, ..case("tables", Soup, 512, 30) },
        GridCase { rule: "Cyclic", density: 0.875, ..case("tables", Soup, 512, 30) },
        twisted(Edges::Klein),
        twisted(Edges::CrossSurface),
        twisted(Edges::Sphere),
        case("stats", Soup, 8192, 960),
        case("sowing", Soup, 65536, 0),
        case("baseline", Soup, 1024, 32),
        case("slabs", Soup, 65536, 360),
        case("slabs", Lone("glider"), 60000, 256),
        GridCase { size: size(1, 1_000_000), ..case("thin", Soup, 1, 32) },
        GridCase { size: size(1_000_000, 1), ..case("thin", Soup, 1, 32) },
    ]);
    cases
}

impl GridCase {
    pub fn setup(&self) -> Result<Setup> {
        let setup = Setup::new()
            .size(self.size)
            .edges(self.edges)
            .rule(self.rule.parse()?)
            .max_age(self.max_age);
        Ok(match self.world {
            BenchWorld::Lone(name) => setup.pattern(name),
            BenchWorld::Soup | BenchWorld::Ash => setup.fill(Fill::Density(self.density)).seed(1),
        })
    }

    /// The case of a new soup's first generations, on this case's grid.
    pub fn fresh(&self) -> Self {
        Self { world: BenchWorld::Soup, generations: FRESH_GENERATIONS, ..self.clone() }
    }

    pub fn on_a_torus(&self) -> Self {
        Self { edges: Edges::Torus, ..self.clone() }
    }

    /// The cell updates a second, if the case took this long.
    pub fn rate(&self, time: Duration) -> f64 {
        format::per_second(self.size.area() as f64 * self.generations as f64, time)
    }

    pub fn row(&self, engine: &'static str, time: Duration, digest: Option<Digest>) -> BenchRow {
        let (width, height) = (self.size.width(), self.size.height());
        BenchRow {
            group: self.group,
            world: match self.world {
                BenchWorld::Soup => "soup",
                BenchWorld::Ash => "ash",
                BenchWorld::Lone(name) => name,
            },
            rule: if self.max_age > 0 {
                format!("max age {}", self.max_age)
            } else {
                self.rule.into()
            },
            side: width,
            height: (height != width).then_some(height),
            edges: self.edges.is_twisted().then(|| self.edges.to_string()),
            generations: self.generations,
            engine,
            seconds: time.as_secs_f64(),
            cell_updates_per_second: self.rate(time),
            digest: digest.map(|digest| digest.to_string()),
            comparison: None,
        }
    }
}

impl fmt::Display for GridCase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the {} case of size {} under {}", self.group, self.size, self.rule)
    }
}
