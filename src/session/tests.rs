//! Sessions with no window.

use std::sync::Arc;

use proptest::prelude::*;
use proptest::sample::select;

use super::*;
use crate::Count;
use crate::engine::{EngineKind, SlabBackend, TIME_SLICE, WorldSpec};
use crate::grid::{Digest, Edges, PasteMode, Point, Rect, Size, Space, Topology, Turn};
use crate::simulation::{Clip, Setup, Simulation};
use crate::testing;

fn session(setup: Setup) -> Session {
    Session::new(setup.build().unwrap())
}

fn clip(text: &str) -> Clip {
    Clip::parse(text, Default::default(), &Default::default()).unwrap()
}

fn sized(width: u32, height: u32) -> Setup {
    Setup::new().size(Size::new(width, height).unwrap())
}

/// The digest once all that was asked for is done.
pub(super) fn digest(session: &mut Session) -> Digest {
    while session.work(TIME_SLICE).unwrap() {}
    session.timeline.simulation.digest().unwrap()
}

/// The live cells' coordinates, row by row, once all that was asked for is done.
fn alive(session: &mut Session) -> Vec<(i64, i64)> {
    digest(session);
    let grid = session.simulation().world().space.default_view();
    session.cells().read(grid).unwrap().alive().map(|at| (at.x, at.y)).collect()
}

#[derive(Clone, Debug)]
pub(super) enum Action {
    Step(u64),
    Stroke(Point, Point),
    Fill(Rect, f64),
    Turn(Rect, Turn),
    Paste(Point),
    Move(Rect, Point),
    StepInside(Rect),
    StepOutside(Rect),
    ClearOutside(Rect),
    Back(u64),
    Reset,
    Change(&'static str, Edges),
    Keyframe,
}

pub(super) fn action() -> impl Strategy<Value = Action> {
    let point = || (-60..60i64, -40..40i64).prop_map(|(x, y)| Point { x, y });
    let rect = move || {
        // On the plane, the widest are too large to be kept as arrays.
        (point(), prop_oneof![4 => 1..70i64, 1 => Just(1 << 21)], 1..50i64)
            .prop_map(|(corner, width, height)| Rect::new(corner, width, height))
    };
    prop_oneof![
        select(vec![1, 2, 7, 150]).prop_map(Action::Step),
        (point(), point()).prop_map(|(from, to)| Action::Stroke(from, to)),
        (rect(), select(vec![0.0, 0.5])).prop_map(|(rect, density)| Action::Fill(rect, density)),
        (rect(), select(vec![Turn::Clockwise, Turn::LeftRight]))
            .prop_map(|(rect, turn)| Action::Turn(rect, turn)),
        point().prop_map(Action::Paste),
        (rect(), point()).prop_map(|(rect, to)| Action::Move(rect, to)),
        rect().prop_map(Action::StepInside),
        rect().prop_map(Action::StepOutside),
        rect().prop_map(Action::ClearOutside),
        select(vec![1, 5, 100]).prop_map(Action::Back),
        Just(Action::Reset),
        (select(vec!["B36/S23", "/2/3"]), select(vec![Edges::Torus, Edges::None]))
            .prop_map(|(rule, edges)| Action::Change(rule, edges)),
        Just(Action::Keyframe),
    ]
}

/// Does an action, and says whether there is now one more to undo.
pub(super) fn act(session: &mut Session, action: &Action) -> bool {
    match *action {
        Action::Step(generations) => session.step(generations),
        Action::Stroke(from, to) => {
            session.begin_stroke(from, None).unwrap();
            session.continue_stroke(to);
        }
        Action::Fill(rect, density) => {
            session.select(Some(rect));
            return session.fill(density, 1).is_ok();
        }
        Action::Turn(rect, turn) => {
            session.select(Some(rect));
            return session.turn(turn).is_ok();
        }
        Action::Paste(at) => {
            return session.paste(clip("b2o$2o$bo!"), at, PasteMode::Or).is_ok();
        }
        Action::Move(rect, _)
        | Action::StepInside(rect)
        | Action::StepOutside(rect)
        | Action::ClearOutside(rect) => {
            session.select(Some(rect));
            let steps = session.undo.len();
            let _ = match *action {
                Action::Move(_, to) => session.move_selection(to),
                Action::StepInside(_) => session.step_inside(),
                Action::StepOutside(_) => session.step_outside(),
                _ => session.clear_outside(),
            };
            return session.undo.len() > steps;
        }
        Action::Back(_) | Action::Reset
            if session.generation() == *session.generations().start() =>
        {
            return false;
        }
        Action::Back(generations) => {
            session.jump_to(session.generation().saturating_sub(&generations.into()))
        }
        Action::Reset => session.reset(),
        Action::Change(rule, edges) => {
            let space = match edges {
                Edges::None => Space::Plane,
                _ => Topology::new(Size::new(70, 80).unwrap(), edges).into(),
            };
            let world = WorldSpec { space, rule: rule.parse().unwrap() };
            return world != session.simulation().world() && session.change_world(world).is_ok();
        }
        Action::Keyframe => session.timeline.make_keyframe_due(),
    }
    !matches!(action, Action::Keyframe)
}

proptest! {
    #![proptest_config(testing::cases(150))]

    #[test]
    fn any_edits_and_steps_can_be_undone_and_redone(
        actions in prop::collection::vec(action(), 1..14),
        edges in select(vec![Edges::Torus, Edges::Dead, Edges::None]),
        rule in select(vec!["B3/S23", "345/2/4", "B03/S23"]),
        budget in select(vec![0, 1500, 1 << 20]),
    ) {
        let mut session = session(sized(90, 61).edges(edges).rule(rule.parse().unwrap()).seed(1));
        session.timeline.log.keyframe_budget = budget;
        let mut digests = vec![digest(&mut session)];
        for action in &actions {
            let is_undoable = act(&mut session, action);
            digests.extend(Some(digest(&mut session)).filter(|_| is_undoable));
            prop_assert!(session.timeline.log.keyframe_bytes() <= budget);
        }
        for &expected in digests.iter().rev().skip(1) {
            session.undo().unwrap();
            prop_assert_eq!(digest(&mut session), expected);
        }
        prop_assert!(!session.can_undo());
        for &expected in &digests[1..] {
            session.redo().unwrap();
            prop_assert_eq!(digest(&mut session), expected);
        }
    }

    #[test]
    fn commands_that_outrun_the_work_end_in_the_same_world(
        script in prop::collection::vec((action(), 0..4usize, 0..4usize), 1..14),
    ) {
        let [mut patient, mut hasty] = [(); 2].map(|()| session(sized(90, 61).seed(1)));
        for (action, undos, slices) in &script {
            for session in [&mut patient, &mut hasty] {
                act(session, action);
                if matches!(action, Action::Step(_)) {
                    digest(session);
                }
                (1..*undos).for_each(|_| session.undo().unwrap());
            }
            digest(&mut patient);
            (0..*slices).for_each(|_| hasty.work(TIME_SLICE).map(drop).unwrap());
        }
        prop_assert_eq!(digest(&mut hasty), digest(&mut patient));
    }
}

#[test]
fn the_timeline_scrubs_both_ways_through_edits() {
    let mut session = session(sized(90, 61).seed(1));
    let mut digests = Vec::new();
    for generation in 0..300 {
        if generation == 100 {
            act(&mut session, &Action::Paste(Point::default()));
        }
        digests.push(digest(&mut session));
        session.step(1);
        digest(&mut session);
    }
    for generation in [299, 298, 99, 100, 250, 0, 101] {
        session.rewind_to(generation.into());
        assert_eq!(
            (digest(&mut session), session.generation()),
            (digests[generation as usize], generation.into())
        );
    }
}

#[test]
fn an_undo_ends_a_stroke() {
    let mut session = session(sized(20, 20).pattern_text("."));
    let [a, b] = [1, 5].map(|x| Point { x, y: 0 });
    act(&mut session, &Action::Stroke(a, b));
    session.undo().unwrap();
    session.continue_stroke(b);
    assert!(session.can_redo() && alive(&mut session).is_empty());
}

/// A session on the plane, in which these cells have been drawn.
fn with_cells(cells: &[(i64, i64)]) -> Session {
    let mut session = session(Setup::new().pattern_text(".").edges(Edges::None));
    cells.iter().for_each(|&(x, y)| session.toggle_cell(Point { x, y }).unwrap());
    session
}

#[test]
fn stepping_makes_a_later_edit_again_and_a_reset_or_another_edit_gives_it_up_until_undone() {
    let mut session = with_cells(&[]);
    let mut population_after = |act: &dyn Fn(&mut Session)| {
        act(&mut session);
        alive(&mut session).len()
    };
    let paste = |text| {
        move |session: &mut Session| {
            session.paste(clip(text), Point::default(), PasteMode::Or).unwrap()
        }
    };
    population_after(&|session| session.step(5));
    assert_eq!(population_after(&paste("2o$obo$2bo$2b2o!")), 7);
    assert_eq!(population_after(&Session::step_back), 0);
    assert_eq!(population_after(&|session| session.step(3)), 7);
    population_after(&Session::reset);
    assert_eq!(population_after(&|session| session.step(9)), 0);
    population_after(&|session| session.undo().unwrap());
    assert_eq!(population_after(&|session| session.undo().unwrap()), 7);
    population_after(&|session| session.jump_to(2.into()));
    population_after(&paste("2o$2o!"));
    assert_eq!(population_after(&|session| session.go_to(9.into())), 4);
    assert_eq!(population_after(&|session| (0..3).for_each(|_| session.undo().unwrap())), 7);
}

#[test]
fn a_selection_passes_over_other_cells_and_its_moves_are_undone_as_one() {
    let mut session = with_cells(&[(0, 0), (3, 0)]);
    let first = Rect::spanning(0..2, 0..1);
    session.select(Some(first));
    (1..=6).for_each(|x| session.move_selection(Point { x, y: 0 }).unwrap());
    session.turn(Turn::Clockwise).unwrap();
    assert_eq!(alive(&mut session), [(7, -1), (3, 0)]);
    session.undo().unwrap();
    assert_eq!(session.selection(), Some(Rect::spanning(6..8, 0..1)));
    session.undo().unwrap();
    assert_eq!((alive(&mut session), session.selection()), (vec![(0, 0), (3, 0)], Some(first)));
}

#[test]
fn the_inside_and_the_outside_of_a_selection_are_stepped_and_cleared_apart() {
    let mut session = with_cells(&[(-1, 0), (0, 0), (1, 0), (9, 0), (10, 0), (11, 0)]);
    session.select(Some(Rect::spanning(-5..5, -5..5)));
    session.shrink_selection().unwrap();
    assert_eq!(session.selection(), Some(Rect::centred(3, 1)));
    session.step_inside().unwrap();
    assert_eq!(alive(&mut session), [(0, -1), (0, 0), (9, 0), (10, 0), (11, 0), (0, 1)]);
    session.step_outside().unwrap();
    assert_eq!(alive(&mut session), [(0, -1), (10, -1), (0, 0), (10, 0), (0, 1), (10, 1)]);
    session.clear_outside().unwrap();
    assert_eq!(
        (alive(&mut session), session.generation()),
        (vec![(0, -1), (0, 0), (0, 1)], 0.into())
    );
}

#[test]
fn each_way_to_paste_treats_the_cells_beneath_differently() {
    for (mode, expected) in
        [(PasteMode::Or, &[-1, 0, 1][..]), (PasteMode::Copy, &[-1, 1]), (PasteMode::Xor, &[0, 1])]
    {
        let mut session = with_cells(&[(-1, 0), (0, 0)]);
        session.paste(clip("obo!"), Point::default(), mode).unwrap();
        assert_eq!(Vec::from_iter(alive(&mut session).iter().map(|at| at.0)), expected, "{mode:?}");
    }
}

#[test]
fn a_smaller_grid_cuts_cells_off_and_undo_brings_them_back() {
    let mut session = with_cells(&[(0, 0), (20, 0)]);
    let notes = session.change_world(testing::world("8", "B36/S23").into()).unwrap();
    assert!(notes[0].contains("cut off") && alive(&mut session) == [(0, 0)]);
    session.undo().unwrap();
    assert_eq!(
        (alive(&mut session), session.simulation().world()),
        (vec![(0, 0), (20, 0)], testing::plane(Default::default()))
    );
}

#[test]
fn the_live_cells_of_a_history_pattern_stay_under_its_plain_rule() {
    for setup in [Setup::new(), sized(20, 20)] {
        let mut session = session(setup.pattern_text("x = 6, y = 1, rule = LifeHistory\nABCDEF!"));
        let world = WorldSpec { rule: Default::default(), ..session.simulation().world() };
        session.change_world(world).unwrap();
        assert_eq!(alive(&mut session), [(-3, 0), (-1, 0), (1, 0)]);
    }
}

#[test]
fn an_edited_built_in_pattern_no_longer_credits_its_discoverer() {
    let mut session = session(sized(20, 20).pattern("glider"));
    session.toggle_cell(Point { x: 5, y: 5 }).unwrap();
    assert!(session.simulation().start().header.metadata.is_empty());
    session.undo().unwrap();
    assert!(session.simulation().start().header.metadata.author.as_ref().unwrap().contains("Guy"));
}

#[test]
fn a_selection_is_copied_turned_and_pasted_over_the_seam() {
    let mut session = session(sized(10, 10).pattern("glider"));
    session.select_all().unwrap();
    assert_eq!(
        session.copy().unwrap().text(&Default::default()).unwrap(),
        "x = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n"
    );
    session.turn(Turn::Clockwise).unwrap();
    assert_eq!(alive(&mut session), [(-1, -1), (-1, 0), (1, 0), (-1, 1), (0, 1)]);
    session.fill(0.0, 0).unwrap();
    let post = clip("Try this:\n\nx = 3, y = 1, rule = HighLife\n3o!");
    assert_eq!(post.rule, "B36/S23".parse().ok());
    session.paste(post, Point { x: 4, y: 0 }, PasteMode::Or).unwrap();
    assert_eq!(alive(&mut session), [(-5, 0), (3, 0), (4, 0)]);
    assert!(session.has_unsaved_edits());
    assert!(session.paste(clip("11o!"), Point::default(), PasteMode::Or).is_err());
}

#[test]
fn a_copy_is_saved_as_it_was_while_the_world_goes_on() {
    let mut session = session(sized(90, 61).seed(1).rule("B03/S23".parse().unwrap()));
    session.step(3);
    let saved = digest(&mut session);
    let copy = session.copy_world().unwrap();
    session.step(50);
    assert_ne!(digest(&mut session), saved);
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.rle");
    copy.save(&crate::pattern::Output::new(&path).unwrap()).unwrap();
    assert_eq!(
        Setup::new().pattern(path).engine(EngineKind::Cpu).build().unwrap().digest().unwrap(),
        saved
    );
}

#[test]
fn a_lost_device_keeps_the_work() {
    let open = || Arc::new(SlabBackend::gpus(vec![testing::own_gpu()]));
    let start = sized(90, 61).seed(1).start().unwrap();
    let mut session = Session::new(Simulation::new(start, open()).unwrap());
    for action in
        [Action::Step(9), Action::Keyframe, Action::Paste(Point::default()), Action::Step(5)]
    {
        act(&mut session, &action);
        digest(&mut session);
    }
    let before = digest(&mut session);
    session.simulation().backend().gpu().unwrap().device.destroy();
    assert!(session.refresh_stats().unwrap_err().is_device_failure());
    session.rebuild(open()).unwrap();
    assert_eq!((digest(&mut session), session.generation()), (before, 14.into()));
}

#[test]
fn a_blinker_s_neighbour_counts_are_those_of_the_rule() {
    let mut session = session(sized(9, 9).pattern("blinker"));
    let found =
        neighbour_counts(session.cells(), &Count::ZERO, Rect::spanning(-1..1, -1..1)).unwrap();
    let found: Vec<_> = found.iter().map(|p| (p.neighbours, p.alive, p.will_live)).collect();
    assert_eq!(found, [(2, false, false), (3, false, true), (1, true, false), (2, true, true)]);
}

#[test]
fn an_observer_sees_every_generation_of_a_counted_run_at_either_pace() {
    for step in [Session::step as fn(&mut Session, Count), Session::step_paced] {
        let mut session = session(sized(20, 20).pattern("blinker"));
        let mut seen = Vec::new();
        session.pace.set_speed(Speed { setting: Speed::FLAT_OUT - 1, ..Speed::default() });
        step(&mut session, 40.into());
        while session.is_running() {
            session
                .work_observed(TIME_SLICE, |_, generation| {
                    seen.push(generation.saturating_u64());
                    Ok(())
                })
                .unwrap();
        }
        assert_eq!((seen, session.generation()), (Vec::from_iter(1..=40), 40.into()));
    }
}

#[test]
fn a_stride_that_is_paused_part_way_ends_at_a_whole_step() {
    let mut session = session(sized(90, 61).seed(1));
    session.take_a_stride(30.into());
    let expected = digest(&mut session);
    for finishes in [false, true] {
        session.reset();
        digest(&mut session);
        session.pace.set_speed(Speed { setting: Speed::FLAT_OUT, step: 30.into() });
        session.run_or_pause();
        // With an observer and no time, each slice is one generation.
        let goal = if finishes { 7 } else { 37 };
        while session.generation().saturating_u64() < goal {
            session.work_observed(std::time::Duration::ZERO, |_, _| Ok(())).unwrap();
        }
        assert_eq!(session.shown_generation(), Count::from(goal - 7));
        if finishes {
            session.leave_the_stride().unwrap();
        }
        session.pause();
        assert_eq!((digest(&mut session), session.generation()), (expected, 30.into()));
    }
}
