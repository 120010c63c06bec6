//! A search of the same soups under each of some rules, and what those have found so far.

use std::collections::{HashMap, HashSet};

use serde::Serialize;

use super::findings::Findings;
use super::searcher::{SearchBatch, Searcher};
use super::settings::SearchSettings;
use super::soup_search::SoupSearch;
use crate::Result;
use crate::rule::Rule;
use crate::util::error::refuse;
use crate::util::format;

/// When the search of a rule is done.
#[derive(Clone, Copy)]
pub struct ScanGoal {
    /// How many soups each rule gets.
    pub soups: u64,
    /// Whether an explosive rule gets them too. Otherwise it ends at [`Findings::FINAL_CHECK`].
    pub keep_going: bool,
}

/// One rule of a scan.
pub struct RuleSearch {
    pub search: SoupSearch,
    pub findings: Findings,
}

/// A rule that was given, but cannot be searched. The field names are a stable interface.
#[derive(Clone, Serialize)]
pub struct SkippedRule {
    pub rule: String,
    pub reason: String,
}

pub struct SoupScan {
    pub goal: ScanGoal,
    /// In the order in which the rules were given. There is at least one, and all have the same
    /// settings.
    searches: Vec<RuleSearch>,
    /// The index in `searches` of each rule.
    indices: HashMap<Rule, usize>,
    skipped: Vec<SkippedRule>,
}

impl SoupScan {
    /// The findings of every rule are kept in memory, and written whole to the checkpoint.
    pub const MAX_RULES: usize = 1 << 14;

    /// A rule that is given twice is searched once. One that cannot be searched is
    /// [skipped](Self::skipped), unless that would leave none.
    pub fn new(rules: &[Rule], settings: &SearchSettings, goal: ScanGoal) -> Result<Self> {
        Self::check_rule_count(rules.len())?;
        let mut searches = Vec::new();
        let mut skipped = Vec::new();
        let mut seen = HashSet::new();
        for &rule in rules.iter().filter(|rule| seen.insert(rule.without_markings())) {
            match SoupSearch::new(rule, settings.clone()) {
                Ok(search) => searches.push(RuleSearch { search, findings: Findings::default() }),
                Err(error) => {
                    skipped.push(SkippedRule { rule: rule.to_string(), reason: error.to_string() })
                }
            }
        }
        if searches.is_empty() {
            refuse!("{}", skipped.first().map_or("no rule was given", |first| &first.reason));
        }
        let indices = searches.iter().map(|one| one.search.rule()).zip(0..).collect();
        Ok(Self { goal, searches, indices, skipped })
    }

    pub fn check_rule_count(count: usize) -> Result<()> {
        if count > Self::MAX_RULES {
            refuse!("a search takes at most {} rules", format::grouped(Self::MAX_RULES as u64));
        }
        Ok(())
    }

    pub fn settings(&self) -> &SearchSettings {
        &self.searches[0].search.settings
    }

    /// Changes the settings of a scan that has no findings yet. They must have the same symmetry.
    pub(super) fn set_settings(&mut self, settings: &SearchSettings) {
        self.searches.iter_mut().for_each(|one| one.search.settings.clone_from(settings));
    }

    pub fn searches(&self) -> &[RuleSearch] {
        &self.searches
    }

    pub fn skipped(&self) -> &[SkippedRule] {
        &self.skipped
    }

    /// Runs soups until `should_stop` says so, or until each rule has come to its next check. It is
    /// to be called again until the scan [is done](Self::is_done).
    pub fn advance(&mut self, searcher: &mut Searcher, should_stop: impl Fn() -> bool + Sync) {
        let batches = self.next_batches();
        for (batch, findings) in batches.iter().zip(searcher.run(&batches, should_stop)) {
            self.add(batch.search.rule(), &findings);
        }
    }

    /// The soups that come next, under each rule that is not done.
    pub fn next_batches(&self) -> Vec<SearchBatch> {
        // The early check is only for warning a user who waits for one rule.
        let checks: &[u64] = match self.searches.len() {
            1 => &[Findings::EARLY_CHECK, Findings::FINAL_CHECK],
            _ => &[Findings::FINAL_CHECK],
        };
        let batch = |RuleSearch { search, findings }: &RuleSearch| {
            // A batch ends at a check, so that the check always sees the same soups.
            let later_checks = checks.iter().copied().filter(|&check| check > findings.soups);
            SearchBatch::after(search, findings, later_checks.fold(self.goal.soups, u64::min))
        };
        self.searches.iter().filter(|one| self.soups_left_for(one) > 0).map(batch).collect()
    }

    /// Adds the findings of the soups that come next under one of its rules.
    pub fn add(&mut self, rule: Rule, more: &Findings) {
        self.searches[self.indices[&rule]].findings.add(more);
    }

    /// Whether a rule gets fewer soups than were asked for, since it is explosive.
    pub fn ends_early(&self, RuleSearch { findings, .. }: &RuleSearch) -> bool {
        findings.soups < self.goal.soups && findings.ends_as_explosive() && !self.goal.keep_going
    }

    fn soups_left_for(&self, one: &RuleSearch) -> u64 {
        if self.ends_early(one) { 0 } else { self.goal.soups.saturating_sub(one.findings.soups) }
    }

    /// The soups that have been run, under all its rules together.
    pub fn soups_run(&self) -> u64 {
        self.searches.iter().map(|one| one.findings.soups).fold(0, u64::saturating_add)
    }

    /// The soups that are still to be run, unless more rules prove explosive.
    pub fn soups_left(&self) -> u64 {
        self.searches.iter().map(|one| self.soups_left_for(one)).fold(0, u64::saturating_add)
    }

    pub fn is_done(&self) -> bool {
        self.soups_left() == 0
    }
}
