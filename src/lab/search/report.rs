//! A search's findings, as JSON and as text.

use std::fmt;

use rayon::prelude::*;
use serde::Serialize;

use super::findings::Sightings;
use super::{Findings, Search};
use crate::Result;
use crate::analysis::Cycle;
use crate::util::format;

/// The text lists the commonest objects, and then the rarest of those that move or oscillate.
const COMMONEST: usize = 10;
const RAREST: usize = 20;
/// The text lists so many soups of each sort.
const SOUPS: usize = 3;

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
    pub growing: SetAside,
    pub exploded: SetAside,
    pub unsettled: SetAside,
}

#[derive(Serialize)]
pub struct Find {
    pub apgcode: String,
    pub name: Option<&'static str>,
    pub count: u64,
    pub period: u64,
    pub speed: Option<String>,
    pub samples: Vec<String>,
    #[serde(skip)]
    pub cycle: Cycle,
}

#[derive(Serialize)]
pub struct LongLivedSoup {
    pub soup: String,
    pub lifespan: u64,
    pub final_population: u64,
}

#[derive(Serialize)]
pub struct SetAside {
    pub count: u64,
    pub samples: Vec<String>,
}

impl SearchReport {
    pub fn new(search: &Search, findings: &Findings) -> Result<Self> {
        let names = |sightings: &Sightings| {
            sightings.soups.iter().map(|&soup| search.pattern_name(soup)).collect()
        };
        let find = |(apgcode, sightings): (&String, &Sightings)| {
            let cycle = Cycle::of_apgcode(search.rule(), apgcode)?;
            Ok(Find {
                apgcode: apgcode.clone(),
                name: crate::analysis::name(search.rule(), apgcode),
                count: sightings.count,
                period: cycle.period,
                speed: cycle.speed(),
                samples: names(sightings),
                cycle,
            })
        };
        let mut census = findings.objects.par_iter().map(find).collect::<Result<Vec<_>>>()?;
        census.sort_by_key(|find| std::cmp::Reverse(find.count));
        let [growing, exploded, unsettled] =
            [&findings.growing, &findings.exploded, &findings.unsettled]
                .map(|sightings| SetAside { count: sightings.count, samples: names(sightings) });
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
            settled: findings.soups.saturating_sub(findings.set_aside()),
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
        let mean = self.objects as f64 / self.settled.max(1) as f64;
        format!(
            "{} of {} settled, into {objects}: {mean:.2} a soup.",
            format::grouped(self.settled),
            format::counted(self.soups, "soup")
        )
    }

    /// The ways in which some soups were set aside.
    pub fn set_aside(&self) -> Vec<(&'static str, &SetAside)> {
        let all = [
            ("Growing for ever", &self.growing),
            ("Exploded", &self.exploded),
            ("Unsettled", &self.unsettled),
        ];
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
        writeln!(f, "\n{heading}")?;
        finds.into_iter().try_for_each(|find| {
            let last = match find.samples.first().filter(|_| has_samples) {
                Some(sample) => sample.clone(),
                None => format!("{:5.2}%", 100.0 * find.count as f64 / self.objects as f64),
            };
            let what = find.name.map_or(find.cycle.motion(), String::from);
            writeln!(
                f,
                "{:>11}  {what:23}{:width$}  {last}",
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
        let rarest = || self.census.iter().rev();
        self.write_finds(
            f,
            "Spaceships, rarest first",
            rarest().filter(|find| find.cycle.moves()).take(RAREST),
            true,
        )?;
        let oscillators = rarest().filter(|find| !find.cycle.moves() && find.period > 1);
        self.write_finds(f, "Oscillators, rarest first", oscillators.take(RAREST), true)?;
        if !self.longest_lived.is_empty() {
            writeln!(f, "\nLongest-lived")?;
        }
        for long in self.longest_lived.iter().take(SOUPS) {
            writeln!(f, "{:>11}  generations  {}", format::grouped(long.lifespan), long.soup)?;
        }
        self.set_aside().into_iter().try_for_each(|(heading, SetAside { count, samples })| {
            writeln!(
                f,
                "\n{heading}\n{:>11}  {}",
                format::grouped(*count),
                samples[..samples.len().min(SOUPS)].join("  ")
            )
        })
    }
}
