//! The web front end: the only module that uses axum. `docs/web.md` gives its routes and limits.
//!
//! A request passes `auth`, which names its visitor, and goes to a route in `page`, `live`, `files`,
//! `new_board` or `share_page`. The route calls `Site::visit`, which finds the visitor's entry in
//! `boards`, loads their `Board` if it is only on the disk, runs the route's job on it, and saves it.

mod auth;
mod board;
mod board_store;
mod boards;
mod connections;
mod description;
mod files;
mod frame;
mod headers;
mod http_error;
mod limits;
mod live;
mod log;
mod new_board;
mod page;
mod query;
mod reply_limiter;
mod share_page;
mod shares;
mod site;
mod stepping;
mod token;
mod visit;

use std::net::{SocketAddr, TcpListener};
use std::path::PathBuf;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use axum::extract::{DefaultBodyLimit, State};
use axum::http::header::CONTENT_TYPE;
use axum::routing::{get, post};
use axum::{Router, middleware};

use crate::engine::EngineSelector;
use crate::rule::Rule;
use crate::simulation::Start;
use crate::util::error::refuse;
use crate::util::interrupt::Interrupt;
use crate::{Error, Result};
use auth::Auth;
use board_store::BoardStore;
use boards::Boards;
pub use limits::Limits;
use reply_limiter::ReplyLimiter;
use shares::Shares;
use site::Site;

/// How often the server checks for signals and for boards to save.
const TICK: Duration = Duration::from_millis(100);
/// How long replies that are under way get, once the server is told to stop.
const GRACE: Duration = Duration::from_secs(2);
/// The memory that the rule tables of all visitors may take.
const RULE_BYTES: usize = 256 << 20;

pub struct ServerSettings {
    pub address: SocketAddr,
    /// Names by which the server may be reached, beside its addresses and `localhost`.
    pub hosts: Vec<String>,
    /// Where boards are kept, if not in the state folder.
    pub folder: Option<PathBuf>,
    /// Whether the folder's token is to be replaced, so that every link and cookie stops working.
    pub renews_token: bool,
    pub limits: Limits,
    pub selector: EngineSelector,
    /// Each visitor's first board, if that is not to be a random one.
    pub given: Option<Start>,
}

/// A server that has bound its port and locked its folder.
pub struct Server {
    listener: TcpListener,
    site: Arc<Site>,
}

impl Server {
    pub fn open(settings: ServerSettings) -> Result<Self> {
        let ServerSettings { address, hosts, folder, renews_token, limits, mut selector, given } =
            settings;
        // The CPU steps a small board in less time than a GPU submission takes.
        selector.small_area = board::Board::LARGE_AREA;
        let listener = TcpListener::bind(address).or_else(|error| {
            refuse!("cannot listen on {address}: {error}; choose another --port or --host")
        })?;
        listener.set_nonblocking(true)?;
        Rule::limit_memory(RULE_BYTES);
        let store = BoardStore::open(folder)?;
        if renews_token {
            token::renew(&store.folder)?;
        }
        let site = Site {
            auth: Auth::new(listener.local_addr()?, hosts, || token::kept_in(&store.folder))?
                .into(),
            shares: Shares::open(store.folder.join("shared"), limits)?,
            boards: Boards::new(store, limits)?,
            reply_limiter: ReplyLimiter::new(limits.memory),
            interrupt: Interrupt::catch()?,
            large_board_pool: rayon::ThreadPoolBuilder::new()
                .build()
                .map_err(std::io::Error::other)?,
            limits,
            selector,
            given,
        };
        Ok(Self { listener, site: site.into() })
    }

    /// The address to open, with the token if there is one.
    pub fn url(&self) -> String {
        self.site.auth.url()
    }

    pub fn folder(&self) -> &std::path::Path {
        self.site.boards.folder()
    }

    /// Serves until Ctrl+C or SIGTERM, and then saves every board.
    pub fn run(self) -> Result<()> {
        let Self { listener, site } = self;
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .max_blocking_threads(256)
            .enable_all()
            .build()?;
        let serving = runtime.spawn(connections::serve(listener, routes(&site)));
        while !site.interrupt.is_requested() && !serving.is_finished() {
            thread::sleep(TICK);
            site.boards.save_those_due();
        }
        serving.abort();
        let failure = runtime.block_on(serving).ok().and_then(std::io::Result::err);
        runtime.shutdown_timeout(GRACE);
        site.boards.save_all()?;
        failure.map_or(Ok(()), |error| Err(Error::from(error).while_doing("serving".into())))
    }
}

fn routes(site: &Arc<Site>) -> Router {
    let asset = |kind: &'static str, text: &'static str| {
        get(move || async move { ([(CONTENT_TYPE, kind)], text) })
    };
    let upload_limit =
        DefaultBodyLimit::max(usize::try_from(site.limits.upload).unwrap_or(usize::MAX));
    let script = |text| asset("text/javascript; charset=utf-8", text);
    Router::new()
        .route("/", get(page::show))
        .route("/board.rle", get(files::rle))
        .route("/board.tlife", get(files::tlife))
        .route("/board.png", get(files::png))
        .route("/thumbnails/{name}", get(files::thumbnail))
        .route("/pattern", post(new_board::upload).layer(upload_limit))
        .route("/new", post(new_board::submit).layer(upload_limit))
        .route("/share", post(share_page::share))
        .route("/live", post(live::update).layer(DefaultBodyLimit::max(1 << 17)))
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
        .layer(middleware::map_response_with_state(
            site.clone(),
            |State(site): State<Arc<Site>>, reply| async move { site.reply_limiter.send(reply) },
        ))
        .layer(middleware::from_fn_with_state(site.auth.clone(), auth::check_request))
        .with_state(site.clone())
}
