//! The figures that LifeWiki gives for an oscillator or a spaceship.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::blocks::each_block;
use super::sparse_pattern::Key;
use super::{Cycle, SparsePattern};
use crate::engine::plane::Background;
use crate::rule::{Family, compass};

/// The figures of an oscillator or a spaceship. All are `None` for a pattern that does not repeat.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Statistics {
    /// The width and height around all phases; of a ship, the greatest of any phase.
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
    /// The greatest.
    pub max_rule: Option<String>,
    /// The least with Hensel's letters, if its own rule needs none.
    pub min_isotropic_rule: Option<String>,
    /// The greatest of those.
    pub max_isotropic_rule: Option<String>,
}

impl Statistics {
    pub(crate) fn of(cycle: &Cycle) -> Self {
        let (first, rule) = (cycle.first(), cycle.first().rule);
        let (mut sides, mut populations, mut modulus) = ([0, 0], [usize::MAX, 0], cycle.period);
        let (mut changes, mut rotor, mut blocks) = (0, FxHashSet::default(), [false; 512]);
        let mut phase = first.clone();
        for (generation, next) in (1..=cycle.period).zip(first.generations().skip(1)) {
            if let Some(bounds) = phase.bounds() {
                sides = [sides[0].max(bounds.width), sides[1].max(bounds.height)];
            }
            populations =
                [populations[0].min(phase.population()), populations[1].max(phase.population())];
            if generation < modulus
                && cycle.period.is_multiple_of(generation)
                && (0..rule.grid_symmetries())
                    .any(|way| next.turned(way).travel_from(first).is_some())
            {
                modulus = generation;
            }
            let changed = changed_cells(&phase, &next);
            changes += changed.len();
            rotor.extend(changed);
            blocks[phase.background()] = true;
            each_block(&phase, |block| {
                let is_dying = (block.occupied ^ block.alive) & compass::CENTRE != 0;
                blocks[block.alive ^ phase.background()] |= !is_dying;
            });
            phase = next;
        }
        let (hull, stator) =
            (cycle.hull(), first.entries().iter().filter(|(key, _)| !rotor.contains(key)).count());
        let background_stays = Background::is_full(rule, 0) == Background::is_full(rule, 1);
        let blocks = BTreeSet::from_iter((0..blocks.len()).filter(|&block| blocks[block]));
        let bounds = |family: Option<Family>| match family {
            Some(family) => rule.bounds(family, &blocks).map(|rule| Some(rule.to_string())),
            None => [None, None],
        };
        let family = rule.has_census().then(|| rule.family());
        let [min_rule, max_rule] = bounds(family);
        let [min_isotropic_rule, max_isotropic_rule] = bounds(
            (family == Some(Family::Counts) && rule.has_letters()).then_some(Family::Letters),
        );
        Self {
            bounding_box: Some(if cycle.moves() { sides } else { [hull.width, hull.height] }),
            population_range: Some(populations.map(|count| count as u64)),
            heat: background_stays.then(|| changes as f64 / cycle.period as f64),
            volatility: background_stays.then(|| match cycle.moves() {
                true => 1.0,
                false => rotor.len() as f64 / (rotor.len() + stator) as f64,
            }),
            modulus: Some(modulus),
            min_rule,
            max_rule,
            min_isotropic_rule,
            max_isotropic_rule,
        }
    }
}

fn changed_cells(before: &SparsePattern, after: &SparsePattern) -> FxHashSet<Key> {
    let missing = [(before, after), (after, before)].into_iter().flat_map(|(one, other)| {
        one.entries().iter().filter(|cell| other.entries().binary_search(cell).is_err())
    });
    missing.map(|&(key, _)| key).collect()
}
