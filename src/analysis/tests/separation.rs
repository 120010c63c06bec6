//! Objects that are stable apart are counted apart, however they lie.

use proptest::prelude::*;

use super::{BUDGET, soup, sparse};
use crate::analysis::clusters::Clusters;
use crate::analysis::object_counts::ObjectCounts;
use crate::analysis::splitter::{SplitEffort, Splitter};
use crate::analysis::{Cycle, RunEnd, SettleRunner, SparsePattern};
use crate::grid::Rect;
use crate::rule::Rule;
use crate::testing;

/// Each apgcode of a pattern that is all objects, and its count.
fn objects_in(pattern: &SparsePattern) -> Vec<(String, u64)> {
    let split = Splitter::new(pattern.rule).split(pattern, SplitEffort::for_periods_to(256));
    assert!(split.leftovers.is_empty());
    let objects = ObjectCounts::of(&split.objects).into_list();
    objects.into_iter().map(|object| (object.apgcode, object.count)).collect()
}

/// The pattern in every orientation, and in its next two phases.
fn all_ways(pattern: &SparsePattern) -> impl Iterator<Item = SparsePattern> {
    let turned = (0..pattern.rule.grid_symmetries()).map(|way| pattern.turned(way));
    turned.chain(pattern.generations().skip(1).take(2))
}

/// One of each kind of still life and short oscillator that some soups leave.
fn common_objects(rule: Rule, seed: u32) -> Vec<Cycle> {
    let mut runner = SettleRunner::new(rule);
    let mut kinds = std::collections::BTreeMap::new();
    for id in (0..40).map(|soup| u64::from(seed) + soup) {
        if let RunEnd::Settles(objects) = runner.run(&soup(rule, id), BUDGET) {
            let cycles =
                objects.iter().map(|object| (object.shape.apgcode.clone(), object.cycle().clone()));
            kinds.extend(cycles.filter(|(_, cycle)| !cycle.moves() && 12 % cycle.period == 0));
        }
    }
    kinds.into_values().collect()
}

/// Whether two patterns never touch, and do together just what each does alone.
fn are_stable_apart(a: &SparsePattern, b: &SparsePattern) -> bool {
    let over_time = |pattern: &SparsePattern| {
        pattern.generations().take(12).reduce(|all, phase| all.union(&phase)).unwrap()
    };
    let clusters = |pattern: &SparsePattern| Clusters::of(pattern.sorted_cells(), 1).iter().count();
    let (all_a, all_b) = (over_time(a), over_time(b));
    let mut phases = a.generations().zip(b.generations()).zip(a.union(b).generations()).take(13);
    clusters(&all_a.union(&all_b)) == clusters(&all_a) + clusters(&all_b)
        && phases.all(|((a, b), both)| a.union(&b) == both)
}

proptest! {
    #![proptest_config(testing::cases(12))]

    /// Each object is put as near as it can be to those before it.
    #[test]
    fn objects_that_are_stable_apart_are_counted_apart_in_every_orientation_and_phase(
        rule in prop::sample::select(vec!["B3/S23", "B2-a/S12", "B3/S12", "B2/S34H", "B3/S2-i34q", "23/3/3"]),
        seed: u32,
    ) {
        let kinds = common_objects(rule.parse().unwrap(), seed);
        let mut random = fastrand::Rng::with_seed(seed.into());
        for _ in 0..6 {
            let mut pattern = random.choice(&kinds).unwrap().first().clone();
            for placed in 2..=4 {
                let object = random.choice(&kinds).unwrap().first();
                let object = object.turned(random.u8(..object.rule.grid_symmetries()));
                let mut places = Vec::from_iter(Rect::centred(61, 61).points());
                random.shuffle(&mut places);
                places.sort_by_key(|at| at.x.abs().max(at.y.abs()));
                let mut moved = places.into_iter().map(|at| object.clone().shifted(at));
                pattern = pattern.union(&moved.find(|moved| are_stable_apart(&pattern, moved)).unwrap());

                let objects = objects_in(&pattern);
                prop_assert!(objects.iter().map(|(_, count)| count).sum::<u64>() >= placed, "{objects:?}");
                for other_way in all_ways(&pattern) {
                    prop_assert_eq!(&objects_in(&other_way), &objects);
                }
            }
        }
    }
}

/// The parts are those that lifelib 2.5.6 gives. The last two are the Life Lexicon's triple and
/// quad pseudo still lifes, which cannot be split in two.
#[test]
fn a_pseudo_still_life_has_the_parts_that_apgluxe_finds_and_a_strict_one_has_none() {
    for (code, parts) in [
        ("xs6_39c", &[("xs6_39c", 1)][..]),
        ("xs12_raar", &[("xs12_raar", 1)]),
        ("xs17_3pq3qic", &[("xs13_3123qic", 1), ("xs4_33", 1)]),
        ("xs32_bd0mk2sgz1785d0mq", &[("xs6_bd", 2), ("xs8_32qk", 2), ("xs4_33", 1)]),
        (
            "xs34_4aar0rq1e8gzx64260bd",
            &[("xs15_321e8gzxbd", 1), ("xs4_33", 1), ("xs6_bd", 1), ("xs9_4aar", 1)],
        ),
    ] {
        let parts = Vec::from_iter(parts.iter().map(|&(code, count)| (code.to_owned(), count)));
        all_ways(&sparse(code)).for_each(|pattern| assert_eq!(objects_in(&pattern), parts));
    }
}

/// In this rule's ash, an island often has a choice of neighbours that would keep it stable.
#[test]
fn ash_is_counted_alike_in_every_orientation_and_phase() {
    let rule: Rule = "B2-a/S12".parse().unwrap();
    let mut runner = SettleRunner::new(rule);
    for start in (0..300).map(|id| soup(rule, id)) {
        let RunEnd::Settles(_) = runner.run(&start, BUDGET) else { continue };
        let ash = start.after(runner.generation());
        let objects = objects_in(&ash);
        all_ways(&ash).for_each(|other_way| assert_eq!(objects_in(&other_way), objects));
    }
}
