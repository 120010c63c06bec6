//! Shares batches of soups among some threads.
//!
//! A thread gets faster under a rule as it meets that rule's objects, and starts afresh under the next.
//! So each thread stays with one batch while it can. It joins another thread only when every batch
//! has been started.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use serde::{Deserialize, Serialize};

use super::findings::Findings;
use super::soup_end::count_soup;
use super::soup_search::SoupSearch;
use crate::analysis::SettleRunner;
use crate::rule::Rule;
use crate::util::threads::{self, ThreadPool, prelude::*};

/// Some soups of one search.
#[derive(Clone, Serialize, Deserialize)]
pub struct SearchBatch {
    pub search: SoupSearch,
    /// Their numbers.
    pub soups: Range<u64>,
    /// A soup that settles sooner than this is not among the longest-lived.
    least_lifespan: u64,
}

impl SearchBatch {
    /// The soups that follow those of some findings, up to the number `end`.
    pub(super) fn after(search: &SoupSearch, findings: &Findings, end: u64) -> Self {
        Self {
            search: search.clone(),
            soups: findings.soups..end,
            least_lifespan: findings.least_lifespan(),
        }
    }
}

/// Runs soups on threads of its own.
pub struct Searcher {
    /// One for each thread.
    threads: Vec<SearchThread>,
    /// A pool of its own, since a window's engine needs the global pool meanwhile, and a forked
    /// process has none.
    pool: ThreadPool,
}

impl Searcher {
    pub fn new(thread_count: usize) -> Self {
        let pool = threads::new_pool(thread_count).expect("threads can be started");
        Self { threads: (0..thread_count).map(|_| SearchThread::default()).collect(), pool }
    }

    /// Runs batches until they are done, or until `should_stop` says so, and returns the findings of
    /// each. A thread takes a batch's next soup, and finishes every soup that it takes, so the soups
    /// that were run are always a batch's first.
    pub fn run(
        &mut self,
        batches: &[SearchBatch],
        should_stop: impl Fn() -> bool + Sync,
    ) -> Vec<Findings> {
        let queue = |batch| {
            let is_started = self.threads.iter().any(|thread| thread.has_rule_of(batch));
            SoupQueue { batch, next_soup: batch.soups.start.into(), is_started: is_started.into() }
        };
        let queues = Vec::from_iter(batches.iter().map(queue));
        let work = |thread: &mut SearchThread| thread.run(&queues, &should_stop);
        let by_thread: Vec<_> =
            self.pool.install(|| self.threads.par_iter_mut().with_max_len(1).map(work).collect());
        let mut by_batch = vec![Findings::default(); batches.len()];
        for (batch, findings) in by_thread.iter().flatten() {
            by_batch[*batch].add(findings);
        }
        by_batch
    }
}

/// A batch, while threads take soups from it.
struct SoupQueue<'a> {
    batch: &'a SearchBatch,
    /// It may be past the batch's end.
    next_soup: AtomicU64,
    /// Whether a thread has taken the batch as its own.
    is_started: AtomicBool,
}

impl SoupQueue<'_> {
    /// Takes the batch for the calling thread, unless another has.
    fn try_to_start(&self) -> bool {
        !self.is_started.swap(true, Ordering::Relaxed)
    }

    fn take_soup(&self) -> Option<u64> {
        let soup = self.next_soup.fetch_add(1, Ordering::Relaxed);
        self.batch.soups.contains(&soup).then_some(soup)
    }
}

/// What a thread keeps from one soup to the next.
#[derive(Default)]
struct SearchThread {
    /// The rule of its latest soup, and a runner that remembers the objects of that rule.
    runner: Option<(Rule, SettleRunner)>,
}

impl SearchThread {
    fn has_rule_of(&self, batch: &SearchBatch) -> bool {
        self.runner.as_ref().is_some_and(|(rule, _)| *rule == batch.search.rule())
    }

    /// Runs soups until there are no more, or `should_stop` says so. Returns their findings, each with
    /// the index of its queue.
    fn run(
        &mut self,
        queues: &[SoupQueue],
        should_stop: &impl Fn() -> bool,
    ) -> Vec<(usize, Findings)> {
        let all = 0..queues.len();
        let of_its_rule = queues.iter().position(|queue| self.has_rule_of(queue.batch));
        let not_started = all.clone().filter(|&index| queues[index].try_to_start());
        let in_order = of_its_rule.into_iter().chain(not_started).chain(all);
        let until_stopped = in_order.take_while(|_| !should_stop());
        until_stopped.map(|index| (index, self.run_queue(&queues[index], should_stop))).collect()
    }

    fn run_queue(&mut self, queue: &SoupQueue, should_stop: &impl Fn() -> bool) -> Findings {
        let SearchBatch { search, least_lifespan, .. } = queue.batch;
        let mut findings = Findings::default();
        while !should_stop() {
            let Some(soup) = queue.take_soup() else { break };
            let least_lifespan = findings.least_lifespan().max(*least_lifespan);
            search.settings.effort.stepping(|| {
                let runner = self.runner_for(search.rule());
                count_soup(runner, search, soup, least_lifespan, &mut findings);
            });
        }
        findings
    }

    fn runner_for(&mut self, rule: Rule) -> &mut SettleRunner {
        self.runner.take_if(|(latest, _)| *latest != rule);
        let (_, runner) = self.runner.get_or_insert_with(|| (rule, SettleRunner::new(rule)));
        runner
    }
}
