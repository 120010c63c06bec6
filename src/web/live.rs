//! `POST /live`: the script asks for one frame at a time, so a slow client gets fewer of them.

use std::io::Read;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::extract::State;
use axum::response::IntoResponse;
use axum::{Extension, Json};
use flate2::Compression;
use flate2::read::GzEncoder;
use serde::Deserialize;

use super::Site;
use super::auth::Secret;
use super::http_error::HttpResult;
use super::visit::{Saving, Visit};
use crate::Result;
use crate::grid::{Blocks, Cell, Point, Size};
use crate::util::error::refuse;
use crate::view::picture::Shading;

const MOST_PIXELS: usize = 1 << 22;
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
    #[serde(default)]
    generations: u64,
}

impl FrameRequest {
    fn blocks(&self) -> Result<Blocks> {
        let corner = Point { x: self.x.into(), y: self.y.into() };
        let blocks =
            Blocks { corner, side: self.side, across: self.across.into(), down: self.down.into() };
        if !(1..=MOST_PIXELS).contains(&blocks.count())
            || !(1..=Size::MAX_SIDE).contains(&self.side)
        {
            refuse!("a view has from 1 to {MOST_PIXELS} pixels, each of 1 to 2^30 cells a side");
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
        toggle(visit, &request.toggles)?;
        let pixels = step_and_look(visit, &request, blocks)?;
        let headers = [
            ("content-type", "application/octet-stream".to_owned()),
            ("content-encoding", "gzip".to_owned()),
            ("teralife-size", visit.board.world().size().to_string()),
            ("teralife-generation", visit.board.world().generation().to_string()),
            ("teralife-population", visit.board.population()?.to_string()),
        ];
        Ok((headers, pixels).into_response())
    });
    reply.await
}

fn toggle(visit: &mut Visit, cells: &[[i32; 2]]) -> Result<()> {
    cells.iter().try_for_each(|cell| {
        let ([x, y], life) = (cell.map(i64::from), visit.board.change());
        let opposite = if life.cell(x, y)? == Cell::DEAD { Cell::ALIVE } else { Cell::DEAD };
        life.set_cell(x, y, opposite)
    })
}

/// A shade for each pixel, gzipped.
fn step_and_look(visit: &mut Visit, request: &FrameRequest, blocks: Blocks) -> Result<Vec<u8>> {
    let (start, by_age) = (Instant::now(), request.ages && blocks.side == 1);
    let has_time = || start.elapsed() < TIMEOUT;
    if by_age {
        for done in 0..=request.generations {
            visit.step(done.min(1), has_time)?;
            let (life, ages) = visit.board.parts();
            let generation = life.generation();
            ages.record(life.engine(), generation, blocks.rect())?;
            if done > 0 && !has_time() {
                break;
            }
        }
    } else {
        visit.step(request.generations, has_time)?;
    }
    let (life, ages) = visit.board.parts();
    let shades =
        Shading { ages: by_age.then_some(ages), wraps: false }.sample(life.engine(), blocks)?;
    let mut packed = Vec::new();
    GzEncoder::new(bytemuck::cast_slice::<_, u8>(&shades), Compression::fast())
        .read_to_end(&mut packed)?;
    Ok(packed)
}
