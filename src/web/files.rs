//! Downloads, and the library's pictures.

use std::sync::Arc;

use axum::Extension;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::http::header::{CACHE_CONTROL, CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::IntoResponse;

use super::auth::Secret;
use super::http_error::{HttpError, HttpResult};
use super::site::Site;
use super::visit::{Saving, Visit, blocking};
use crate::engine::{CellReaderExt, EngineSelector};
use crate::grid::BigRect;
use crate::pattern::{FileFormat, Format, library};
use crate::simulation::{Setup, Simulation};
use crate::view::palette::Palette;
use crate::view::picture::{Shot, Style};

/// The longest side of a thumbnail, in pixels.
const THUMBNAIL_SIDE: u32 = 144;
/// An RLE of the plane is written from each square of 128x128 that has cells. Such a square counts
/// as at least so many cells towards the limit on replies.
const SQUARE_LEVEL: u32 = 7;
const CELLS_A_SQUARE: u64 = 64;

/// `GET /board.rle`.
pub async fn rle(
    State(site): State<Arc<Site>>,
    Extension(visitor): Extension<Secret>,
) -> HttpResult {
    download(
        site,
        visitor,
        FileFormat::Pattern(Format::Rle),
        "text/plain; charset=utf-8",
        "attachment; filename=board.rle",
    )
    .await
}

/// `GET /board.tlife`.
pub async fn tlife(
    State(site): State<Arc<Site>>,
    Extension(visitor): Extension<Secret>,
) -> HttpResult {
    download(
        site,
        visitor,
        FileFormat::Tlife,
        "application/octet-stream",
        "attachment; filename=board.tlife",
    )
    .await
}

async fn download(
    site: Arc<Site>,
    visitor: Secret,
    format: FileFormat,
    content_type: &'static str,
    disposition: &'static str,
) -> HttpResult {
    let bytes = site.visit(visitor, None, Saving::Soon, move |visit| visit.file(format));
    Ok(([(CONTENT_TYPE, content_type), (CONTENT_DISPOSITION, disposition)], bytes.await?)
        .into_response())
}

impl Visit<'_> {
    /// The board as a file, if that is within the limit on replies.
    pub fn file(&mut self, format: FileFormat) -> HttpResult<Vec<u8>> {
        let is_unbounded = self.board.simulation().world().is_unbounded();
        let (population, bounds) = self.board.population_and_bounds()?;
        let squares =
            self.board.cells().tree()?.map_or(0, |tree| tree.count_occupied(SQUARE_LEVEL));
        self.site.limits.check_reply(match format {
            // A tree is no larger than the board's memory, however many cells it has.
            FileFormat::Tlife if is_unbounded => 0,
            _ if is_unbounded => {
                population.saturating_u64().max(squares.saturating_mul(CELLS_A_SQUARE))
            }
            _ => bounds.as_ref().map_or(0, area_of),
        })?;
        let mut bytes = Vec::new();
        self.board.with_save_data(|data| data.write(format, &mut bytes))?;
        Ok(bytes)
    }
}

pub fn area_of(rect: &BigRect) -> u64 {
    let [width, height] = rect.sides();
    (width * height).try_into().unwrap_or(u64::MAX)
}

/// `GET /board.png`.
pub async fn png(
    State(site): State<Arc<Site>>,
    Extension(visitor): Extension<Secret>,
) -> HttpResult {
    let bytes = site.visit(visitor, None, Saving::Soon, |visit| {
        let space = visit.board.simulation().world().space;
        let mut bytes = Vec::new();
        let style = Style { scale: None, palette: Palette::DARK, grid: true };
        let margin = if space.is_unbounded() { 2 } else { 0 };
        Shot::still(space, visit.board.extent()?.grown(margin), style)?
            .write_png(visit.board.cells(), &mut bytes)?;
        Ok(bytes)
    });
    Ok(([(CONTENT_TYPE, "image/png")], bytes.await?).into_response())
}

/// `GET /thumbnails/NAME`: a picture of a built-in pattern.
pub async fn thumbnail(Path(name): Path<String>) -> HttpResult {
    let entry = library::find(&name)
        .ok_or_else(|| HttpError::new(StatusCode::NOT_FOUND, "there is no such pattern"))?;
    let bytes = blocking(move || {
        let start = Setup::new().built_in(entry.name).start()?;
        let mut life = Simulation::selected(start, &EngineSelector::cpu())?;
        let mut bytes = Vec::new();
        Shot::thumbnail(life.cells(), Palette::DARK, THUMBNAIL_SIDE)?
            .write_png(life.cells(), &mut bytes)?;
        Ok(bytes)
    });
    Ok(([(CONTENT_TYPE, "image/png"), (CACHE_CONTROL, "max-age=86400")], bytes.await?)
        .into_response())
}
