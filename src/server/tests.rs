//! What becomes of boards when there is no room for another rule.

use super::board_store::BoardStore;
use super::boards::{Boards, SharedEntry};
use super::limits::Limits;
use super::secret::Secret;
use crate::engine::EngineSelector;
use crate::page::Board;
use crate::rule::{RuleAccess, RuleBudget};
use crate::simulation::{Setup, Start};

const LIMITS: Limits = Limits {
    side: 64,
    generations: 100,
    upload: 1 << 20,
    visitors: 10,
    memory: 1 << 30,
    disk: 1 << 30,
    plane_memory: 16 << 20,
};

fn start(rule: &str, budget: &RuleBudget) -> Start {
    let setup = Setup { rule_access: RuleAccess::visitor(budget), ..Setup::new() };
    setup.pattern_text(format!("x = 3, y = 1, rule = {rule}:T20,20\n3o!")).start().unwrap()
}

/// A new visitor's entry, with a board in memory.
fn visit(boards: &Boards, start: Start) -> SharedEntry {
    let visitor = Secret::new().unwrap();
    let (shared, _) = boards.admit(visitor).ok().unwrap();
    let mut entry = shared.blocking_lock();
    entry.board = Some(Board::new(start, &EngineSelector::cpu(), LIMITS.for_a_board()).unwrap());
    entry.note_changes();
    boards.update_cost(visitor, &entry);
    drop(entry);
    shared
}

#[test]
fn an_idle_board_gives_up_its_rules_room_and_opens_again_when_there_is_some() {
    let folder = tempfile::tempdir().unwrap();
    let store = BoardStore::open(Some(folder.path().into())).unwrap();
    let boards = Boards::new(store, LIMITS).unwrap();
    // Any one rule fills this.
    let budget = RuleBudget::new(0);
    let rule = "R2,C4,S5-8,B6,NX";
    let plain = visit(&boards, start("B3/S23", &budget));
    let ranged = visit(&boards, start(rule, &budget));
    assert!(budget.is_full());

    assert!(boards.unload_one_that_holds_rules());
    assert!(!budget.is_full());
    assert!(!boards.unload_one_that_holds_rules());
    assert!(plain.blocking_lock().board.is_some());

    // While another rule has the room, the board is refused, but is not put aside as damaged.
    let other = start("R2,C4,S5-7,B6,NX", &budget);
    let read = || ranged.blocking_lock().read_file(RuleAccess::visitor(&budget));
    assert!(read().is_err());
    drop(other);
    let reopened = read().ok().flatten().expect("the board is still in its file");
    assert_eq!(reopened.world().rule.to_string(), rule);
}

#[test]
fn the_board_with_the_largest_rule_goes_first_however_long_the_others_have_been_idle() {
    let folder = tempfile::tempdir().unwrap();
    let store = BoardStore::open(Some(folder.path().into())).unwrap();
    let boards = Boards::new(store, LIMITS).unwrap();
    let budget = RuleBudget::new(usize::MAX);
    // A range rule is a few numbers, and a Super rule has a lookup for 26 states.
    let small = visit(&boards, start("R2,C4,S5-6,B6,NX", &budget));
    let large = visit(&boards, start("B38/S238Super", &budget));

    assert!(boards.unload_one_that_holds_rules());
    assert!(small.blocking_lock().board.is_some());
    assert!(large.blocking_lock().board.is_none());
}
