//! Selections of any size. The oracle is a map from each cell's place to its state.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::sample::select;

use super::Session;
use super::tests::digest;
use crate::engine::{CellReaderExt, EngineKind};
use crate::grid::{Cell, Edges, PasteMode, Point, Rect, Size, Turn};
use crate::rule::RuleAccess;
use crate::simulation::{Clip, Setup};
use crate::{Count, testing};

/// The states of the cells that are not dead, by their columns and rows.
type States = BTreeMap<(i64, i64), u8>;

fn session_with(setup: Setup, states: &States) -> Session {
    let life = setup.pattern_text(".").rule("345/2/4".parse().unwrap()).build().unwrap();
    let mut session = Session::new(life);
    for (&(x, y), &state) in states {
        session.begin_stroke(Point { x, y }, Some(Cell::from_state(state))).unwrap();
    }
    session
}

#[track_caller]
fn assert_has(session: &mut Session, expected: &States) {
    digest(session);
    assert_eq!(session.cells().exact_population().unwrap(), Count::from(expected.len() as u64));
    for (&(x, y), &state) in expected {
        assert_eq!(session.state_at(Point { x, y }).unwrap(), state, "at ({x}, {y})");
    }
}

/// Small clumps of cells near the corners of a square of this side, and in its middle.
fn clumps(side: i64) -> impl Strategy<Value = States> {
    let near = move || (0..3i64, -40..40i64).prop_map(move |(at, off)| (at - 1) * side / 2 + off);
    prop::collection::btree_map((near(), near()), 1..4u8, 1..150)
}

fn turned((x, y): (i64, i64), turn: Turn, Rect { width, height, .. }: Rect) -> (i64, i64) {
    match turn {
        Turn::Clockwise => (height - 1 - y, x),
        Turn::Anticlockwise => (y, width - 1 - x),
        Turn::LeftRight => (width - 1 - x, y),
        Turn::UpDown => (x, height - 1 - y),
    }
}

proptest! {
    #![proptest_config(testing::cases(120))]

    #[test]
    fn a_copy_is_turned_and_pasted_cell_for_cell(
        (side, states) in select(vec![0, 3000, 1 << 50]).prop_flat_map(|side| (Just(side), clumps(side))),
        is_on_a_torus: bool,
        margins in [-30..50i64, -30..50, -30..50, -30..50],
        (x, y) in (-45..45i64, -45..45i64),
        turn in select(vec![Turn::Clockwise, Turn::Anticlockwise, Turn::LeftRight, Turn::UpDown]),
        mode in select(vec![PasteMode::Or, PasteMode::Copy, PasteMode::Xor]),
    ) {
        let torus = Size::new(3120, 3120).unwrap();
        let is_on_a_torus = is_on_a_torus && side < 3120;
        let setup = if is_on_a_torus { Setup::new().size(torus).engine(EngineKind::Cpu) } else { Setup::new().edges(Edges::None) };
        let wrapped = |at: Point| if is_on_a_torus { torus.wrap(at) } else { at };
        let [left, top, right, bottom] = margins.map(|margin| side / 2 + margin.max(1 - side / 2));
        let rect = Rect::spanning(-left..right, -top..bottom);

        let mut session = session_with(setup, &states);
        session.select(Some(rect));
        let clip = session.copy().unwrap().turned(turn);
        let place = clip.rect_at(Point { x, y });
        session.paste(clip, Point { x, y }, mode).unwrap();

        let mut expected = states.clone();
        if mode == PasteMode::Copy {
            let copies = if is_on_a_torus { vec![-3120, 0, 3120] } else { vec![0] };
            let is_covered = |&(x, y): &(i64, i64)| {
                copies.iter().any(|across| copies.iter().any(|down| place.contains(Point { x: x + across, y: y + down })))
            };
            expected.retain(|at, _| !is_covered(at));
        }
        for (&(x, y), &state) in states.iter().filter(|&(&(x, y), _)| rect.contains(Point { x, y })) {
            let (x, y) = turned((x - rect.left, y - rect.top), turn, rect);
            let Point { x, y } = wrapped(place.corner().plus(Point { x, y }));
            if expected.insert((x, y), state) == Some(state) && mode == PasteMode::Xor {
                expected.remove(&(x, y));
            }
        }
        assert_has(&mut session, &expected);
        session.undo().unwrap();
        assert_has(&mut session, &states);
    }
}

#[test]
fn a_huge_selection_passes_over_other_cells_and_is_shrunk_and_stepped() {
    const FAR: i64 = 1 << 40;
    let states = States::from([((0, 0), 2), ((FAR, FAR), 2), ((FAR + 9, FAR), 3)]);
    let mut session = session_with(Setup::new().edges(Edges::None), &states);
    session.select(Some(Rect::spanning(-99..FAR + 2, -99..FAR + 99)));
    session.shrink_selection().unwrap();
    assert_eq!(session.selection(), Some(Rect::spanning(0..FAR + 1, 0..FAR + 1)));
    for x in [9, 3] {
        session.move_selection(Point { x, y: 0 }).unwrap();
    }
    session.step_inside().unwrap();
    assert_has(
        &mut session,
        &States::from([((3, 0), 3), ((FAR + 3, FAR), 3), ((FAR + 9, FAR), 3)]),
    );
    session.step_outside().unwrap();
    assert_has(&mut session, &States::from([((3, 0), 3), ((FAR + 3, FAR), 3)]));
}

#[test]
fn a_trillion_cells_go_through_the_clipboard_as_macrocell() {
    // A block in each 8x8 square of a square that is 2^22 across.
    let mut text = String::from("[M2]\n#R B3/S23\n$.**$.**$\n");
    (4..=22).for_each(|level| text += &format!("{level}{}\n", format!(" {}", level - 3).repeat(4)));
    let mut session = Session::new(Setup::new().pattern_text(text).build().unwrap());
    session.select_all().unwrap();
    let rules = RuleAccess::default();
    let copied = session.copy().unwrap().text(&rules).unwrap();
    assert!(copied.starts_with("[M2]") && copied.len() < 9999);
    let clip = Clip::parse(&copied, Default::default(), &rules).unwrap().turned(Turn::Clockwise);
    session.paste(clip, Point { x: 1 << 30, y: 12_345 }, PasteMode::Or).unwrap();
    digest(&mut session);
    assert_eq!(session.cells().exact_population().unwrap(), Count::from(2 << 40));
}

#[test]
fn a_copy_has_its_rule_s_text_only_if_the_name_is_not_enough() {
    let own_rule = "x = 1, y = 1, rule = Mine\nA!\n@RULE Mine\n@TABLE\nn_states:3\n\
                    neighborhood:vonNeumann\nsymmetries:none\n1,0,0,0,0,2\n";
    for (text, has_the_rule) in [("x = 1, y = 1, rule = WireWorld\nA!", false), (own_rule, true)] {
        let rules = RuleAccess::default();
        let copied = Clip::parse(text, Default::default(), &rules).unwrap().text(&rules).unwrap();
        assert_eq!(copied.contains("@RULE"), has_the_rule, "{copied}");
    }
}

#[test]
fn a_history_pattern_is_its_live_cells_in_a_world_without_markings() {
    let text = "x = 9, y = 1, rule = LifeHistory\n2BABCBE2D!";
    let clip = Clip::parse(text, Default::default(), &RuleAccess::default()).unwrap();
    let copied = clip.under(Default::default()).text(&RuleAccess::default()).unwrap();
    assert_eq!(copied, "x = 5, y = 1, rule = B3/S23\nobobo!\n");
}
