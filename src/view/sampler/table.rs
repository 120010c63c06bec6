//! A value for each block of a view.

use std::ops::Range;

use crate::util::threads::prelude::*;

/// One thread fills at least this many values, so a small table is filled by the caller's alone.
const LEAST_VALUES_A_THREAD: usize = 1 << 12;

pub struct BlockTable<T> {
    /// In reading order.
    pub values: Vec<T>,
    /// The values in a row. It is at least 1.
    pub width: usize,
}

impl<T: Copy + Send> BlockTable<T> {
    pub fn filled(value: T, width: usize, height: usize) -> Self {
        Self { values: vec![value; width * height], width }
    }

    #[inline]
    pub fn at(&self, column: usize, row: usize) -> T {
        self.values[row * self.width + column]
    }

    /// Calls `fill` for each row of a rectangle of the table, on every core. It is given the row's
    /// number, counted from the rectangle's top, and the row's values within the rectangle.
    pub fn fill_rows(
        &mut self,
        columns: Range<usize>,
        rows: Range<usize>,
        fill: impl Fn(usize, &mut [T]) + Sync,
    ) {
        self.values[rows.start * self.width..rows.end * self.width]
            .par_chunks_mut(self.width)
            .with_min_len(LEAST_VALUES_A_THREAD.div_ceil(columns.len()))
            .enumerate()
            .for_each(|(row, values)| fill(row, &mut values[columns.clone()]));
    }
}
