//! An error as an HTTP reply.
//!
//! A route's error becomes plain text, with the error itself attached. The middleware, which knows what
//! the client accepts, then rewrites it as a page or as JSON.

use askama::Template;
use axum::Json;
use axum::http::header::ACCEPT;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{Html, IntoResponse, Response};
use serde_json::json;

use super::headers::header;
use super::limits::HOST;
use super::log;
use crate::Error;
use crate::page::{PageError, PageErrors, PassedLimit, Reason, in_words, past_limit_message};

pub type HttpResult<T = Response> = Result<T, HttpError>;

#[derive(Clone, Debug, Template)]
#[template(path = "refusal.html")]
pub struct HttpError {
    pub status: StatusCode,
    pub why: String,
    /// The parameter that is at fault, which is also the name of its field in the page.
    pub field: Option<&'static str>,
    /// The FLAG in the `--max-FLAG` that would allow the request. Only plain text names it, since a
    /// page's reader cannot change it.
    flag: Option<&'static str>,
    /// Whatever else is wrong with the same request.
    others: Vec<HttpError>,
}

impl HttpError {
    pub fn new(status: StatusCode, why: impl ToString) -> Self {
        Self { status, why: why.to_string(), field: None, flag: None, others: Vec::new() }
    }

    pub fn bad_request(why: impl ToString) -> Self {
        Self::new(StatusCode::BAD_REQUEST, why)
    }

    /// The error for a failure that is not the visitor's fault. Only the log gets the cause, which may
    /// name the server's own files.
    pub fn internal(cause: Error) -> Self {
        log::warn(cause);
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "the server failed; its log says why")
    }

    /// The error for something that `--max-FLAG` would allow. `most` is the limit in words.
    pub fn past_limit(status: StatusCode, what: &str, most: &str, flag: &'static str) -> Self {
        Self { flag: Some(flag), ..Self::new(status, past_limit_message(what, HOST, most)) }
    }

    pub fn in_field(self, field: &'static str) -> Self {
        Self { field: Some(field), ..self }
    }

    /// The cause, with its field's name in front, unless the cause begins with that name.
    fn sentence(&self) -> String {
        match self.field {
            Some(field) if !self.why.trim_start_matches("the ").starts_with(field) => {
                format!("{field}: {}", self.why)
            }
            _ => self.why.clone(),
        }
    }

    /// This error, and then the others.
    fn all(&self) -> impl Iterator<Item = &Self> {
        [self].into_iter().chain(&self.others)
    }

    /// A sentence for each error.
    pub fn sentences(&self) -> Vec<String> {
        self.all().map(Self::sentence).collect()
    }

    /// The errors, for the script to show.
    pub fn reasons(&self) -> Vec<Reason> {
        self.all().map(|error| Reason::new(error.field, &error.why)).collect()
    }
}

/// The form in which a client wants errors.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ErrorFormat {
    Text,
    Page,
    /// For the page's script.
    Json,
}

impl ErrorFormat {
    pub fn wanted_by(headers: &HeaderMap) -> Self {
        match header(headers, ACCEPT).unwrap_or("") {
            kinds if kinds.starts_with("text/html") => Self::Page,
            "application/vnd.teralife+json" => Self::Json,
            _ => Self::Text,
        }
    }

    /// Rewrites an error reply, which is plain text at first. Any other reply is unchanged.
    pub fn apply_to(self, reply: Response) -> Response {
        let Some(error) = reply.extensions().get::<HttpError>() else { return reply };
        match self {
            Self::Text => reply,
            Self::Page => (error.status, Html(error.to_string())).into_response(),
            Self::Json => {
                let body = json!({"reasons": error.reasons()});
                (error.status, Json(body)).into_response()
            }
        }
    }
}

impl From<Error> for HttpError {
    fn from(error: Error) -> Self {
        if error.is_user_error() {
            return Self::bad_request(in_words(error));
        }
        Self::internal(error)
    }
}

impl From<PageError> for HttpError {
    fn from(PageError { error, field, limit }: PageError) -> Self {
        let flag = limit.map(|limit| match limit {
            PassedLimit::Size => "size",
            PassedLimit::Generations => "generations",
        });
        Self { field, flag, ..error.into() }
    }
}

impl From<PageErrors> for HttpError {
    fn from(PageErrors(errors): PageErrors) -> Self {
        let mut errors = errors.into_iter().map(Self::from);
        let first = errors.next().expect("there is at least one error");
        Self { others: errors.collect(), ..first }
    }
}

impl IntoResponse for HttpError {
    fn into_response(self) -> Response {
        let line = |error: &Self| {
            let remedy = error.flag.map(|flag| format!("; its --max-{flag} raises that"));
            format!("{}{}\n", error.sentence(), remedy.unwrap_or_default())
        };
        let text = String::from_iter(self.all().map(line));
        let mut reply = (self.status, text).into_response();
        reply.extensions_mut().insert(self);
        reply
    }
}
