//! A search's findings, as JSON and as text.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

use super::findings::{Findings, ObjectTally, Occurrences};
use super::settings::SearchSettings;
use super::soup_search::SoupSearch;
use crate::Result;
use crate::analysis::{self, Cycle};
use crate::pattern::apgcode::{growth_period, is_of_a_ship};
use crate::util::format;
use crate::util::threads::prelude::*;

/// The text lists so many of the commonest objects.
const LISTED_COMMONEST: usize = 10;
/// It then lists so many of the rarest ships, oscillators and things that grow.
const LISTED_RAREST: usize = 20;
/// It lists so many of the longest-lived soups, and of each sort that was set aside.
const LISTED_SOUPS: usize = 3;
const LEAST_TITLE_WIDTH: usize = 23;
/// A longer apgcode sticks out of its column, and does not widen that.
const MAX_CODE_WIDTH: usize = 32;

/// The finds whose apgcodes start alike, which a report lists together.
#[derive(Clone, Copy)]
pub struct FindCategory {
    pub heading: &'static str,
    prefix: &'static str,
}

impl FindCategory {
    pub const SPACESHIPS: Self = Self { heading: "Spaceships", prefix: "xq" };
    pub const OSCILLATORS: Self = Self { heading: "Oscillators", prefix: "xp" };
    pub const GROWING: Self = Self { heading: "Growing for ever", prefix: "yl" };
    pub const STILL_LIFES: Self = Self { heading: "Still lifes", prefix: "xs" };
}

/// What ends each line of a list of finds.
#[derive(Clone, Copy)]
enum LastColumn {
    /// The find's share of all objects.
    Percentage,
    /// A soup that leaves it.
    Sample,
}

/// A search and its findings, for people and programs. The JSON keys are a stable interface.
#[derive(Serialize)]
pub struct SearchReport {
    pub rule: String,
    #[serde(flatten)]
    pub settings: SearchSettings,
    pub soups: u64,
    /// The soups that neither grew nor were set aside.
    pub settled: u64,
    /// The sum of the counts in the census.
    pub objects: u64,
    pub explosive: bool,
    /// The commonest first.
    pub census: Vec<Find>,
    /// The ships that left the soups that were set aside, the commonest first.
    pub escaped: Vec<Find>,
    pub longest_lived: Vec<LongLivedSoup>,
    pub growing: SoupSamples,
    pub exploded: SoupSamples,
    pub unsettled: SoupSamples,
}

/// One kind of object, or of thing that grows.
#[derive(Clone, Serialize)]
pub struct Find {
    pub apgcode: String,
    pub name: Option<&'static str>,
    pub count: u64,
    pub period: u64,
    pub speed: Option<String>,
    /// The names of the first soups that left one.
    pub samples: Vec<String>,
    /// `None` for what grows, whose code has no cells.
    #[serde(skip)]
    pub cycle: Option<Cycle>,
}

impl Find {
    fn new(search: &SoupSearch, apgcode: &str, occurrences: &Occurrences) -> Result<Self> {
        let (period, cycle) = match growth_period(apgcode) {
            Some(period) => (period, None),
            None => {
                let cycle = Cycle::of_apgcode(search.rule(), apgcode)?;
                (cycle.period, Some(cycle))
            }
        };
        Ok(Self {
            apgcode: apgcode.into(),
            name: analysis::name(search.rule(), apgcode),
            count: occurrences.count,
            period,
            speed: cycle.as_ref().and_then(Cycle::speed),
            samples: sample_names(search, occurrences),
            cycle,
        })
    }

    /// One for each kind in a tally, the commonest first.
    fn list(search: &SoupSearch, tally: &ObjectTally) -> Result<Vec<Self>> {
        let kinds = tally.by_apgcode().par_iter();
        let finds = kinds.map(|(apgcode, occurrences)| {
            search.settings.effort.stepping(|| Self::new(search, apgcode, occurrences))
        });
        let mut finds = finds.collect::<Result<Vec<_>>>()?;
        finds.sort_by_key(|find| Reverse(find.count));
        Ok(finds)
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

fn sample_names(search: &SoupSearch, occurrences: &Occurrences) -> Vec<String> {
    occurrences.soups.iter().map(|&soup| search.settings.pattern_name(soup)).collect()
}

/// The widths of the columns in a list of finds.
pub(super) struct FindColumns {
    title: usize,
    code: usize,
}

impl FindColumns {
    /// Columns that are wide enough for these finds.
    pub fn around<'a>(finds: impl IntoIterator<Item = &'a Find>) -> Self {
        let mut columns = Self { title: LEAST_TITLE_WIDTH, code: 0 };
        for find in finds {
            columns.title = columns.title.max(find.title().len() + 1);
            columns.code = columns.code.max(find.apgcode.len().min(MAX_CODE_WIDTH));
        }
        columns
    }

    /// Writes the line of one find, which ends with `last`.
    pub fn write(&self, f: &mut fmt::Formatter<'_>, find: &Find, last: &str) -> fmt::Result {
        let Self { title: title_width, code: code_width } = *self;
        let count = format::grouped(find.count);
        let title = find.title();
        writeln!(f, "{count:>11}  {title:title_width$}{:code_width$}  {last}", find.apgcode)
    }
}

#[derive(Serialize)]
pub struct LongLivedSoup {
    /// The name that opens it.
    pub soup: String,
    pub lifespan: u64,
    pub final_population: u64,
}

/// How many soups ended in one way, and the names of the first few.
#[derive(Serialize)]
pub struct SoupSamples {
    pub count: u64,
    pub samples: Vec<String>,
}

impl SearchReport {
    pub fn new(search: &SoupSearch, findings: &Findings) -> Result<Self> {
        let census = Find::list(search, &findings.objects)?;
        let samples = |soups: &Occurrences| SoupSamples {
            count: soups.count,
            samples: sample_names(search, soups),
        };
        let longest_lived = findings.longest.iter().map(|long| LongLivedSoup {
            soup: search.settings.pattern_name(long.soup),
            lifespan: long.lifespan,
            final_population: long.final_population,
        });
        Ok(Self {
            rule: search.rule().to_string(),
            settings: search.settings.clone(),
            soups: findings.soups,
            settled: findings.soups.saturating_sub(findings.set_aside() + findings.growing.count),
            objects: census.iter().map(|find| find.count).sum(),
            explosive: findings.is_explosive(),
            census,
            escaped: Find::list(search, &findings.escaped)?,
            longest_lived: longest_lived.collect(),
            growing: samples(&findings.growing),
            exploded: samples(&findings.exploded),
            unsettled: samples(&findings.unsettled),
        })
    }

    /// Its totals, in one sentence.
    pub fn summary(&self) -> String {
        let objects = format!(
            "{} of {}",
            format::counted(self.objects, "object"),
            format::counted(self.census.len() as u64, "kind")
        );
        let counted_soups = self.settled + self.growing.count;
        let mean = self.objects as f64 / counted_soups.max(1) as f64;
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

    /// How its soups ended, such as `97 settled, 3 exploded`.
    pub(super) fn endings(&self) -> String {
        let endings = [
            (self.settled, "settled"),
            (self.growing.count, "grew"),
            (self.exploded.count, "exploded"),
            (self.unsettled.count, "unsettled"),
        ];
        let seen = endings.into_iter().filter(|&(count, _)| count > 0);
        let phrases = seen.map(|(count, ending)| format!("{} {ending}", format::grouped(count)));
        Vec::from_iter(phrases).join(", ")
    }

    fn census_ships(&self) -> impl Iterator<Item = &Find> {
        self.census.iter().filter(|find| is_of_a_ship(&find.apgcode))
    }

    pub(super) fn has_ships(&self) -> bool {
        self.census_ships().next().is_some() || !self.escaped.is_empty()
    }

    /// The ships of the census and those that escaped, counted together, the commonest first. A ship
    /// that is in both has the census's samples, since those soups are easier to watch.
    pub(super) fn ships(&self) -> Vec<Find> {
        let mut by_apgcode = BTreeMap::<&str, Find>::new();
        for ship in self.census_ships().chain(&self.escaped) {
            let entry = by_apgcode.entry(&ship.apgcode);
            entry.and_modify(|known| known.count += ship.count).or_insert_with(|| ship.clone());
        }
        let mut ships = Vec::from_iter(by_apgcode.into_values());
        ships.sort_by_key(|ship| Reverse(ship.count));
        ships
    }

    /// The finds of a category, the rarest first.
    pub(super) fn rarest(&self, category: FindCategory) -> impl Iterator<Item = &Find> {
        self.census.iter().rev().filter(move |find| find.apgcode.starts_with(category.prefix))
    }

    /// A heading and the soups, for each way in which some were set aside.
    pub fn set_aside(&self) -> Vec<(&'static str, &SoupSamples)> {
        let all = [("Exploded", &self.exploded), ("Unsettled", &self.unsettled)];
        all.into_iter().filter(|(_, soups)| soups.count > 0).collect()
    }

    /// Writes a list under a heading, or nothing if it is empty.
    fn write_finds<'a>(
        &self,
        f: &mut fmt::Formatter<'_>,
        heading: &str,
        finds: impl Iterator<Item = &'a Find>,
        last_column: LastColumn,
    ) -> fmt::Result {
        let finds = Vec::from_iter(finds);
        if !finds.is_empty() {
            writeln!(f, "\n{heading}")?;
        }
        let columns = FindColumns::around(finds.iter().copied());
        for find in finds {
            let last = match (last_column, find.samples.first()) {
                (LastColumn::Sample, Some(sample)) => sample.clone(),
                _ => format!("{:5.2}%", 100.0 * find.count as f64 / self.objects as f64),
            };
            columns.write(f, find, &last)?;
        }
        Ok(())
    }
}

impl fmt::Display for SearchReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}, {}", self.rule, self.settings)?;
        writeln!(f, "{}", self.summary())?;
        let commonest = self.census.iter().take(LISTED_COMMONEST);
        self.write_finds(f, "Commonest", commonest, LastColumn::Percentage)?;
        for category in [FindCategory::SPACESHIPS, FindCategory::OSCILLATORS, FindCategory::GROWING]
        {
            let heading = format!("{}, rarest first", category.heading);
            self.write_finds(
                f,
                &heading,
                self.rarest(category).take(LISTED_RAREST),
                LastColumn::Sample,
            )?;
        }
        let escaped = self.escaped.iter().rev().take(LISTED_RAREST);
        let heading = "Escaped from soups that were set aside, rarest first";
        self.write_finds(f, heading, escaped, LastColumn::Sample)?;
        if !self.longest_lived.is_empty() {
            writeln!(f, "\nLongest-lived")?;
        }
        for long in self.longest_lived.iter().take(LISTED_SOUPS) {
            writeln!(f, "{:>11}  generations  {}", format::grouped(long.lifespan), long.soup)?;
        }
        for (heading, SoupSamples { count, samples }) in self.set_aside() {
            let listed = &samples[..samples.len().min(LISTED_SOUPS)];
            writeln!(f, "\n{heading}\n{:>11}  {}", format::grouped(*count), listed.join("  "))?;
        }
        Ok(())
    }
}
