//! The input to the pattern writers, and what each format cannot store.

use super::{Format, Metadata};
use crate::Result;
use crate::grid::{Cells, Rect, Region};
use crate::rule::{Rule, RuleText};

/// A world to be written to a file.
pub struct Export<'a> {
    pub rule: RuleText,
    pub generation: u64,
    pub metadata: &'a Metadata,
    /// Every cell outside it is dead. The file's bounds are its bounds.
    pub region: Region,
    pub read: &'a mut dyn FnMut(Rect) -> Result<Cells>,
    /// The pattern's apgcode, if that is what is written. The caller computes it, since that needs
    /// an engine.
    pub apgcode: Option<String>,
}

impl Export<'_> {
    /// Reads the region from the top down, and gives `each` the pieces that share some rows.
    pub(super) fn each_band(&mut self, mut each: impl FnMut(&[Cells]) -> Result<()>) -> Result<()> {
        self.region.bands().try_for_each(|band| {
            each(&band.rects().map(&mut *self.read).collect::<Result<Vec<_>>>()?)
        })
    }

    /// A note on what a file of this format will not hold, if anything.
    pub fn losses(&self, format: Format) -> Option<String> {
        use Format::*;
        let rule = self.rule.rule;
        let whole = format.holds_a_world();
        let lost = [
            ("the maximum age and the cells' ages", rule.max_age().is_some()),
            ("dying states", rule.states() > 2 && !whole),
            ("the rule", rule.without_max_age() != Rule::default() && !format.holds_the_rule()),
            ("the world's size and edges", !whole),
            ("the position", matches!(format, Plaintext | Apgcode)),
            ("the generation", self.generation > 0 && !whole),
            (
                "names and comments",
                !self.metadata.is_empty() && matches!(format, Life106 | Apgcode),
            ),
        ];
        let lost: Vec<_> =
            lost.into_iter().filter_map(|(what, is_lost)| is_lost.then_some(what)).collect();
        let name = match format {
            Rle => "RLE",
            Plaintext => "plaintext",
            Life105 => "Life 1.05",
            Life106 => "Life 1.06",
            Macrocell => "macrocell",
            Apgcode => "an apgcode",
        };
        (!lost.is_empty()).then(|| format!("{name} does not hold: {}", lost.join("; ")))
    }
}
