//! Runs Catagolue's soups to their end, and counts what they leave.
//!
//! A [`SoupSearch`] says which soups are meant, a [`Searcher`] runs them, and their [`Findings`]
//! add up. The findings depend only on the search's rule, symmetry, root and number of soups, and
//! not on threads or stops.

#[cfg(feature = "window")]
mod background;
mod checkpoint;
mod findings;
mod page;
mod report;
mod searcher;
mod soup_search;
#[cfg(feature = "window")]
mod survey;

#[cfg(feature = "window")]
pub use background::BackgroundSearch;
pub use checkpoint::{SavedSearch, SearchFile};
pub use findings::{Findings, SearchBatch};
pub use report::SearchReport;
pub use searcher::Searcher;
pub use soup_search::SoupSearch;
#[cfg(feature = "window")]
pub use survey::{RuleChoice, RuleSampler, Survey};
