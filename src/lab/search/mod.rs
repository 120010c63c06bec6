//! Runs Catagolue's soups to their end, and counts what they leave.
//!
//! A search's findings depend only on its rule, symmetry, root and number of soups.

#[cfg(feature = "window")]
mod background;
mod checkpoint;
mod findings;
mod page;
mod report;
mod searcher;
#[cfg(feature = "window")]
mod survey;

#[cfg(feature = "window")]
pub use background::BackgroundSearch;
pub use checkpoint::{Saved, SearchFile};
pub use findings::{Batch, Findings};
pub use report::SearchReport;
pub use searcher::{Search, Searcher};
#[cfg(feature = "window")]
pub use survey::{RuleChoice, RuleSampler, Survey};
