//! The input to the pattern writers.

use std::sync::Arc;

use super::{Format, Metadata};
use crate::grid::quadtree::Quadtree;
use crate::grid::{BigPoint, Cells, Rect, Region};
use crate::rule::RuleText;
use crate::util::remedy::Remedy;
use crate::{Count, Error, Result};

/// Plaintext spells out dead cells, so a few gliders that are far apart could fill any disk.
const MAX_PLAINTEXT_AREA: f64 = (1u64 << 36) as f64;

/// A world to be written to a file.
pub struct Export<'a> {
    pub rule: RuleText,
    /// The `.rule` file that is to be written after the cells, if any.
    pub rule_file: Option<Arc<str>>,
    pub generation: Count,
    pub metadata: &'a Metadata,
    /// Every cell outside it is dead. The file's bounds are its bounds.
    pub region: Region,
    /// Where the region's (0, 0) lies. It is (0, 0) unless the cells are past 2^60 from there.
    pub origin: BigPoint,
    /// A macrocell file of the plane is written from this, and the region is then empty.
    pub tree: Option<&'a Quadtree>,
    /// Gives the cells in one of the region's rectangles.
    pub read: &'a mut dyn FnMut(Rect) -> Result<Cells>,
    /// The pattern's apgcode, if that is what is written. The caller computes it, since that needs
    /// an engine.
    pub apgcode: Option<String>,
}

impl Export<'_> {
    /// Writes the rule's `.rule` file, if it has one, with this before each line.
    pub(super) fn write_rule_text(&self, out: &mut dyn std::io::Write, prefix: &str) -> Result<()> {
        let text = self.rule_file.as_deref().unwrap_or_default();
        let mut lines = text.lines();
        Ok(lines.try_for_each(|line| writeln!(out, "{prefix}{line}"))?)
    }

    /// Refuses cells that a format cannot hold in a file of any use.
    pub(super) fn check(&self, format: Format) -> Result<()> {
        let area =
            self.region.bounds().map_or(0.0, |bounds| bounds.width as f64 * bounds.height as f64);
        let cause = match format {
            Format::Life105 | Format::Life106 if self.origin != BigPoint::ORIGIN => {
                "Life 1.05 and 1.06 reach only 2^60 cells from the centre"
            }
            Format::Plaintext if self.rule.grid.is_none() && area > MAX_PLAINTEXT_AREA => {
                "the pattern's bounds are past the limit of 2^36 cells for plaintext"
            }
            _ => return Ok(()),
        };
        Err(Error::Limit(cause.into()).with_remedy(Remedy::Macrocell))
    }

    /// Reads the region from the top down, and gives `each` one band at a time: the pieces that share
    /// some rows, from left to right. A band has at least one piece.
    pub(super) fn each_band(&mut self, mut each: impl FnMut(&[Cells]) -> Result<()>) -> Result<()> {
        for band in self.region.bands() {
            let pieces: Vec<Cells> = band.rects().map(&mut *self.read).collect::<Result<_>>()?;
            each(&pieces)?;
        }
        Ok(())
    }
}
