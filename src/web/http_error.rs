//! An error as an HTTP reply.

use askama::Template;
use axum::http::header::{ACCEPT, USER_AGENT};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{Html, IntoResponse, Response};

use crate::Error;

pub type HttpResult<T = Response> = Result<T, HttpError>;

#[derive(Clone, Debug, Template)]
#[template(path = "refusal.html")]
pub struct HttpError {
    pub status: StatusCode,
    pub why: String,
}

impl HttpError {
    pub fn new(status: StatusCode, why: impl ToString) -> Self {
        Self { status, why: why.to_string() }
    }

    /// Turns a plain-text error reply into an HTML page. Any other reply is unchanged.
    pub fn as_page(reply: Response) -> Response {
        let page = reply.extensions().get::<Self>().and_then(|error| error.render().ok());
        match page {
            Some(page) => (reply.status(), Html(page)).into_response(),
            None => reply,
        }
    }
}

impl From<Error> for HttpError {
    fn from(error: Error) -> Self {
        if error.is_user_error() {
            return Self::new(StatusCode::BAD_REQUEST, error);
        }
        // The cause may name the server's own files.
        super::log::warn(error);
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "the server failed; its log says why")
    }
}

impl IntoResponse for HttpError {
    fn into_response(self) -> Response {
        let mut reply = (self.status, format!("{}\n", self.why)).into_response();
        reply.extensions_mut().insert(self);
        reply
    }
}

pub fn header(headers: &HeaderMap, name: impl axum::http::header::AsHeaderName) -> Option<&str> {
    headers.get(name).map(|value| value.to_str().unwrap_or("?"))
}

/// Whether the client would rather have plain text than a page.
pub fn wants_text(headers: &HeaderMap) -> bool {
    let accepted = header(headers, ACCEPT).unwrap_or("");
    match ["text/plain", "text/html"].map(|kind| accepted.find(kind)) {
        [Some(plain), html] => html.is_none_or(|html| plain < html),
        [None, Some(_)] => false,
        [None, None] => header(headers, USER_AGENT)
            .is_some_and(|agent| agent.starts_with("curl/") || agent.starts_with("Wget/")),
    }
}
