//! A set of cells as disjoint rectangles, for visiting the occupied parts of a large world.

use std::ops::Range;

use super::Rect;

/// Rectangles are rounded outwards to multiples of these, counted from the grid's corner, since a
/// few large reads are quicker than many small ones. The columns are whole texels.
const COLUMN_UNIT: i64 = 1024;
const ROW_UNIT: i64 = 128;

/// Rectangles that have the same rows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Band {
    pub rows: Range<i64>,
    /// Each rectangle's columns, from the left. There is at least one, and no two touch.
    columns: Vec<Range<i64>>,
}

impl Band {
    pub fn rects(&self) -> impl Iterator<Item = Rect> {
        self.columns.iter().map(|columns| Rect::spanning(columns.clone(), self.rows.clone()))
    }

    /// The smallest rectangle around it.
    pub fn bounds(&self) -> Rect {
        let columns = self.columns[0].start..self.columns[self.columns.len() - 1].end;
        Rect::spanning(columns, self.rows.clone())
    }
}

/// A set of cells, as bands from the top down. No two bands share a row.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Region(Vec<Band>);

impl Region {
    /// A region that has all the grid's cells that are in any of the rectangles, which may overlap. It
    /// may have more, since the rectangles are rounded outwards, but none outside the grid.
    pub fn covering(rects: impl IntoIterator<Item = Rect>, grid: Rect) -> Self {
        let round_outwards = |cells: Range<i64>, origin: i64, unit: i64| {
            let floor = |at: i64| at - (at - origin).rem_euclid(unit);
            floor(cells.start)..floor(cells.end + unit - 1)
        };
        let rounded = |rect: Rect| {
            let columns = round_outwards(rect.left..rect.right(), grid.left, COLUMN_UNIT);
            let rows = round_outwards(rect.top..rect.bottom(), grid.top, ROW_UNIT);
            Rect::spanning(columns, rows).intersection(grid)
        };
        let mut rects: Vec<_> = rects.into_iter().filter_map(rounded).collect();
        // The highest rectangle goes last, so that they can be popped from the top down.
        rects.sort_unstable_by_key(|rect| std::cmp::Reverse(rect.top));
        // A band can begin or end only where a rectangle does.
        let mut cuts: Vec<_> = rects.iter().flat_map(|rect| [rect.top, rect.bottom()]).collect();
        cuts.sort_unstable();
        cuts.dedup();

        // Sweep down the rows, keeping the rectangles that cross the present band.
        let mut region = Self::default();
        let mut crossing: Vec<Rect> = Vec::new();
        for &[top, bottom] in cuts.array_windows() {
            crossing.retain(|rect| rect.bottom() > top);
            while let Some(rect) = rects.pop_if(|rect| rect.top == top) {
                crossing.push(rect);
            }
            region.push(top..bottom, merged(crossing.iter().map(|rect| rect.left..rect.right())));
        }
        region
    }

    /// Adds a band below the others, or lengthens the last band if this one continues it.
    fn push(&mut self, rows: Range<i64>, columns: Vec<Range<i64>>) {
        if columns.is_empty() {
            return;
        }
        match self.0.last_mut() {
            Some(last) if last.rows.end == rows.start && last.columns == columns => {
                last.rows.end = rows.end;
            }
            _ => self.0.push(Band { rows, columns }),
        }
    }

    /// The part of it within a rectangle.
    pub fn clipped(&self, rect: Rect) -> Self {
        let mut region = Self::default();
        for band in self.bands_across(rect) {
            let parts = band.rects().filter_map(|part| part.intersection(rect));
            let rows = band.rows.start.max(rect.top)..band.rows.end.min(rect.bottom());
            region.push(rows, parts.map(|part| part.left..part.right()).collect());
        }
        region
    }

    pub fn intersects(&self, rect: Rect) -> bool {
        self.bands_across(rect).flat_map(Band::rects).any(|own| own.intersection(rect).is_some())
    }

    /// The bands that share any row with a rectangle.
    fn bands_across(&self, rect: Rect) -> impl Iterator<Item = &Band> {
        let first = self.0.partition_point(|band| band.rows.end <= rect.top);
        self.0[first..].iter().take_while(move |band| band.rows.start < rect.bottom())
    }

    /// Its bands from the top down. A tall one is cut up, so that each takes only a few megabytes.
    pub fn bands(&self) -> impl Iterator<Item = Band> {
        self.0.iter().flat_map(|band| {
            let part = |part: Rect| Band { rows: part.top..part.bottom(), ..band.clone() };
            band.bounds().bands().map(part)
        })
    }

    /// The rectangles of [`Region::bands`].
    pub fn rects(&self) -> impl Iterator<Item = Rect> {
        self.bands().flat_map(|band| Vec::from_iter(band.rects()))
    }

    /// The smallest rectangle around it.
    pub fn bounds(&self) -> Option<Rect> {
        self.0.iter().fold(None, |bounds, band| Some(band.bounds().including(bounds)))
    }
}

impl From<Rect> for Region {
    fn from(rect: Rect) -> Self {
        Self::covering([rect], rect)
    }
}

/// The union of some ranges, as ranges that do not touch, in rising order.
pub fn merged<T: Ord + Copy>(ranges: impl IntoIterator<Item = Range<T>>) -> Vec<Range<T>> {
    let mut ranges = Vec::from_iter(ranges);
    ranges.sort_unstable_by_key(|range| range.start);
    // Each range that touches the one before is merged into that, and dropped.
    ranges.dedup_by(|next, range| {
        let touches = next.start <= range.end;
        if touches {
            range.end = range.end.max(next.end);
        }
        touches
    });
    ranges
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::grid::Point;
    use crate::testing;

    fn rect() -> impl Strategy<Value = Rect> {
        (-9000..7000i64, -900..600i64, 1..2000i64, 1..300i64)
            .prop_map(|(x, y, width, height)| Rect::new(Point { x, y }, width, height))
    }

    proptest! {
        #![proptest_config(testing::cases(200))]

        #[test]
        fn a_region_has_each_cell_of_its_rectangles_once(
            rects in prop::collection::vec(rect(), 0..9),
            window in rect(),
        ) {
            let region = Region::covering(rects.clone(), Rect::centred(18_001, 1801));
            let area_within = |region: &Region, rect: Rect| -> i64 {
                let parts = region.rects().filter_map(|own| own.intersection(rect));
                parts.map(|part| part.width * part.height).sum()
            };
            for rect in rects {
                prop_assert_eq!(area_within(&region, rect), rect.width * rect.height);
            }
            let clipped = region.clipped(window);
            prop_assert_eq!(area_within(&clipped, window.grown(9000)), area_within(&region, window));
            prop_assert_eq!(region.intersects(window), clipped.bounds().is_some());
        }
    }

    #[test]
    fn the_space_between_far_corners_is_left_out() {
        let grid = Rect::centred(60_000, 60_000);
        let corners = [grid.corner(), Point { x: 29_998, y: 29_998 }].map(|at| Rect::new(at, 2, 2));
        let rects: Vec<_> = Region::covering(corners, grid).rects().collect();
        assert_eq!(
            rects,
            [Rect::new(grid.corner(), 1024, 128), Rect::spanning(29_392..30_000, 29_904..30_000)]
        );
    }
}
