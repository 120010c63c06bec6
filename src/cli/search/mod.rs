//! `teralife search`.
//!
//! A search goes in [`rounds`]. A round runs on this process's cores, or is shared among MPI's ranks.

mod checkpoint;
mod flags;
#[cfg(feature = "mpi")]
mod ranks;
mod results;
mod rounds;
mod rules;

use std::io::{self, Write};
use std::time::Instant;

use super::{Outcome, note};
use crate::Result;
use crate::lab::search::{SearchEffort, Searcher, SoupScan};
use crate::util::{files, format, threads};
use checkpoint::open_checkpoint;
pub use flags::SearchFlags;
use results::SearchResults;
use rounds::{ROUND, RunRound, run_rounds};

pub fn run(flags: SearchFlags) -> Result<Outcome> {
    let mut searcher = Searcher::new(threads::count());
    if flags.mpi {
        return run_on_ranks(&flags, searcher);
    }
    run_and_report(&flags, &mut |scan, interrupt| {
        let start = Instant::now();
        scan.advance(&mut searcher, || interrupt.is_requested() || start.elapsed() > ROUND)
    })
}

#[cfg(feature = "mpi")]
fn run_on_ranks(flags: &SearchFlags, searcher: Searcher) -> Result<Outcome> {
    let outcome_of_leader = ranks::share_rounds(searcher, |round| run_and_report(flags, round))?;
    outcome_of_leader.unwrap_or(Ok(Outcome::Done))
}

#[cfg(not(feature = "mpi"))]
fn run_on_ranks(_: &SearchFlags, _: Searcher) -> Result<Outcome> {
    Err(super::output::built_without("mpi"))
}

fn run_and_report(flags: &SearchFlags, run_round: RunRound) -> Result<Outcome> {
    let mut asked = flags.scan()?;
    flags.check_files()?;
    let scan = &mut asked.scan;
    let checkpoint = open_checkpoint(flags, scan)?;
    write_opening_notes(flags, scan);
    let earlier_soups = scan.soups_run();
    let clock = Instant::now();
    let ended = run_rounds(scan, checkpoint.as_ref(), run_round);
    let seconds = clock.elapsed().as_secs_f64();
    let new_soups = scan.soups_run() - earlier_soups;
    if let Some(checkpoint) = &checkpoint
        && let Err(error) = checkpoint.save(scan)
    {
        note(format!("the checkpoint was not saved: {error}"));
    }

    let results = SearchResults::new(&asked)?;
    if ended.is_err() && !flags.json {
        // The error to report is the one that ended the search, even if this fails too.
        let _ = write!(io::stdout(), "{results}");
    }
    ended?;
    let failures = results.write(flags);

    // After a failure the checkpoint stays, so that the same command has no soup to run again.
    let keeps_checkpoint = flags.checkpoint.is_some() || failures.has_any_but_a_closed_pipe();
    if let Some(checkpoint) = checkpoint
        && !keeps_checkpoint
    {
        // It may never have been saved.
        let _ = files::remove_file(&checkpoint.path);
    }
    if !flags.json && new_soups > 0 {
        let rate = new_soups as f64 / seconds;
        note(format!("{seconds:.1} s, at {} soups a second", format::grouped(rate.round() as u64)));
    }
    failures.into_result().map(|()| Outcome::Done)
}

/// Tells the user what the scan does that the flags do not say.
fn write_opening_notes(flags: &SearchFlags, scan: &SoupScan) {
    match scan.skipped() {
        [] => {}
        [only] => note(format!("one rule is skipped: {}", format::printable(&only.reason))),
        all @ [first, ..] => note(format!(
            "{} are skipped, and the report lists them; for the first, {}",
            format::counted(all.len() as u64, "rule"),
            format::printable(&first.reason)
        )),
    }
    if flags.effort.is_none() && scan.settings().effort == SearchEffort::Quick {
        note(format!(
            "with more than {} rules, soups are set aside early; --effort full runs them longer",
            SearchEffort::MOST_RULES_IN_FULL
        ));
    }
}
