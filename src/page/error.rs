//! An error, with what the page needs to show it beside the right field.

use crate::Error;

pub type PageResult<T> = Result<T, PageError>;

#[derive(Debug)]
pub struct PageError {
    pub error: Error,
    /// The parameter that is at fault, which is also the name of its field in the page's form.
    pub field: Option<&'static str>,
    /// The limit that refused the request, so that the host can say how to raise it.
    pub limit: Option<PassedLimit>,
}

/// One of a board's limits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PassedLimit {
    Size,
    Generations,
}

impl PageError {
    /// The error for a request that is wrong.
    pub fn input(why: impl Into<String>) -> Self {
        Error::Input(why.into()).into()
    }

    /// The error for a request that a higher limit would allow. `most` is the limit in words.
    pub fn past_limit(limit: PassedLimit, what: &str, most: &str) -> Self {
        let error = Error::Limit(past_limit_message(what, most));
        Self { error, field: None, limit: Some(limit) }
    }

    pub fn in_field(self, field: &'static str) -> Self {
        Self { field: Some(field), ..self }
    }
}

impl From<Error> for PageError {
    fn from(error: Error) -> Self {
        Self { error, field: None, limit: None }
    }
}

/// The wording for every limit, whether it is a board's or the host's own.
pub fn past_limit_message(what: &str, most: &str) -> String {
    format!("{what} is past this server's limit of {most}")
}
