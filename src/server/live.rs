//! The routes that keep the page's canvas up to date.

use std::io::Write;
use std::sync::Arc;

use axum::extract::State;
use axum::http::header::{CONTENT_ENCODING, CONTENT_TYPE};
use axum::response::IntoResponse;
use axum::{Extension, Json};
use flate2::Compression;
use flate2::write::GzEncoder;

use super::http_error::HttpResult;
use super::secret::Secret;
use super::site::Site;
use super::visit::{Saving, Visit};
use crate::Result;
use crate::page::{BoardVersion, FrameRequest};

/// `POST /live`: does what the script asks, and replies with a frame.
pub async fn frame(
    State(site): State<Arc<Site>>,
    Extension(visitor): Extension<Secret>,
    Json(request): Json<FrameRequest>,
) -> HttpResult {
    request.check(&site.limits.for_a_board())?;
    let saving = if request.has_command() { Saving::Now } else { Saving::Soon };
    let job = move |visit: Visit| Ok(gzipped_answer(&request, visit)?);
    let body = site.visit(visitor, None, saving, job).await?;
    let headers = [(CONTENT_TYPE, "application/octet-stream"), (CONTENT_ENCODING, "gzip")];
    Ok((headers, body).into_response())
}

fn gzipped_answer(request: &FrameRequest, visit: Visit) -> Result<Vec<u8>> {
    let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
    gzip.write_all(&request.answer(visit.board, visit.host, None)?.to_message())?;
    Ok(gzip.finish()?)
}

/// `GET /version`: lets an idle page notice another tab's changes, without loading the board.
pub async fn version(
    State(site): State<Arc<Site>>,
    Extension(visitor): Extension<Secret>,
) -> Json<Option<BoardVersion>> {
    let Some(entry) = site.boards.entry(visitor) else { return Json(None) };
    Json(Some(entry.lock().await.version()))
}
