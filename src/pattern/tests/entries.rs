//! Each built-in pattern, against what the library says of it.

use super::*;
use crate::analysis;
use crate::pattern::library::{ENTRIES, PatternKind};

/// The first generation in which all the present cells are alive again, moved by one of `moves`.
fn period_of_return(life: &mut Simulation, moves: &[Point]) -> Option<u64> {
    let first = live_cells(life);
    (1..=200).find(|_| {
        life.step(1).unwrap();
        let now = live_cells(life);
        moves.iter().any(|by| {
            first.iter().all(|at| now.contains(&Point { x: at.x + by.x, y: at.y + by.y }))
        })
    })
}

/// The shape of the 14 columns that are furthest from the middle.
fn front(life: &mut Simulation) -> String {
    let mut cells = live_cells(life);
    let tip = cells.iter().map(|at| at.x).max_by_key(|x| x.abs()).unwrap();
    cells.retain(|at| (at.x - tip).abs() < 14);
    live_apgcode(&cells)
}

/// The tally from before the step.
fn tally_and_step(life: &mut Simulation, generations: u64) -> Tally {
    let tally = life.reader().tally().unwrap();
    life.step(generations).unwrap();
    tally
}

#[test]
fn each_built_in_pattern_does_what_the_library_says() {
    assert!(ENTRIES.len() >= 40);
    for entry in ENTRIES {
        let name = entry.name;
        let mut life = built_in(name, 256);
        let population = life.population().unwrap();
        let cycle = |life: &mut Simulation| {
            let sparse = analysis::SparsePattern::of_world(life.reader(), &0.into()).unwrap();
            let identity = analysis::identify(&sparse, 100).unwrap();
            let cycle = identity.cycle().expect(name);
            let [x, y] = [cycle.travel.x.abs(), cycle.travel.y.abs()];
            assert_eq!(identity.since(), Some(0), "{name}");
            (cycle.period, [x.max(y), x.min(y)])
        };
        match entry.kind {
            PatternKind::StillLife => assert_eq!(cycle(&mut life), (1, [0, 0]), "{name}"),
            PatternKind::Oscillator { period } => {
                assert_eq!(cycle(&mut life), (period, [0, 0]), "{name}")
            }
            PatternKind::Spaceship { period, travel } if life.rule().states() == 2 => {
                assert_eq!(cycle(&mut life), (period, travel), "{name}")
            }
            PatternKind::Spaceship { period, travel: [x, y] } => {
                assert_eq!(period_of_return(&mut life, &[Point { x, y }]), Some(period), "{name}");
                assert_eq!(life.population().unwrap(), population);
            }
            PatternKind::Gun { period } => {
                assert_eq!(
                    period_of_return(&mut life, &[Point::default()]),
                    Some(period),
                    "{name}"
                );
                let before = life.population().unwrap();
                life.step(period).unwrap();
                assert_eq!(life.population().unwrap(), before + 5, "{name} fires a glider");
            }
            PatternKind::Puffer { period } => {
                let mut life = built_in(name, 1024);
                life.step(400).unwrap();
                let first = front(&mut life);
                let found = (1..200).find(|_| life.step(1).is_ok() && front(&mut life) == first);
                assert_eq!(found, Some(period), "{name}");
                assert!(life.population().unwrap() > 2 * population, "{name} leaves a trail");
            }
            PatternKind::Highway { period } => {
                // The ant's highway gains 12 cells, and moves 2 each way.
                life.step(11_000).unwrap();
                let before = tally_and_step(&mut life, period);
                let after = tally_and_step(&mut life, period);
                assert_eq!(after.population, before.population + 12);
                assert_eq!(after.bounds.unwrap().width, before.bounds.unwrap().width + 2);
            }
            PatternKind::Replicator { period } => {
                assert_eq!(period_of_return(&mut life, &[Point { x: 2, y: 2 }]), Some(period));
                assert_eq!(life.population().unwrap(), 2 * population);
            }
            PatternKind::Methuselah { lifespan } => {
                let mut life = built_in(name, 12_000);
                life.step(lifespan - 1).unwrap();
                let tallies: Vec<_> = (0..14).map(|_| tally_and_step(&mut life, 1)).collect();
                // Where gliders escape, only the population repeats.
                let exactly = tallies[1] == tallies[3];
                let same = |a: Tally, b: Tally| {
                    if exactly { a == b } else { a.population == b.population }
                };
                let repeats =
                    |from: usize| tallies[from..].windows(3).all(|three| same(three[0], three[2]));
                assert!(repeats(1) && !repeats(0), "{name}: {tallies:?}");
            }
        }
    }
}
