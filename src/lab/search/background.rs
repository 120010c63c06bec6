//! A search that runs on threads of its own until it is paused.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::{Findings, Search, Searcher};
use crate::util::threads;
use crate::util::time::Instant;

/// How often the findings are brought up to date.
const ROUND: Duration = Duration::from_millis(200);

/// It stops when it is dropped, and pauses by itself if the rule is explosive.
pub struct BackgroundSearch {
    pub search: Search,
    findings: Arc<Mutex<Findings>>,
    /// The latest run goes on for as long as this is set.
    is_running: Arc<AtomicBool>,
    /// A run locks this, so that it starts only when the last has ended.
    searcher: Arc<Mutex<Searcher>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl BackgroundSearch {
    /// It leaves one core for other work.
    pub fn start(search: Search) -> Self {
        let searcher = Searcher::new(search.clone(), (threads::count() - 1).max(1));
        let mut started = Self {
            search,
            findings: Arc::default(),
            is_running: Arc::default(),
            searcher: Arc::new(searcher.into()),
        };
        started.resume();
        started
    }

    pub fn resume(&mut self) {
        self.pause();
        self.is_running = Arc::new(true.into());
        let (is_running, findings, searcher) =
            (self.is_running.clone(), self.findings.clone(), self.searcher.clone());
        threads::spawn_dedicated(move || {
            let mut searcher = lock(&searcher);
            while is_running.load(Ordering::Relaxed) {
                let (batch, start) = (lock(&findings).next_batch(u64::MAX), Instant::now());
                let more = searcher
                    .run(&batch, || !is_running.load(Ordering::Relaxed) || start.elapsed() > ROUND);
                let mut findings = lock(&findings);
                findings.add(&more);
                if findings.ends_as_explosive() {
                    is_running.store(false, Ordering::Relaxed);
                }
            }
        });
    }

    pub fn pause(&self) {
        self.is_running.store(false, Ordering::Relaxed);
    }

    pub fn is_running(&self) -> bool {
        self.is_running.load(Ordering::Relaxed)
    }

    pub fn findings(&self) -> MutexGuard<'_, Findings> {
        lock(&self.findings)
    }
}

impl Drop for BackgroundSearch {
    fn drop(&mut self) {
        self.pause();
    }
}
