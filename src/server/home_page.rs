//! `GET /`: makes or advances the board as the parameters ask, and shows it as a page or as text.

use std::sync::Arc;

use askama::Template;
use axum::Extension;
use axum::extract::{Query, State};
use axum::http::header::{CONTENT_TYPE, REFRESH};
use axum::http::{HeaderMap, Method};
use axum::response::{AppendHeaders, IntoResponse};

use super::headers::{cookie, wants_text};
use super::http_error::{ErrorFormat, HttpError, HttpResult};
use super::secret::Secret;
use super::site::Site;
use super::visit::{BoardOrigin, Saving, Visit, blocking};
use crate::engine::WorldSpec;
use crate::page::{Board, BoardLimits, Description, QueryParams, StepRequest, export};
use crate::pattern::library::{ENTRIES, Entry};
use crate::rule::NAMED;
use crate::session::{SPEEDS, Session};
use crate::simulation::Start;
use crate::{Count, Result};

/// Without the script, a board with a longer side than this is shown as a picture, not as letters.
const MAX_LETTERS_SIDE: u32 = 256;
/// The page's script sets this cookie. A load that asks for no generations then does not advance.
const SCRIPT_COOKIE: &str = "teralife-script";
/// The patterns that are seen without scrolling.
const FIRST_PATTERNS: [&str; 8] =
    ["glider", "gosper-gun", "pulsar", "lwss", "r-pentomino", "acorn", "blinker", "block"];
/// Generations a second, until the visitor chooses.
const FIRST_SPEED: u32 = 10;
const REPLACED_NOTE: &str =
    "this link has replaced the board that you had; Undo brings that one back";

#[derive(Template)]
#[template(path = "page.html")]
struct HomePage {
    generation: Count,
    population: Count,
    board: Description,
    /// `None` for a board that is shown as a picture.
    letters: Option<Letters>,
    auto: Option<AutoReload>,
    /// The speed slider's first setting, as an index into [`SPEEDS`].
    first_speed: usize,
    /// The slider's highest setting, which is past the last of those speeds and means flat out.
    flat_out_speed: usize,
    /// What the script starts from, as JSON.
    script_state: String,
    patterns: Vec<&'static Entry>,
    /// The name and the spelling of each built-in rule.
    rules: &'static [(&'static str, &'static str)],
}

/// The board for a browser with no script.
struct Letters {
    /// Only `O`, spaces and line ends, so it needs no escaping.
    text: String,
    across: u32,
    down: u32,
}

/// How a page advances by itself.
#[derive(Clone, Copy, serde::Serialize)]
struct AutoReload {
    seconds: f64,
    /// The generations for each reload, if the address gave a number above 0.
    generations: Option<u64>,
}

impl AutoReload {
    fn asked_by(query: &QueryParams) -> Option<Self> {
        let generations = query.generations.filter(|&count| count > 0);
        query.auto.map(|seconds| Self { seconds, generations })
    }

    /// The value of a `Refresh` header. Its address leaves out the settings, so that the next load
    /// advances this board and makes no new one.
    fn refresh(&self) -> String {
        let more = self.generations.map(|count| format!("&generation={count}")).unwrap_or_default();
        format!("{0}; url=/?auto={0}{more}", self.seconds)
    }
}

pub async fn show(
    State(site): State<Arc<Site>>,
    Extension(visitor): Extension<Secret>,
    Query(parameters): Query<Vec<(String, String)>>,
    method: Method,
    headers: HeaderMap,
) -> HttpResult {
    let limits = site.limits.for_a_board();
    let query = QueryParams::parse(&parameters, &limits)?;
    let auto = AutoReload::asked_by(&query);
    let as_text = wants_text(&headers);
    let reloading_advances = as_text || cookie(&headers, SCRIPT_COOKIE).is_none();

    let mut generations = query.generations;
    let mut new_board = blocking({
        let site = site.clone();
        move || new_board_asked_by(&query, &site)
    })
    .await?;
    // A HEAD request is checked like any other, but does not change the board.
    if method == Method::HEAD {
        new_board = None;
        generations = Some(0);
    }
    // A new board that is too large for text is refused before it replaces the old one.
    if as_text && let Some(start) = &new_board {
        check_fits_in_text(start.world(), &limits)?;
    }

    let job = move |mut visit: Visit| {
        if as_text {
            check_fits_in_text(visit.board.world(), &limits)?;
        }
        let advances_unasked = reloading_advances && visit.origin == BoardOrigin::Earlier;
        step_or_refuse(&mut visit, generations.unwrap_or(if advances_unasked { 1 } else { 0 }))?;
        Ok(if as_text { export::text(visit.board)? } else { html(visit, auto)? })
    };
    let body = site.visit(visitor, new_board, Saving::Now, job).await?;

    // A browser gets no `Refresh` header, since the page has its own in a <noscript> element.
    let is_for_a_browser = !as_text && ErrorFormat::wanted_by(&headers) == ErrorFormat::Page;
    let refresh = auto.filter(|_| !is_for_a_browser).map(|auto| (REFRESH, auto.refresh()));
    let content_type =
        if as_text { "text/plain; charset=utf-8" } else { "text/html; charset=utf-8" };
    Ok((AppendHeaders(refresh), [(CONTENT_TYPE, content_type)], body).into_response())
}

fn new_board_asked_by(query: &QueryParams, site: &Site) -> HttpResult<Option<Start>> {
    if let Some(name) = &query.shared {
        return site.shares.start(name, site.rule_access()).map(Some);
    }
    if !query.wants_offered_world {
        return Ok(query.start(&site.limits.for_a_board(), &site.rule_access())?);
    }
    match &site.given {
        Some(given) => Ok(Some(given.clone())),
        None => Err(HttpError::bad_request("this server was started with none").in_field("world")),
    }
}

/// Refuses a grid that is past the limit on replies. An unbounded pattern may outgrow that limit in
/// this very request, so [`export::text`] checks it afterwards.
fn check_fits_in_text(world: WorldSpec, limits: &BoardLimits) -> HttpResult<()> {
    let Some(grid) = world.grid() else { return Ok(()) };
    Ok(limits.check_reply(grid.size.area())?)
}

/// Steps so many generations, or else leaves the visitor's board as it was before the request.
fn step_or_refuse(visit: &mut Visit, generations: u64) -> HttpResult<()> {
    let request = StepRequest { generations, is_all_or_nothing: true, ..StepRequest::default() };
    let Some(limit_message) = visit.board.step(request, visit.host.is_cancelled)? else {
        return Ok(());
    };
    if visit.origin == BoardOrigin::Replacement {
        visit.board.change(Session::revoke)?;
    }
    Err(HttpError::bad_request(format!("{limit_message}, so no generation is stepped")))
}

fn html(Visit { board, origin, host }: Visit, auto: Option<AutoReload>) -> Result<String> {
    let letters = letters_if_small(board)?;
    let mut description = Description::of(board, host.offered_world)?;
    if origin == BoardOrigin::Replacement && board.session().can_undo() {
        description.notes.push(REPLACED_NOTE.into());
    }
    let script_state = serde_json::json!({
        "board": description,
        "auto": auto,
        "speeds": SPEEDS,
        "mostGenerations": board.limits().generations,
    });
    let mut patterns = Vec::from_iter(ENTRIES);
    patterns.sort_by_key(|entry| {
        FIRST_PATTERNS.iter().position(|&name| name == entry.name).unwrap_or(usize::MAX)
    });
    let page = HomePage {
        generation: board.session().generation(),
        population: board.population()?,
        board: description,
        letters,
        auto,
        first_speed: SPEEDS.partition_point(|&speed| speed < FIRST_SPEED),
        flat_out_speed: SPEEDS.len(),
        script_state: script_state.to_string(),
        patterns,
        rules: &NAMED,
    };
    Ok(page.render().map_err(std::io::Error::other)?)
}

fn letters_if_small(board: &mut Board) -> Result<Option<Letters>> {
    match board.extent()?.sides().map(u32::try_from) {
        [Ok(across), Ok(down)] if across.max(down) <= MAX_LETTERS_SIDE => {
            Ok(Some(Letters { text: export::letters(board)?, across, down }))
        }
        _ => Ok(None),
    }
}
