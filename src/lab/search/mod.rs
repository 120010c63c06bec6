//! Runs Catagolue's soups to their end, and counts what they leave.
//!
//! A [`SoupSearch`] says which soups are meant, and under what rule. A [`Searcher`] runs them, and
//! their [`Findings`] add up. The findings depend only on the search's rule, its [`SearchSettings`]
//! and its number of soups, and not on threads, stops or other rules.
//!
//! A [`SoupScan`] is the place to start. It has a search for each of its rules, of which there may be just
//! one. [`SoupScan::advance`] runs their soups, and a [`ScanReport`] or a [`SearchReport`] says what they
//! left.

#[cfg(feature = "window")]
mod background;
mod checkpoint;
mod effort;
mod findings;
mod page;
mod report;
mod scan;
mod scan_report;
mod searcher;
mod settings;
mod soup_end;
mod soup_search;
#[cfg(feature = "window")]
mod survey;

#[cfg(feature = "window")]
pub use background::BackgroundSearch;
pub use checkpoint::{SavedScan, SearchFile};
pub use effort::SearchEffort;
pub use findings::Findings;
#[cfg(feature = "window")]
pub use findings::{ObjectTally, Occurrences};
pub use report::SearchReport;
pub use scan::{RuleSearch, ScanGoal, SoupScan};
pub use scan_report::ScanReport;
#[cfg(feature = "mpi")]
pub use searcher::SearchBatch;
pub use searcher::Searcher;
pub use settings::SearchSettings;
pub use soup_search::SoupSearch;
#[cfg(feature = "window")]
pub use survey::{RuleChoice, RuleSampler, Survey};
