//! Writes a search's report: that of one rule, or that of a list of rules.

use std::fmt;
use std::io::{self, Write};
use std::path::Path;

use serde::Serialize;

use super::flags::{AskedScan, SearchFlags};
use crate::cli::{Failures, print_json};
use crate::lab::search::{RuleSearch, ScanReport, SearchReport};
use crate::{Error, Result};

#[derive(Serialize)]
#[serde(untagged)]
pub enum SearchResults {
    OneRule(Box<SearchReport>),
    List(ScanReport),
}

impl SearchResults {
    pub fn new(AskedScan { scan, is_of_a_list }: &AskedScan) -> Result<Self> {
        if *is_of_a_list {
            return ScanReport::new(scan).map(Self::List);
        }
        let RuleSearch { search, findings } = &scan.searches()[0];
        Ok(Self::OneRule(SearchReport::new(search, findings)?.into()))
    }

    /// Writes all that the flags ask for, even if some of it fails.
    pub fn write(&self, flags: &SearchFlags) -> Failures {
        let mut failures = Failures::default();
        if let Some(path) = &flags.report {
            failures.check(self.save_page(path));
        }
        if flags.json {
            failures.check(print_json(self));
        } else {
            failures.check(write!(io::stdout(), "{self}").map_err(Error::from));
        }
        failures
    }

    fn save_page(&self, path: &Path) -> Result<()> {
        match self {
            Self::OneRule(report) => report.save_page(path),
            Self::List(report) => report.save_page(path),
        }
    }
}

impl fmt::Display for SearchResults {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OneRule(report) => report.fmt(f),
            Self::List(report) => report.fmt(f),
        }
    }
}
