//! What programs written against a release rely on: every library item, and the JSON of commands.
//! Add to these tests after a release, and change nothing in them.

use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::str::FromStr;

use serde_json::{Map, Value};
use teralife::{
    Cell, Digest, Edges, EngineKind, Error, Fill, Result, Rule, Setup, Simulation, Size,
};

use crate::support::Folder;

/// The fixture has what release f0d5d90 printed. A later release may add keys.
#[test]
fn commands_print_the_released_json() {
    let released: Map<String, Value> =
        serde_json::from_str(include_str!("../fixtures/released-json.json")).unwrap();
    let folder = Folder::new();
    for (command, expected) in released {
        let found = folder.run(&format!("{command} --json")).expect(0).json();
        assert!(has_all_of(&found, &expected), "{command}\n found {found}\n expected {expected}");
    }
}

fn has_all_of(found: &Value, expected: &Value) -> bool {
    match (found, expected) {
        (Value::Object(found), Value::Object(expected)) => expected
            .iter()
            .all(|(key, value)| found.get(key).is_some_and(|own| has_all_of(own, value))),
        (Value::Array(found), Value::Array(expected)) => {
            found.len() == expected.len()
                && found.iter().zip(expected).all(|(own, value)| has_all_of(own, value))
        }
        _ if expected == "any number" => found.is_number(),
        _ if expected == "any string" => found.is_string(),
        _ => found == expected,
    }
}

#[test]
fn the_small_types_keep_their_items_and_traits() -> Result<()> {
    fn shown<T: Copy + Debug + Display + Eq + Hash + Send + Sync>(value: T) -> String {
        value.to_string()
    }
    fn parsed<T: FromStr<Err = Error>>(text: &str) -> Result<T> {
        text.parse()
    }
    let size: Size = parsed("300x200")?;
    assert_eq!((size.width(), size.height(), size.area()), (300u32, 200u32, 60_000u64));
    assert_eq!([shown(size), shown(Size::new(Size::MAX_SIDE, 1)?)], ["300x200", "1073741824x1"]);
    assert_eq!([Edges::default(), parsed("dead")?], [Edges::Torus, Edges::Dead]);
    assert_eq!([Edges::Torus, Edges::Dead].map(shown), ["torus", "dead"]);

    let rule: Rule = parsed("345/2/4")?;
    assert_eq!((rule.states(), rule.max_age().map(u8::from)), (4u16, None));
    assert_eq!([rule, Rule::default()].map(shown), ["345/2/4", "B3/S23"]);

    let cells = std::collections::HashSet::from([Cell::default(), Cell::DEAD, Cell::ALIVE]);
    assert_eq!(cells.len(), 2);
    let facts = |cell: Cell| -> (bool, u8, u8) { (cell.is_alive(), cell.state(), cell.age()) };
    assert_eq!([Cell::ALIVE, Cell::from_state(3)].map(facts), [(true, 1, 1), (false, 3, 0)]);
    assert_eq!((Fill::default(), EngineKind::default()), (Fill::Density(0.3), EngineKind::Auto));

    let digest: Digest = Setup::new().size(size).seed(1).build()?.digest()?;
    assert_eq!(shown(digest).len(), 16);
    Ok(())
}

#[test]
fn a_simulation_keeps_its_methods_and_results() -> Result<()> {
    fn sent<T: Send + 'static>(value: T) -> T {
        value
    }
    let setup = Setup::default().size(Size::new(97, 97)?).edges(Edges::Dead).rule(Rule::default());
    let setup = sent(setup.max_age(9).fill(Fill::Cells(2000)).seed(2));
    assert!(format!("{setup:?}").starts_with("Setup"));
    let on_gpu = setup.clone().engine(EngineKind::Gpu).adapter("").slabs(2);
    for setup in [setup.engine(EngineKind::Cpu), on_gpu] {
        let mut life: Simulation = sent(setup.build()?);
        life.step(50)?;
        assert_eq!((life.size().width(), life.edges(), life.seed()), (97, Edges::Dead, Some(2)));
        assert_eq!((life.generation(), life.rule().max_age().map(u8::from)), (50, Some(9)));
        assert_eq!(
            (life.population()?, life.digest()?.to_string()),
            (801, "8b59f98ffaab5226".into())
        );
    }

    let folder = Folder::new();
    let mut life = Setup::new().pattern_text("3o!").size(Size::new(9, 9)?).build()?;
    life.set_cell(0, 3i64, Cell::ALIVE)?;
    assert_eq!((life.cell(0, 3)?, life.neighbours(0, 1)?), (Cell::ALIVE, 3usize));
    assert_eq!(life.notes(), &[] as &[String]);
    let losses: Option<String> = life.save(folder.path("a.cells"))?;
    assert!(losses.is_some());
    assert_eq!(life.save(folder.path("a.tlife"))?, None);
    assert_eq!(Setup::new().pattern(folder.path("a.tlife")).build()?.digest()?, life.digest()?);
    Ok(())
}

#[test]
fn errors_keep_their_variants() -> Result<()> {
    fn boxed(error: Error) -> Box<dyn std::error::Error + Send + Sync> {
        error.into()
    }
    let refusal = |setup: Setup| setup.build().err().unwrap();
    let cpu = || Setup::new().engine(EngineKind::Cpu);
    for setup in [
        cpu().pattern("gosper-gun").size(Size::new(9, 9)?),
        cpu().pattern("glider").fill(Fill::Cells(1)),
        cpu().pattern("no-such-pattern"),
        cpu().pattern_text("x = 1, y = 1\nC!"),
        cpu().adapter("any"),
        Setup::new().adapter("no such adapter"),
    ] {
        assert!(matches!(refusal(setup), Error::Input(text) if !text.is_empty()));
    }
    let vast = Size::new(Size::MAX_SIDE, Size::MAX_SIDE)?;
    assert!(matches!(refusal(cpu().size(vast)), Error::Limit(text) if text.contains("memory")));
    let mut soup = cpu().size(Size::new(2048, 2048)?).build()?;
    let folder = Folder::new();
    assert!(matches!(soup.save(folder.path("a.apg")), Err(Error::Limit(_))));

    let failure = Error::from(std::io::Error::other("why"));
    assert!(
        matches!(&failure, Error::Io { doing, source, .. } if !doing.is_empty() && source.to_string() == "why")
    );
    for error in [Error::Device("a".into()), Error::Interrupted("a".into())] {
        assert_eq!(boxed(error).to_string(), "a");
    }
    Ok(())
}
