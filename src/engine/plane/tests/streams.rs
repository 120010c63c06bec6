//! The stream engine on streams of ships that pass each other, graze, or collide.

use super::*;
use crate::engine::plane::hashlife::{Hashlife, StreamUse};
use crate::grid::quadtree::Quadtree;
use crate::util::time::Instant;

const GLIDER: [&str; 3] = [".o.", "..o", "ooo"];
const LIGHTWEIGHT: [&str; 4] = ["o..o.", "....o", "o...o", ".oooo"];

/// Two irregular streams that head towards each other.
#[derive(Clone, Copy, Debug)]
struct OpposingStreams {
    /// Gliders head south-east and north-west. Otherwise lightweight spaceships head east and west.
    are_gliders: bool,
    /// The rows by which the second stream is below the first.
    offset: i64,
    /// The ships in each stream.
    ships: usize,
    /// Whether all the cells are then transposed, or for gliders mirrored. That gives the other axis.
    is_turned: bool,
    seed: u64,
}

impl OpposingStreams {
    fn cells(self) -> Cells {
        let (rows, slope): (&[&str], i64) =
            if self.are_gliders { (&GLIDER, 1) } else { (&LIGHTWEIGHT, 0) };
        let mut random = fastrand::Rng::with_seed(self.seed);
        let mut points = Vec::new();
        for (sign, down) in [(1, 0), (-1, self.offset)] {
            let mut distance = random.i64(20..40);
            for _ in 0..self.ships {
                for (y, row) in (0..).zip(rows) {
                    for (x, _) in (0..).zip(row.bytes()).filter(|&(_, cell)| cell == b'o') {
                        points.push(Point {
                            x: sign * (x - distance),
                            y: sign * (y - slope * distance) + down,
                        });
                    }
                }
                distance += random.i64(12..40);
            }
        }
        if self.is_turned {
            for Point { x, y } in &mut points {
                (*x, *y) = if self.are_gliders { (-*x, *y) } else { (*y, *x) };
            }
        }
        let mut cells = Cells::new(Rect::around(points.iter().copied()).unwrap(), 1);
        points.into_iter().for_each(|at| cells.set(at, Cell::ALIVE));
        cells
    }
}

/// The lanes go from head-on to well clear, a row at a time, so some streams only just touch.
#[test]
fn streams_agree_with_bgolly_at_every_distance_between_their_lanes() {
    const GENERATIONS: u64 = 512;
    let mut collisions = 0;
    let mut runs = 0;
    for are_gliders in [true, false] {
        for offset in -15..=15 {
            let seed = (offset + 15) as u64;
            let streams = OpposingStreams {
                are_gliders,
                offset,
                ships: 4,
                is_turned: seed.is_multiple_of(3),
                seed,
            };
            let cells = streams.cells();
            let expected = future_by_bgolly(&cells, Rule::default(), "QuickLife", GENERATIONS);
            let mut engine = engine_with(&cells, Rule::default(), AlgorithmChoice::Stream, AMPLE);
            engine.step(GENERATIONS).unwrap();
            assert!(placeless_cells(&mut engine) == expected, "{streams:?}");
            runs += 1;
            collisions +=
                usize::from(engine.population().unwrap() != cells.occupied().count() as u64);
        }
    }
    assert!(collisions > 20 && runs - collisions > 20, "{collisions} of {runs}");
}

proptest! {
    #![proptest_config(testing::cases(20))]

    /// A few stray cells lie in the way.
    #[test]
    fn streams_agree_with_bgolly_under_a_tiny_budget_and_interruptions(
        rule in prop::sample::select(vec!["B3/S23", "B3/S23", "B36/S23", "B3/S2-i34q"]),
        are_gliders: bool,
        is_turned: bool,
        offset in -40..40i64,
        stray_at in prop::option::of((-30..30i64, -30..30i64)),
        budget in prop::sample::select(vec![0, 200_000, AMPLE]),
        seed: u64,
    ) {
        const GENERATIONS: u64 = 700;
        let rule = rule.parse().unwrap();
        let cells = OpposingStreams { are_gliders, offset, ships: 8, is_turned, seed }.cells();
        let mut cells = cells.cropped(cells.rect().grown(40));
        if let Some((x, y)) = stray_at {
            cells.paste(&soup(rule, Rect::new(Point { x, y }, 4, 4), seed));
        }
        let mut engine = engine_with(&cells, rule, AlgorithmChoice::Stream, budget);
        step_with_interruptions(&mut engine, GENERATIONS, &mut fastrand::Rng::with_seed(seed));
        prop_assert!(placeless_cells(&mut engine) == future_by_bgolly(&cells, rule, "QuickLife", GENERATIONS));
    }
}

fn long_streams() -> Cells {
    OpposingStreams { are_gliders: true, offset: 70, ships: 400, is_turned: false, seed: 1 }.cells()
}

/// In this many generations, the long streams pass each other from end to end.
const PASSING: u64 = 1 << 16;

#[test]
fn streams_that_pass_take_far_fewer_nodes_than_in_plain_hashlife() {
    let cells = long_streams();
    let [stream, plain] = [AlgorithmChoice::Stream, AlgorithmChoice::Hashlife].map(|algorithm| {
        let mut engine = engine_with(&cells, Rule::default(), algorithm, AMPLE);
        engine.step(PASSING).unwrap();
        let tree = engine.tree().unwrap().unwrap();
        (tree.digest(), tree.store.bytes())
    });
    assert_eq!(stream.0, plain.0);
    assert!(3 * stream.1 < plain.1, "{stream:?} against {plain:?}");
}

/// Steps some cells with a HashLife that takes to streams when that looks faster, and returns whether
/// it has.
fn takes_to_streams(cells: &Cells, generations: u64) -> bool {
    let rule = Rule::default();
    let mut tree = Quadtree::new(1);
    tree.write(&BigPoint::ORIGIN, cells);
    let mut hashlife = Hashlife::new(rule, StreamUse::WhenFaster, AMPLE);
    let mut left = Count::from(generations);
    while !left.is_zero() {
        let deadline = Instant::now() + Duration::from_millis(5);
        let done =
            hashlife.advance(&mut tree, &LeafStepper::new(rule), &left, Background::DEAD, deadline);
        left = &left - &done.unwrap();
    }
    let mut sparse = engine_with(cells, rule, AlgorithmChoice::Sparse, AMPLE);
    sparse.step(generations).unwrap();
    assert_eq!(tree.digest(), sparse.digest().unwrap());
    hashlife.uses_streams()
}

#[test]
fn auto_takes_to_the_stream_engine_for_streams_that_pass_and_not_for_a_soup() {
    assert!(takes_to_streams(&long_streams(), PASSING));
    assert!(!takes_to_streams(&soup(Rule::default(), Rect::centred(300, 300), 1), 1 << 14));
}
