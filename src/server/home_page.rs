//! `GET /`: makes or advances the board as the parameters ask, and shows it as a page or as text.

use std::sync::Arc;

use askama::Template;
use axum::Extension;
use axum::extract::{Query, State};
use axum::http::header::{CONTENT_TYPE, REFRESH};
use axum::http::{HeaderMap, Method, StatusCode};
use axum::response::{AppendHeaders, Html, IntoResponse};

use super::headers::{cookie, wants_text};
use super::http_error::{ErrorFormat, HttpError, HttpResult};
use super::secret::Secret;
use super::site::Site;
use super::visit::{BoardOrigin, Saving, Visit, blocking};
use crate::engine::WorldSpec;
use crate::page::{Board, BoardLimits, Catalogue, Description, QueryParams, StepRequest, export};
use crate::session::{Sampling, Session};
use crate::{Count, Result};

/// Without the script, a board with a longer side than this is shown as a picture, not as letters.
const MAX_LETTERS_SIDE: u32 = 256;
/// The page's script sets this cookie. A load that asks for no generations then does not advance.
const SCRIPT_COOKIE: &str = "teralife-script";
const REPLACED_NOTE: &str =
    "this link has replaced the board that you had; Undo brings that one back";

#[derive(Template)]
#[template(path = "home.html")]
struct HomePage {
    generation: Count,
    population: Count,
    board: Description,
    /// `None` for a board that is shown as a picture.
    letters: Option<Letters>,
    auto: Option<AutoReload>,
    catalogue: Catalogue,
    /// What the script starts from, as JSON.
    script_state: String,
    /// `None` unless the address has been refused.
    refused: Option<RefusedAddress>,
}

impl HomePage {
    /// What a field of the form begins with.
    fn value(&self, field: &str) -> &str {
        let mut parameters = self.refused.iter().flat_map(|refused| &refused.parameters);
        parameters.find(|(name, _)| name == field).map_or("", |(_, value)| value)
    }
}

/// An address that could not be followed. The form gets its parameters, so that they can be corrected.
struct RefusedAddress {
    parameters: Vec<(String, String)>,
    error: HttpError,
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
    match follow_address(site.clone(), visitor, parameters.clone(), method, &headers).await {
        Err(error)
            if error.status == StatusCode::BAD_REQUEST
                && ErrorFormat::wanted_by(&headers) == ErrorFormat::Page =>
        {
            let refused = RefusedAddress { parameters, error };
            let job = |visit: Visit| Ok(html(visit, None, Some(refused))?);
            let page = site.visit(visitor, None, Saving::Now, job).await?;
            Ok((StatusCode::BAD_REQUEST, Html(page)).into_response())
        }
        reply => reply,
    }
}

async fn follow_address(
    site: Arc<Site>,
    visitor: Secret,
    parameters: Vec<(String, String)>,
    method: Method,
    headers: &HeaderMap,
) -> HttpResult {
    let limits = site.limits.for_a_board();
    let query = blocking({
        let site = site.clone();
        move || read_address(&parameters, &site)
    })
    .await?;
    let auto = AutoReload::asked_by(&query);
    let as_text = wants_text(headers);
    let reloading_advances = as_text || cookie(headers, SCRIPT_COOKIE).is_none();

    let mut generations = query.generations;
    let mut new_board = query.start;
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
        let generations = generations.unwrap_or(if advances_unasked { 1 } else { 0 });
        // Only the page has a graph.
        let sampling =
            if as_text { Sampling::Never } else { visit.board.sampling_for(generations, false)? };
        step_or_refuse(&mut visit, generations, sampling)?;
        Ok(if as_text { export::text(visit.board)? } else { html(visit, auto, None)? })
    };
    let body = site.visit(visitor, new_board, Saving::Now, job).await?;

    // A browser gets no `Refresh` header, since the page has its own in a <noscript> element.
    let is_for_a_browser = !as_text && ErrorFormat::wanted_by(headers) == ErrorFormat::Page;
    let refresh = auto.filter(|_| !is_for_a_browser).map(|auto| (REFRESH, auto.refresh()));
    let content_type =
        if as_text { "text/plain; charset=utf-8" } else { "text/html; charset=utf-8" };
    Ok((AppendHeaders(refresh), [(CONTENT_TYPE, content_type)], body).into_response())
}

/// Reads the parameters. If they name a shared board or the server's own world, that is their start.
fn read_address(parameters: &[(String, String)], site: &Site) -> HttpResult<QueryParams> {
    let limits = site.limits.for_a_board();
    let mut query = QueryParams::read(parameters, None, &limits, &site.rule_access())?;
    if let Some(name) = &query.shared {
        query.start = Some(site.shares.start(name, site.rule_access())?);
    } else if query.wants_offered_world {
        let has_none = || HttpError::bad_request("this server was started with none");
        query.start = Some(site.given.clone().ok_or_else(|| has_none().in_field("world"))?);
    }
    Ok(query)
}

/// Refuses a grid that is past the limit on replies. An unbounded pattern may outgrow that limit in
/// this very request, so [`export::text`] checks it afterwards.
fn check_fits_in_text(world: WorldSpec, limits: &BoardLimits) -> HttpResult<()> {
    let Some(grid) = world.grid() else { return Ok(()) };
    Ok(limits.check_reply(grid.size.area())?)
}

/// Steps so many generations, or else leaves the visitor's board as it was before the request.
fn step_or_refuse(visit: &mut Visit, generations: u64, sampling: Sampling) -> HttpResult<()> {
    let request =
        StepRequest { generations, sampling, is_all_or_nothing: true, ..StepRequest::default() };
    let Some(limit_message) = visit.board.step(request, visit.host.is_cancelled)? else {
        return Ok(());
    };
    if visit.origin == BoardOrigin::Replacement {
        visit.board.change(Session::revoke)?;
    }
    Err(HttpError::bad_request(format!("{limit_message}, so no generation is stepped")))
}

fn html(
    Visit { board, origin, host }: Visit,
    auto: Option<AutoReload>,
    refused: Option<RefusedAddress>,
) -> Result<String> {
    let letters = letters_if_small(board)?;
    let mut description = Description::of(board, host.offered_world)?;
    if origin == BoardOrigin::Replacement && board.session().can_undo() {
        description.notes.push(REPLACED_NOTE.into());
    }
    let catalogue = Catalogue::new(board.limits());
    let script_state = serde_json::json!({
        "catalogue": catalogue,
        "board": description,
        "auto": auto,
        "reasons": refused.as_ref().map_or(Vec::new(), |refused| refused.error.reasons()),
    });
    let page = HomePage {
        generation: board.session().generation(),
        population: board.population()?,
        board: description,
        letters,
        auto,
        catalogue,
        script_state: script_state.to_string(),
        refused,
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
