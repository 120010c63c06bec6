//! Drives a board as a host does, from parameters and commands to frames, with no server.

use serde_json::{Value, json};

use super::*;
use crate::engine::EngineSelector;
use crate::rule::{RuleAccess, RuleBudget};
use crate::view::palette::Shade;

const LIMITS: BoardLimits =
    BoardLimits { side: 64, generations: 1000, undo_bytes: 1 << 20, plane_memory: 16 << 20 };
/// The tests look at this many cells each way, about the origin.
const VIEW_SIDE: usize = 5;

fn parse(query: &str) -> Result<QueryParams, PageError> {
    let pairs = query.split('&').filter_map(|pair| pair.split_once('='));
    let parameters = Vec::from_iter(pairs.map(|(name, value)| (name.into(), value.into())));
    QueryParams::parse(&parameters, &LIMITS)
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
        let start =
            parse(query).unwrap().start(&LIMITS, &RuleAccess::without_files()).unwrap().unwrap();
        let board = Board::new(start, &EngineSelector::cpu(), LIMITS).unwrap();
        Self { board, recent_actions: RecentActions::default(), is_cancelled: false }
    }

    /// Sends a request with these fields, and the tests' view.
    fn send(&mut self, mut request: Value) -> Reply {
        let view = json!({"x": -2, "y": -2, "side": 1, "across": VIEW_SIDE, "down": VIEW_SIDE});
        request.as_object_mut().unwrap().extend(view.as_object().unwrap().clone());
        let request: FrameRequest = serde_json::from_value(request).unwrap();
        request.check(&LIMITS).unwrap();
        let host = HostContext {
            recent_actions: &mut self.recent_actions,
            offered_world: None,
            is_cancelled: &|| self.is_cancelled,
        };
        let mut bytes = Vec::new();
        request.answer(&mut self.board, host).unwrap().write_to(&mut bytes).unwrap();
        let line_end = bytes.iter().position(|&byte| byte == b'\n').unwrap();
        Reply {
            header: serde_json::from_slice(&bytes[..line_end]).unwrap(),
            shades: bytemuck::cast_slice(&bytes[line_end + 1..]).to_vec(),
        }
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
fn an_error_names_its_field_and_its_limit() {
    let refusal = parse("rule=B3/S23&size=65").err().unwrap();
    assert_eq!((refusal.field, refusal.limit), (Some("size"), Some(PassedLimit::Size)));
    let conflict = parse("cells=5&pattern=glider")
        .unwrap()
        .start(&LIMITS, &RuleAccess::without_files())
        .err()
        .unwrap();
    assert_eq!((conflict.field, conflict.limit), (Some("cells"), None));
}

#[test]
fn a_boards_rule_takes_room_for_as_long_as_the_board_or_its_undo_has_it() {
    let budget = RuleBudget::new(0);
    let start = |query| parse(query).unwrap().start(&LIMITS, &RuleAccess::visitor(&budget));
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
    let upload = parse("").unwrap().with_upload(&file);
    let mut board =
        new_board(upload.start(&LIMITS, &RuleAccess::visitor(&budget)).unwrap().unwrap());
    assert_eq!(format!("rule={}", board.world().rule), first);

    board.replace(start("rule=B36/S23").unwrap().unwrap()).unwrap();
    assert!(budget.is_full(), "undo can bring the rule back");
    drop(board);
    assert!(start(second).is_ok());
}
