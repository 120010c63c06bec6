//! A soup search, to its end.

use std::path::Path;
use std::time::Instant;

use crate::engine::TIME_SLICE;
use crate::lab::search::{Findings, SearchReport, Searcher, SoupSearch};
use crate::util::files;
use crate::{Error, Result};

/// The findings as JSON, and why the page could not be written, if it could not. The search ends
/// early under an explosive rule, unless it is to `keep_going`.
pub fn search(
    [rule, symmetry]: [&str; 2],
    root: Option<String>,
    soups: u64,
    keep_going: bool,
    page: Option<&Path>,
    goes_on: &dyn Fn() -> bool,
) -> Result<(String, Option<String>)> {
    let search = SoupSearch::new(rule.parse()?, symmetry.parse()?, root)?;
    page.map(files::check_writable).transpose()?;
    let (mut searcher, mut findings) =
        (Searcher::new(search, rayon::current_num_threads()), Findings::default());
    while findings.soups < soups && (keep_going || !findings.ends_as_explosive()) {
        if !goes_on() {
            return Err(Error::Interrupted("the search was interrupted".into()));
        }
        let start = Instant::now();
        findings.add(&searcher.run(&findings.next_batch(soups), || start.elapsed() > TIME_SLICE));
    }
    let report = SearchReport::new(&searcher.search, &findings)?;
    let failure = page.and_then(|path| report.save_page(path).err());
    let json = serde_json::to_string(&report).map_err(std::io::Error::from)?;
    Ok((json, failure.map(|error| error.into_public().to_string())))
}
