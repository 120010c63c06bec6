//! Reads the request for a new board, and chooses its engine.

use super::graphics::Graphics;
use crate::Result;
use crate::engine::{EngineChoice, EngineKind, EngineSelector};
use crate::page::{
    BoardLimits, NewBoard, NewBoardRequest, PageError, PageResult, QueryParams, RequestResult,
};
use crate::rule::RuleAccess;
use crate::simulation::Start;
use crate::util::error::refuse;

/// The limits of the page's own board.
pub const PAGE_LIMITS: BoardLimits = BoardLimits {
    host: "this page",
    side: 65536,
    // A script's numbers are exact up to here.
    generations: (1 << 53) - 1,
    undo_bytes: 128 << 20,
    plane_memory: 768 << 20,
};

/// The limits of a player that is embedded in another page. Many may share the memory.
pub const PLAYER_LIMITS: BoardLimits = BoardLimits {
    host: "this player",
    side: 8192,
    undo_bytes: 1 << 20,
    plane_memory: 64 << 20,
    ..PAGE_LIMITS
};

/// Reads a request, with the one parameter that only the site has.
pub fn read(
    request: &NewBoardRequest,
    files: &[u8],
    limits: &BoardLimits,
) -> RequestResult<(NewBoard, EngineKind)> {
    let given = request.settings.iter().find(|(name, _)| name == "engine");
    let engine = engine_named(given.map_or("", |(_, value)| value));
    let engine = engine.map_err(|error| PageError::from(error).in_field("engine"));
    let new_board = match (request.read(files, limits, RuleAccess::without_files()), engine) {
        (Ok(new_board), Ok(engine)) => (new_board, engine),
        (Ok(_), Err(error)) => return Err(error.into()),
        (Err(mut errors), engine) => {
            errors.0.extend(engine.err());
            return Err(errors);
        }
    };
    if let (NewBoard::Described(query), engine) = &new_board {
        check(query, *engine)?;
    }
    Ok(new_board)
}

pub fn engine_named(name: &str) -> Result<EngineKind> {
    let name = name.trim();
    if name.is_empty() {
        return Ok(EngineKind::Auto);
    }
    let Some(kind) = EngineKind::named(name) else {
        refuse!("write auto, gpu, cpu, sparse, hashlife or stream")
    };
    Ok(kind)
}

/// Refuses what only a server can do, and an engine that does not suit the board.
fn check(query: &QueryParams, kind: EngineKind) -> PageResult<()> {
    if query.shared.is_some() || query.wants_offered_world {
        return Err(PageError::input(
            "this link is for a board on a server, and this page has none",
        ));
    }
    let Some(start) = &query.start else { return Ok(()) };
    let choice = EngineChoice { kind, ..EngineChoice::default() };
    choice.check(start.world().space).map_err(|error| PageError::from(error).in_field("engine"))
}

/// The selector for a board on this kind of engine. If the board should be on a GPU and there is none,
/// its start gets a note that says so.
pub fn selector_for(
    start: &mut Start,
    kind: EngineKind,
    limits: &BoardLimits,
    graphics: &mut Graphics,
) -> EngineSelector {
    let choice = EngineChoice { kind, memory: Some(limits.plane_memory), ..Default::default() };
    let selector = EngineSelector::new(choice).without_gpus();
    let grid = start.world().grid();
    let is_a_large_grid = grid.is_some_and(|grid| grid.size.area() > selector.small_area);
    let wants_a_gpu = kind == EngineKind::Gpu || (kind == EngineKind::Auto && is_a_large_grid);
    if !wants_a_gpu {
        return selector;
    }
    match graphics.gpu_for(kind) {
        Ok(gpu) => selector.on_device(&gpu),
        Err(why) => {
            start.notes.push(format!("{why}, so the cpu engine is used"));
            selector
        }
    }
}
