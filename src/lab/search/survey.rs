//! Picks rules whose soups neither die nor explode at once, from a quick look at each.

use std::collections::BTreeSet;

use super::Search;
use crate::analysis::{RunBudget, RunEnd, SettleRunner};
use crate::pattern::Symmetry;
use crate::rule::{Family, Rule};

const BUDGET: RunBudget =
    RunBudget { generations: 2048, population: 1200, work: 1 << 12, ends_linear_growth: true };
/// A rule is judged by so many soups. Those that pass get more, for as long as they have stepped
/// fewer generations than this.
const FIRST_SOUPS: u64 = 8;
const GENERATIONS: u64 = 100_000;
const MOST_SOUPS: u64 = 300;
/// A soup that is seen to have settled by this generation has died at once.
const SHORT_LIFE: u64 = 64;
/// A soup that passes the budget's population by this generation has exploded at once.
const QUICK_GROWTH: u64 = 400;
/// After so many rules have failed in a row, the next is taken as it is.
const MOST_TRIES: usize = 100;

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
    pub longest_period: u64,
}

impl Survey {
    /// `None` if most soups die at once, or most explode at once.
    fn of(rule: Rule) -> Option<Self> {
        let (search, mut runner) = (
            Search::new(rule, Symmetry::default(), Some("survey".into())).ok()?,
            SettleRunner::new(rule),
        );
        let (mut survey, mut deaths, mut explosions, mut generations) =
            (Self::empty(rule), 0, 0, 0);
        for soup in 0..MOST_SOUPS {
            match runner.run(&search.soup(soup), BUDGET) {
                RunEnd::Settles(objects) => {
                    deaths += u64::from(runner.generation() <= SHORT_LIFE);
                    for cycle in objects.iter().map(|object| object.cycle()) {
                        match cycle.speed() {
                            Some(speed) => _ = survey.ship_speeds.insert(speed),
                            None => survey.longest_period = survey.longest_period.max(cycle.period),
                        }
                    }
                }
                RunEnd::Explodes => explosions += u64::from(runner.generation() <= QUICK_GROWTH),
                RunEnd::GrowsLinearly(_) | RunEnd::Unsettled => {}
            }
            generations += runner.generation();
            if soup + 1 == FIRST_SOUPS && 2 * deaths.max(explosions) > FIRST_SOUPS {
                return None;
            }
            if generations > GENERATIONS {
                break;
            }
        }
        Some(survey)
    }

    fn empty(rule: Rule) -> Self {
        Self { rule, ship_speeds: BTreeSet::new(), longest_period: 0 }
    }
}

/// An endless supply of rules. They have the states and the neighbourhood of one rule.
pub struct RuleSampler {
    base: Rule,
    choice: RuleChoice,
    /// The nearby rules that have not had their turn, the next one last.
    nearby: Vec<Rule>,
    random: fastrand::Rng,
}

impl RuleSampler {
    /// Conway's rule stands in for one that has birth on zero or no census.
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
        if self.choice == RuleChoice::Random {
            let mut rules = std::iter::repeat_with(|| self.base.random_rule(&mut self.random));
            return rules.find(|&rule| rule != self.base).expect("they never end");
        }
        if self.nearby.is_empty() {
            // Those in the rule's own notation come first.
            let own = self.base.family();
            for family in [own.max(Family::Letters), own] {
                let mut rules = self.base.neighbouring_rules(family);
                self.random.shuffle(&mut rules);
                self.nearby.retain(|rule| !rules.contains(rule));
                self.nearby.extend(rules);
            }
        }
        self.nearby.pop().unwrap_or(self.base)
    }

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
