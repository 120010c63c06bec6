//! The routes that give a board as a file, and the pictures of the built-in patterns.

use std::sync::Arc;

use axum::Extension;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::http::header::{CACHE_CONTROL, CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::IntoResponse;

use super::http_error::{HttpError, HttpResult};
use super::secret::Secret;
use super::site::Site;
use super::visit::{Saving, Visit, blocking};
use crate::page::export;
use crate::pattern::{FileFormat, Format, library};

/// `GET /board.rle`.
pub async fn rle(
    State(site): State<Arc<Site>>,
    Extension(visitor): Extension<Secret>,
) -> HttpResult {
    let headers = [
        (CONTENT_TYPE, "text/plain; charset=utf-8"),
        (CONTENT_DISPOSITION, "attachment; filename=board.rle"),
    ];
    let bytes = board_file(site, visitor, FileFormat::Pattern(Format::Rle)).await?;
    Ok((headers, bytes).into_response())
}

/// `GET /board.tlife`.
pub async fn tlife(
    State(site): State<Arc<Site>>,
    Extension(visitor): Extension<Secret>,
) -> HttpResult {
    let headers = [
        (CONTENT_TYPE, "application/octet-stream"),
        (CONTENT_DISPOSITION, "attachment; filename=board.tlife"),
    ];
    let bytes = board_file(site, visitor, FileFormat::Tlife).await?;
    Ok((headers, bytes).into_response())
}

async fn board_file(site: Arc<Site>, visitor: Secret, format: FileFormat) -> HttpResult<Vec<u8>> {
    let job = move |visit: Visit| Ok(export::file(visit.board, format)?);
    site.visit(visitor, None, Saving::Soon, job).await
}

/// `GET /board.png`.
pub async fn png(
    State(site): State<Arc<Site>>,
    Extension(visitor): Extension<Secret>,
) -> HttpResult {
    let job = |visit: Visit| Ok(export::png(visit.board)?);
    let bytes = site.visit(visitor, None, Saving::Soon, job).await?;
    Ok(([(CONTENT_TYPE, "image/png")], bytes).into_response())
}

/// `GET /thumbnails/NAME`: a picture of a built-in pattern. A browser may keep it for a day.
pub async fn thumbnail(State(site): State<Arc<Site>>, Path(name): Path<String>) -> HttpResult {
    let pattern = library::find(&name)
        .ok_or_else(|| HttpError::new(StatusCode::NOT_FOUND, "there is no such pattern"))?;
    let bytes = blocking(move || Ok(export::thumbnail(pattern, site.rule_access())?)).await?;
    Ok(([(CONTENT_TYPE, "image/png"), (CACHE_CONTROL, "max-age=86400")], bytes).into_response())
}
