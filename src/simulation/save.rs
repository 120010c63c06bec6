//! From an engine to a pattern file.

use std::io::Write;

use super::start::Start;
use crate::Result;
use crate::analysis::{self, Cycle, SparsePattern};
use crate::engine::{CellReader, WorldSpec};
use crate::grid::{Cells, Rect, Region, Tally};
use crate::pattern::tlife::{self, RunTarget, TlifeHeader};
use crate::pattern::{Export, FileFormat, Format, Metadata, Output};
use crate::rule::{Grid, Rule, RuleText};
use crate::util::error::refuse;

/// A world's literal cells, wherever they are kept.
pub struct SaveData<'a> {
    pub world: WorldSpec,
    pub generation: u64,
    pub seed: Option<u64>,
    pub goal: Option<RunTarget>,
    pub metadata: &'a Metadata,
    /// As [`CellReader::occupied`].
    pub region: Region,
    pub read: &'a mut dyn FnMut(Rect) -> Result<Cells>,
}

impl SaveData<'_> {
    /// Lets `save` have an engine's cells, as a later generation of this start.
    pub fn of<T>(
        cells: &mut dyn CellReader,
        start: &Start,
        generation: u64,
        save: impl FnOnce(SaveData) -> Result<T>,
    ) -> Result<T> {
        let (world, region) = (cells.world(), cells.occupied()?);
        let (seed, metadata, read) = (start.seed, &start.metadata, &mut |rect| cells.read(rect));
        save(SaveData { world, generation, seed, goal: None, metadata, region, read })
    }

    /// Returns a note on what the format does not hold, if anything.
    pub fn save(self, output: &Output) -> Result<Option<String>> {
        let mut losses = None;
        output.write(|out| self.write(output.format, out).map(|lost| losses = lost))?;
        Ok(losses)
    }

    /// The same into a stream.
    pub fn write(self, format: FileFormat, out: &mut dyn Write) -> Result<Option<String>> {
        let FileFormat::Pattern(format) = format else {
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
            return tlife::write(&header, &self.region, self.read, out).map(|()| None);
        };
        self.export(format, |export| export.write(format, out).map(|()| export.losses(format)))
    }

    fn export<T>(self, format: Format, write: impl FnOnce(&mut Export) -> Result<T>) -> Result<T> {
        let Self { world, generation, metadata, mut region, read, .. } = self;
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
            let tally = world.size.rect().bands().try_fold(Tally::default(), add)?;
            region = tally.bounds.map(Region::from).unwrap_or_default();
        }
        let apgcode = (format == Format::Apgcode)
            .then(|| apgcode(world.rule, &region, &mut read))
            .transpose()?;
        let rule = RuleText {
            rule: world.rule,
            grid: Some(Grid::new(world.size, world.edges)),
            ..RuleText::default()
        };
        write(&mut Export { rule, generation, metadata, region, read: &mut read, apgcode })
    }
}

/// `read` gives the cells as a file of generation 0 has them.
fn apgcode(
    rule: Rule,
    region: &Region,
    mut read: impl FnMut(Rect) -> Result<Cells>,
) -> Result<String> {
    if region.bounds().is_none() {
        return Ok("xs0_0".into());
    }
    let sparse = SparsePattern::empty(rule, 0)?.with_cells(region.rects().map(&mut read))?;
    let fate = analysis::identify(&sparse, analysis::GENERATIONS);
    let Some(code) = fate.cycle().filter(|cycle| cycle.since == 0).and_then(Cycle::apgcode) else {
        refuse!(
            "only a two-state still life, oscillator or spaceship, of a period up to {}, has an apgcode; save this as .rle",
            analysis::GENERATIONS
        )
    };
    Ok(code)
}
