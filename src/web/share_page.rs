//! The page with a board's link and its QR code.

use std::sync::Arc;

use askama::Template;
use axum::Extension;
use axum::extract::State;
use axum::http::HeaderMap;
use axum::http::header::{HOST, ORIGIN};
use axum::response::{Html, IntoResponse};
use qrcode::QrCode;
use qrcode::render::svg;

use super::auth::Secret;
use super::headers::header;
use super::http_error::{HttpError, HttpResult};
use super::site::Site;
use super::visit::{Saving, blocking};
use crate::pattern::FileFormat;

#[derive(Template)]
#[template(path = "share.html")]
struct SharePage {
    link: String,
    /// Whether the link works from other machines.
    is_reachable: bool,
    /// An `<svg>` element.
    code: String,
    generation: String,
}

/// `POST /share`: a page with a link to the board as it is now.
pub async fn share(
    State(site): State<Arc<Site>>,
    Extension(visitor): Extension<Secret>,
    headers: HeaderMap,
) -> HttpResult {
    let copied = site.clone().visit(visitor, None, Saving::Soon, |visit| {
        let generation = visit.board.session().generation().to_string();
        Ok((visit.file(FileFormat::Tlife)?, generation))
    });
    let (bytes, generation) = copied.await?;
    let origin = header(&headers, ORIGIN).map_or_else(
        || format!("http://{}", header(&headers, HOST).unwrap_or_default()),
        String::from,
    );
    blocking(move || {
        let name = site.shares.add(&bytes)?;
        let (link, is_reachable) = site.auth.link(&origin, &format!("shared={name}"));
        let code =
            QrCode::new(&link).map_err(HttpError::bad_request)?.render::<svg::Color>().build();
        let code = code[code.find("<svg").unwrap_or(0)..].into();
        Ok(Html(SharePage { link, is_reachable, code, generation }.to_string()).into_response())
    })
    .await
}
