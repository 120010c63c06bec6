//! `POST /live`: the script asks for one frame at a time, so a slow client gets fewer of them.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use axum::response::IntoResponse;
use axum::{Extension, Json};
use serde::Deserialize;

use super::auth::Secret;
use super::board::{Board, Version};
use super::frame::{self, FrameOptions};
use super::http_error::HttpResult;
use super::site::Site;
use super::stepping::StepRequest;
use super::visit::Saving;
use crate::Result;
use crate::grid::{Point, Rect};
use crate::session::Session;
use crate::simulation::Start;
use crate::util::error::refuse;

/// Stepping stops short after this long, so that frames keep coming.
const TIMEOUT: Duration = Duration::from_millis(250);
/// The most cells that one stroke passes over.
const MAX_STROKE: i64 = 1 << 16;

#[derive(Deserialize)]
pub struct FrameRequest {
    /// The board that the page shows. Any other is left as it is, and described in the reply.
    board: Option<u32>,
    /// Names an action that must not be done twice, however often it is sent.
    action: Option<u32>,
    /// What to do, and then the generations to step.
    command: Option<Command>,
    #[serde(default)]
    generations: u64,
    /// Whether they belong to a run that is under way.
    #[serde(default)]
    continues: bool,
    #[serde(flatten)]
    options: FrameOptions,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Command {
    /// Draws through these cells, or erases if the first has that state already.
    Stroke {
        cells: Vec<[i64; 2]>,
        state: u8,
    },
    StepBack,
    Undo,
    Redo,
    Clear,
}

impl Command {
    fn apply(&self, board: &mut Board) -> Result<()> {
        let has_history = board.has_history();
        match self {
            Self::Stroke { cells, state } => {
                board.change(|session, _| draw(session, cells, *state))
            }
            Self::Clear => board.replace(Start::empty(board.simulation().world())),
            _ if !has_history => refuse!("this board is too large for undo and step back"),
            Self::StepBack => board.change(|session, _| {
                session.step_back();
                Ok(())
            }),
            Self::Undo => board.change(|session, _| session.undo()),
            Self::Redo => board.change(|session, _| session.redo()),
        }
    }
}

fn draw(session: &mut Session, cells: &[[i64; 2]], state: u8) -> Result<()> {
    let points = Vec::from_iter(cells.iter().map(|&[x, y]| Point { x, y }));
    let drawable = session.simulation().world().space.rect();
    if !points.iter().all(|&at| drawable.contains(at)) {
        refuse!("that is outside the part of the board that can be drawn on");
    }
    let lines = points.windows(2).map(|ends| Rect::between(ends[0], ends[1]));
    if lines.map(|line| line.width.max(line.height)).sum::<i64>() > MAX_STROKE {
        refuse!("that line is too long; draw it in parts");
    }
    let Some((&first, rest)) = points.split_first() else { return Ok(()) };
    session.set_pen(state)?;
    session.begin_stroke(first, None)?;
    for &to in rest {
        session.continue_stroke(to);
    }
    Ok(())
}

pub async fn update(
    State(site): State<Arc<Site>>,
    Extension(visitor): Extension<Secret>,
    Json(request): Json<FrameRequest>,
) -> HttpResult {
    let FrameRequest { board, action, command, generations, continues, options } = request;
    options.check()?;
    site.limits.check_generations(generations)?;
    let saving = if command.is_some() { Saving::Now } else { Saving::Soon };
    let body = site.visit(visitor, None, saving, move |visit| {
        let shown = board.unwrap_or(visit.board.version.board);
        let was_done = action.is_some_and(|id| visit.recent_actions.contains(id));
        let is_to_be_done = !was_done && visit.board.version.board == shown;
        if is_to_be_done {
            command.map_or(Ok(()), |command| command.apply(visit.board))?;
            action.into_iter().for_each(|id| visit.recent_actions.add(id));
        }
        if visit.board.version.board != shown {
            let is_done = action.is_some() && (was_done || is_to_be_done);
            return Ok(frame::of_another_board(visit, is_done)?);
        }
        let limit = visit.step(StepRequest {
            generations: if was_done { 0 } else { generations },
            continues,
            timeout: Some(TIMEOUT),
            ages_in: options.ages_in(),
            is_all_or_nothing: false,
        })?;
        Ok(frame::of(visit.board, &options, limit)?)
    });
    let headers = [("content-type", "application/octet-stream"), ("content-encoding", "gzip")];
    Ok((headers, body.await?).into_response())
}

/// `GET /version`: lets an idle page notice another tab's changes, without loading the board.
pub async fn version(
    State(site): State<Arc<Site>>,
    Extension(visitor): Extension<Secret>,
) -> Json<Option<Version>> {
    let Some(entry) = site.boards.entry(visitor) else { return Json(None) };
    Json(Some(entry.lock().await.version))
}
