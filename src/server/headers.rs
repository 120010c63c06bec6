//! Reads a request's headers.

use axum::http::HeaderMap;
use axum::http::header::{ACCEPT, AsHeaderName, COOKIE, USER_AGENT};
use cookie::Cookie;

/// A header's value. One that is not visible ASCII is read as `?`, so that it counts as present and
/// matches nothing.
pub fn header(headers: &HeaderMap, name: impl AsHeaderName) -> Option<&str> {
    headers.get(name).map(|value| value.to_str().unwrap_or("?"))
}

pub fn cookie(headers: &HeaderMap, wanted: &str) -> Option<String> {
    let lines = headers.get_all(COOKIE).iter().map(|line| String::from_utf8_lossy(line.as_bytes()));
    let mut cookies = lines.flat_map(Cookie::split_parse).flatten();
    cookies.find(|cookie| cookie.name() == wanted).map(|cookie| cookie.value().into())
}

/// Whether the client would rather have plain text than a page: it lists text before HTML, or it lists
/// neither and is curl or wget.
pub fn wants_text(headers: &HeaderMap) -> bool {
    let accepted = header(headers, ACCEPT).unwrap_or("");
    match (accepted.find("text/plain"), accepted.find("text/html")) {
        (Some(text_at), Some(html_at)) => text_at < html_at,
        (Some(_), None) => true,
        (None, Some(_)) => false,
        (None, None) => header(headers, USER_AGENT)
            .is_some_and(|agent| agent.starts_with("curl/") || agent.starts_with("Wget/")),
    }
}
