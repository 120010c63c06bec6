//! Starts the server, and stops it with every board saved.

use std::io;
use std::net::{SocketAddr, TcpListener};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use super::auth::Auth;
use super::board_store::BoardStore;
use super::boards::Boards;
use super::limits::Limits;
use super::reply_limiter::ReplyLimiter;
use super::routes::router;
use super::shares::Shares;
use super::site::Site;
use super::{connections, token};
use crate::engine::EngineSelector;
use crate::page::Board;
use crate::rule::RuleBudget;
use crate::simulation::Start;
use crate::util::error::refuse;
use crate::util::interrupt::Interrupt;
use crate::{Error, Result};

/// How often the server checks for signals and for boards to save.
const TICK: Duration = Duration::from_millis(100);
/// How long replies that are under way get to finish, once the server is told to stop.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(2);
/// The most requests that work on boards at once. Each takes a thread.
const MAX_BLOCKING_THREADS: usize = 256;
/// The memory that the rule tables of all boards in memory may take.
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
        selector.small_area = Board::LARGE_AREA;
        let listener = TcpListener::bind(address).or_else(|error| {
            refuse!("cannot listen on {address}: {error}; choose another --port or --host")
        })?;
        listener.set_nonblocking(true)?;
        let store = BoardStore::open(folder)?;
        if renews_token {
            token::renew(&store.folder)?;
        }
        let auth = Auth::new(listener.local_addr()?, hosts, || token::kept_in(&store.folder))?;
        let site = Site {
            auth: Arc::new(auth),
            shares: Shares::open(store.folder.join("shared"), limits.shared_disk())?,
            boards: Boards::new(store, limits)?,
            reply_limiter: ReplyLimiter::new(limits.memory),
            rule_budget: RuleBudget::new(RULE_BYTES),
            interrupt: Interrupt::catch()?,
            large_board_pool: rayon::ThreadPoolBuilder::new().build().map_err(io::Error::other)?,
            identifying: Arc::default(),
            limits,
            selector,
            given,
        };
        Ok(Self { listener, site: Arc::new(site) })
    }

    /// The address to open, with the token if there is one.
    pub fn url(&self) -> String {
        self.site.auth.url()
    }

    /// Where the boards are kept.
    pub fn folder(&self) -> &Path {
        self.site.boards.folder()
    }

    /// Serves until Ctrl+C or SIGTERM, and then saves every board.
    pub fn run(self) -> Result<()> {
        let Self { listener, site } = self;
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .max_blocking_threads(MAX_BLOCKING_THREADS)
            .enable_all()
            .build()?;
        let serving = runtime.spawn(connections::serve(listener, router(&site)));
        while !site.interrupt.is_requested() && !serving.is_finished() {
            thread::sleep(TICK);
            site.boards.save_those_due();
        }
        serving.abort();
        let ending = runtime.block_on(serving);
        runtime.shutdown_timeout(SHUTDOWN_GRACE);
        site.boards.save_all()?;
        match ending {
            Ok(Err(failure)) => Err(Error::from(failure).while_doing("serving".into())),
            // An aborted task ends with an error of its own, which is no failure.
            Ok(Ok(())) | Err(_) => Ok(()),
        }
    }
}
