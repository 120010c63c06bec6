//! A search that runs on threads of its own until it is paused.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::findings::Findings;
use super::searcher::{SearchBatch, Searcher};
use super::soup_search::SoupSearch;
use crate::util::threads;
use crate::util::time::Instant;

/// How often the findings are brought up to date.
const ROUND: Duration = Duration::from_millis(200);

/// A search with no end. It stops when it is dropped, and pauses by itself if the rule is
/// explosive.
pub struct BackgroundSearch {
    pub search: SoupSearch,
    findings: Arc<Mutex<Findings>>,
    /// The latest thread searches for as long as this is set. Each thread has a flag of its own, so
    /// resuming cannot revive a thread that was told to pause.
    is_running: Arc<AtomicBool>,
    /// A thread locks this, so that it starts only when the one before has ended.
    searcher: Arc<Mutex<Searcher>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl BackgroundSearch {
    /// Starts searching on all cores but one, which is left for other work.
    pub fn start(search: SoupSearch, found_so_far: Findings) -> Self {
        let searcher = Searcher::new((threads::count() - 1).max(1));
        let mut started = Self {
            search,
            findings: Arc::new(found_so_far.into()),
            is_running: Arc::default(),
            searcher: Arc::new(searcher.into()),
        };
        started.resume();
        started
    }

    pub fn resume(&mut self) {
        self.pause();
        self.is_running = Arc::new(true.into());
        let is_running = self.is_running.clone();
        let search = self.search.clone();
        let findings = self.findings.clone();
        let searcher = self.searcher.clone();
        threads::spawn_dedicated(move || {
            search_until_paused(&mut lock(&searcher), &search, &findings, &is_running)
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

fn search_until_paused(
    searcher: &mut Searcher,
    search: &SoupSearch,
    findings: &Mutex<Findings>,
    is_running: &AtomicBool,
) {
    let is_paused = || !is_running.load(Ordering::Relaxed);
    while !is_paused() {
        let batch = next_batch(search, &lock(findings));
        let round_start = Instant::now();
        let more = searcher.run(&[batch], || is_paused() || round_start.elapsed() > ROUND);
        let mut findings = lock(findings);
        findings.add(&more[0]);
        if findings.ends_as_explosive() {
            is_running.store(false, Ordering::Relaxed);
        }
    }
}

/// The soups up to the check for an explosive rule, or after that all the rest.
fn next_batch(search: &SoupSearch, findings: &Findings) -> SearchBatch {
    let is_checked = findings.soups >= Findings::FINAL_CHECK;
    SearchBatch::after(search, findings, if is_checked { u64::MAX } else { Findings::FINAL_CHECK })
}

impl Drop for BackgroundSearch {
    fn drop(&mut self) {
        self.pause();
    }
}
