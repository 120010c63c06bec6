//! The graph of the population, as the columns that the script draws.

use crate::session::GraphPoint;

const MAX_COLUMNS: f64 = 400.0;
/// If a column has more than one generation, it has at least this many. With two, every third column
/// would miss a pulsar's peak, and the graph would show a slow beat that is not there.
const LEAST_MERGED_GENERATIONS: f64 = 6.0;

/// For each column: its first generation, and its least and greatest population. The present
/// generation comes last, in a column of its own.
pub fn columns(samples: &[GraphPoint]) -> Vec<[f64; 3]> {
    let Some((present, earlier)) = samples.split_last() else { return Vec::new() };
    let first = samples[0].generation;
    let span = present.generation - first;
    let width = if span <= MAX_COLUMNS {
        1.0
    } else {
        (span / MAX_COLUMNS).ceil().max(LEAST_MERGED_GENERATIONS)
    };
    let column_of = |sample: &GraphPoint| ((sample.generation - first) / width).floor();
    let groups = earlier.chunk_by(|one, next| column_of(one) == column_of(next));
    let merged = groups.filter_map(|group| group.iter().copied().reduce(GraphPoint::merged_with));
    merged
        .chain([*present])
        .map(|column| [column.generation, column.least, column.greatest])
        .collect()
}
