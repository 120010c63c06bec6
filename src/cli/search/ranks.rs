//! Shares the rounds of a search among MPI's ranks.

use std::time::Instant;

use super::rounds::{ROUND, RunRound};
use crate::Result;
use crate::engine::cluster::share_tasks;
use crate::lab::search::{SearchBatch, Searcher};

/// The soups for each rank in the first round. They double until a round is long enough.
const FIRST_SHARE: u64 = 16;

/// Rank 0 calls `lead`, and returns its result. The other ranks run what they are sent, and return
/// `None`.
pub fn share_rounds<T>(
    mut searcher: Searcher,
    lead: impl FnOnce(RunRound) -> T,
) -> Result<Option<T>> {
    let run_share = |batches: Vec<SearchBatch>| searcher.run(&batches, || false);
    share_tasks(run_share, |ranks, run_shares| {
        let mut largest_share = FIRST_SHARE;
        lead(&mut |scan, _| {
            let start = Instant::now();
            let batches = scan.next_batches();
            let soups = batches.iter().map(soup_count).fold(0, u64::saturating_add);
            let share = soups.div_ceil(ranks as u64).min(largest_share);
            let shares = deal(batches, ranks, share);
            let findings = run_shares(shares.clone());
            for (batch, more) in shares.iter().flatten().zip(findings.iter().flatten()) {
                scan.add(batch.search.rule(), more);
            }
            // The next rule's soups may take far longer than the last one's, so shares shrink too.
            largest_share = if start.elapsed() < ROUND { 2 * share } else { share.div_ceil(2) };
        })
    })
}

fn soup_count(batch: &SearchBatch) -> u64 {
    batch.soups.end - batch.soups.start
}

/// Cuts the first soups of some batches into at most so many shares, each of at most `size` soups.
fn deal(batches: Vec<SearchBatch>, most_shares: usize, size: u64) -> Vec<Vec<SearchBatch>> {
    let mut shares: Vec<Vec<SearchBatch>> = Vec::new();
    // How many more soups the last share has room for.
    let mut room = 0;
    for mut batch in batches {
        while !batch.soups.is_empty() {
            if room == 0 {
                if shares.len() == most_shares {
                    return shares;
                }
                shares.push(Vec::new());
                room = size;
            }
            let count = room.min(soup_count(&batch));
            let mut part = batch.clone();
            batch.soups.start += count;
            part.soups.end = batch.soups.start;
            shares.last_mut().expect("a share has room").push(part);
            room -= count;
        }
    }
    shares
}
