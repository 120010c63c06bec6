//! An error as an HTTP reply.

use askama::Template;
use axum::Json;
use axum::http::header::ACCEPT;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{Html, IntoResponse, Response};
use serde_json::json;

use super::headers::header;
use crate::Error;
use crate::util::remedy::Remedy;

pub type HttpResult<T = Response> = Result<T, HttpError>;

#[derive(Clone, Debug, Template)]
#[template(path = "refusal.html")]
pub struct HttpError {
    pub status: StatusCode,
    pub why: String,
    /// The parameter that is at fault, which is also the name of its field in the page.
    pub field: Option<&'static str>,
    /// The `--max-FLAG` that would allow it. Only plain text names it, since a page's reader cannot
    /// change it.
    flag: Option<&'static str>,
}

impl HttpError {
    pub fn new(status: StatusCode, why: impl ToString) -> Self {
        Self { status, why: why.to_string(), field: None, flag: None }
    }

    pub fn bad_request(why: impl ToString) -> Self {
        Self::new(StatusCode::BAD_REQUEST, why)
    }

    /// The error for something that `--max-FLAG` would allow.
    pub fn past_limit(status: StatusCode, what: &str, limit: String, flag: &'static str) -> Self {
        let why = format!("{what} is past this server's limit of {limit}");
        Self { flag: Some(flag), ..Self::new(status, why) }
    }

    pub fn in_field(self, field: &'static str) -> Self {
        Self { field: Some(field), ..self }
    }

    /// The cause, after its field's name unless it begins with that.
    fn sentence(&self) -> String {
        let begins_with = |field: &&str| self.why.trim_start_matches("the ").starts_with(field);
        match self.field.filter(|field| !begins_with(field)) {
            Some(field) => format!("{field}: {}", self.why),
            None => self.why.clone(),
        }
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
                let why = error.why.strip_prefix("the pattern: ").filter(|_| error.field.is_some());
                let body = json!({"field": error.field, "why": why.unwrap_or(&error.why)});
                (error.status, Json(body)).into_response()
            }
        }
    }
}

impl From<Error> for HttpError {
    fn from(error: Error) -> Self {
        if error.is_user_error() {
            return Self::bad_request(error.with_remedy_text(|remedy| match remedy {
                Remedy::LargestSquare(side) => format!("the largest size that fits is {side}"),
                other => other.to_string(),
            }));
        }
        // The cause may name the server's own files.
        super::log::warn(error);
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "the server failed; its log says why")
    }
}

impl IntoResponse for HttpError {
    fn into_response(self) -> Response {
        let remedy = self.flag.map(|flag| format!("; its --max-{flag} raises that"));
        let text = format!("{}{}\n", self.sentence(), remedy.unwrap_or_default());
        let mut reply = (self.status, text).into_response();
        reply.extensions_mut().insert(self);
        reply
    }
}
