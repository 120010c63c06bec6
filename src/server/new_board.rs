//! Makes a new board from a request's body and parameters.

use std::sync::Arc;

use axum::Extension;
use axum::body::Bytes;
use axum::extract::rejection::BytesRejection;
use axum::extract::{Query, State};
use axum::http::header::CONTENT_TYPE;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Redirect};

use super::headers::header;
use super::http_error::{HttpError, HttpResult};
use super::limits::Limits;
use super::secret::Secret;
use super::site::Site;
use super::visit::{Saving, blocking};
use crate::page::QueryParams;
use crate::util::format;

/// `POST /pattern`: the body is a pattern in any format.
pub async fn upload(
    State(site): State<Arc<Site>>,
    Extension(visitor): Extension<Secret>,
    Query(parameters): Query<Vec<(String, String)>>,
    body: Result<Bytes, BytesRejection>,
) -> HttpResult {
    let body = check_body(&site.limits, body)?;
    let query = QueryParams::parse(&parameters, &site.limits.for_a_board())?;
    replace_board(site, visitor, query.with_upload(&body)).await?;
    Ok(Redirect::to("/?generation=0").into_response())
}

/// `POST /new`, for the page's script: the body is a file, or the text of the pattern field.
pub async fn submit(
    State(site): State<Arc<Site>>,
    Extension(visitor): Extension<Secret>,
    Query(parameters): Query<Vec<(String, String)>>,
    headers: HeaderMap,
    body: Result<Bytes, BytesRejection>,
) -> HttpResult<StatusCode> {
    let body = check_body(&site.limits, body)?;
    let query = QueryParams::parse(&parameters, &site.limits.for_a_board())?;
    let query = match header(&headers, CONTENT_TYPE) {
        Some("application/octet-stream") => query.with_upload(&body),
        _ => query.with_text(&String::from_utf8_lossy(&body), &site.limits.for_a_board())?,
    };
    replace_board(site, visitor, query).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Rewords axum's rejection of a body that is past `--max-upload`.
fn check_body(limits: &Limits, body: Result<Bytes, BytesRejection>) -> HttpResult<Bytes> {
    body.map_err(|rejection| match rejection.status() {
        status @ StatusCode::PAYLOAD_TOO_LARGE => {
            HttpError::past_limit(status, "the pattern", &format::bytes(limits.upload), "upload")
                .in_field("pattern")
        }
        status => HttpError::new(status, rejection.body_text()),
    })
}

async fn replace_board(site: Arc<Site>, visitor: Secret, query: QueryParams) -> HttpResult<()> {
    let limits = site.limits.for_a_board();
    let new_board = blocking({
        let site = site.clone();
        move || Ok(query.start(&limits, &site.rule_access())?)
    })
    .await?;
    site.visit(visitor, new_board, Saving::Now, |_| Ok(())).await
}
