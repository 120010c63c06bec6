//! The figures that LifeWiki gives for an oscillator or a spaceship.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::configurations::for_each_configuration;
use super::cycle::Cycle;
use super::sparse_cell::Key;
use super::sparse_pattern::SparsePattern;
use crate::engine::plane::Background;
use crate::rule::{Family, compass};

/// The figures of an oscillator or a spaceship. All are `None` for a pattern that does not repeat.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Statistics {
    /// The width and height around all an oscillator's phases. A ship has the greatest of any one
    /// phase.
    pub bounding_box: Option<[i64; 2]>,
    /// The least and the greatest population.
    pub population_range: Option<[u64; 2]>,
    /// The mean number of cells that change in a generation.
    pub heat: Option<f64>,
    /// The share of its cells that ever change.
    pub volatility: Option<f64>,
    /// The generations until it has its shape again in any orientation.
    #[serde(rename = "mod")]
    pub modulus: Option<u64>,
    /// The least rule in which it works, in the notation that its own rule needs.
    pub min_rule: Option<String>,
    /// The greatest rule in which it works, in that notation.
    pub max_rule: Option<String>,
    /// The least rule with Hensel's letters in which it works, if its own rule needs no letters.
    pub min_isotropic_rule: Option<String>,
    /// The greatest rule with Hensel's letters in which it works, if its own rule needs no letters.
    pub max_isotropic_rule: Option<String>,
}

impl Statistics {
    pub(crate) fn of(cycle: &Cycle) -> Self {
        let rule = cycle.first().rule;
        let seen = PeriodTotals::of(cycle);
        let hull = cycle.hull();
        let bounding_box =
            if cycle.moves() { [seen.widest, seen.tallest] } else { [hull.width, hull.height] };

        // Where the background flashes, infinitely many cells change.
        let background_stays = Background::is_full(rule, 0) == Background::is_full(rule, 1);
        let heat = seen.changes as f64 / cycle.period as f64;
        let volatility = if cycle.moves() { 1.0 } else { seen.volatility(cycle.first()) };

        let rule_bounds = |family: Option<Family>| match family {
            Some(family) => {
                rule.bounds(family, &seen.configurations()).map(|rule| Some(rule.to_string()))
            }
            None => [None, None],
        };
        let family = rule.has_census().then(|| rule.family());
        let could_use_letters = family == Some(Family::Counts) && rule.has_letters();
        let [min_rule, max_rule] = rule_bounds(family);
        let [min_isotropic_rule, max_isotropic_rule] =
            rule_bounds(could_use_letters.then_some(Family::Letters));
        Self {
            bounding_box: Some(bounding_box),
            population_range: Some([seen.least_population as u64, seen.greatest_population as u64]),
            heat: background_stays.then_some(heat),
            volatility: background_stays.then_some(volatility),
            modulus: Some(seen.modulus),
            min_rule,
            max_rule,
            min_isotropic_rule,
            max_isotropic_rule,
        }
    }
}

/// The number of configurations of 3x3 cells.
const CONFIGURATIONS: usize = 1 << 9;

/// What is gathered from the phases of one period.
struct PeriodTotals {
    widest: i64,
    tallest: i64,
    least_population: usize,
    greatest_population: usize,
    /// The first generation that has the first phase's shape, in any orientation.
    modulus: u64,
    /// How many times a cell changes.
    changes: usize,
    /// The places of the cells that ever change.
    rotor: FxHashSet<Key>,
    /// Whether the rule is ever asked about each configuration.
    is_used: [bool; CONFIGURATIONS],
}

impl PeriodTotals {
    fn of(cycle: &Cycle) -> Self {
        let mut totals = Self {
            widest: 0,
            tallest: 0,
            least_population: usize::MAX,
            greatest_population: 0,
            modulus: cycle.period,
            changes: 0,
            rotor: FxHashSet::default(),
            is_used: [false; CONFIGURATIONS],
        };
        let first = cycle.first();
        let mut phase = first.clone();
        for (generation, next) in (1..=cycle.period).zip(first.generations().skip(1)) {
            totals.add(&phase, &next);
            let may_be_the_modulus =
                generation < totals.modulus && cycle.period.is_multiple_of(generation);
            if may_be_the_modulus && is_turned_copy(&next, first) {
                totals.modulus = generation;
            }
            phase = next;
        }
        totals
    }

    /// Adds one phase, and its step to the next.
    fn add(&mut self, phase: &SparsePattern, next: &SparsePattern) {
        if let Some(bounds) = phase.bounds() {
            self.widest = self.widest.max(bounds.width);
            self.tallest = self.tallest.max(bounds.height);
        }
        self.least_population = self.least_population.min(phase.population());
        self.greatest_population = self.greatest_population.max(phase.population());

        let changed = changed_places(phase, next);
        self.changes += changed.len();
        self.rotor.extend(changed);

        let background = phase.background();
        self.is_used[background] = true;
        for_each_configuration(phase, |configuration| {
            // A dying cell goes on to its next state whatever its neighbours are.
            let dying = configuration.occupied ^ configuration.alive;
            if dying & compass::CENTRE == 0 {
                self.is_used[configuration.alive ^ background] = true;
            }
        });
    }

    /// The share of an oscillator's places that ever change. The rest are its stator.
    fn volatility(&self, first: &SparsePattern) -> f64 {
        let stator =
            first.sorted_cells().iter().filter(|cell| !self.rotor.contains(&cell.key)).count();
        self.rotor.len() as f64 / (self.rotor.len() + stator) as f64
    }

    fn configurations(&self) -> BTreeSet<usize> {
        (0..CONFIGURATIONS).filter(|&configuration| self.is_used[configuration]).collect()
    }
}

/// Whether some rotation or reflection of `pattern` has the shape of `original`.
fn is_turned_copy(pattern: &SparsePattern, original: &SparsePattern) -> bool {
    let mut ways = 0..pattern.rule.grid_symmetries();
    ways.any(|way| pattern.turned(way).travel_from(original).is_some())
}

fn changed_places(before: &SparsePattern, after: &SparsePattern) -> FxHashSet<Key> {
    let changed = before.without(after).union(&after.without(before));
    changed.sorted_cells().iter().map(|cell| cell.key).collect()
}
