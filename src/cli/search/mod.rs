//! `teralife search`.
//!
//! A search goes in rounds. After each it shows its progress, looks for a signal, and perhaps saves
//! its checkpoint. A round runs on this process's cores, or is shared among MPI's ranks.

mod checkpoint;
mod flags;

use std::io::{self, Write};
use std::time::{Duration, Instant};

use super::progress::Progress;
use super::{Failures, Outcome, note, print_json};
use crate::lab::search::{Findings, SearchBatch, SearchFile, SearchReport, Searcher, SoupSearch};
use crate::util::interrupt::Interrupt;
use crate::util::{files, format, threads};
use crate::{Error, Result};
use checkpoint::open_checkpoint;
pub use flags::SearchFlags;

/// About how long a round takes.
const ROUND: Duration = Duration::from_millis(250);
/// The time between saves of the checkpoint.
const SAVE_EVERY: Duration = Duration::from_secs(10);

/// Runs one round, and returns its findings. They are of the first soups of the batch, or of all.
type RunRound<'a> = &'a mut dyn FnMut(&SoupSearch, &SearchBatch, &Interrupt) -> Findings;

pub fn run(flags: SearchFlags) -> Result<Outcome> {
    let search = SoupSearch::new(flags.rule, flags.symmetry, flags.seed.clone())?;
    let mut searcher = Searcher::new(search.clone(), threads::count());
    if flags.mpi {
        return run_on_ranks(&flags, searcher);
    }
    run_and_report(&flags, search, &mut |search, batch, interrupt| {
        let start = Instant::now();
        // The root may have come from the checkpoint, after the searcher was made.
        searcher.search.root.clone_from(&search.root);
        searcher.run(batch, || interrupt.is_requested() || start.elapsed() > ROUND)
    })
}

#[cfg(feature = "mpi")]
fn run_on_ranks(flags: &SearchFlags, mut searcher: Searcher) -> Result<Outcome> {
    /// The soups for each rank in the first round. They double until a round is long enough.
    const FIRST_SHARE: u64 = 16;

    let search = searcher.search.clone();
    let run_share = |(root, batch): (String, SearchBatch)| {
        searcher.search.root = root;
        searcher.run(&batch, || false)
    };
    let outcome_of_leader = crate::engine::cluster::share_tasks(run_share, |ranks, run_shares| {
        let mut largest_share = FIRST_SHARE;
        run_and_report(flags, search, &mut |search, batch, _| {
            let start = Instant::now();
            let soups_left = batch.soups.end - batch.soups.start;
            let share = soups_left.div_ceil(ranks as u64).min(largest_share);
            let firsts = batch.soups.clone().step_by(share as usize).take(ranks);
            let shares = firsts.map(|first| {
                let soups = first..first.saturating_add(share).min(batch.soups.end);
                (search.root.clone(), SearchBatch { soups, ..batch.clone() })
            });
            let mut findings = Findings::default();
            run_shares(shares.collect()).iter().for_each(|more| findings.add(more));
            largest_share = if start.elapsed() < ROUND { 2 * share } else { share };
            findings
        })
    })?;
    outcome_of_leader.unwrap_or(Ok(Outcome::Done))
}

#[cfg(not(feature = "mpi"))]
fn run_on_ranks(_: &SearchFlags, _: Searcher) -> Result<Outcome> {
    Err(super::output::built_without("mpi"))
}

fn run_and_report(
    flags: &SearchFlags,
    mut search: SoupSearch,
    run_round: RunRound,
) -> Result<Outcome> {
    flags.check_files()?;
    let (checkpoint, mut findings) = open_checkpoint(flags, &mut search)?;
    let earlier_soups = findings.soups;
    let clock = Instant::now();
    let ended = run_soups(flags, &search, &mut findings, checkpoint.as_ref(), run_round);
    let seconds = clock.elapsed().as_secs_f64();
    if let Some(checkpoint) = &checkpoint
        && let Err(error) = checkpoint.save(&search, &findings)
    {
        note(format!("the checkpoint was not saved: {error}"));
    }

    let report = SearchReport::new(&search, &findings)?;
    if ended.is_err() && !flags.json {
        // The error to report is the one that ended the search, even if this fails too.
        let _ = write!(io::stdout(), "{report}");
    }
    ended?;
    let failures = write_results(flags, &report);

    // After a failure the checkpoint stays, so that the same command has no soup to run again.
    let keeps_checkpoint = flags.checkpoint.is_some() || failures.has_any_but_a_closed_pipe();
    if let Some(checkpoint) = checkpoint
        && !keeps_checkpoint
    {
        // It may never have been saved.
        let _ = files::remove_file(&checkpoint.path);
    }
    if !flags.json && findings.soups > earlier_soups {
        let rate = (findings.soups - earlier_soups) as f64 / seconds;
        note(format!("{seconds:.1} s, at {} soups a second", format::grouped(rate.round() as u64)));
    }
    failures.into_result().map(|()| Outcome::Done)
}

fn write_results(flags: &SearchFlags, report: &SearchReport) -> Failures {
    let mut failures = Failures::default();
    if let Some(path) = &flags.report {
        failures.check(report.save_page(path));
    }
    if flags.json {
        failures.check(print_json(report));
    } else {
        failures.check(write!(io::stdout(), "{report}").map_err(Error::from));
    }
    failures
}

/// Runs rounds until every soup is done, the rule proves explosive, or a signal comes.
fn run_soups(
    flags: &SearchFlags,
    search: &SoupSearch,
    findings: &mut Findings,
    checkpoint: Option<&SearchFile>,
    run_round: RunRound,
) -> Result<()> {
    let interrupt = Interrupt::catch()?;
    let mut last_save = Instant::now();
    let progress = Progress::counting(flags.soups, "soups");
    progress.resume_at(findings.soups);
    while findings.soups < flags.soups {
        let rule = search.rule();
        let set_aside = format!(
            "{} of the first {} soups did not settle",
            findings.set_aside(),
            findings.soups
        );
        if findings.soups == Findings::EARLY_CHECK && findings.is_explosive() {
            progress.suspend(|| note(format!("{rule} looks explosive: {set_aside}")));
        } else if findings.ends_as_explosive() && !flags.keep_going {
            progress.clear();
            note(format!(
                "{rule} is explosive: {set_aside}, so the search ends here; --keep-going goes on"
            ));
            break;
        }
        if interrupt.is_requested() {
            let remedy =
                if checkpoint.is_some() { "; the same command goes on from there" } else { "" };
            let [done, all] = [findings.soups, flags.soups].map(format::grouped);
            return Err(Error::Interrupted(format!(
                "stopped by a signal after {done} of {all} soups{remedy}"
            )));
        }

        findings.add(&run_round(search, &findings.next_batch(flags.soups), &interrupt));
        progress.show(findings.soups);
        if let Some(checkpoint) = checkpoint
            && last_save.elapsed() > SAVE_EVERY
        {
            if let Err(error) = checkpoint.save(search, findings) {
                progress.suspend(|| note(format!("the checkpoint was not saved: {error}")));
            }
            last_save = Instant::now();
        }
    }
    Ok(())
}
