//! `POST /live`: the script asks for one frame at a time, so a slow client gets fewer of them.

use std::io::Read;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use axum::response::IntoResponse;
use axum::{Extension, Json};
use flate2::Compression;
use flate2::read::GzEncoder;
use serde::Deserialize;

use super::auth::Secret;
use super::http_error::HttpResult;
use super::site::Site;
use super::visit::{Saving, Visit};
use crate::Result;
use crate::grid::{Blocks, Point, Size};
use crate::util::error::refuse;

const MAX_PIXELS: usize = 1 << 22;
/// Stepping stops short after this long, so that frames keep coming.
const TIMEOUT: Duration = Duration::from_millis(250);

#[derive(Deserialize)]
pub struct FrameRequest {
    /// The view: its first cell, the cells along a pixel, and its pixels across and down.
    x: i32,
    y: i32,
    side: u32,
    across: u16,
    down: u16,
    #[serde(default)]
    ages: bool,
    /// Cells to toggle, and then generations to step.
    #[serde(default)]
    toggles: Vec<[i32; 2]>,
    /// The state that they draw, if it is not 1.
    state: Option<u8>,
    #[serde(default)]
    generations: u64,
}

impl FrameRequest {
    fn blocks(&self) -> Result<Blocks> {
        let corner = Point { x: self.x.into(), y: self.y.into() };
        let blocks =
            Blocks { corner, side: self.side, across: self.across.into(), down: self.down.into() };
        if !(1..=MAX_PIXELS).contains(&blocks.count()) || !(1..=Size::MAX_SIDE).contains(&self.side)
        {
            refuse!("a view has from 1 to {MAX_PIXELS} pixels, each of 1 to 2^30 cells a side");
        }
        Ok(blocks)
    }
}

pub async fn frame(
    State(site): State<Arc<Site>>,
    Extension(visitor): Extension<Secret>,
    Json(request): Json<FrameRequest>,
) -> HttpResult {
    let blocks = request.blocks()?;
    site.limits.check_generations(request.generations)?;
    let saving = if request.toggles.is_empty() { Saving::Soon } else { Saving::Now };
    let reply = site.visit(visitor, None, saving, move |visit| {
        let mut toggles = request.toggles.iter().map(|&[x, y]| Point { x: x.into(), y: y.into() });
        visit.board.change(|session, _| {
            session.set_pen(request.state.unwrap_or(1))?;
            toggles.try_for_each(|at| session.toggle_cell(at))
        })?;
        let pixels = step_and_render(visit, &request, blocks)?;
        let headers = [
            ("content-type", "application/octet-stream".to_owned()),
            ("content-encoding", "gzip".to_owned()),
            ("teralife-size", visit.board.simulation().size().to_string()),
            ("teralife-generation", visit.board.simulation().generation().to_string()),
            ("teralife-population", visit.board.population()?.to_string()),
        ];
        Ok((headers, pixels).into_response())
    });
    reply.await
}

/// A shade for each pixel, gzipped.
fn step_and_render(visit: &mut Visit, request: &FrameRequest, blocks: Blocks) -> Result<Vec<u8>> {
    let by_age = request.ages && blocks.side == 1;
    visit.step(request.generations, Some(TIMEOUT), by_age.then(|| blocks.rect()))?;
    let shades = visit.board.shades(blocks, by_age)?;
    let mut packed = Vec::new();
    GzEncoder::new(bytemuck::cast_slice::<_, u8>(&shades), Compression::fast())
        .read_to_end(&mut packed)?;
    Ok(packed)
}
