//! Which function answers each address, and the middleware that every request passes.

use std::sync::Arc;

use axum::extract::{DefaultBodyLimit, State};
use axum::http::header::CONTENT_TYPE;
use axum::response::Response;
use axum::routing::{MethodRouter, get, post};
use axum::{Router, middleware};

use super::http_error::HttpResult;
use super::site::Site;
use super::{auth, downloads, home_page, identify, live, new_board, share_page};

/// The most bytes in a request for a frame. Only a stroke's list of cells can be long.
const MAX_LIVE_REQUEST_BYTES: usize = 1 << 17;

/// The address and the text of each of the page's scripts.
const SCRIPTS: &[(&str, &str)] = &[
    ("/host.js", include_str!("assets/host.js")),
    ("/counts.js", include_str!("../page/assets/counts.js")),
    ("/dialog.js", include_str!("../page/assets/dialog.js")),
    ("/dom.js", include_str!("../page/assets/dom.js")),
    ("/facts.js", include_str!("../page/assets/facts.js")),
    ("/forms.js", include_str!("../page/assets/forms.js")),
    ("/frames.js", include_str!("../page/assets/frames.js")),
    ("/graph.js", include_str!("../page/assets/graph.js")),
    ("/keys.js", include_str!("../page/assets/keys.js")),
    ("/pace.js", include_str!("../page/assets/pace.js")),
    ("/page.js", include_str!("../page/assets/page.js")),
    ("/picture.js", include_str!("../page/assets/picture.js")),
    ("/pointers.js", include_str!("../page/assets/pointers.js")),
    ("/protocol.js", include_str!("../page/assets/protocol.js")),
    ("/settings.js", include_str!("../page/assets/settings.js")),
    ("/tasks.js", include_str!("../page/assets/tasks.js")),
    ("/view.js", include_str!("../page/assets/view.js")),
];

pub fn router(site: &Arc<Site>) -> Router {
    let upload_limit =
        DefaultBodyLimit::max(usize::try_from(site.limits.upload).unwrap_or(usize::MAX));
    let with_script = |router: Router<_>, &(path, text): &(&str, _)| {
        router.route(path, asset("text/javascript; charset=utf-8", text))
    };
    SCRIPTS
        .iter()
        .fold(Router::new(), with_script)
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
        .route("/identify", post(identify::identify))
        .route(
            "/page.css",
            asset("text/css; charset=utf-8", include_str!("../page/assets/page.css")),
        )
        .route("/icon.svg", asset("image/svg+xml", include_str!("../page/assets/icon.svg")))
        // The last layer is the outermost, so the limiter's refusals pass through `auth` too.
        .layer(middleware::map_response_with_state(site.clone(), limit_reply))
        .layer(middleware::from_fn_with_state(site.auth.clone(), auth::check_request))
        .with_state(site.clone())
}

fn asset(content_type: &'static str, text: &'static str) -> MethodRouter<Arc<Site>> {
    get(move || async move { ([(CONTENT_TYPE, content_type)], text) })
}

async fn limit_reply(State(site): State<Arc<Site>>, reply: Response) -> HttpResult {
    site.reply_limiter.send(reply)
}
