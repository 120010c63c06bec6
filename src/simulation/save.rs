//! From an engine to a pattern file.

use super::Setup;
use crate::Result;
use crate::analysis::{self, Cycle};
use crate::engine::reference::Reference;
use crate::engine::{Engine, World};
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
    let (world, bounds) = (engine.world(), engine.tally()?.bounds);
    Stored { world, generation, about, bounds, read: &mut |rect| engine.read(rect) }.save(output)
}

/// A world's literal cells, wherever they are kept.
pub struct Stored<'a> {
    pub world: World,
    pub generation: u64,
    pub about: &'a About,
    pub bounds: Option<Rect>,
    pub read: &'a mut dyn FnMut(Rect) -> Result<Cells>,
}

impl Stored<'_> {
    pub fn save(self, output: &Output) -> Result<Option<String>> {
        self.export(output.format, |export| {
            output.write(export)?;
            Ok(export.losses(output.format))
        })
    }

    fn export<T>(self, format: Format, write: impl FnOnce(&mut Export) -> Result<T>) -> Result<T> {
        let Self { world, generation, about, mut bounds, read } = self;
        // A format with no generation is read back at generation 0.
        let complemented =
            world.rule.is_stored_complemented(if format.holds_a_world() { generation } else { 0 });
        let mut read = |rect: Rect| {
            let mut cells = read(rect)?;
            if complemented {
                cells.complement();
            }
            Ok(cells)
        };
        if complemented {
            let add = |tally: Tally, band| {
                read(band).map(|cells| tally.plus(Tally::of(&cells, world.size)))
            };
            bounds = world.size.rect().bands().try_fold(Tally::default(), add)?.bounds;
        }
        let apgcode = match (format, bounds) {
            (Format::Apgcode, Some(bounds))
                if bounds.width.max(bounds.height) > Cycle::MAX_SIDE =>
            {
                Some(no_apgcode()?)
            }
            (Format::Apgcode, _) => {
                let cells = read(bounds.unwrap_or(Rect::centred(1, 1)))?;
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
    let load = |setup: Setup| {
        let start = setup.start()?;
        let mut engine = Reference::new(start.world);
        start.load(&mut engine)?;
        engine.tally().map(|tally| (start, engine, tally))
    };
    let (start, mut engine, tally) =
        load(Setup::new().size(Size::new(90, 80)?).pattern_text(bytes))?;
    let (world, generation, about) = (start.world, start.generation, &start.about());
    for format in [Format::Rle, Format::Macrocell] {
        let mut text = Vec::new();
        let read = &mut |rect| engine.read(rect);
        Stored { world, generation, about, bounds: tally.bounds, read }
            .export(format, |export| export.write(format, &mut text))?;
        let (again, _, tally_again) =
            load(Setup::new().pattern_text(text)).expect("our own file opens");
        assert_eq!((again.world, again.generation, tally_again), (world, generation, tally));
    }
    Ok(())
}
