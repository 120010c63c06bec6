//! What the fuzzers in `fuzz` check of each input.

use crate::Result;
use crate::engine::CellReader;
use crate::engine::reference::Reference;
use crate::grid::{Size, Tally};
use crate::pattern::{FileFormat, Format};
use crate::rule::RuleAccess;
use crate::simulation::{SaveData, Setup, Start};

/// Opens any bytes as a pattern in a small world. If they are one, panics unless the
/// world comes back the same through every format that can hold it.
pub fn round_trip(bytes: &[u8]) -> Result<()> {
    let mut first = OpenedWorld::of(Setup::new().size(Size::new(90, 80)?).pattern_text(bytes))?;
    let world = first.start.world();
    let generation = &first.start.header.generation;

    // Only a `.tlife` file holds a maximum age.
    let mut formats = vec![FileFormat::Tlife];
    if world.rule.max_age().is_none() {
        formats.extend([Format::Rle, Format::Macrocell].map(FileFormat::Pattern));
    }
    for format in formats {
        let mut file = Vec::new();
        let write = |data: SaveData| data.write(format, &mut file);
        SaveData::of(&mut first.engine, &first.start, generation, write)?;
        let again = OpenedWorld::of(Setup::new().pattern_text(file)).expect("our own file opens");
        assert_eq!(again.start.world(), world);
        assert_eq!(&again.start.header.generation, generation);
        assert_eq!(again.tally, first.tally);
    }
    Ok(())
}

/// A world on the reference stepper.
struct OpenedWorld {
    start: Start,
    engine: Reference,
    tally: Tally,
}

impl OpenedWorld {
    /// No rule file is read, so that an input does the same on every machine.
    fn of(setup: Setup) -> Result<Self> {
        let start = Setup { rule_access: RuleAccess::without_files(), ..setup }.start()?;
        let mut engine = Reference::new(start.world().require_a_grid()?);
        start.load(&mut engine)?;
        let tally = engine.tally()?;
        Ok(Self { start, engine, tally })
    }
}
