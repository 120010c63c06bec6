//! The groups into which a pattern's cells are split, and which of those lie close together.

use std::ops::Range;
use std::sync::Arc;

use crate::analysis::clusters::Clusters;
use crate::analysis::cycle::Cycle;
use crate::analysis::disjoint_sets::DisjointSets;
use crate::analysis::object::{Object, REACH};
use crate::analysis::sparse_cell::SparseCell;
use crate::grid::{Point, Rect};

/// The longest side of a group that is stepped, and so of an object.
pub const MAX_SIDE: i64 = 240;

/// The objects of a group, with their places counted from the group's first cell. `None` if the
/// group does not repeat.
pub type GroupObjects = Option<Arc<[Object]>>;

/// The indices of two groups that are to be stepped together.
pub struct Link(usize, usize);

struct CellGroup {
    /// Its part of [`CellGroups::cells`]. This is empty only once it has been merged into another
    /// group.
    span: Range<usize>,
    objects: GroupObjects,
}

/// A pattern's cells, each of which is in one group. A group is known by its index.
pub struct CellGroups {
    /// Each group's cells in turn, in reading order. A merge adds cells, and leaves the old ones
    /// unused.
    cells: Vec<SparseCell>,
    groups: Vec<CellGroup>,
}

/// An object, while it is compared with those near it.
struct GroupedObject<'a> {
    hull: Rect,
    group: usize,
    cycle: &'a Cycle,
}

impl CellGroups {
    /// One group for each cluster. `objects_in` says what a cluster's cells are.
    pub fn new(
        clusters: Clusters,
        mut objects_in: impl FnMut(&[SparseCell]) -> GroupObjects,
    ) -> Self {
        let group = |span: Range<usize>| CellGroup {
            objects: objects_in(&clusters.cells[span.clone()]),
            span,
        };
        let groups = clusters.spans().map(group).collect();
        Self { groups, cells: clusters.cells }
    }

    fn cells_of(&self, group: usize) -> &[SparseCell] {
        &self.cells[self.groups[group].span.clone()]
    }

    /// The cells of several groups, in reading order.
    pub fn cells_of_all(&self, groups: &[usize]) -> Vec<SparseCell> {
        let mut cells =
            Vec::from_iter(groups.iter().flat_map(|&group| self.cells_of(group)).copied());
        cells.sort_unstable();
        cells
    }

    /// Shows `visit` each object, with the index of its group and the place of that group's first cell.
    fn for_each_object<'a>(&'a self, mut visit: impl FnMut(&'a Object, usize, Point)) {
        for (index, group) in self.groups.iter().enumerate() {
            let first_cell = self.cells[group.span.start].at();
            for object in group.objects.as_deref().unwrap_or_default() {
                visit(object, index, first_cell);
            }
        }
    }

    /// Each object at its place in the pattern.
    pub fn objects(&self) -> Vec<Object> {
        let mut objects = Vec::with_capacity(2 * self.groups.len());
        self.for_each_object(|object, _, first_cell| {
            objects.push(Object { shape: object.shape.clone(), at: first_cell.plus(object.at) });
        });
        objects
    }

    /// The index and the cells of each group that does not repeat, and lies wholly within `uncut`.
    pub fn leftovers(&self, uncut: Option<Rect>) -> impl Iterator<Item = (usize, &[SparseCell])> {
        let is_uncut = move |cell: &SparseCell| uncut.is_none_or(|area| area.contains(cell.at()));
        (0..self.groups.len())
            .filter(|&group| self.groups[group].objects.is_none())
            .map(|group| (group, self.cells_of(group)))
            .filter(move |(_, cells)| cells.iter().all(is_uncut))
    }

    /// Links the groups whose objects stay side by side, and may act on one another in some phase.
    pub fn links_between_close_objects(&self) -> Vec<Link> {
        let mut objects = Vec::with_capacity(2 * self.groups.len());
        self.for_each_object(|object, group, first_cell| {
            let hull = object.hull().shifted(first_cell);
            objects.push(GroupedObject { hull, group, cycle: object.cycle() });
        });
        // Sorted from the top, each object need be compared only with those that start before it
        // ends.
        objects.sort_unstable_by_key(|object| object.hull.top);
        let mut links = Vec::new();
        for (index, upper) in objects.iter().enumerate() {
            let near = upper.hull.grown(REACH);
            for lower in
                objects[index + 1..].iter().take_while(|lower| lower.hull.top < near.bottom())
            {
                let is_near = near.intersection(lower.hull).is_some();
                if is_near && upper.group != lower.group && may_interact(upper.cycle, lower.cycle) {
                    links.push(Link(upper.group, lower.group));
                }
            }
        }
        links
    }

    /// Links each [leftover](Self::leftovers) group with every group whose bounds are within
    /// `distance` of its own. Groups that are too large to be part of an object are left out.
    pub fn links_around_leftovers(&self, distance: i64, uncut: Option<Rect>) -> Vec<Link> {
        let leftovers =
            Vec::from_iter(self.leftovers(uncut).filter(|(_, cells)| is_small_enough(cells)));
        if leftovers.is_empty() {
            return Vec::new();
        }
        let small_groups =
            (0..self.groups.len()).filter(|&group| is_small_enough(self.cells_of(group)));
        let mut by_top =
            Vec::from_iter(small_groups.map(|group| (bounds(self.cells_of(group)), group)));
        by_top.sort_unstable_by_key(|(bounds, _)| bounds.top);
        let first_from_row = |row: i64| by_top.partition_point(|(bounds, _)| bounds.top < row);

        let mut links = Vec::new();
        for (leftover, cells) in leftovers {
            let near = bounds(cells).grown(distance);
            // No small group reaches down to `near` from further above.
            let in_the_same_rows =
                first_from_row(near.top - MAX_SIDE)..first_from_row(near.bottom());
            for &(bounds, group) in &by_top[in_the_same_rows] {
                if near.intersection(bounds).is_some() {
                    links.push(Link(leftover, group));
                }
            }
        }
        links
    }

    /// Each set of two or more groups that these links connect.
    pub fn linked_sets(&self, links: &[Link]) -> Vec<Vec<usize>> {
        let mut connected = DisjointSets::new(self.groups.len());
        for &Link(one, other) in links {
            connected.join(one, other);
        }
        let mut sets = connected.into_sets();
        sets.retain(|set| set.len() > 1);
        sets
    }

    /// Replaces a set of groups with one that has all their `cells`. Every index stays valid until
    /// [`Self::remove_merged`], which must follow.
    pub fn merge(&mut self, set: &[usize], cells: Vec<SparseCell>, objects: GroupObjects) {
        for &group in set {
            self.groups[group].span = 0..0;
        }
        let span = self.cells.len()..self.cells.len() + cells.len();
        self.groups.push(CellGroup { span, objects });
        self.cells.extend(cells);
    }

    /// Removes the groups that were merged into others. This changes the indices.
    pub fn remove_merged(&mut self) {
        self.groups.retain(|group| !group.span.is_empty());
    }
}

/// Whether two objects of different groups, whose hulls are within reach, must be stepped together.
///
/// The groups' cells are out of reach now, so two still lifes always will be. Objects of different
/// velocities cannot repeat together, and whether those collide is for the splitter's caller to
/// ask.
fn may_interact(one: &Cycle, other: &Cycle) -> bool {
    let changes = |cycle: &Cycle| cycle.period > 1 || cycle.moves();
    (changes(one) || changes(other)) && one.velocity().keeps_pace_with(other.velocity())
}

/// The bounds of some cells, which are in reading order. There is at least one.
fn bounds(cells: &[SparseCell]) -> Rect {
    let first = cells[0].at();
    let last = cells[cells.len() - 1].at();
    let (mut left, mut right) = (first.x, first.x);
    for cell in cells {
        left = left.min(cell.at().x);
        right = right.max(cell.at().x);
    }
    Rect::between(Point { x: left, y: first.y }, Point { x: right, y: last.y })
}

/// Whether some cells, which are in reading order, are close enough together to be an object.
pub fn is_small_enough(cells: &[SparseCell]) -> bool {
    let bounds = bounds(cells);
    bounds.width.max(bounds.height) <= MAX_SIDE
}
