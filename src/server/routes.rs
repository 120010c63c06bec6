//! Which function answers each address, and the middleware that every request passes.

use std::sync::Arc;

use axum::extract::{DefaultBodyLimit, State};
use axum::http::header::CONTENT_TYPE;
use axum::response::Response;
use axum::routing::{MethodRouter, get, post};
use axum::{Router, middleware};

use super::http_error::HttpResult;
use super::site::Site;
use super::{auth, downloads, home_page, live, new_board, share_page};

/// The most bytes in a request for a frame. Only a stroke's list of cells can be long.
const MAX_LIVE_REQUEST_BYTES: usize = 1 << 17;

pub fn router(site: &Arc<Site>) -> Router {
    let upload_limit =
        DefaultBodyLimit::max(usize::try_from(site.limits.upload).unwrap_or(usize::MAX));
    Router::new()
        .route("/", get(home_page::show))
        .route("/board.rle", get(downloads::rle))
        .route("/board.tlife", get(downloads::tlife))
        .route("/board.png", get(downloads::png))
        .route("/thumbnails/{name}", get(downloads::thumbnail))
        .route("/pattern", post(new_board::upload).layer(upload_limit))
        .route("/new", post(new_board::submit).layer(upload_limit))
        .route("/share", post(share_page::share))
        .route("/live", post(live::frame).layer(DefaultBodyLimit::max(MAX_LIVE_REQUEST_BYTES)))
        .route("/version", get(live::version))
        .route("/page.css", asset("text/css; charset=utf-8", include_str!("assets/page.css")))
        .route("/dom.js", script(include_str!("assets/dom.js")))
        .route("/forms.js", script(include_str!("assets/forms.js")))
        .route("/graph.js", script(include_str!("assets/graph.js")))
        .route("/page.js", script(include_str!("assets/page.js")))
        .route("/pointers.js", script(include_str!("assets/pointers.js")))
        .route("/server.js", script(include_str!("assets/server.js")))
        .route("/view.js", script(include_str!("assets/view.js")))
        .route("/icon.svg", asset("image/svg+xml", include_str!("assets/icon.svg")))
        // The last layer is the outermost, so the limiter's refusals pass through `auth` too.
        .layer(middleware::map_response_with_state(site.clone(), limit_reply))
        .layer(middleware::from_fn_with_state(site.auth.clone(), auth::check_request))
        .with_state(site.clone())
}

fn asset(content_type: &'static str, text: &'static str) -> MethodRouter<Arc<Site>> {
    get(move || async move { ([(CONTENT_TYPE, content_type)], text) })
}

fn script(text: &'static str) -> MethodRouter<Arc<Site>> {
    asset("text/javascript; charset=utf-8", text)
}

async fn limit_reply(State(site): State<Arc<Site>>, reply: Response) -> HttpResult {
    site.reply_limiter.send(reply)
}
