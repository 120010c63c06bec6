//! The page with a board's link and its QR code.

use std::sync::Arc;

use askama::Template;
use axum::Extension;
use axum::extract::State;
use axum::http::HeaderMap;
use axum::http::header::{HOST, ORIGIN};
use axum::response::{Html, IntoResponse};

use super::auth::ShareLink;
use super::headers::header;
use super::http_error::HttpResult;
use super::secret::Secret;
use super::site::Site;
use super::visit::{Saving, Visit, blocking};
use crate::page::export;
use crate::pattern::FileFormat;

#[derive(Template)]
#[template(path = "share.html")]
struct SharePage {
    link: ShareLink,
    /// An `<svg>` element.
    qr_code: String,
    generation: String,
}

/// `POST /share`: a page with a link to the board as it is now.
pub async fn share(
    State(site): State<Arc<Site>>,
    Extension(visitor): Extension<Secret>,
    headers: HeaderMap,
) -> HttpResult {
    let copy_board = |visit: Visit| {
        let generation = visit.board.session().generation().to_string();
        Ok((export::file(visit.board, FileFormat::Tlife)?, generation))
    };
    let (file, generation) = site.clone().visit(visitor, None, Saving::Soon, copy_board).await?;
    blocking(move || {
        let name = site.shares.add(&file)?;
        let link = site.auth.link(&origin(&headers), &format!("shared={name}"));
        let qr_code = export::qr_code(&link.url).unwrap_or_default();
        Ok(Html(SharePage { link, qr_code, generation }.to_string()).into_response())
    })
    .await
}

/// The scheme, host and port at which the visitor sees the server.
fn origin(headers: &HeaderMap) -> String {
    match header(headers, ORIGIN) {
        Some(origin) => origin.into(),
        None => format!("http://{}", header(headers, HOST).unwrap_or_default()),
    }
}
