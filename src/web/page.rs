//! `GET /`: the board as a page, or as text.

use std::sync::Arc;

use askama::Template;
use axum::Extension;
use axum::extract::{Query, State};
use axum::http::header::{CONTENT_TYPE, REFRESH};
use axum::http::{HeaderMap, Method};
use axum::response::{AppendHeaders, Html, IntoResponse};

use super::auth::Secret;
use super::http_error::{HttpResult, wants_text};
use super::query::QueryParams;
use super::site::Site;
use super::visit::{Saving, Visit, blocking};
use crate::Result;
use crate::grid::{Rect, Size};
use crate::pattern::library::{ENTRIES, Entry};
use crate::rule::NAMED;
use crate::session::SPEEDS;
use crate::util::error::refuse;
use crate::util::format;
use crate::view::palette::Palette;
use crate::view::picture::write_letters;

/// A board with a longer side than this is a picture in the page, not letters.
const MAX_TEXT_SIDE: u32 = 256;
/// Generations a second, until the visitor chooses.
const FIRST_SPEED: u32 = 10;
/// The most comments that the page shows.
const MAX_COMMENTS: usize = 20;

#[derive(Template)]
#[template(path = "page.html")]
struct Page {
    generation: u64,
    population: u64,
    size: Size,
    /// The rule, the edges, and any maximum age and seed.
    facts: Vec<String>,
    name: Option<String>,
    comments: Vec<String>,
    /// Only `O`, spaces and line ends, so it needs no escaping.
    letters: Option<String>,
    auto: Option<f64>,
    /// The speed slider's setting at first, and its highest.
    speeds: [usize; 2],
    /// The size of the server's own world, if this board differs from it.
    given: Option<Size>,
    /// What the script starts from, as JSON.
    state: String,
    patterns: &'static [Entry],
    rules: &'static [(&'static str, &'static str)],
}

pub async fn show(
    State(site): State<Arc<Site>>,
    Extension(visitor): Extension<Secret>,
    Query(parameters): Query<Vec<(String, String)>>,
    method: Method,
    headers: HeaderMap,
) -> HttpResult {
    let (query, limits) = (QueryParams::parse(&parameters, &site.limits)?, site.limits);
    let (generations, auto, as_text) = (query.generations, query.auto, wants_text(&headers));
    let fresh = match query.wants_given {
        true => Some(given(&site)?),
        false => blocking(move || Ok(query.start(&limits)?)).await?,
    };
    // A HEAD request does not change the board.
    let (fresh, steps) =
        if method == Method::HEAD { (None, Some(0)) } else { (fresh, generations) };
    let body = site.visit(visitor, fresh, Saving::Now, move |visit| {
        if as_text {
            limits.check_reply(visit.board.simulation().size().area())?;
        }
        visit.step(steps.unwrap_or((!visit.is_new).into()), None, None)?;
        Ok(if as_text { text(visit)? } else { page(visit, auto)? })
    });
    let body = body.await?;
    // The next load leaves out the settings, so that it advances this board instead of making a new
    // one.
    let more = generations.filter(|&count| count > 0).map(|count| format!("&generation={count}"));
    let refresh = AppendHeaders(auto.map(|seconds| {
        (REFRESH, format!("{seconds}; url=/?auto={seconds}{}", more.unwrap_or_default()))
    }));
    Ok(match as_text {
        true => (refresh, [(CONTENT_TYPE, "text/plain; charset=utf-8")], body).into_response(),
        false => (refresh, Html(body)).into_response(),
    })
}

fn given(site: &Site) -> Result<crate::simulation::Start> {
    let Some(start) = &site.given else { refuse!("world: this server was started with none") };
    Ok(start.clone())
}

fn letters_after(heading: String, visit: &mut Visit) -> Result<String> {
    let (mut letters, size) = (heading.into_bytes(), visit.board.simulation().size());
    letters.reserve_exact((size.area() + u64::from(size.height())) as usize);
    write_letters(visit.board.cells(), &mut letters)?;
    Ok(String::from_utf8(letters).map_err(std::io::Error::other)?)
}

fn text(visit: &mut Visit) -> Result<String> {
    let (generation, population) =
        (visit.board.simulation().generation(), visit.board.population()?);
    letters_after(format!("generation {generation}, population {population}\n"), visit)
}

fn page(visit: &mut Visit, auto: Option<f64>) -> Result<String> {
    let size = visit.board.simulation().size();
    let letters = (size.width().max(size.height()) <= MAX_TEXT_SIDE)
        .then(|| letters_after(String::new(), visit))
        .transpose()?;
    let (tally, life) = (visit.board.cells().tally()?, visit.board.simulation());
    let metadata = &life.start().metadata;
    let mut facts = vec![size.to_string(), life.rule().to_string(), life.edges().to_string()];
    facts.extend(life.rule().max_age().map(|age| format!("maximum age {age}")));
    facts.extend(life.seed().map(|seed| format!("seed {seed}")));
    let comments =
        metadata.author.iter().chain(&metadata.comments).filter(|_| life.seed().is_none());
    let corners = |rect: Rect| [rect.left, rect.top, rect.width, rect.height];
    let state = serde_json::json!({
        "grid": corners(size.rect()),
        "bounds": corners(tally.bounds.unwrap_or(size.rect())),
        "colours": Palette::DARK.for_rule(life.rule()).table(),
        "states": Vec::from_iter((1..life.rule().states()).map(|state| life.rule().state_label(state as u8))),
    "speeds": SPEEDS,
        "mostGenerations": visit.site.limits.generations,
    });
    let page = Page {
        generation: life.generation(),
        population: tally.population,
        size,
        facts,
        name: metadata.name.as_deref().map(format::printable),
        comments: comments
            .chain(life.notes())
            .take(MAX_COMMENTS)
            .map(|line| format::printable(line))
            .collect(),
        letters,
        auto,
        speeds: [SPEEDS.partition_point(|&speed| speed < FIRST_SPEED), SPEEDS.len()],
        given: visit
            .site
            .given
            .as_ref()
            .filter(|given| given.world != life.world())
            .map(|given| given.world.size),
        state: state.to_string(),
        patterns: ENTRIES,
        rules: &NAMED,
    };
    Ok(page.render().map_err(std::io::Error::other)?)
}
