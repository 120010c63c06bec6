//! From an engine to a pattern file.

use super::{EngineKind, Setup};
use crate::Result;
use crate::analysis::{self, Cycle};
use crate::engine::Engine;
use crate::error::refuse;
use crate::grid::{Cells, Rect, Size, Tally};
use crate::pattern::{About, Export, Format, Output};
use crate::rule::{Grid, RuleText};

/// Saves an engine's cells. Returns a note on what the format does not hold, if anything.
pub fn save(
    engine: &mut dyn Engine,
    generation: u64,
    about: &About,
    output: &Output,
) -> Result<Option<String>> {
    with_export(engine, generation, about, output.format, |export| {
        output.write(export)?;
        Ok(export.losses(output.format))
    })
}

fn with_export<T>(
    engine: &mut dyn Engine,
    generation: u64,
    about: &About,
    format: Format,
    write: impl FnOnce(&mut Export) -> Result<T>,
) -> Result<T> {
    let world = engine.world();
    // A format with no generation is read back at generation 0.
    let kept_generation = if format.holds_a_world() { generation } else { 0 };
    let complemented = world.rule.is_stored_complemented(kept_generation);
    let mut bounds = engine.tally()?.bounds;
    let mut read = |rect: Rect| {
        let mut cells = engine.read(rect)?;
        if complemented {
            cells.complement();
        }
        Ok(cells)
    };
    if complemented {
        let add =
            |tally: Tally, band| read(band).map(|cells| tally.plus(Tally::of(&cells, world.size)));
        bounds = world.size.rect().bands().try_fold(Tally::default(), add)?.bounds;
    }
    let apgcode = match (format, bounds) {
        (Format::Apgcode, Some(bounds)) if bounds.width.max(bounds.height) > Cycle::MAX_SIDE => {
            Some(no_apgcode()?)
        }
        (Format::Apgcode, _) => {
            let cells: Cells = read(bounds.unwrap_or(Rect::centred(1, 1)))?;
            Some(
                analysis::cycle(&cells, world.rule)?
                    .map_or_else(no_apgcode, |cycle| Ok(cycle.apgcode()))?,
            )
        }
        _ => None,
    };
    let rule = RuleText {
        rule: world.rule,
        grid: Some(Grid::new(world.size, world.edges)),
        ..RuleText::default()
    };
    write(&mut Export { rule, generation, about, bounds, read: &mut read, apgcode })
}

fn no_apgcode() -> Result<String> {
    refuse!(
        "only a still life, oscillator or spaceship of up to {} cells a side and period {} \
         has an apgcode; save this as .rle",
        Cycle::MAX_SIDE,
        Cycle::MAX_PERIOD
    )
}

/// For fuzzing: opens any bytes as a pattern in a small world. If they are one, panics unless the
/// world comes back the same through both formats that can hold it.
pub fn round_trip(bytes: &[u8]) -> Result<()> {
    let setup = Setup::new().engine(EngineKind::Cpu);
    let mut first = setup.clone().size(Size::new(200, 150)?).pattern_text(bytes).build()?;
    for format in [Format::Rle, Format::Macrocell] {
        let (mut text, generation, about) = (Vec::new(), first.generation(), first.start().about());
        with_export(first.engine(), generation, &about, format, |export| {
            export.write(format, &mut text)
        })?;
        let mut second = setup.clone().pattern_text(text).build().expect("our own file opens");
        assert_eq!((second.world(), second.generation()), (first.world(), generation));
        assert_eq!(second.digest()?, first.digest()?);
    }
    Ok(())
}
