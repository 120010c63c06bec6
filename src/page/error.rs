//! An error, with what the page needs to show it beside the right field.

use serde::Serialize;

use crate::Error;
use crate::util::remedy::Remedy;

pub type PageResult<T> = Result<T, PageError>;
/// The result of checking all of a request.
pub type RequestResult<T> = Result<T, PageErrors>;

#[derive(Debug)]
pub struct PageError {
    pub error: Error,
    /// The parameter that is at fault, which is also the name of its field in the page's form.
    pub field: Option<&'static str>,
    /// The limit that refused the request, so that the host can say how to raise it.
    pub limit: Option<PassedLimit>,
}

/// All that is wrong with a request. There is at least one error.
#[derive(Debug)]
pub struct PageErrors(pub Vec<PageError>);

/// An error as the script gets it.
#[derive(Serialize)]
pub struct Reason {
    field: Option<&'static str>,
    why: String,
}

impl Reason {
    pub fn new(field: Option<&'static str>, why: &str) -> Self {
        // Beside a field, the cause need not say where it was found.
        let why = why.strip_prefix("the pattern: ").filter(|_| field.is_some()).unwrap_or(why);
        Self { field, why: why.into() }
    }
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

    pub fn in_field(self, field: &'static str) -> Self {
        Self { field: Some(field), ..self }
    }
}

impl From<Error> for PageError {
    fn from(error: Error) -> Self {
        Self { error, field: None, limit: None }
    }
}

impl<E: Into<PageError>> From<E> for PageErrors {
    fn from(error: E) -> Self {
        Self(vec![error.into()])
    }
}

/// An error's text, with its remedy in the page's terms.
pub fn in_words(error: Error) -> String {
    let remedy_in_words = |remedy| match remedy {
        Remedy::LargestSquare(side) => format!("the largest size that fits is {side}"),
        other => other.to_string(),
    };
    error.with_remedy_text(remedy_in_words).to_string()
}

/// The wording for every limit, whether it is a board's or the host's own.
pub fn past_limit_message(what: &str, host: &str, most: &str) -> String {
    format!("{what} is past {host}'s limit of {most}")
}
