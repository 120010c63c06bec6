//! Accepts connections, and closes those that would keep other visitors out.

use std::io;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use axum::Router;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinHandle;

/// A connection is closed if it takes longer than this to send a request's headers.
const HEADER_TIMEOUT: Duration = Duration::from_secs(10);
/// The most connections that are open at once, if the system allows twice as many open files. The
/// other half of the files is for boards.
const MAX_CONNECTIONS: u64 = 4096;
/// The wait after a connection could not be accepted.
const RETRY_DELAY: Duration = Duration::from_millis(50);

struct Connection {
    task: JoinHandle<()>,
    /// When it was opened, or its latest request began.
    last_used: Arc<Mutex<Instant>>,
}

/// Serves for ever, unless it cannot begin. With too many connections, a new one takes the place of
/// the one that was least recently used.
pub async fn serve(listener: std::net::TcpListener, routes: Router) -> io::Result<()> {
    let listener = TcpListener::from_std(listener)?;
    let open_files = rlimit::increase_nofile_limit(2 * MAX_CONNECTIONS)?;
    let max_open = (open_files / 2).clamp(1, MAX_CONNECTIONS) as usize;
    let mut open: Vec<Connection> = Vec::new();
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            tokio::time::sleep(RETRY_DELAY).await;
            continue;
        };
        open.retain(|connection| !connection.task.is_finished());
        if open.len() >= max_open {
            close_least_recently_used(&mut open).await;
        }
        open.push(Connection::serve(stream, routes.clone()));
    }
}

async fn close_least_recently_used(open: &mut Vec<Connection>) {
    if let Some(index) = (0..open.len()).min_by_key(|&index| open[index].last_used()) {
        open.swap_remove(index).close().await;
    }
}

impl Connection {
    fn serve(stream: TcpStream, routes: Router) -> Self {
        let _ = stream.set_nodelay(true);
        let last_used = Arc::new(Mutex::new(Instant::now()));
        let routes = TowerToHyperService::new(routes);
        let service = service_fn({
            let last_used = last_used.clone();
            move |request| {
                *last_used.lock().unwrap_or_else(PoisonError::into_inner) = Instant::now();
                routes.call(request)
            }
        });
        let connection = http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(HEADER_TIMEOUT)
            .serve_connection(TokioIo::new(stream), service);
        // A connection that fails is its client's concern.
        Self { task: tokio::spawn(async { drop(connection.await) }), last_used }
    }

    fn last_used(&self) -> Instant {
        *self.last_used.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Stops serving the connection, and waits until its socket is closed.
    async fn close(self) {
        self.task.abort();
        let _ = self.task.await;
    }
}
