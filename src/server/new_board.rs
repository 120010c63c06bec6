//! Makes a new board from a request's body and parameters.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::rejection::BytesRejection;
use axum::extract::{Query, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect};
use axum::{Extension, Json};
use serde_json::{Value, json};

use super::http_error::{HttpError, HttpResult};
use super::limits::Limits;
use super::secret::Secret;
use super::site::Site;
use super::visit::{Saving, blocking};
use crate::page::{NewBoard, NewBoardRequest, QueryParams, message, source_of_bytes};
use crate::util::format;

/// `POST /pattern`: the body is a pattern in any format.
pub async fn upload(
    State(site): State<Arc<Site>>,
    Extension(visitor): Extension<Secret>,
    Query(parameters): Query<Vec<(String, String)>>,
    body: Result<Bytes, BytesRejection>,
) -> HttpResult {
    let pattern = source_of_bytes(&check_body(&site.limits, body)?);
    let query = blocking({
        let site = site.clone();
        let limits = site.limits.for_a_board();
        move || Ok(QueryParams::read(&parameters, Some(pattern), &limits, &site.rule_access())?)
    })
    .await?;
    site.visit(visitor, query.start, Saving::Now, |_| Ok(())).await?;
    Ok(Redirect::to("/?generation=0").into_response())
}

/// `POST /new`, for the page's script: the body is a [`NewBoardRequest`]. If the visitor must first
/// choose among an archive's patterns, the reply lists them.
pub async fn submit(
    State(site): State<Arc<Site>>,
    Extension(visitor): Extension<Secret>,
    body: Result<Bytes, BytesRejection>,
) -> HttpResult<Json<Value>> {
    let body = check_body(&site.limits, body)?;
    let new_board = blocking({
        let site = site.clone();
        move || {
            let (request, files): (NewBoardRequest, _) = message::split(&body)?;
            Ok(request.read(files, &site.limits.for_a_board(), site.rule_access())?)
        }
    })
    .await?;
    let choices = match new_board {
        NewBoard::OneOf(choices) => choices,
        NewBoard::Described(query) => {
            site.visit(visitor, query.start, Saving::Now, |_| Ok(())).await?;
            Vec::new()
        }
    };
    Ok(Json(json!({"choices": choices})))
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
