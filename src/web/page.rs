//! `GET /`: the board as a page, or as text.

use std::sync::Arc;

use askama::Template;
use axum::Extension;
use axum::extract::{Query, State};
use axum::http::header::{CONTENT_TYPE, REFRESH};
use axum::http::{HeaderMap, Method};
use axum::response::{AppendHeaders, Html, IntoResponse};
use num_traits::ToPrimitive;

use super::auth::Secret;
use super::description::Description;
use super::files::area_of;
use super::headers::{cookie, wants_text};
use super::http_error::{ErrorFormat, HttpError, HttpResult};
use super::limits::Limits;
use super::query::QueryParams;
use super::site::Site;
use super::visit::{BoardOrigin, Saving, Visit, blocking};
use crate::engine::WorldSpec;
use crate::pattern::library::{ENTRIES, Entry};
use crate::rule::NAMED;
use crate::session::SPEEDS;
use crate::simulation::Start;
use crate::view::picture::write_letters;
use crate::{Count, Result};

/// A board with a longer side than this is a picture in the page, not letters.
const MAX_TEXT_SIDE: u32 = 256;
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
struct Page {
    generation: Count,
    population: Count,
    board: Description,
    /// The board as `O`, spaces and line ends, which need no escaping, and its cells across and down.
    letters: Option<(String, [u32; 2])>,
    auto: Option<AutoReload>,
    /// The speed slider's setting at first, and its highest.
    speeds: [usize; 2],
    /// What the script starts from, as JSON.
    state: String,
    patterns: Vec<&'static Entry>,
    rules: &'static [(&'static str, &'static str)],
}

/// How a page advances by itself.
#[derive(Clone, Copy, serde::Serialize)]
struct AutoReload {
    seconds: f64,
    generations: Option<u64>,
}

impl AutoReload {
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
    let query = QueryParams::parse(&parameters, &site.limits)?;
    let generations = query.generations;
    let as_text = wants_text(&headers);
    let auto = query
        .auto
        .map(|seconds| AutoReload { seconds, generations: generations.filter(|&count| count > 0) });
    let advances = as_text || cookie(&headers, SCRIPT_COOKIE).is_none();
    let own_site = site.clone();
    let fresh = blocking(move || fresh_start(&own_site, &query)).await?;
    // A HEAD request does not change the board.
    let (fresh, steps) =
        if method == Method::HEAD { (None, Some(0)) } else { (fresh, generations) };
    // A request is refused before it changes anything.
    let check_reply = move |limits: &Limits, world: WorldSpec| match world.grid() {
        Some(grid) if as_text => limits.check_reply(grid.size.area()),
        _ => Ok(()),
    };
    if let Some(start) = &fresh {
        check_reply(&site.limits, start.world())?;
    }
    let body = site.visit(visitor, fresh, Saving::Now, move |visit| {
        check_reply(&visit.site.limits, visit.board.simulation().world())?;
        let default_steps = if advances && visit.origin == BoardOrigin::Earlier { 1 } else { 0 };
        visit.step_or_refuse(steps.unwrap_or(default_steps))?;
        Ok(if as_text { text(visit)? } else { page(visit, auto)? })
    });
    let body = body.await?;
    // A browser gets no header: the page has the refresh in a <noscript> element.
    let by_header =
        auto.filter(|_| ErrorFormat::wanted_by(&headers) != ErrorFormat::Page || as_text);
    let refresh = AppendHeaders(by_header.map(|auto| (REFRESH, auto.refresh())));
    Ok(match as_text {
        true => (refresh, [(CONTENT_TYPE, "text/plain; charset=utf-8")], body).into_response(),
        false => (refresh, Html(body)).into_response(),
    })
}

/// The new board that a link asks for, if any.
fn fresh_start(site: &Site, query: &QueryParams) -> HttpResult<Option<Start>> {
    match &query.shared {
        Some(name) => site.shares.start(name).map(Some),
        None if query.wants_given => site.given.clone().map(Some).ok_or_else(|| {
            HttpError::bad_request("this server was started with none").in_field("world")
        }),
        None => query.start(&site.limits),
    }
}

fn heading_and_letters(heading: String, visit: &mut Visit) -> Result<String> {
    let mut letters = heading.into_bytes();
    let extent = visit.board.extent()?;
    letters.reserve_exact((area_of(&extent) + extent.sides()[1].to_u64().unwrap_or(0)) as usize);
    write_letters(visit.board.cells(), &mut letters)?;
    Ok(String::from_utf8(letters).map_err(std::io::Error::other)?)
}

fn text(visit: &mut Visit) -> Result<String> {
    let generation = visit.board.session().generation();
    let population = visit.board.population_and_bounds()?.0;
    let heading = format!("generation {generation}, population {population}\n");
    // An unbounded pattern may have outgrown the limit in this very request.
    match visit.site.limits.check_reply(area_of(&visit.board.extent()?)) {
        Ok(()) => heading_and_letters(heading, visit),
        Err(refusal) => {
            Ok(format!("{heading}No cells follow: {}. /board.rle has them.\n", refusal.why))
        }
    }
}

fn page(visit: &mut Visit, auto: Option<AutoReload>) -> Result<String> {
    let letters = match visit.board.extent()?.sides().map(u32::try_from) {
        [Ok(across @ ..=MAX_TEXT_SIDE), Ok(down @ ..=MAX_TEXT_SIDE)] => {
            Some((heading_and_letters(String::new(), visit)?, [across, down]))
        }
        _ => None,
    };
    let mut board = Description::of(visit)?;
    if visit.origin == BoardOrigin::Replacement && visit.board.session().can_undo() {
        board.notes.push(REPLACED_NOTE.into());
    }
    let state = serde_json::json!({
        "board": board,
        "auto": auto,
        "speeds": SPEEDS,
        "mostGenerations": visit.site.limits.generations,
    });
    let mut patterns = Vec::from_iter(ENTRIES);
    patterns.sort_by_key(|entry| {
        FIRST_PATTERNS.iter().position(|&name| name == entry.name).unwrap_or(usize::MAX)
    });
    let page = Page {
        generation: visit.board.session().generation(),
        population: visit.board.population_and_bounds()?.0,
        board,
        letters,
        auto,
        speeds: [SPEEDS.partition_point(|&speed| speed < FIRST_SPEED), SPEEDS.len()],
        state: state.to_string(),
        patterns,
        rules: &NAMED,
    };
    Ok(page.render().map_err(std::io::Error::other)?)
}
