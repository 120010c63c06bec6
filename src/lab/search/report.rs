//! A search's findings, as JSON and as text.

use std::fmt;

use serde::Serialize;

use super::findings::Sightings;
use super::{Findings, Search};
use crate::Result;
use crate::analysis::Cycle;
use crate::pattern::apgcode::growth_period;
use crate::util::format;
use crate::util::threads::prelude::*;

/// The text lists the commonest objects, and then the rarest of those that move, oscillate or grow.
const COMMONEST: usize = 10;
const RAREST: usize = 20;
/// The text lists so many soups of each sort.
const SOUPS: usize = 3;
pub const GROWING: &str = "Growing for ever";
const LEAST_TITLE_WIDTH: usize = 23;

/// The JSON keys are a stable interface.
#[derive(Serialize)]
pub struct SearchReport {
    pub rule: String,
    pub symmetry: String,
    pub seed: String,
    pub soups: u64,
    pub settled: u64,
    pub objects: u64,
    pub explosive: bool,
    /// The commonest first.
    pub census: Vec<Find>,
    pub longest_lived: Vec<LongLivedSoup>,
    pub growing: Soups,
    pub exploded: Soups,
    pub unsettled: Soups,
}

#[derive(Serialize)]
pub struct Find {
    pub apgcode: String,
    pub name: Option<&'static str>,
    pub count: u64,
    pub period: u64,
    pub speed: Option<String>,
    pub samples: Vec<String>,
    /// `None` for what grows, whose code has no cells.
    #[serde(skip)]
    pub cycle: Option<Cycle>,
}

impl Find {
    fn new(search: &Search, apgcode: &str, count: u64, samples: Vec<String>) -> Result<Self> {
        let (period, cycle) = match growth_period(apgcode) {
            Some(period) => (period, None),
            None => {
                let cycle = Cycle::of_apgcode(search.rule(), apgcode)?;
                (cycle.period, Some(cycle))
            }
        };
        Ok(Self {
            apgcode: apgcode.into(),
            name: crate::analysis::name(search.rule(), apgcode),
            count,
            period,
            speed: cycle.as_ref().and_then(Cycle::speed),
            samples,
            cycle,
        })
    }

    /// Its name, or what it does.
    pub fn title(&self) -> String {
        match (self.name, &self.cycle) {
            (Some(name), _) => name.into(),
            (None, Some(cycle)) => cycle.motion(),
            (None, None) => format!("grows, period {}", self.period),
        }
    }
}

#[derive(Serialize)]
pub struct LongLivedSoup {
    pub soup: String,
    pub lifespan: u64,
    pub final_population: u64,
}

#[derive(Serialize)]
pub struct Soups {
    pub count: u64,
    pub samples: Vec<String>,
}

impl SearchReport {
    pub fn new(search: &Search, findings: &Findings) -> Result<Self> {
        let names = |sightings: &Sightings| {
            sightings.soups.iter().map(|&soup| search.pattern_name(soup)).collect()
        };
        let find = |(apgcode, sightings): (&String, &Sightings)| {
            Find::new(search, apgcode, sightings.count, names(sightings))
        };
        let mut census = findings.objects.par_iter().map(find).collect::<Result<Vec<_>>>()?;
        census.sort_by_key(|find| std::cmp::Reverse(find.count));
        let [growing, exploded, unsettled] =
            [&findings.growing, &findings.exploded, &findings.unsettled]
                .map(|sightings| Soups { count: sightings.count, samples: names(sightings) });
        let longest_lived = findings.longest.iter().map(|long| LongLivedSoup {
            soup: search.pattern_name(long.soup),
            lifespan: long.lifespan,
            final_population: long.final_population,
        });
        Ok(Self {
            rule: search.rule().to_string(),
            symmetry: search.symmetry.to_string(),
            seed: search.root.clone(),
            soups: findings.soups,
            settled: findings.soups.saturating_sub(findings.set_aside() + findings.growing.count),
            objects: census.iter().map(|find| find.count).sum(),
            explosive: findings.is_explosive(),
            census,
            longest_lived: longest_lived.collect(),
            growing,
            exploded,
            unsettled,
        })
    }

    /// One sentence.
    pub fn summary(&self) -> String {
        let objects = format!(
            "{} of {}",
            format::counted(self.objects, "object"),
            format::counted(self.census.len() as u64, "kind")
        );
        let mean = self.objects as f64 / (self.settled + self.growing.count).max(1) as f64;
        let settled = format::grouped(self.settled);
        let soups = format::counted(self.soups, "soup");
        match self.growing.count {
            0 => format!("{settled} of {soups} settled, into {objects}: {mean:.2} a soup."),
            growing => format!(
                "{settled} of {soups} settled and {} grew, with {objects}: {mean:.2} a soup.",
                format::grouped(growing)
            ),
        }
    }

    /// The finds whose codes begin so, the rarest first.
    pub fn rarest(&self, prefix: &str) -> impl Iterator<Item = &Find> {
        self.census.iter().rev().filter(move |find| find.apgcode.starts_with(prefix))
    }

    /// The ways in which some soups were set aside.
    pub fn set_aside(&self) -> Vec<(&'static str, &Soups)> {
        let all = [("Exploded", &self.exploded), ("Unsettled", &self.unsettled)];
        all.into_iter().filter(|(_, soups)| soups.count > 0).collect()
    }

    fn write_finds<'a>(
        &self,
        f: &mut fmt::Formatter<'_>,
        heading: &str,
        finds: impl Iterator<Item = &'a Find>,
        has_samples: bool,
    ) -> fmt::Result {
        let finds = Vec::from_iter(finds);
        let width = finds.iter().map(|find| find.apgcode.len().min(32)).max();
        let Some(width) = width else { return Ok(()) };
        let titles = finds.iter().map(|find| find.title().len() + 1);
        let title_width = titles.fold(LEAST_TITLE_WIDTH, usize::max);
        writeln!(f, "\n{heading}")?;
        finds.into_iter().try_for_each(|find| {
            let last = match find.samples.first().filter(|_| has_samples) {
                Some(sample) => sample.clone(),
                None => format!("{:5.2}%", 100.0 * find.count as f64 / self.objects as f64),
            };
            let title = find.title();
            writeln!(
                f,
                "{:>11}  {title:title_width$}{:width$}  {last}",
                format::grouped(find.count),
                find.apgcode
            )
        })
    }
}

impl fmt::Display for SearchReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "{}, symmetry {}, seed {}\n{}",
            self.rule,
            self.symmetry,
            self.seed,
            self.summary()
        )?;
        self.write_finds(f, "Commonest", self.census.iter().take(COMMONEST), false)?;
        for (sort, prefix) in [("Spaceships", "xq"), ("Oscillators", "xp"), (GROWING, "yl")] {
            let heading = format!("{sort}, rarest first");
            self.write_finds(f, &heading, self.rarest(prefix).take(RAREST), true)?;
        }
        if !self.longest_lived.is_empty() {
            writeln!(f, "\nLongest-lived")?;
        }
        for long in self.longest_lived.iter().take(SOUPS) {
            writeln!(f, "{:>11}  generations  {}", format::grouped(long.lifespan), long.soup)?;
        }
        self.set_aside().into_iter().try_for_each(|(heading, Soups { count, samples })| {
            writeln!(
                f,
                "\n{heading}\n{:>11}  {}",
                format::grouped(*count),
                samples[..samples.len().min(SOUPS)].join("  ")
            )
        })
    }
}
