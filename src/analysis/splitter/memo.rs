//! Finds the objects in one group of cells, and remembers the answer for the group's shape.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::groups::{GroupObjects, MAX_SIDE, is_small_enough};
use crate::analysis::cycle::Cycle;
use crate::analysis::object::{Object, ObjectShape};
use crate::analysis::period::shape::{PeriodLimits, period_in_passes};
use crate::analysis::separate::separate;
use crate::analysis::sparse_cell::SparseCell;
use crate::analysis::sparse_pattern::SparsePattern;
use crate::engine::plane::{LeafStepper, SmallPlane};
use crate::rule::Rule;

/// The memo starts afresh once the groups in it have more cells than this, which bounds its memory.
const MAX_REMEMBERED_CELLS: usize = 1 << 21;

/// What came of stepping a group alone.
#[derive(Clone)]
struct GroupTrial {
    /// The passes that it was stepped for. If it has objects, it first repeated after the last of
    /// them.
    passes: u64,
    objects: GroupObjects,
}

/// A shape and its background as a key for a map: one number for each cell.
#[derive(Default)]
struct ShapeKey(Vec<i64>);

impl ShapeKey {
    /// Becomes the key of some cells on the background of `pattern`.
    fn set(&mut self, pattern: &SparsePattern, cells: &[SparseCell]) {
        let number =
            |cell: &SparseCell| cell.relative_to(cells[0]).key << u8::BITS | i64::from(cell.value);
        self.0.clear();
        self.0.extend(cells.iter().map(number));
        // The first cell's position is always 0, which leaves room for the background.
        self.0[0] |= i64::from(pattern.is_full) << u8::BITS;
    }

    fn numbers(&self) -> &[i64] {
        &self.0
    }
}

pub struct ShapeMemo {
    rule: Rule,
    plane: SmallPlane,
    /// Each group that has been stepped, by its [`ShapeKey`].
    trials: FxHashMap<Box<[i64]>, GroupTrial>,
    /// Each object that has been met, in any group, by its [`ShapeKey`].
    object_shapes: FxHashMap<Box<[i64]>, Arc<ObjectShape>>,
    /// The cells of all the groups that have been stepped.
    remembered_cells: usize,
    /// One buffer for every key, so that looking a shape up allocates nothing.
    key: ShapeKey,
}

impl ShapeMemo {
    pub fn new(rule: Rule) -> Self {
        Self {
            rule,
            plane: SmallPlane::new(LeafStepper::new(rule)),
            trials: FxHashMap::default(),
            object_shapes: FxHashMap::default(),
            remembered_cells: 0,
            key: ShapeKey::default(),
        }
    }

    pub fn clear_if_full(&mut self) {
        if self.remembered_cells > MAX_REMEMBERED_CELLS {
            *self = Self::new(self.rule);
        }
    }

    /// The objects in a group of `pattern`'s cells, if the group repeats within so many passes. The
    /// answer does not depend on what was asked before, so that a search gives the same on any
    /// number of threads.
    pub fn objects_in(
        &mut self,
        pattern: &SparsePattern,
        cells: &[SparseCell],
        passes: u64,
    ) -> GroupObjects {
        self.key.set(pattern, cells);
        if let Some(trial) = self.trials.get(self.key.numbers()) {
            if trial.passes > passes {
                // It repeats later than is asked for, or not at all.
                return None;
            }
            if trial.objects.is_some() || trial.passes == passes {
                return trial.objects.clone();
            }
        }
        if !is_small_enough(cells) {
            return None;
        }
        let key = Box::from(self.key.numbers());
        let group = pattern.with_sorted(cells.to_vec()).shifted(cells[0].at().negated());
        let trial = self.step_alone(group, passes);
        self.remembered_cells += cells.len();
        self.trials.insert(key, trial.clone());
        trial.objects
    }

    fn step_alone(&mut self, group: SparsePattern, most_passes: u64) -> GroupTrial {
        let limits = PeriodLimits { passes: most_passes, side: MAX_SIDE, population: u64::MAX };
        match period_in_passes(&group, &mut self.plane, limits) {
            Some(passes) => {
                GroupTrial { passes, objects: self.objects_of(group, passes * SmallPlane::PASS) }
            }
            None => GroupTrial { passes: most_passes, objects: None },
        }
    }

    /// Separates a group that has its shape again after so many generations.
    fn objects_of(&mut self, group: SparsePattern, generations: u64) -> GroupObjects {
        let parts = separate(&Cycle::starting_with(group, generations)?);
        parts.into_iter().map(|part| self.object(part, generations)).collect()
    }

    /// The object that has these cells, and whose period divides `generations`.
    fn object(&mut self, cells: SparsePattern, generations: u64) -> Option<Object> {
        let at = cells.points().next()?;
        self.key.set(&cells, cells.sorted_cells());
        if let Some(shape) = self.object_shapes.get(self.key.numbers()) {
            return Some(Object { shape: shape.clone(), at });
        }
        let cycle = Cycle::starting_with(cells.shifted(at.negated()), generations)?;
        let shape = Arc::new(ObjectShape::new(cycle)?);
        self.object_shapes.insert(self.key.numbers().into(), shape.clone());
        Some(Object { shape, at })
    }
}
