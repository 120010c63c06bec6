//! Autosaves, in a folder of their own.

use std::fs;
use std::path::Path;

use proptest::prelude::*;
use proptest::sample::select;

use super::{AutosaveFolder, AvailableAutosaves};
use crate::engine::{EngineKind, EngineSelector};
use crate::grid::{Edges, Fill, Point, Size};
use crate::session::state::Session;
use crate::session::tests::{act, action, digest};
use crate::simulation::Setup;
use crate::testing;
use crate::util::time::Instant;

fn session(setup: Setup) -> Session {
    Session::new(setup.engine(EngineKind::Cpu).build().unwrap())
}

fn folder() -> (tempfile::TempDir, AutosaveFolder) {
    let temporary = tempfile::tempdir().unwrap();
    let folder = AutosaveFolder(temporary.path().into());
    (temporary, folder)
}

fn continued(folder: &AutosaveFolder) -> Session {
    AvailableAutosaves::find(folder).worlds[0].open(&EngineSelector::cpu()).unwrap()
}

fn generation_and_population(session: &mut Session) -> [u64; 2] {
    digest(session);
    [session.generation().saturating_u64(), session.cells().population().unwrap()]
}

fn copy_fixture(name: &str, to: &Path) {
    fs::copy(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name), to).unwrap();
}

proptest! {
    #![proptest_config(testing::cases(60))]

    /// The session that was never closed is the oracle.
    #[test]
    fn a_continued_session_undoes_redoes_and_resets_as_the_original_does(
        actions in prop::collection::vec(action(), 0..12),
        undos in 0..3usize,
        edges in select(vec![Edges::Torus, Edges::Dead, Edges::None]),
        rule in select(vec!["B3/S23", "345/2/4", "B03/S23", "WireWorld"]),
        fill in select(vec![None, Some(Fill::Density(0.1 + 0.2)), Some(Fill::Cells(700))]),
    ) {
        let setup = Setup::new().size(Size::new(90, 61).unwrap()).edges(edges).rule(rule.parse().unwrap());
        let mut original = session(match fill {
            Some(fill) => setup.fill(fill).seed(u64::MAX),
            None => setup.pattern_text("#N Line\n#O Someone\n10o!"),
        });
        for action in &actions {
            act(&mut original, action);
            digest(&mut original);
        }
        (0..undos).for_each(|_| original.undo().unwrap());
        let (_temporary, folder) = folder();
        original.autosave_at_the_end(&folder, true).unwrap();
        // The second autosave copies its starts from the first.
        continued(&folder).autosave_at_the_end(&folder, true).unwrap();
        let mut copy = continued(&folder);
        prop_assert_eq!(copy.has_unsaved_edits(), original.has_unsaved_edits());
        prop_assert_eq!(copy.design(), original.design());

        let redo: fn(&mut Session) = |session| session.redo().unwrap();
        let undo: fn(&mut Session) = |session| session.undo().unwrap();
        let commands = [redo; 3].into_iter().chain([Session::reset as fn(&mut Session)]).chain([undo; 14]);
        for command in commands {
            let [expected, found] = [&mut original, &mut copy].map(|session| {
                let state = (digest(session), session.generations(), session.simulation().world(), session.metadata().clone(), session.selection());
                command(session);
                state
            });
            prop_assert_eq!(found, expected);
        }
    }
}

#[test]
fn an_edit_is_autosaved_while_the_session_runs_and_is_offered_once_that_is_gone() {
    let (_temporary, folder) = folder();
    let mut running = session(Setup::new().pattern("block"));
    running.autosave_in(folder.clone());
    assert_eq!(running.autosave_due(), None);
    running.toggle_cell(Point { x: 9, y: 9 }).unwrap();
    digest(&mut running);
    running.autosaver.due = running.autosave_due().map(|_| Instant::now());
    running.autosave_if_due().unwrap();
    assert!(AvailableAutosaves::find(&folder).worlds.is_empty());
    drop(running);
    assert_eq!(generation_and_population(&mut continued(&folder)), [0, 5]);
}

#[test]
fn an_offer_does_not_touch_work_that_has_since_taken_its_file_s_name() {
    let (_temporary, folder) = folder();
    let leave = |pattern| {
        let mut session = session(Setup::new().pattern(pattern));
        session.toggle_cell(Point { x: 9, y: 9 }).unwrap();
        session.autosave_at_the_end(&folder, true).unwrap();
    };
    leave("block");
    fs::File::options()
        .write(true)
        .open(folder.last_path())
        .unwrap()
        .set_modified(std::time::UNIX_EPOCH)
        .unwrap();
    let stale = AvailableAutosaves::find(&folder);
    leave("glider");
    assert!(stale.worlds[0].discard().unwrap_err().to_string().contains("another teralife"));
    assert_eq!(AvailableAutosaves::find(&folder).unsaved_work().count(), 2);
}

#[test]
fn a_damaged_past_leaves_the_last_generation() {
    let (_temporary, folder) = folder();
    let mut original = session(Setup::new().pattern("r-pentomino"));
    original.step(2);
    digest(&mut original);
    let path = original.autosave_at_the_end(&folder, true).unwrap();
    assert_eq!(Setup::new().pattern(&path).start().unwrap().file, None);
    let whole = fs::read(&path).unwrap();
    fs::write(&path, &whole[..whole.len() - 9]).unwrap();
    let mut session = continued(&folder);
    assert_eq!(generation_and_population(&mut session), [2, 7]);
    assert!(session.simulation().notes()[0].contains("history is lost"));
}

#[test]
fn an_autosave_with_no_past_or_of_a_later_version_is_never_pushed_out() {
    let (temporary, folder) = folder();
    copy_fixture("plane-v2.tlife", &folder.last_path());
    copy_fixture("plane-v2.tlife", &temporary.path().join("previous.tlife"));
    for _ in 0..3 {
        session(Setup::new().pattern("block")).autosave_at_the_end(&folder, true).unwrap();
    }
    assert_eq!(AvailableAutosaves::find(&folder).unsaved_work().count(), 2);
    let mut old = AvailableAutosaves::find(&folder).worlds[1].open(&EngineSelector::cpu()).unwrap();
    let mut expected = Setup::new().pattern(temporary.path().join("last-3.tlife")).build().unwrap();
    assert!(old.has_unsaved_edits() && digest(&mut old) == expected.digest().unwrap());

    fs::write(folder.last_path(), b"\x89TLIFE\r\n\x63\0\0\0\0\0\0\0").unwrap();
    for _ in 0..3 {
        session(Setup::new().pattern("block")).autosave_at_the_end(&folder, true).unwrap();
    }
    assert!(AvailableAutosaves::find(&folder).notes[0].contains("version 99"));
}

/// The fixture is a blinker from `blinker.rle`, under the steps that are undone here.
#[test]
fn version_4_opens_with_its_past() {
    let (_temporary, folder) = folder();
    copy_fixture("autosave-v4.tlife", &folder.last_path());
    let mut session = continued(&folder);
    assert!(session.has_unsaved_edits() && session.file().unwrap().path.ends_with("blinker.rle"));
    assert_eq!(session.simulation().rule().to_string(), "B36/S23");
    // A change of rule, three generations, a pasted block, and one drawn cell.
    for expected in [[3, 7], [3, 7], [0, 8], [0, 4], [0, 3]] {
        assert_eq!(generation_and_population(&mut session), expected);
        session.undo().unwrap();
    }
    assert!(!session.can_undo() && session.simulation().rule() == Default::default());
}
