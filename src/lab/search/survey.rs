//! Picks rules whose soups neither die nor explode at once, from a quick look at each.

use std::collections::BTreeSet;

use super::effort::SearchEffort;
use super::settings::SearchSettings;
use super::soup_search::SoupSearch;
use crate::analysis::{Cycle, RunBudget, RunEnd, SettleRunner};
use crate::pattern::SoupKind;
use crate::rule::{Family, Rule};

/// What one soup may take. It is far less than a search allows, since many rules are looked at.
const BUDGET: RunBudget =
    RunBudget { generations: 2048, population: 1200, work: 1 << 12, ends_linear_growth: true };
/// A rule is judged by so many soups.
const FIRST_SOUPS: u64 = 8;
/// A rule that passes gets more soups, until it has had `MOST_SOUPS` or they have taken
/// `MOST_GENERATIONS` in all.
const MOST_SOUPS: u64 = 300;
const MOST_GENERATIONS: u64 = 100_000;
/// A soup that is seen to have settled by this generation has died at once.
const SHORT_LIFE: u64 = 64;
/// A soup that passes the budget's population by this generation has exploded at once.
const QUICK_GROWTH: u64 = 400;
/// After so many rules have failed in a row, the next is taken as it is.
const MOST_TRIES: usize = 100;

/// How a [`RuleSampler`] makes rules from its base.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RuleChoice {
    /// One condition for birth or survival is changed.
    Nearby,
    Random,
}

/// What a few soups have left under a rule.
#[derive(Clone)]
pub struct Survey {
    pub rule: Rule,
    pub ship_speeds: BTreeSet<String>,
    /// The longest period of an object that does not move, or 0 if there was none.
    pub longest_period: u64,
}

impl Survey {
    /// `None` if most soups die at once, or most explode at once.
    fn of(rule: Rule) -> Option<Self> {
        let root = Some("survey".into());
        let settings = SearchSettings::new(SoupKind::default(), SearchEffort::Quick, root).ok()?;
        let search = SoupSearch::new(rule, settings).ok()?;
        let mut runner = SettleRunner::new(rule);
        let mut survey = Self::empty(rule);
        let mut quick_deaths = 0;
        let mut quick_explosions = 0;
        let mut generations = 0;
        for soup in 0..MOST_SOUPS {
            match runner.run(&search.soup(soup), BUDGET) {
                RunEnd::Settles(objects) => {
                    quick_deaths += u64::from(runner.generation() <= SHORT_LIFE);
                    objects.iter().for_each(|object| survey.add(object.cycle()));
                }
                RunEnd::Explodes => {
                    quick_explosions += u64::from(runner.generation() <= QUICK_GROWTH)
                }
                RunEnd::GrowsLinearly(_) | RunEnd::Unsettled => {}
            }
            let is_time_to_judge = soup + 1 == FIRST_SOUPS;
            if is_time_to_judge && quick_deaths.max(quick_explosions) > FIRST_SOUPS / 2 {
                return None;
            }
            generations += runner.generation();
            if generations > MOST_GENERATIONS {
                break;
            }
        }
        Some(survey)
    }

    fn add(&mut self, object: &Cycle) {
        if let Some(speed) = object.speed() {
            self.ship_speeds.insert(speed);
        } else {
            self.longest_period = self.longest_period.max(object.period);
        }
    }

    fn empty(rule: Rule) -> Self {
        Self { rule, ship_speeds: BTreeSet::new(), longest_period: 0 }
    }
}

/// An endless supply of rules. They have the states and the neighbourhood of its base rule.
pub struct RuleSampler {
    base: Rule,
    choice: RuleChoice,
    /// The nearby rules that have not had their turn, the next one last.
    nearby: Vec<Rule>,
    random: fastrand::Rng,
}

impl RuleSampler {
    /// The rule that a sampler for `rule` starts from. Conway's stands in for a rule that has birth
    /// on zero or no census.
    pub fn base_for(rule: Rule) -> Rule {
        let rule = rule.without_markings();
        if rule.has_census() && !rule.births_on_zero() { rule } else { Rule::default() }
    }

    pub fn new(rule: Rule, choice: RuleChoice, seed: u64) -> Self {
        Self {
            base: Self::base_for(rule),
            choice,
            nearby: Vec::new(),
            random: fastrand::Rng::with_seed(seed),
        }
    }

    fn next_rule(&mut self) -> Rule {
        match self.choice {
            RuleChoice::Random => {
                let mut rules = std::iter::repeat_with(|| self.base.random_rule(&mut self.random));
                rules.find(|&rule| rule != self.base).expect("they never end")
            }
            RuleChoice::Nearby => {
                if self.nearby.is_empty() {
                    self.shuffle_nearby_rules();
                }
                self.nearby.pop().unwrap_or(self.base)
            }
        }
    }

    /// Lists every nearby rule once. Those in the base's own notation go last, and so have their
    /// turn first.
    fn shuffle_nearby_rules(&mut self) {
        let own = self.base.family();
        for family in [own.max(Family::Letters), own] {
            let mut rules = self.base.neighbouring_rules(family);
            self.random.shuffle(&mut rules);
            self.nearby.retain(|rule| !rules.contains(rule));
            self.nearby.extend(rules);
        }
    }

    /// The survey of the next rule whose soups neither die nor explode at once.
    pub fn next_survey(&mut self) -> Survey {
        let passed = (0..MOST_TRIES).find_map(|_| Survey::of(self.next_rule()));
        passed.unwrap_or_else(|| Survey::empty(self.next_rule()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rules_that_die_or_explode_at_once_are_passed_over() {
        let survey = |rule: &str| Survey::of(rule.parse().unwrap());
        assert!(survey("B2/S").is_none() && survey("B3/S2").is_none());
        assert!(survey("B3/S23").unwrap().ship_speeds.contains("c/4 diagonal"));
        let mut sampler = RuleSampler::new(Rule::default(), RuleChoice::Nearby, 1);
        let rules = BTreeSet::from_iter((0..12).map(|_| sampler.next_survey().rule.to_string()));
        assert!(
            rules.len() == 12 && rules.contains("B36/S23") && !rules.contains("B23/S23"),
            "{rules:?}"
        );
    }
}
