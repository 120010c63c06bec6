//! What each format leaves out of a world.
//!
//! A file that leaves out nothing is a *save*: it opens as a world that goes on in the same way. Any
//! other is an *export*, which never replaces the world's own file, and never counts as saving it.

use crate::Count;
use crate::engine::WorldSpec;
use crate::grid::Space;
use crate::pattern::{FileFormat, Format, Metadata};
use crate::rule::Rule;

/// The ending for a file whose name has none: `rle`, unless that would leave something out.
#[cfg(any(feature = "window", feature = "terminal"))]
pub fn usual_ending(world: WorldSpec, generation: &Count, metadata: &Metadata) -> &'static str {
    match losses(FileFormat::Pattern(Format::Rle), world, generation, metadata) {
        Some(_) => "tlife",
        None => "rle",
    }
}

/// A note on what a file of this format will not hold, if anything.
pub fn losses(
    format: FileFormat,
    world: WorldSpec,
    generation: &Count,
    metadata: &Metadata,
) -> Option<String> {
    use Format::*;
    let FileFormat::Pattern(format) = format else { return None };
    // Such a format has cells of two states, and no grid or generation.
    let is_partial = !format.holds_a_world();
    let rule = if is_partial { world.rule.without_markings() } else { world.rule };
    let holds_the_rule = match format {
        Rle | Macrocell => true,
        // Life 1.05 has a table's name, and not its text.
        Life105 => !rule.is_from_a_file(),
        Plaintext | Life106 | Apgcode => rule.without_max_age() == Rule::default(),
    };
    let possible_losses = [
        ("the maximum age and the cells' ages", rule.max_age().is_some()),
        ("the markings and walls", is_partial && world.rule.has_markings()),
        ("dying states", is_partial && rule.states() > 2),
        ("the rule", !holds_the_rule),
        ("the world's size and edges", is_partial && world.space != Space::Plane),
        ("the position", matches!(format, Plaintext | Apgcode)),
        ("the generation", is_partial && !generation.is_zero()),
        ("names and comments", !metadata.is_empty() && matches!(format, Life106 | Apgcode)),
    ];
    let lost: Vec<_> =
        possible_losses.into_iter().filter(|&(_, is_lost)| is_lost).map(|(what, _)| what).collect();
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
