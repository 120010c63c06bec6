//! What is kept of an action, so that it can be undone.

use std::sync::Arc;

use super::edit_log::Tail;
use super::population_series::PopulationSeries;
use super::timeline::StoredTimeline;
use crate::Count;
use crate::grid::Rect;
use crate::pattern::Metadata;

/// A session as it was before an action. Applying the step exchanges that with what is there now,
/// which gives the step that redoes the action.
pub struct UndoStep {
    pub generation: Count,
    pub selection: Option<Rect>,
    pub metadata: Arc<Metadata>,
    /// `None` if the action left the timeline as it was, as running and rewinding do.
    pub replaced: Option<Replaced>,
}

/// What an action took away from the timeline.
pub enum Replaced {
    /// For an edit: the part of the log after it, which may be empty.
    Tail(Tail),
    /// For a change of rule or grid, or another world: the whole timeline, and its graph.
    Timeline(Box<StoredTimeline>, PopulationSeries),
}

impl UndoStep {
    /// Roughly the memory that it takes.
    pub fn bytes(&self) -> u64 {
        let replaced = match &self.replaced {
            None => 0,
            Some(Replaced::Tail(tail)) => tail.bytes(),
            Some(Replaced::Timeline(stored, populations)) => {
                stored.bytes() + size_of_val(&populations.samples[..]) as u64
            }
        };
        size_of::<Self>() as u64 + replaced
    }
}
