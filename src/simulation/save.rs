//! From an engine to a pattern file.

use std::io::Write;

use super::{Setup, Start};
use crate::Result;
use crate::analysis::{self, Cycle, SparsePattern};
use crate::engine::reference::Reference;
use crate::engine::{Engine, WorldSpec};
use crate::grid::{Cells, Rect, Size, Tally};
use crate::pattern::tlife::{self, Goal, TlifeHeader};
use crate::pattern::{Export, Format, Metadata, Output};
use crate::rule::{Grid, Rule, RuleText};
use crate::util::error::refuse;

/// A world's literal cells, wherever they are kept.
pub struct Stored<'a> {
    pub world: WorldSpec,
    pub generation: u64,
    pub seed: Option<u64>,
    pub goal: Option<Goal>,
    pub metadata: &'a Metadata,
    pub bounds: Option<Rect>,
    pub read: &'a mut dyn FnMut(Rect) -> Result<Cells>,
}

impl Stored<'_> {
    /// Lets `save` have an engine's cells, as a later generation of this start.
    pub fn of<T>(
        engine: &mut dyn Engine,
        start: &Start,
        generation: u64,
        save: impl FnOnce(Stored) -> Result<T>,
    ) -> Result<T> {
        let (world, bounds) = (engine.world(), engine.tally()?.bounds);
        let (seed, metadata, read) =
            (start.seed(), &start.metadata(), &mut |rect| engine.read(rect));
        save(Stored { world, generation, seed, goal: None, metadata, bounds, read })
    }

    /// Returns a note on what the format does not hold, if anything.
    pub fn save(self, output: &Output) -> Result<Option<String>> {
        let mut losses = None;
        output.write(|out| self.write(output.format, out).map(|lost| losses = lost))?;
        Ok(losses)
    }

    /// The same into a stream, in a pattern's format or else as `.tlife`.
    pub fn write(self, format: Option<Format>, out: &mut dyn Write) -> Result<Option<String>> {
        let Some(format) = format else {
            let Self { world: WorldSpec { size, edges, rule }, generation, seed, goal, .. } = self;
            let header = TlifeHeader {
                size,
                edges,
                rule,
                generation,
                seed,
                goal,
                metadata: self.metadata.clone(),
            };
            return tlife::write(&header, self.bounds, self.read, out).map(|()| None);
        };
        self.export(format, |export| export.write(format, out).map(|()| export.losses(format)))
    }

    fn export<T>(self, format: Format, write: impl FnOnce(&mut Export) -> Result<T>) -> Result<T> {
        let Self { world, generation, metadata, mut bounds, read, .. } = self;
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
        let apgcode = (format == Format::Apgcode)
            .then(|| apgcode(world.rule, bounds, &mut read))
            .transpose()?;
        let rule = RuleText {
            rule: world.rule,
            grid: Some(Grid::new(world.size, world.edges)),
            ..RuleText::default()
        };
        write(&mut Export { rule, generation, metadata, bounds, read: &mut read, apgcode })
    }
}

/// `read` gives the cells as a file of generation 0 has them.
fn apgcode(
    rule: Rule,
    bounds: Option<Rect>,
    mut read: impl FnMut(Rect) -> Result<Cells>,
) -> Result<String> {
    let Some(bounds) = bounds else { return Ok("xs0_0".into()) };
    let mut sparse = SparsePattern::empty(rule, 0)?;

    bounds.bands().try_for_each(|band| sparse.add(&read(band)?))?;
    let fate = analysis::identify(&sparse, analysis::GENERATIONS);
    let Some(code) = fate.cycle().filter(|cycle| cycle.since == 0).and_then(Cycle::apgcode) else {
        refuse!(
            "only a two-state still life, oscillator or spaceship, of a period up to {}, has an apgcode; save this as .rle",
            analysis::GENERATIONS
        )
    };
    Ok(code)
}

/// For fuzzing: opens any bytes as a pattern in a small world. If they are one, panics unless the
/// world comes back the same through every format that can hold it.
pub fn round_trip(bytes: &[u8]) -> Result<()> {
    let load = |setup: Setup| {
        let start = setup.start()?;
        let mut engine = Reference::new(start.world);
        start.load(&mut engine)?;
        engine.tally().map(|tally| (start, engine, tally))
    };
    let (start, mut engine, tally) =
        load(Setup::new().size(Size::new(90, 80)?).pattern_text(bytes))?;
    let (world, generation) = (start.world, start.generation);
    let holds_it = |format: &Option<Format>| format.is_none() || world.rule.max_age().is_none();
    for format in [Some(Format::Rle), Some(Format::Macrocell), None].into_iter().filter(holds_it) {
        let mut text = Vec::new();
        Stored::of(&mut engine, &start, generation, |stored| stored.write(format, &mut text))?;
        let (again, _, tally_again) =
            load(Setup::new().pattern_text(text)).expect("our own file opens");
        assert_eq!((again.world, again.generation, tally_again), (world, generation, tally));
    }
    Ok(())
}
