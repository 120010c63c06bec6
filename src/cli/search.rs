//! `teralife search`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::Args;

use super::progress::Progress;
use super::{Failures, Outcome, check_apart, note, print_json};
use crate::lab::search::{Batch, Findings, Saved, Search, SearchFile, SearchReport, Searcher};
use crate::pattern::Symmetry;
use crate::rule::Rule;
use crate::simulation::fields::from_one;
use crate::util::error::refuse;
use crate::util::interrupt::Interrupt;
use crate::util::{files, format};
use crate::{Error, Result};

const EXAMPLES: &str = "\
Examples:
  teralife search --soups 100000
  teralife search --rule B36/S245 --report finds.html
  teralife search --symmetry D8_1 --seed k_abc --json
  teralife soup:D8_1:k_abc123       opens one of those soups

Nothing is sent anywhere. After an interruption, the same command goes on.";

/// How often progress is shown, and how often the checkpoint is saved.
const ROUND: Duration = Duration::from_millis(250);
const SAVE_EVERY: Duration = Duration::from_secs(10);

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct SearchFlags {
    /// A two-state or Generations rule, such as B36/S23
    #[arg(long, default_value = "B3/S23")]
    rule: Rule,
    /// How many 16x16 soups to run
    #[arg(long, value_name = "N", default_value = "10000", allow_negative_numbers = true, value_parser = from_one)]
    soups: u64,
    #[arg(long, default_value = "C1", help = format!("One of {}; G may stand for C, and H for D", Symmetry::names()))]
    symmetry: Symmetry,
    /// A soup's id is this, and then its number from 0 [default: k_ and 12 random characters]
    #[arg(long, value_name = "ROOT")]
    seed: Option<String>,
    /// Go on past 100 soups, even if the rule is explosive
    #[arg(long)]
    keep_going: bool,
    /// Keep the findings here, so that a larger --soups adds to them
    #[arg(long, value_name = "FILE.json")]
    checkpoint: Option<PathBuf>,
    /// Share the soups among the ranks that mpirun or srun has started
    #[arg(long)]
    mpi: bool,
    /// One page of animated objects, rarest first
    #[arg(long, help_heading = "Results", value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Write the findings as one JSON object
    #[arg(long, help_heading = "Results")]
    json: bool,
}

/// Runs the start of a batch, or all of it.
type RunBatch<'a> = &'a mut dyn FnMut(&Search, &Batch, &Interrupt) -> Findings;

pub fn run(flags: SearchFlags) -> Result<Outcome> {
    let search = Search::new(flags.rule, flags.symmetry, flags.seed.clone())?;
    let mut searcher = Searcher::new(search.clone(), rayon::current_num_threads());
    if flags.mpi {
        return run_on_ranks(&flags, searcher);
    }
    run_and_report(&flags, search, &mut |search, batch, interrupt| {
        let start = Instant::now();
        searcher.search.root.clone_from(&search.root);
        searcher.run(batch, || interrupt.is_requested() || start.elapsed() > ROUND)
    })
}

#[cfg(feature = "mpi")]
fn run_on_ranks(flags: &SearchFlags, mut searcher: Searcher) -> Result<Outcome> {
    let search = searcher.search.clone();
    let work = |(root, batch): (String, Batch)| {
        searcher.search.root = root;
        searcher.run(&batch, || false)
    };
    let led = crate::engine::cluster::share_tasks(work, |ranks, run_all| {
        // The soups for each rank double until a round is long enough.
        let mut each = 16;
        run_and_report(flags, search, &mut |search, batch, _| {
            let (start, mut findings) = (Instant::now(), Findings::default());
            let size = (batch.soups.end - batch.soups.start).div_ceil(ranks as u64).min(each);
            let shares = batch.soups.clone().step_by(size as usize).take(ranks).map(|first| {
                let soups = first..first.saturating_add(size).min(batch.soups.end);
                (search.root.clone(), Batch { soups, ..batch.clone() })
            });
            run_all(shares.collect()).iter().for_each(|more| findings.add(more));
            each = if start.elapsed() < ROUND { 2 * size } else { size };
            findings
        })
    })?;
    led.unwrap_or(Ok(Outcome::Done))
}

#[cfg(not(feature = "mpi"))]
fn run_on_ranks(_: &SearchFlags, _: Searcher) -> Result<Outcome> {
    Err(super::output::built_without("mpi"))
}

fn run_and_report(flags: &SearchFlags, mut search: Search, run_batch: RunBatch) -> Result<Outcome> {
    check_apart([&flags.checkpoint, &flags.report])?;
    if let Some(path) = &flags.report {
        if !path
            .extension()
            .is_some_and(|end| ["html", "htm"].iter().any(|own| end.eq_ignore_ascii_case(own)))
        {
            refuse!("a report is a web page, so {} must end in .html", format::path(path));
        }
        files::check_writable(path)?;
    }
    let (file, mut findings) = open_checkpoint(flags, &mut search)?;
    let (earlier, clock) = (findings.soups, Instant::now());
    let ended = run_soups(flags, &search, &mut findings, file.as_ref(), run_batch);
    let seconds = clock.elapsed().as_secs_f64();
    if let Some(file) = &file
        && let Err(error) = file.save(&search, &findings)
    {
        note(format!("the checkpoint was not saved: {error}"));
    }
    let report = SearchReport::new(&search, &findings)?;
    if ended.is_err() && !flags.json {
        // The interruption is what is to be said, even if this fails.
        let _ = write!(io::stdout(), "{report}");
    }
    ended?;
    let mut failures = Failures::default();
    if let Some(path) = &flags.report {
        failures.check(report.save_page(path));
    }
    failures.check(match flags.json {
        true => print_json(&report),
        false => write!(io::stdout(), "{report}").map_err(Error::from),
    });
    // After a failure the checkpoint stays, so that the same command has no soup to run again.
    if let Some(file) =
        file.filter(|_| flags.checkpoint.is_none() && !failures.has_any_but_a_closed_pipe())
    {
        // It may never have been saved.
        let _ = std::fs::remove_file(&file.path);
    }
    if !flags.json && findings.soups > earlier {
        let rate = (findings.soups - earlier) as f64 / seconds;
        note(format!("{seconds:.1} s, at {} soups a second", format::grouped(rate.round() as u64)));
    }
    failures.into_result().map(|()| Outcome::Done)
}

/// The checkpoint, and what it has. A search goes ahead without one in the state folder if it must.
fn open_checkpoint(
    flags: &SearchFlags,
    search: &mut Search,
) -> Result<(Option<SearchFile>, Findings)> {
    let has_own_root = flags.seed.is_some();
    let file = match &flags.checkpoint {
        Some(path) => SearchFile::open(path.clone())?,
        None => match SearchFile::in_state_folder(search, has_own_root, flags.soups) {
            Ok(file) => file,
            Err(error) => {
                note(format!("this search keeps no checkpoint: {error}"));
                return Ok((None, Findings::default()));
            }
        },
    };
    let saved = match file.read(search, has_own_root, flags.soups) {
        Err(error) if flags.checkpoint.is_none() => {
            note(format!("this search starts afresh: {error}"));
            files::move_aside(&file.path)?;
            None
        }
        read => read?,
    };
    let of_seed = |soups| format!("{} of seed {}", format::counted(soups, "soup"), search.root);
    let findings = match saved {
        None => Findings::default(),
        Some(Saved::Findings(findings)) => {
            note(format!("going on from {}", of_seed(findings.soups)));
            findings
        }
        Some(Saved::Outdated { soups }) => {
            let soups = of_seed(soups);
            note(format!(
                "an earlier teralife counted {soups} another way, so they are counted again"
            ));
            if let Some(kept) = files::copy_aside(&file.path)? {
                note(format!("its findings are kept as {}", format::path(&kept)));
            }
            Findings::default()
        }
    };
    Ok((Some(file), findings))
}

fn run_soups(
    flags: &SearchFlags,
    search: &Search,
    findings: &mut Findings,
    file: Option<&SearchFile>,
    run_batch: RunBatch,
) -> Result<()> {
    let (interrupt, mut saved) = (Interrupt::catch()?, Instant::now());
    let progress = Progress::counting(flags.soups, "soups");
    progress.resume_at(findings.soups);
    while findings.soups < flags.soups {
        let set_aside = format!(
            "{} of the first {} soups did not settle",
            findings.set_aside(),
            findings.soups
        );
        match findings.soups {
            Findings::EARLY_CHECK if findings.is_explosive() => {
                progress.suspend(|| note(format!("{} looks explosive: {set_aside}", search.rule())))
            }
            _ if findings.ends_as_explosive() && !flags.keep_going => {
                progress.clear();
                note(format!(
                    "{} is explosive: {set_aside}, so the search ends here; --keep-going goes on",
                    search.rule()
                ));
                break;
            }
            _ => {}
        }
        if interrupt.is_requested() {
            let remedy = if file.is_some() { "; the same command goes on from there" } else { "" };
            let [done, all] = [findings.soups, flags.soups].map(format::grouped);
            return Err(Error::Interrupted(format!(
                "stopped by a signal after {done} of {all} soups{remedy}"
            )));
        }
        findings.add(&run_batch(search, &findings.next_batch(flags.soups), &interrupt));
        progress.show(findings.soups);
        if let Some(file) = file.filter(|_| saved.elapsed() > SAVE_EVERY) {
            if let Err(error) = file.save(search, findings) {
                progress.suspend(|| note(format!("the checkpoint was not saved: {error}")));
            }
            saved = Instant::now();
        }
    }
    Ok(())
}
