//! A soup search, to its end.

use std::path::Path;

use crate::engine::TIME_SLICE;
use crate::lab::search::{
    RuleSearch, ScanGoal, SearchEffort, SearchReport, SearchSettings, Searcher, SoupScan,
};
use crate::pattern::SoupKind;
use crate::rule::list;
use crate::util::error::refuse;
use crate::util::time::Instant;
use crate::util::{files, threads};
use crate::{Error, Result};

/// The arguments of Python's `search`.
pub struct SearchRequest<'a> {
    /// The rule's spelling or name.
    pub rule: &'a str,
    /// The soups' symmetry, such as `C1`.
    pub symmetry: &'a str,
    /// The side of each soup's square of random cells.
    pub soup_size: u64,
    /// What each soup's id begins with. `None` for a random one.
    pub root: Option<String>,
    /// How many soups to run.
    pub soups: u64,
    /// Whether to go on under an explosive rule, which otherwise ends the search early.
    pub keep_going: bool,
    /// An HTML report to write.
    pub page: Option<&'a Path>,
}

/// What a search gives back.
pub struct SearchAnswer {
    /// The findings.
    pub json: String,
    /// Why the report could not be written, if it could not.
    pub page_failure: Option<String>,
}

/// Runs a search on all cores.
pub fn search(request: SearchRequest, goes_on: &dyn Fn() -> bool) -> Result<SearchAnswer> {
    let SearchRequest { rule, symmetry, soup_size, root, soups, keep_going, page } = request;
    if list::split(rule).len() > 1 || list::ends_of_span(rule).is_some() {
        refuse!("search takes one rule; call it for each, or scan many with the teralife command");
    }
    let kind = SoupKind::new(symmetry.parse()?, soup_size)?;
    let settings = SearchSettings::new(kind, SearchEffort::Full, root)?;
    let mut scan = SoupScan::new(&[rule.parse()?], &settings, ScanGoal { soups, keep_going })?;
    if let Some(path) = page {
        files::check_writable(path)?;
    }
    let mut searcher = Searcher::new(threads::count());
    while !scan.is_done() {
        if !goes_on() {
            return Err(Error::Interrupted("the search was interrupted".into()));
        }
        let began = Instant::now();
        scan.advance(&mut searcher, || began.elapsed() > TIME_SLICE);
    }
    let RuleSearch { search, findings } = &scan.searches()[0];
    let report = SearchReport::new(search, findings)?;
    let failure = page.and_then(|path| report.save_page(path).err());
    let json = serde_json::to_string(&report).map_err(std::io::Error::from)?;
    Ok(SearchAnswer { json, page_failure: failure.map(|error| error.into_public().to_string()) })
}
