//! What the fuzzers in `fuzz` check of each input.

use crate::Result;
use crate::engine::CellReader;
use crate::engine::reference::Reference;
use crate::grid::Size;
use crate::pattern::{FileFormat, Format};
use crate::rule::RuleAccess;
use crate::simulation::{SaveData, Setup};

/// Opens any bytes as a pattern in a small world. If they are one, panics unless the
/// world comes back the same through every format that can hold it.
pub fn round_trip(bytes: &[u8]) -> Result<()> {
    let load = |setup: Setup| {
        let start = Setup { rule_access: RuleAccess::without_files(), ..setup }.start()?;
        let mut engine = Reference::new(start.world().require_a_grid()?);
        start.load(&mut engine)?;
        engine.tally().map(|tally| (start, engine, tally))
    };
    let (start, mut engine, tally) =
        load(Setup::new().size(Size::new(90, 80)?).pattern_text(bytes))?;
    let (world, generation) = (start.world(), &start.header.generation);
    let holds_it =
        |format: &FileFormat| *format == FileFormat::Tlife || world.rule.max_age().is_none();
    let formats = [Format::Rle, Format::Macrocell].map(FileFormat::Pattern);
    for format in formats.into_iter().chain([FileFormat::Tlife]).filter(holds_it) {
        let mut text = Vec::new();
        SaveData::of(&mut engine, &start, generation, |data| data.write(format, &mut text))?;
        let (again, _, tally_again) =
            load(Setup::new().pattern_text(text)).expect("our own file opens");
        assert_eq!(
            (again.world(), &again.header.generation, tally_again),
            (world, generation, tally)
        );
    }
    Ok(())
}
