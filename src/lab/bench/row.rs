//! The results of the cases on grids.

use serde::Serialize;

/// One engine's time for one case. The field names are a stable interface.
#[derive(Clone, Debug, Serialize)]
pub struct BenchRow {
    pub group: &'static str,
    /// `soup`, `ash`, or the name of a lone pattern.
    pub world: &'static str,
    pub rule: String,
    pub side: u32,
    /// Set only if the world is not square. `side` is then its width.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub height: Option<u32>,
    /// Set only if they are twisted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub edges: Option<String>,
    pub generations: u64,
    pub engine: &'static str,
    pub seconds: f64,
    pub cell_updates_per_second: f64,
    /// Of the cells at the end. Golly gives none.
    pub(super) digest: Option<String>,
    #[serde(flatten)]
    pub comparison: Option<BenchComparison>,
}

/// The ratio of speeds, or the size, that a group measures. In JSON it is one more key of the row.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum BenchComparison {
    TimesQuicklife(f64),
    TimesBgolly(f64),
    TimesFreshSoup(f64),
    ShareOfLife(f64),
    ShareOfNoSkipping(f64),
    ShareOfOneSlab(f64),
    ShareOfATorus(f64),
    ShareOfTheLimit(f64),
    /// Its time with every generation counted, over its time with none.
    TimesStepping(f64),
    /// The memory of the engine's cells.
    Bytes(u64),
}
