//! Drives a board as a host does, from parameters and commands to frames, with no server.

use serde_json::{Value, json};

use super::*;
use crate::engine::EngineSelector;
use crate::rule::{RuleAccess, RuleBudget};
use crate::view::density::LIT_TONE;
use crate::view::palette::Shade;

const LIMITS: BoardLimits = BoardLimits {
    host: "this test",
    side: 64,
    generations: 1000,
    undo_bytes: 1 << 20,
    plane_memory: 16 << 20,
};
/// The tests look at this many cells each way, about the origin.
const VIEW_SIDE: usize = 5;

fn read(query: &str, rules: &RuleAccess) -> RequestResult<QueryParams> {
    let pairs = query.split('&').filter_map(|pair| pair.split_once('='));
    let parameters = Vec::from_iter(pairs.map(|(name, value)| (name.into(), value.into())));
    QueryParams::read(&parameters, None, &LIMITS, rules)
}

/// The fields that are blamed for a query.
fn faulty_fields(query: &str) -> Vec<&'static str> {
    let PageErrors(errors) = read(query, &RuleAccess::without_files()).err().expect(query);
    errors.iter().map(|error| error.field.unwrap_or("none")).collect()
}

struct TestHost {
    board: Board,
    recent_actions: RecentActions,
    is_cancelled: bool,
}

struct Reply {
    header: Value,
    shades: Vec<Shade>,
}

impl Reply {
    /// The pixels as rows of `O` and `.`, with a space between rows.
    fn picture(&self) -> String {
        let letter = |shade: &Shade| if shade.has_cells() { 'O' } else { '.' };
        let rows =
            self.shades.chunks(VIEW_SIDE).map(|row| String::from_iter(row.iter().map(letter)));
        Vec::from_iter(rows).join(" ")
    }
}

impl TestHost {
    fn open(query: &str) -> Self {
        let start = read(query, &RuleAccess::without_files()).unwrap().start.unwrap();
        let board = Board::new(start, &EngineSelector::cpu(), LIMITS).unwrap();
        Self { board, recent_actions: RecentActions::default(), is_cancelled: false }
    }

    /// Sends a request with these fields, and those of the tests' view that it lacks.
    fn send(&mut self, fields: Value) -> Reply {
        let mut request =
            json!({"x": -2, "y": -2, "side": 1, "across": VIEW_SIDE, "down": VIEW_SIDE});
        request.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        let request: FrameRequest = serde_json::from_value(request).unwrap();
        request.check(&LIMITS).unwrap();
        let host = HostContext {
            recent_actions: &mut self.recent_actions,
            offered_world: None,
            is_cancelled: &|| self.is_cancelled,
        };
        let reply = request.answer(&mut self.board, host, None).unwrap().to_message();
        let (header, shades) = message::split(&reply).unwrap();
        Reply { header, shades: bytemuck::cast_slice(shades).to_vec() }
    }

    /// Steps so many generations, in as many requests as that takes.
    fn run(&mut self, mut generations: u64) {
        while generations > 0 {
            let request = json!({"generations": generations.min(LIMITS.generations)});
            generations -= self.send(request).header["stepped"].as_u64().unwrap();
        }
    }

    /// The least and the greatest population in each of the graph's columns, but the present's.
    fn graph(&mut self) -> Vec<[f64; 2]> {
        let graph = self.send(json!({"graph": true})).header["graph"].take();
        let columns: Vec<[f64; 3]> = serde_json::from_value(graph).unwrap();
        columns[..columns.len() - 1].iter().map(|&[_, least, greatest]| [least, greatest]).collect()
    }
}

const EMPTY: &str = "..... ..... ..... ..... .....";
const ACROSS: &str = "..... ..... .OOO. ..... .....";
const DOWN: &str = "..... ..O.. ..O.. ..O.. .....";

#[test]
fn a_blinker_is_drawn_stepped_and_undone_on_a_grid_and_on_the_plane() {
    for query in ["size=9&density=0", "size=9&density=0&edges=none"] {
        let mut host = TestHost::open(query);
        assert_eq!(host.send(json!({})).picture(), EMPTY);

        let stroke =
            json!({"action": 7, "command": {"stroke": {"cells": [[-1, 0], [1, 0]], "state": 1}}});
        assert_eq!(host.send(stroke.clone()).picture(), ACROSS);
        assert_eq!(host.send(stroke).picture(), ACROSS, "a repeated action is not done again");

        let stepped = host.send(json!({"generations": 3}));
        assert_eq!(stepped.picture(), DOWN);
        assert_eq!(stepped.header["generation"], "3");
        assert_eq!(stepped.header["population"], "3");

        assert_eq!(host.send(json!({"command": "undo"})).header["generation"], "0");
        assert_eq!(host.send(json!({"command": "undo"})).picture(), EMPTY);
        assert_eq!(host.send(json!({"command": "redo"})).picture(), ACROSS);
    }
}

#[test]
fn a_page_that_shows_a_replaced_board_gets_a_description_and_changes_nothing() {
    let mut host = TestHost::open("pattern=blinker&size=9");
    let old_id = host.board.version.id;
    let cleared = host.send(json!({"board": old_id, "action": 1, "command": "clear"}));
    assert_eq!(cleared.header["board"]["id"], host.board.version.id);
    assert_eq!(cleared.header["isDone"], true);
    assert!(cleared.shades.is_empty());

    let late = host.send(json!({"board": old_id, "action": 2, "command": "undo"}));
    assert_eq!(late.header["isDone"], false);
    assert_eq!(host.send(json!({})).picture(), EMPTY);
}

#[test]
fn ages_are_the_same_whether_they_are_recorded_on_the_way_or_found_afterwards() {
    for generations in [10, 200] {
        let mut watched = TestHost::open("pattern=blinker&size=9");
        let on_the_way = watched.send(json!({"generations": generations, "ages": true})).shades;
        let mut unwatched = TestHost::open("pattern=blinker&size=9");
        let plain = unwatched.send(json!({"generations": generations})).shades;
        let version = unwatched.board.version;
        assert_eq!(unwatched.send(json!({"ages": true})).shades, on_the_way);
        assert_eq!(unwatched.board.version, version);
        assert_ne!(plain, on_the_way, "the blinker's middle has aged");
    }
}

#[test]
fn a_cancelled_request_steps_nothing() {
    let mut host = TestHost::open("pattern=blinker&size=9");
    host.is_cancelled = true;
    assert_eq!(host.send(json!({"generations": 5})).header["generation"], "0");
}

#[test]
fn an_error_names_its_limit() {
    let refusal = read("rule=B3/S23&size=65", &RuleAccess::without_files()).err().unwrap();
    assert_eq!(refusal.0[0].limit, Some(PassedLimit::Size));
}

#[test]
fn every_error_is_given_at_once_and_under_its_own_field() {
    for (query, fields) in [
        ("size=65&rule=B3/S23", &["size"][..]),
        ("cells=5&pattern=glider", &["cells"]),
        ("size=x&density=200&max_age=0", &["size", "density", "max_age"]),
        ("size=x&rule=NoSuchRule", &["size", "rule"]),
        ("size=4&cells=17&rule=NoSuchRule", &["rule", "cells"]),
        ("size=8&pattern=gosper-gun&max_age=3", &["size"]),
        ("rule=WireWorld&max_age=3&seed=1", &["max_age"]),
        // Whether so many cells fit depends on the size that was meant.
        ("size=6x&cells=4000", &["size"]),
        // The pattern's own rule is no fault, since another is given.
        ("pattern=#r NoSuchRule\n3o!&rule=Life&size=2", &["size"]),
    ] {
        assert_eq!(faulty_fields(query), fields, "{query}");
    }
}

#[test]
fn the_form_makes_an_empty_board_whatever_its_soup_and_pattern_say() {
    let mut host = TestHost::open("start_with=nothing&size=9&rule=HighLife&cells=x&pattern=glider");
    assert_eq!(host.send(json!({})).header["population"], "0");
    assert_eq!(Description::of(&mut host.board, None).unwrap().facts, "9x9 torus · B36/S23");
}

#[test]
fn the_graph_has_the_acorns_peak() {
    let mut host = TestHost::open("pattern=acorn");
    host.run(5206);
    // LifeWiki gives the peak as 1,057, at generation 4,408.
    assert_eq!(host.graph().iter().map(|&[_, greatest]| greatest).fold(0.0, f64::max), 1057.0);
}

#[test]
fn every_column_of_a_pulsars_graph_has_all_its_phases() {
    let mut host = TestHost::open("pattern=pulsar");
    for generations in [450, 400, 1200, 5000] {
        host.run(generations);
        let mut columns = host.graph();
        // The last may not be full yet.
        columns.pop();
        assert!(columns.iter().all(|&column| column == [48.0, 72.0]), "{columns:?}");
    }
}

#[test]
fn from_afar_a_pattern_is_bright_and_a_table_keeps_its_colours() {
    for world in ["", "&size=64"] {
        let far = json!({"x": -32, "y": -32, "side": 8, "across": 9, "down": 9});
        let mut shades =
            TestHost::open(&format!("pattern=gosper-gun{world}")).send(far.clone()).shades;
        shades.retain(|shade| shade.has_cells());
        let least_bright = Shade::dense(LIT_TONE);
        assert!(
            shades.len() > 4 && shades.iter().all(|shade| shade.0 >= least_bright.0),
            "{shades:?}"
        );

        let wire = "x = 48, y = 1, rule = WireWorld\n20CBA26C!";
        let mut shades = TestHost::open(&format!("pattern={wire}{world}")).send(far).shades;
        shades.retain(|shade| shade.has_cells());
        let [head, copper] = [1, 3].map(|state| Shade::of_state(state, 3));
        assert_eq!(shades.iter().filter(|&&shade| shade == head).count(), 1, "{shades:?}");
        assert!(shades.len() >= 6 && shades.iter().all(|shade| [head, copper].contains(shade)));
    }
}

#[test]
fn the_counts_say_which_cells_die_of_age() {
    // The middle of a blinker has the neighbours to live on, and its ends do not.
    let mut host = TestHost::open("pattern=blinker&size=9&max_age=2");
    let counts = host.send(json!({"generations": 1, "counts": true})).header["counts"].take();
    let counts: Vec<(i64, i64, usize, bool, bool, bool)> = serde_json::from_value(counts).unwrap();
    let living = counts.iter().filter(|&&(_, _, _, is_alive, ..)| is_alive);
    let fates = living.map(|&(_, y, _, _, will_live, dies_of_age)| (y, will_live, dies_of_age));
    assert_eq!(Vec::from_iter(fates), [(-1, false, false), (0, false, true), (1, false, false)]);
}

#[test]
fn a_boards_rule_takes_room_for_as_long_as_the_board_or_its_undo_has_it() {
    let budget = RuleBudget::new(0);
    let start = |query| read(query, &RuleAccess::visitor(&budget)).map(|query| query.start);
    let first = "rule=R3,C2,S7-12,B9-10,N+";
    let second = "rule=R3,C2,S8,B9,N*";
    let new_board = |start| Board::new(start, &EngineSelector::cpu(), LIMITS).unwrap();
    let mut board = new_board(start(first).unwrap().unwrap());
    assert!(start(second).is_err());

    // Clearing makes another start, and so does saving and opening again.
    board.replace(crate::simulation::Start::empty(board.world())).unwrap();
    board.trim_the_past(0).unwrap();
    let mut file = Vec::new();
    board.with_save_data(|data| data.write(crate::pattern::FileFormat::Tlife, &mut file)).unwrap();
    drop(board);
    assert!(!budget.is_full());
    let upload = Some(source_of_bytes(&file));
    let query = QueryParams::read(&[], upload, &LIMITS, &RuleAccess::visitor(&budget)).unwrap();
    let mut board = new_board(query.start.unwrap());
    assert_eq!(format!("rule={}", board.world().rule), first);

    board.replace(start("rule=B36/S23").unwrap().unwrap()).unwrap();
    assert!(budget.is_full(), "undo can bring the rule back");
    drop(board);
    assert!(start(second).is_ok());
}
