//! The description of a world, without its cells.

use crate::Count;
use crate::grid::Space;
use crate::pattern::metadata::Metadata;
use crate::rule::Rule;

/// All that there is to say of a world at one generation, beside its cells. A start, a copy and a
/// saved file each have one, and a `.tlife` file holds all of it.
#[derive(Clone, Debug, PartialEq)]
pub struct WorldHeader {
    pub space: Space,
    pub rule: Rule,
    pub generation: Count,
    /// The seed of the soup that the world first was.
    pub seed: Option<u64>,
    /// Its name, author and comments.
    pub metadata: Metadata,
}
