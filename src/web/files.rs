//! Downloads and uploads.

use std::sync::Arc;

use axum::Extension;
use axum::body::Bytes;
use axum::extract::rejection::BytesRejection;
use axum::extract::{Query, State};
use axum::http::StatusCode;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse, Redirect};

use super::auth::Secret;
use super::http_error::{HttpError, HttpResult};
use super::limits::past;
use super::query::QueryParams;
use super::site::Site;
use super::visit::{Saving, blocking};

use crate::pattern::{FileFormat, Format};
use crate::util::format;
use crate::view::palette::Palette;
use crate::view::picture::{Scale, Shot, Style};

/// The longest side of the picture of a whole board.
const PICTURE_SIDE: u32 = 1024;

pub async fn rle(
    State(site): State<Arc<Site>>,
    Extension(visitor): Extension<Secret>,
) -> HttpResult {
    download(
        site,
        visitor,
        FileFormat::Pattern(Format::Rle),
        ["text/plain; charset=utf-8", "attachment; filename=board.rle"],
    )
    .await
}

pub async fn tlife(
    State(site): State<Arc<Site>>,
    Extension(visitor): Extension<Secret>,
) -> HttpResult {
    download(
        site,
        visitor,
        FileFormat::Tlife,
        ["application/octet-stream", "attachment; filename=board.tlife"],
    )
    .await
}

async fn download(
    site: Arc<Site>,
    visitor: Secret,
    format: FileFormat,
    [kind, name]: [&'static str; 2],
) -> HttpResult {
    let bytes = site.visit(visitor, None, Saving::Soon, move |visit| {
        let mut bytes = Vec::new();
        let bounds = visit.board.cells().tally()?.bounds;
        visit
            .site
            .limits
            .check_reply(bounds.map_or(0, |bounds| bounds.width * bounds.height) as u64)?;
        visit.board.with_save_data(|data| data.write(format, &mut bytes))?;
        Ok(bytes)
    });
    Ok(([(CONTENT_TYPE, kind), (CONTENT_DISPOSITION, name)], bytes.await?).into_response())
}

pub async fn png(
    State(site): State<Arc<Site>>,
    Extension(visitor): Extension<Secret>,
) -> HttpResult {
    let bytes = site.visit(visitor, None, Saving::Soon, |visit| {
        let (size, mut bytes) = (visit.board.simulation().size(), Vec::new());
        let side = size.width().max(size.height()).div_ceil(PICTURE_SIDE).next_power_of_two();
        let style = Style {
            scale: Some(Scale { pixels: 1, cells: side }),
            palette: Palette::DARK,
            grid: false,
        };
        Shot::still(visit.board.simulation().world().topology(), size.rect(), style)?
            .write_png(visit.board.cells(), &mut bytes)?;
        Ok(bytes)
    });
    Ok(([(CONTENT_TYPE, "image/png")], bytes.await?).into_response())
}

/// The body is a pattern in any format. The parameters are those of a new board.
pub async fn upload(
    State(site): State<Arc<Site>>,
    Extension(visitor): Extension<Secret>,
    Query(parameters): Query<Vec<(String, String)>>,
    body: Result<Bytes, BytesRejection>,
) -> HttpResult {
    let limits = site.limits;
    let body = body.map_err(|rejection| match rejection.status() {
        StatusCode::PAYLOAD_TOO_LARGE => HttpError::new(
            rejection.status(),
            past("the upload", format::bytes(limits.upload), "upload"),
        ),
        status => HttpError::new(status, rejection.body_text()),
    })?;
    let query = QueryParams::parse(&parameters, &limits)?;
    let fresh = blocking(move || Ok(query.with_pattern(&body).start(&limits)?)).await?;
    site.visit(visitor, fresh, Saving::Now, |_| Ok(())).await?;
    Ok(Redirect::to("/?generation=0").into_response())
}
