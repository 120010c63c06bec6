//! Runs a scan in rounds. After each it shows its progress, looks for a signal, and perhaps saves the
//! checkpoint.

use std::time::{Duration, Instant};

use crate::cli::note;
use crate::cli::progress::Progress;
use crate::lab::search::{Findings, RuleSearch, SearchFile, SoupScan};
use crate::util::format;
use crate::util::interrupt::Interrupt;
use crate::{Error, Result};

/// About how long a round takes.
pub const ROUND: Duration = Duration::from_millis(250);
/// The time between saves of the checkpoint.
const SAVE_EVERY: Duration = Duration::from_secs(10);

/// Runs some of the soups that come next in a scan, and adds their findings to it.
pub type RunRound<'a> = &'a mut dyn FnMut(&mut SoupScan, &Interrupt);

/// Runs rounds until the scan is done, or a signal comes.
pub fn run_rounds(
    scan: &mut SoupScan,
    checkpoint: Option<&SearchFile>,
    run_round: RunRound,
) -> Result<()> {
    let interrupt = Interrupt::catch()?;
    let mut last_save = Instant::now();
    let all_soups = |scan: &SoupScan| scan.soups_run().saturating_add(scan.soups_left());
    let progress = Progress::counting(all_soups(scan), "soups");
    progress.resume_at(scan.soups_run());
    while !scan.is_done() {
        if let [one] = scan.searches()
            && one.findings.soups == Findings::EARLY_CHECK
            && one.findings.is_explosive()
        {
            let rule = one.search.rule();
            progress.suspend(|| note(format!("{rule} looks explosive: {}", set_aside(one))));
        }
        if interrupt.is_requested() {
            let remedy =
                if checkpoint.is_some() { "; the same command goes on from there" } else { "" };
            let [done, all] = [scan.soups_run(), all_soups(scan)].map(format::grouped);
            return Err(Error::Interrupted(format!(
                "stopped by a signal after {done} of {all} soups{remedy}"
            )));
        }

        run_round(scan, &interrupt);
        progress.set_total(all_soups(scan));
        progress.show(scan.soups_run());
        if let Some(checkpoint) = checkpoint
            && last_save.elapsed() > SAVE_EVERY
        {
            if let Err(error) = checkpoint.save(scan) {
                progress.suspend(|| note(format!("the checkpoint was not saved: {error}")));
            }
            last_save = Instant::now();
        }
    }
    progress.clear();
    note_explosive_rules(scan);
    Ok(())
}

/// Says which rules got fewer soups than were asked for.
fn note_explosive_rules(scan: &SoupScan) {
    let ended_early = Vec::from_iter(scan.searches().iter().filter(|one| scan.ends_early(one)));
    match ended_early[..] {
        [] => {}
        [one] => note(format!(
            "{} is explosive: {}, so its search ends here; --keep-going goes on",
            one.search.rule(),
            set_aside(one)
        )),
        _ => note(format!(
            "{} are explosive, so their searches ended after {} soups; --keep-going goes on",
            format::counted(ended_early.len() as u64, "rule"),
            Findings::FINAL_CHECK
        )),
    }
}

fn set_aside(RuleSearch { findings, .. }: &RuleSearch) -> String {
    format!("{} of the first {} soups did not settle", findings.set_aside(), findings.soups)
}
