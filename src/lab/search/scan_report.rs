//! The findings of several rules, as JSON and as text.

use std::fmt;

use serde::Serialize;

use super::report::{FindColumns, SearchReport};
use super::scan::{RuleSearch, SkippedRule, SoupScan};
use super::settings::SearchSettings;
use crate::Result;
use crate::util::format;
use crate::util::threads::prelude::*;

/// The text and the page show so many of each rule's ships, the commonest first.
pub(super) const SHOWN_SHIPS: usize = 20;

/// The JSON keys are a stable interface.
#[derive(Serialize)]
pub struct ScanReport {
    #[serde(flatten)]
    pub settings: SearchSettings,
    /// In the order in which they were given. A scan that was stopped lacks the rules that it had
    /// not come to.
    pub rules: Vec<SearchReport>,
    pub skipped: Vec<SkippedRule>,
}

impl ScanReport {
    pub fn new(scan: &SoupScan) -> Result<Self> {
        let begun = scan.searches().par_iter().filter(|one| one.findings.soups > 0);
        let rules =
            begun.map(|RuleSearch { search, findings }| SearchReport::new(search, findings));
        Ok(Self {
            settings: scan.settings().clone(),
            rules: rules.collect::<Result<_>>()?,
            skipped: scan.skipped().to_vec(),
        })
    }

    pub(super) fn rules_with_ships(&self) -> Vec<&SearchReport> {
        self.rules.iter().filter(|report| report.has_ships()).collect()
    }

    pub(super) fn rules_without_ships(&self) -> Vec<&SearchReport> {
        self.rules.iter().filter(|report| !report.has_ships()).collect()
    }

    /// Such as `256 rules`.
    pub(super) fn rule_count(&self) -> String {
        format::counted(self.rules.len() as u64, "rule")
    }

    /// Its totals, in one sentence.
    pub fn summary(&self) -> String {
        format!(
            "Ships were found under {} of {}, in {}.",
            format::grouped(self.rules_with_ships().len() as u64),
            self.rule_count(),
            format::counted(self.rules.iter().map(|report| report.soups).sum(), "soup")
        )
    }
}

impl fmt::Display for ScanReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}, {}", self.rule_count(), self.settings)?;
        writeln!(f, "{}", self.summary())?;
        for report in self.rules_with_ships() {
            writeln!(f, "\n{}: {}", report.rule, report.endings())?;
            let ships = report.ships();
            let (shown, others) = ships.split_at(ships.len().min(SHOWN_SHIPS));
            let columns = FindColumns::around(shown);
            for ship in shown {
                columns.write(f, ship, ship.samples.first().map_or("", String::as_str))?;
            }
            if !others.is_empty() {
                writeln!(f, "{:13}and {}", "", format::counted(others.len() as u64, "other kind"))?;
            }
        }
        let without_ships = self.rules_without_ships();
        if !without_ships.is_empty() {
            writeln!(f, "\nNo ship was found")?;
        }
        for report in without_ships {
            writeln!(f, "  {}: {}", report.rule, report.endings())?;
        }
        if !self.skipped.is_empty() {
            writeln!(f, "\nNot searched")?;
        }
        self.skipped.iter().try_for_each(|one| writeln!(f, "  {}", format::printable(&one.rule)))
    }
}
