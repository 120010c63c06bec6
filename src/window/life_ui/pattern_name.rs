//! A pattern that can be chosen in the browser.

use std::path::PathBuf;

use crate::Result;
use crate::pattern::Source;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum PatternName {
    /// Always the name of an entry in the library.
    BuiltIn(&'static str),
    File(PathBuf),
}

impl PatternName {
    pub fn source(&self) -> Result<Source> {
        match self {
            Self::BuiltIn(name) => Source::built_in(name).expect("the name is an entry's"),
            Self::File(path) => Source::file(path),
        }
    }
}
